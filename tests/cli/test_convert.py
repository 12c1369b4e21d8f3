import re
import shlex
import struct
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.files.samples import RGBA8, dds, facts, png, random_texture
from texunit import files
from texunit.cli import convert, main, progress

MANUAL = Path(__file__).parents[2] / "docs" / "files.md"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def converted(source, arguments):
    """`source` is a texture, or a file's content."""
    if isinstance(source, bytes):
        Path("in.ktx2").write_bytes(source)
    else:
        files.write("in.ktx2", source)
    assert main(["convert", "in.ktx2", *arguments.split()]) == 0
    return files.read(arguments.split()[0])


def test_another_container_keeps_every_bit():
    texture = random_texture("BC6H_SFLOAT_BLOCK", "CMa", levels=3)
    assert facts(converted(texture, "out.dds")) == facts(texture)


def test_another_format_keeps_the_values_of_every_level_and_layer(monkeypatch):
    monkeypatch.setattr(convert, "_PIECE", 8)
    texture = random_texture("B8G8R8A8_UNORM", "2Da", levels=3)
    result = converted(texture, "out.ktx2 --format r16g16b16a16_unorm")
    assert result.kind.name == "2Da"
    for before, after in zip(texture.levels, result.levels, strict=True):
        assert np.array_equal(after, before[..., [2, 1, 0, 3]] * np.uint16(257))


def test_floats_are_clamped_and_rounded_to_nearest():
    np.save("in.npy", np.float32([[-1, 0.2, 0.499, 7]]))
    assert main(["convert", "in.npy", "out.png", "--format", "R8_UNORM"]) == 0
    assert files.read("out.png").levels[0].ravel().tolist() == [0, 51, 127, 255]


def test_grey_stays_grey_or_fills_the_colour_channels():
    grey = png([b"\x33"], 1, 8, 0)
    deep = converted(grey, "out.png --format R16_UNORM")
    assert (deep.swizzle, deep.levels[0].item()) == ("rrr1", 0x3333)
    assert converted(grey, "out.dds --format B8G8R8A8_UNORM").levels[0].tobytes() == b"\x33\x33\x33\xff"


def test_a_picture_is_labelled_srgb_but_a_linear_texture_is_encoded():
    assert (
        converted(png([b"\x80"], 1, 8, 0), "out.dds --format R8G8B8A8_SRGB").levels[0].tobytes() == b"\x80\x80\x80\xff"
    )
    linear = dds(b"\x80" * 4, fourcc=b"DX10", dx10=(28, 3, 0, 1, 0))
    assert converted(linear, "out.dds --format R8G8B8A8_SRGB").levels[0].ravel().tolist() == [188, 188, 188, 128]


def test_blocks_are_decoded_for_a_container_that_has_none(capsys, monkeypatch):
    monkeypatch.setattr(convert, "_PIECE", 4)
    red, blue = (struct.pack("<HHI", colour, 0, 0) for colour in (0xF800, 0x001F))
    result = converted(dds(red + blue, 5, 3, fourcc=b"DXT1"), "out.png")
    assert result.levels[0][0].tolist() == [[[255, 0, 0, 255]] * 4 + [[0, 0, 255, 255]]] * 3
    assert f"wrote {RGBA8}" in capsys.readouterr().err


def test_normalised_values_become_floats_for_exr():
    pytest.importorskip("OpenEXR")
    assert converted(png([b"\x33"], 1, 8, 0), "out.exr").levels[0].item() == np.float32(0.2)


def test_mips_are_made_and_the_swizzle_kept():
    result = converted(png([bytes([10, 20]), bytes([30, 40])], 2, 8, 0), "out.dds --mips")
    assert (result.swizzle, result.levels[1].item()) == ("rrr1", 25)


@pytest.mark.parametrize("face", ["--face -Y", "--face=-y", "--face 3"])
def test_a_level_of_a_face_of_a_layer(face):
    texture = random_texture(RGBA8, "CMa", levels=3)
    result = converted(texture, f"out.png --level 1 --layer 1 {face}")
    assert np.array_equal(result.levels[0][0], texture.levels[1][6 + 3])


def test_a_layer_keeps_its_levels_and_a_volume_gives_a_slice():
    array, volume = random_texture(RGBA8, "2Da", levels=2), random_texture(RGBA8, "3D")
    expected = replace(random_texture(), levels=tuple(level[1:] for level in array.levels))
    assert facts(converted(array, "out.dds --layer 1")) == facts(expected)
    assert np.array_equal(converted(volume, "out.png --layer 2").levels[0][0], volume.levels[0][2])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("out.png", "one level, not 2.*--level"),
        ("out.jpg", "must be one of"),
        ("out.dds --level 2", "from 0 to 1"),
        ("out.dds --layer -1", "from 0 to 0"),
        ("out.dds --face 0", "needs a cube"),
        ("out.dds --format BC7_UNORM_BLOCK", "no encoder"),
        ("out.dds --format R8G8B8A8_UINT", "--input-format"),
        ("out.dds --shape 2,2", "needs --input-format"),
    ],
)
def test_refusals_name_the_cure_and_write_nothing(capsys, arguments, cause):
    files.write("in.ktx2", random_texture(levels=2))
    assert main(["convert", "in.ktx2", *arguments.split()]) == 2
    assert re.search(cause, capsys.readouterr().err)
    assert [path.name for path in Path().iterdir()] == ["in.ktx2"]


def test_mips_of_blocks_need_another_format(capsys):
    files.write("in.dds", random_texture("BC7_UNORM_BLOCK"))
    assert main(["convert", "in.dds", "out.dds", "--mips"]) == 2
    assert "uncompressed --format" in capsys.readouterr().err


def test_long_work_reports_progress_and_short_work_is_quiet(capsys, monkeypatch):
    with progress.Progress():
        pass
    assert not capsys.readouterr().err
    write = files.write
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.3)
    monkeypatch.setattr(files, "write", lambda *arguments: time.sleep(0.6) or write(*arguments))
    converted(png([b"\1"], 1, 8, 0), "out.dds")
    assert re.match(r"(reading|writing) \S+ \(\d+ s\)\n", capsys.readouterr().err)


def test_the_manuals_commands_run():
    text = MANUAL.read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    for line in re.search(r"```sh\n(.*?)```", text, re.DOTALL)[1].splitlines():
        words = [each for word in shlex.split(line)[1:] for each in sorted(map(str, Path().glob(word))) or [word]]
        assert main(words) == 0, line
    cube = files.read("cube.ktx2")
    assert (cube.kind.name, cube.format.name, len(cube.levels)) == ("CM", "R8G8B8A8_SRGB", 4)


def test_a_refused_conversion_claims_nothing_and_names_the_way(capsys):
    files.write("in.ktx2", random_texture("BC6H_UFLOAT_BLOCK", "2D", levels=1))
    assert main(["convert", "in.ktx2", "out.png"]) == 2
    message = capsys.readouterr().err
    assert "note:" not in message and "R8G8B8A8_SRGB" in message
    assert main(["convert", "in.ktx2", "out.png", "--format", "R8G8B8A8_SRGB"]) == 0


def test_blocks_change_their_label_without_an_encoder(capsys):
    texture = random_texture("BC3_SRGB_BLOCK", "2D", levels=1)
    result = converted(texture, "out.dds --input-format BC3_UNORM_BLOCK")
    assert result.format.name == "BC3_UNORM_BLOCK" and np.array_equal(result.levels[0], texture.levels[0])
    assert main(["convert", "in.ktx2", "out.dds", "--format", "BC3_UNORM_BLOCK"]) == 2
    assert "--input-format BC3_UNORM_BLOCK" in capsys.readouterr().err
