import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "three_targets.py"


def test_the_targets_differ_as_their_arithmetic_by_hand_says():
    printed = subprocess.run([sys.executable, "-X", "utf8", EXAMPLE], capture_output=True, check=True).stdout
    rows = [line.split() for line in printed.decode().splitlines()[1:]]
    assert [row[0] for row in rows] == ["gfx1100", "sm_90", "ideal"]
    assert len({row[2] for row in rows}) == 3
    for _, fetched, _, by_hand, *_ in rows:
        assert float(fetched) == pytest.approx(float(by_hand), abs=2**-23)  # two steps of a float32 near 1/2
