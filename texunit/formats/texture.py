"""A texture as plain arrays: what files hold, and what an `Image` is made from."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from texunit.formats.kinds import Kind
from texunit.formats.table import Format


@dataclass(frozen=True)
class Texture:
    kind: Kind
    format: Format
    width: int  # of level 0, in texels
    height: int
    # Stored values, each `[slices, rows, columns, format.items]` of `format.dtype`. A slice is a z slice, a layer, or
    # 6 * layer + face; rows and columns count blocks in a compressed format.
    levels: tuple[NDArray[Any], ...]
    swizzle: str = "rgba"  # on top of the format: "rrr1" for grey

    @property
    def depth(self) -> int:
        return len(self.levels[0]) if self.kind.axes == 3 else 1

    @property
    def layers(self) -> int:
        return len(self.levels[0]) // self.kind.faces if self.kind.layered else 1
