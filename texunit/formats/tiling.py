"""Tiled layouts: where each generation puts the levels of a mip chain among its tiles."""

from collections.abc import Sequence

from texunit.errors import DescriptorError
from texunit.formats.equations import Tiling
from texunit.formats.layout import Equation, Layout, Level, divide_up

Extent = tuple[int, int, int]
X, Y, Z = range(3)


def tiled_layout(
    generation: str, tiling: Tiling, extent: Extent, levels: int, *, pitch: int | None = None, xor: int = 0
) -> Layout:
    """Lay out (columns, rows, slices) of elements. `pitch` widens a single level; `xor` is the base address's."""
    if levels == 1:
        placed, slab = _separate_levels(tiling.equation, (pitch or extent[X], extent[Y], extent[Z]), 1, 0)
    elif generation == "gfx8":
        raise DescriptorError("the layout of tiled mip chains on GFX8 is not known, so their texels cannot be found")
    elif generation == "gfx9":
        placed, slab = _chain_in_one_grid(tiling, extent, levels)
    else:
        placed, slab = _chain_smallest_first(tiling, extent, levels)
    slabs = tiles_of(tiling.equation, extent)[Z]
    return Layout(tuple(level._replace(xor=level.xor ^ xor) for level in placed), slab, slab * slabs, tiling.equation)


def tiles_of(equation: Equation, extent: Sequence[int]) -> Extent:
    across, down, deep = map(divide_up, extent, equation.tile)
    return across, down, deep


def major_axis(equation: Equation, extent: Extent) -> int:
    """The axis along which GFX9 lines up most levels of a chain."""
    across, down, deep = tiles_of(equation, extent)
    if equation.tile[Z] > 1 and deep > max(across, down):
        return Z
    return Y if down > across else X


def _planned(extent: Sequence[int], level: int) -> list[int]:
    """Storage is planned with extents rounded up, although a level's own extent rounds down."""
    return [divide_up(each, 1 << level) for each in extent]


def _fits(extent: Sequence[int], bound: Sequence[int]) -> bool:
    return all(each <= most for each, most in zip(extent, bound, strict=False))


def _separate_levels(equation: Equation, extent: Extent, levels: int, start: int) -> tuple[list[Level], int]:
    """Give each level whole tiles of its own, the smallest first from `start`. Also return where they end."""
    placed: list[Level] = []
    for level in reversed(range(levels)):
        across, down, _ = tiles_of(equation, _planned(extent, level))
        placed.insert(0, Level(start, across * equation.tile_bytes))
        start += across * down * equation.tile_bytes
    return placed, start


def _chain_smallest_first(tiling: Tiling, extent: Extent, levels: int) -> tuple[list[Level], int]:
    """GFX10 and later: a slab begins with the one tile that the small levels share."""
    tile_bytes = tiling.equation.tile_bytes
    candidates = range(max(0, levels - len(tiling.tail_origins)), levels)
    tail = next((level for level in candidates if _fits(_planned(extent, level), tiling.tail_max)), levels)
    placed, slab = _separate_levels(tiling.equation, extent, tail, tile_bytes if tail < levels else 0)
    return placed + [Level(0, tile_bytes, (x, y, 0)) for x, y in tiling.tail_origins[: levels - tail]], slab


def _chain_in_one_grid(tiling: Tiling, extent: Extent, levels: int) -> tuple[list[Level], int]:
    """GFX9: the grid of level 0's tiles grows along one side, and the other levels are placed in that margin."""
    equation, tiles = tiling.equation, tiles_of(tiling.equation, extent)
    tail = _first_gfx9_tail_level(tiling, extent, levels)
    if levels - tail > len(tiling.tail_offsets):
        raise DescriptorError(f"GFX9's tiles of {equation.tile_bytes} bytes cannot hold this chain of {levels} levels")
    major = major_axis(equation, extent)
    side = X if major == Y else Y
    grid = list(tiles)
    if tail:
        grid[side] += 2 if tiles[side] <= 2 and min(tail, levels - 1) > 2 else divide_up(tiles[side], 2)
    row_pitch = grid[X] * equation.tile_bytes
    slab = row_pitch * grid[Y]
    steps, start, placed = (equation.tile_bytes, row_pitch, slab), 0, []
    for level in range(levels):
        if 0 < level <= tail:
            axis = side if level in (1, 3) else major
            start += _planned(tiles, level - 1)[axis] * steps[axis]
        placed.append(Level(start, row_pitch, xor=tiling.tail_offsets[level - tail] if level >= tail else 0))
    return placed, slab


def _first_gfx9_tail_level(tiling: Tiling, extent: Extent, levels: int) -> int:
    if _fits(extent, tiling.tail_max):
        return 0
    tiles, doubled = tiles_of(tiling.equation, extent), [2 * most for most in tiling.tail_max]
    for level in range(1, levels):
        padded = [count * size for count, size in zip(_planned(tiles, level - 1), tiling.equation.tile, strict=True)]
        if _fits(padded, doubled):
            return level
    return levels
