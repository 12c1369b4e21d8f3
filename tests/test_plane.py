import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image

ROOT = Path(__file__).resolve().parents[1]


def test_the_readmes_command_draws_the_readmes_picture(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "plane.py"], cwd=tmp_path, check=True)
    drawn, shown = (np.asarray(PIL.Image.open(folder / "plane.png")) for folder in (tmp_path, ROOT / "images"))
    np.testing.assert_array_equal(drawn, shown)
