"""The order of elements in a tile, for each generation, swizzle mode, element size and chip.

Each generation has a file. Its first GB_ADDR_CONFIG value lists every mode; later ones list only what differs.
A key is "mode, 2D or 3D, bytes per element". `bits` names, for each bit of the offset from the lowest, the coordinate
bits whose XOR it is. The equations were measured from AMD's AddrLib (Mesa 25.0.7), one coordinate bit at a time.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from texunit.errors import DescriptorError
from texunit.formats.layout import Equation

LINEAR = "LINEAR"
GFX8_TILED = "2D_TILED_THIN1"
_GFX8_BANK_ROTATION = (7, 16, 2048)

# Chips whose register is believed to differ from that of their generation's largest one.
CHIP_CONFIGS = {
    "gfx902": 0x24000042,
    "gfx90c": 0x26010042,
    "gfx1012": 0x043,
    "gfx1031": 0x343,
    "gfx1033": 0x142,
    "gfx1034": 0x242,
    "gfx1036": 0x042,
    "gfx1101": 0x444,
    "gfx1102": 0x343,
    "gfx1103": 0x242,
    "gfx1150": 0x242,
}
# From GFX10 on only the pipes (bits 2:0), their interleave (5:3) and the packers (10:8) move single-sample texels.
_CONFIG_BITS = {"gfx10.1": 0x03F, "gfx10.3": 0x73F, "gfx11": 0x73F}


class Tiling(NamedTuple):
    equation: Equation
    tail_max: tuple[int, ...]  # the largest level that goes into the mip tail; empty where there is no tail
    tail_origins: tuple[tuple[int, int], ...]  # of each level in the tail, from GFX10 on
    tail_offsets: tuple[int, ...]  # likewise on GFX9, in bytes


@cache
def _table(generation: str) -> dict[int, dict[str, dict[str, Any]]]:
    configs = json.loads((Path(__file__).parent / f"{generation}.json").read_bytes())
    return {int(config, 16): rows for config, rows in configs.items()}


def known_configs(generation: str) -> tuple[int, ...]:
    """The GB_ADDR_CONFIG values that we have equations for, the generation's default first."""
    return tuple(_table(generation))


def default_config(target: str, generation: str) -> int:
    return CHIP_CONFIGS.get(target, known_configs(generation)[0])


def depends_on_chip(mode: str) -> bool:
    return mode.endswith(("_X", "_T")) or mode == GFX8_TILED


def modes_for(generation: str, element_bytes: int, volume: bool) -> tuple[str, ...]:
    """The tiled modes that have an equation for such an image."""
    suffix = _key("", element_bytes, volume)
    keys = _table(generation)[known_configs(generation)[0]]
    return tuple(key.removesuffix(suffix) for key in keys if key.endswith(suffix))


@cache
def tiling_of(generation: str, mode: str, element_bytes: int, volume: bool, config: int) -> Tiling:
    table, key = _table(generation), _key(mode, element_bytes, volume)
    row = table[known_configs(generation)[0]].get(key)
    if row is None:
        raise DescriptorError(
            f"tiling {mode} has no equation on {generation.upper()} for a {'3D' if volume else '1D or 2D'} image of "
            f"{element_bytes}-byte elements, so its texels cannot be found; the readable tilings are "
            f"{', '.join((LINEAR, *modes_for(generation, element_bytes, volume)))}"
        )
    if depends_on_chip(mode):
        row = row | table[_known_config(generation, config)].get(key, {})
    bits = tuple(map(_masks, row["bits"].split()))
    rotation = _GFX8_BANK_ROTATION if mode == GFX8_TILED else None
    return Tiling(
        Equation(tuple(row["tile"]), 1 << len(bits), bits, rotation),
        tuple(row.get("tail_max", ())),
        tuple(map(tuple, row.get("tail_origins", ()))),
        tuple(row.get("tail_offsets", ())),
    )


def _key(mode: str, element_bytes: int, volume: bool) -> str:
    return f"{mode} {'3D' if volume else '2D'} {element_bytes}"


def _known_config(generation: str, config: int) -> int:
    for known in known_configs(generation):
        if not (known ^ config) & _CONFIG_BITS.get(generation, -1):
            return known
    raise DescriptorError(
        f"no tiling equations are known for GB_ADDR_CONFIG {config:#010x} on {generation.upper()}: the known values "
        f"are {', '.join(f'{known:#010x}' for known in known_configs(generation))}"
    )


def _masks(terms: str) -> tuple[int, int, int]:
    """Read "x3^y6" as (1 << 3, 1 << 6, 0)."""
    x, y, z = (sum(1 << int(term[1:]) for term in terms.split("^") if term[0] == axis) for axis in "xyz")
    return x, y, z
