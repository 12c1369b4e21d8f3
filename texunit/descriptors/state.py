"""What an image descriptor says, as a frozen value."""

from dataclasses import dataclass
from functools import cached_property

from texunit.formats.kinds import KINDS, level_extent
from texunit.formats.layout import Layout, buffer_layout, linear_layout
from texunit.formats.table import FORMATS
from texunit.targets import DEFAULT_TARGET, TARGETS


@dataclass(frozen=True)
class ImageState:
    kind: str
    format: str
    width: int  # of the resource's level 0, whatever `base_level` is
    height: int = 1
    depth: int = 1
    layers: int = 1  # in the view; cubes, not faces
    levels: int = 1  # in the view
    target: str = DEFAULT_TARGET
    swizzle: str = "rgba"  # on top of the format; letters of "rgba01"
    base_level: int = 0
    base_layer: int = 0  # in faces, for cubes
    base_address: int = 0
    resource_levels: int = 1
    resource_layers: int = 1  # in faces, for cubes
    pitch: int | None = None  # elements from row to row of a linear level 0, where it is not the default
    min_lod: float = 0.0  # in resource levels
    perf_mod: int = 0

    @cached_property
    def layout(self) -> Layout:
        kind, format = KINDS[self.kind], FORMATS[self.format]
        if kind.buffer:
            return buffer_layout(format.bytes, self.width)
        extent = (self.width, self.height, self.depth * self.resource_layers)
        generation = TARGETS[self.target].generation
        return linear_layout(generation, format, extent, self.resource_levels, volume=kind.axes == 3, pitch=self.pitch)

    def extent(self, level: int = 0) -> tuple[int, int, int]:
        """Width, height and depth of a level of the view."""
        level += self.base_level
        return level_extent(self.width, level), level_extent(self.height, level), level_extent(self.depth, level)
