"""Choosing a tiling: by name, or as ROCr (August 2025) does for a HIP array."""

from dataclasses import replace

from texunit.descriptors.reading import amd_target
from texunit.descriptors.state import ImageState
from texunit.errors import DescriptorError
from texunit.formats.equations import GFX8_TILED, LINEAR, modes_for
from texunit.formats.kinds import KINDS
from texunit.formats.table import FORMATS
from texunit.names import choose

OPTIMAL = "optimal"
# What ROCr considers, smallest tile first: for images of one or two axes, and for 3D images.
_CANDIDATES = {
    "gfx9": ("4KB_D_X 64KB_D_X", "4KB_D_X 64KB_D_X"),
    "gfx10.1": ("256B_D 4KB_D_X 64KB_R_X", "64KB_R_X"),
    "gfx10.3": ("256B_D 4KB_D_X 64KB_R_X", "64KB_R_X"),
    "gfx11": ("256B_D 4KB_D_X 64KB_R_X 256KB_R_X", "64KB_Z_X 256KB_Z_X"),
    "gfx12": ("256B_2D 4KB_2D 64KB_2D 256KB_2D", "4KB_2D 64KB_2D 256KB_2D"),
}
_LARGEST_Z_ELEMENT = 8  # bytes; larger elements take the R mode of the same tile size


def tiling_named(name: object, state: ImageState) -> str:
    """The tiling that `name` asks for, among those that suit the image."""
    if state.kind == "1Db":
        raise DescriptorError("a typed buffer has no tiling: its elements lie one after another")
    generation, volume = amd_target(state.target)[1], KINDS[state.kind].axes == 3
    modes = modes_for(generation, FORMATS[state.format].bytes, volume)
    chosen = choose(f"tiling (for this image on {state.target})", name, (OPTIMAL, LINEAR, *modes), DescriptorError)
    return _as_rocr(state, generation, volume) if chosen == OPTIMAL else chosen


def _as_rocr(state: ImageState, generation: str, volume: bool) -> str:
    if generation == "gfx8":
        return GFX8_TILED
    if KINDS[state.kind].axes == 1 and generation != "gfx12":
        return LINEAR
    modes = _CANDIDATES[generation][volume].split()
    if FORMATS[state.format].bytes > _LARGEST_Z_ELEMENT:
        modes = [mode.replace("_Z_", "_R_") for mode in modes]
    if state.height == 1 and not (generation == "gfx11" and volume):
        modes.insert(0, LINEAR)
    held = modes[0]
    for mode in modes[1:]:
        if _size(state, mode) <= 2 * _size(state, held):
            held = mode
    return held


def _size(state: ImageState, mode: str) -> int:
    layout = replace(state, tiling=mode).layout
    if mode == LINEAR and state.kind != "3D" and state.resource_layers == state.resource_levels == 1:
        return layout.levels[0].row_pitch  # ROCr does not pad a single row
    return layout.size
