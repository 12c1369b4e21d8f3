"""The eight kinds of image, under ockl's names."""

from dataclasses import dataclass

from texunit.names import choose

CUBE_FACES = 6


@dataclass(frozen=True)
class Kind:
    name: str
    meaning: str
    axes: int  # that are addressed and filtered; a cube face has two
    array_shape: str  # of the array that holds one level, less the channel axis
    layered: bool = False
    cube: bool = False
    buffer: bool = False

    @property
    def faces(self) -> int:
        return CUBE_FACES if self.cube else 1

    @property
    def array_axes(self) -> int:
        return self.axes + self.layered + self.cube

    def level_shape(self, width: int, height: int, depth: int, layers: int) -> tuple[int, ...]:
        """The shape of the array that holds one level, less the channel axis."""
        return (layers,) * self.layered + (CUBE_FACES,) * self.cube + (depth, height, width)[3 - self.axes :]


KINDS = {
    kind.name: kind
    for kind in (
        Kind("1D", "1D image", 1, "W"),
        Kind("1Db", "typed buffer", 1, "W", buffer=True),
        Kind("1Da", "1D array", 1, "L, W", layered=True),
        Kind("2D", "2D image", 2, "H, W"),
        Kind("2Da", "2D array", 2, "L, H, W", layered=True),
        Kind("3D", "3D image", 3, "D, H, W"),
        Kind("CM", "cube map", 2, "6, S, S", cube=True),
        Kind("CMa", "cube map array", 2, "L, 6, S, S", layered=True, cube=True),
    )
}


def kind_named(name: object) -> Kind:
    return KINDS[choose("kind", name, KINDS)]


def level_extent(extent: int, level: int) -> int:
    return max(1, extent >> level)


def full_chain(*extents: int) -> int:
    """How many levels there are down to one texel."""
    return max(extents).bit_length()
