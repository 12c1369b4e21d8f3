import pickle
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from texunit import opencl as cl
from texunit.opencl.rules import RULES

ROOT = Path(__file__).resolve().parents[2]


def test_each_built_in_is_bound_to_its_own_name():
    functions = {name: value for name in cl.__all__ if callable(value := getattr(cl, name))}
    assert "vstorea_half16_rtn" in functions
    assert [name for name, function in functions.items() if function.__name__ != name] == []


def test_an_undefined_case_survives_pickling():
    with pytest.raises(cl.UndefinedBehavior) as caught:
        cl.vload2([0, 1], np.zeros(3))
    assert str(pickle.loads(pickle.dumps(caught.value))) == (
        "vload2: in lane 1, element 3 of 3 is accessed, which is undefined: "
        "every access must lie inside the array [pointer-range]"
    )


def test_the_manual_lists_every_rule():
    manual = (ROOT / "docs" / "opencl.md").read_text("utf-8")
    assert re.findall(r"^\| `([a-z]+(?:-[a-z]+)+)` \|", manual, re.MULTILINE) == list(RULES)


def test_the_tiled_filter_matches_scipy(capsys):
    runpy.run_path(str(ROOT / "examples" / "opencl_filter.py"), run_name="__main__")
    difference, ours, scipys = map(float, re.findall(r": ([\d.e-]+)", capsys.readouterr().out))
    assert difference <= 4 * 2**-24  # four float additions of values below 1, once scaled
    assert ours == pytest.approx(scipys, abs=168 * 2**-13 + 1e-3)  # 168 additions below 4096; three printed decimals
