"""Layouts against AddrLib's offsets, through a scalar reading of `Layout`'s formula."""

import itertools
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from texunit import descriptors
from texunit.descriptors.binding import bound_state, bytes_needed
from texunit.descriptors.choice import tiling_named
from texunit.descriptors.state import ImageState
from texunit.errors import DescriptorError
from texunit.formats.equations import known_configs, modes_for, tiling_of
from texunit.formats.table import FORMATS
from texunit.targets import TARGETS

# gfx1030, R32_SFLOAT, 100 x 60, 4KB_D_X
WORKED = ImageState("2D", "R32_SFLOAT", 100, 60, target="gfx1030", tiling="4KB_D_X")


@pytest.fixture(scope="module", params=["compact", "all"])
def vectors(request):
    path = Path(__file__).parents[2] / "formats/tiling-vectors.jsonl"
    if request.param == "all":
        path = request.getfixturevalue("shared") / "amd/tiling-vectors.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()]


def offset(state, x, y, z=0, level=0):
    layout, equation = state.layout, state.layout.equation
    start, row_pitch, origin, inside = layout.levels[level]
    if equation is None:
        return z * layout.slab_pitch + start + y * row_pitch + x * FORMATS[state.format].bytes
    x, y, z = x + origin[0], y + origin[1], z + origin[2]
    for bit, (xs, ys, zs) in enumerate(equation.bits):
        inside ^= ((x & xs).bit_count() + (y & ys).bit_count() + (z & zs).bit_count()) % 2 << bit
    if equation.slice_rotation:
        a, b, c = equation.slice_rotation
        inside ^= a * z % b * c
    across, down, deep = equation.tile
    return z // deep * layout.slab_pitch + start + y // down * row_pitch + x // across * equation.tile_bytes + inside


def test_offsets_and_sizes_are_addrlibs(vectors):
    for vector in vectors:
        state = bound_state(vector["words"], vector["size"], None, vector["target"], None)
        assert [offset(state, *point[:4]) for point in vector["points"]] == [point[4] for point in vector["points"]]
        assert max(point[4] for point in vector["points"]) < bytes_needed(state)
        unpadded_row = vector["target"] == "gfx1200" and vector["size"] % 256
        assert state.layout.size == vector["size"] + (128 if unpadded_row else 0)


def test_optimal_is_the_tiling_that_rocr_chose(vectors):
    for vector in vectors:
        state = descriptors.decode_image(vector["words"], vector["target"])
        if vector["source"] == "rocr-2025" and state.tiling != "LINEAR":
            assert tiling_named("optimal", state) == vector["sw_name"]


def test_an_offset_worked_by_hand():
    assert offset(WORKED, 70, 41) == 6 * 4096 + 2136


def test_the_low_address_bits_of_an_xor_mode_shuffle_each_tile():
    assert offset(replace(WORKED, base_address=0x7000_0500), 70, 41) == 6 * 4096 + (2136 ^ 0x500)
    plain = replace(WORKED, tiling="4KB_D")
    assert offset(replace(plain, base_address=0x7000_0500), 70, 41) == offset(plain, 70, 41)


def test_the_chip_chooses_the_equation_unless_the_register_is_given():
    navi22 = replace(WORKED, target="gfx1031")
    assert navi22.layout != WORKED.layout
    assert replace(WORKED, gb_addr_config=0x343).layout == navi22.layout
    assert replace(navi22, gb_addr_config=0x0800_0444).layout == WORKED.layout
    with pytest.raises(DescriptorError, match=r"GB_ADDR_CONFIG 0x00000777 .*0x00000444"):
        _ = replace(WORKED, gb_addr_config=0x777).layout


def test_equations_equal_the_measured_ones_for_every_chip(shared):
    measured = json.loads((shared / "amd/tiling-equations.json").read_text())
    chips = [{"base": name, **target} for name, target in measured["targets"].items()] + measured["variants"]
    for chip in chips:
        base = measured["targets"][chip["base"]]
        names = {row["sw_mode"]: row["name"] for row in base["equations"]}
        for row in chip["equations"]:
            key = names[row["sw_mode"]], row["bytes_per_element"], row["dim"] == "3D"
            equation = tiling_of(base["generation"], *key, int(chip["gb_addr_config"] or "0", 16)).equation
            terms = [
                {
                    f"{axis}{bit}"
                    for axis, mask in zip("xyz", masks, strict=True)
                    for bit in range(32)
                    if mask >> bit & 1
                }
                for masks in equation.bits
            ]
            assert terms == [set(bits.split("^")) - {""} for bits in row["bits"]]


@pytest.mark.parametrize("target", ["gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1200"])
def test_no_two_elements_of_a_chain_share_bytes_or_lie_outside(target):
    generation, choose = TARGETS[target].generation, random.Random(4)
    for format, volume in itertools.product(("R8_UNORM", "R32G32_UINT", "BC7_UNORM_BLOCK"), (False, True)):
        block = FORMATS[format].block[0]
        for mode in modes_for(generation, FORMATS[format].bytes, volume):
            if generation == "gfx9" and mode.startswith("256B"):
                continue
            width, height, config = (
                choose.randint(8, 20),
                choose.randint(1, 9),
                choose.choice(known_configs(generation)),
            )
            slices = {"depth": 3} if volume else {"layers": 2, "resource_layers": 2}
            shape = {"levels": 4, "resource_levels": 4, "tiling": mode, "gb_addr_config": config, **slices}
            state = ImageState("3D" if volume else "2Da", format, width, height, target=target, **shape)
            offsets = [
                offset(state, x, y, z, level)
                for level in range(4)
                for x in range(-(-state.extent(level)[0] // block))
                for y in range(-(-state.extent(level)[1] // block))
                for z in range(state.extent(level)[2] * state.layers)
            ]
            assert len(set(offsets)) == len(offsets), state
            assert max(offsets) + FORMATS[format].bytes <= bytes_needed(state) <= state.layout.size
