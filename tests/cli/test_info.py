import json

import numpy as np
import pytest

from tests.files.samples import ktx2, random_texture
from texunit import files
from texunit.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files.write("cubes.dds", random_texture("BC7_SRGB_BLOCK", "CMa", levels=2))


def test_json_has_the_facts(capsys):
    assert main(["info", "cubes.dds", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        **{"file": "cubes.dds", "container": "DDS", "kind": "CMa", "format": "BC7_SRGB_BLOCK", "decoded_from": None},
        **{"swizzle": "rgba", "width": 9, "height": 9, "depth": 1, "layers": 2, "levels": 2, "bytes": 12 * 10 * 16},
    }


def test_a_bad_file_is_reported_and_the_others_still_described(capsys, tmp_path):
    (tmp_path / "rgb.ktx2").write_bytes(ktx2(bytes(6), 29, 2, 1))
    assert main(["info", "cubes.dds", "absent.png", "rgb.ktx2"]) == 2
    out, err = capsys.readouterr()
    assert "levels     2 of a possible 4" in out
    assert "R8G8B8A8_SRGB, decoded from R8G8B8_SRGB" in out
    assert "absent.png" in err


@pytest.mark.parametrize("shape", ["2,3,4", "2x3X4", "(2, 3, 4)"])
def test_raw_texels(capsys, tmp_path, shape):
    (tmp_path / "volume").write_bytes(bytes(24))
    assert main(["info", "volume", "--shape", shape, "--format", "r8_unorm"]) == 0
    assert "size       4x3x2" in capsys.readouterr().out


def test_the_limit_takes_units(capsys):
    assert main(["info", "cubes.dds", "--max-bytes", "2KiB"]) == 0
    assert main(["info", "cubes.dds", "--max-bytes", "1k"]) == 2
    assert "over the limit of 1,024" in capsys.readouterr().err


def test_a_loss_is_one_plain_line(capsys):
    np.save("tenth.npy", [0.1])
    assert main(["info", "tenth.npy"]) == 0
    assert capsys.readouterr().err.startswith("warning: tenth.npy: its float64 values are rounded")
