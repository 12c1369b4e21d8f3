"""Objects that the recorder only tries to create, to learn what the runtime refuses."""

from collections.abc import Iterator
from itertools import product

from cases import FLOATS, INTEGERS, format_row, resource_row

from texunit.hip.descriptions import FILTER_MODES, READ_MODES
from texunit.replay.recording import Row

# Each is tried as it is, and with its largest extent one greater.
EDGES = {
    ("array", "1D"): [(16384,), (32768,), (131072,)],
    ("array", "2D"): [(16384, 1), (131072, 1), (1, 65536)],
    ("array", "3D"): [(16384, 1, 1), (1, 16384, 1), (1, 1, 8192), (1, 1, 16384), (1, 1, 32768), (8192, 1, 16385)],
    ("array", "1Da"): [(16384,), (32768,)],
    ("array", "2Da"): [(32768, 1), (1, 32768)],
    ("mipmappedArray", "1D"): [(16384,), (32768,), (131072,)],
    ("mipmappedArray", "2D"): [(32768, 1), (1, 32768), (131072, 1), (1, 65536)],
    ("mipmappedArray", "3D"): [(16384, 1, 1), (1, 1, 16384)],
    ("mipmappedArray", "2Da"): [(32768, 1)],
    ("pitch2D", "2D"): [(16383, 1), (131072, 1), (1, 65000), (1, 65536)],
    ("linear", "1Db"): [(2**27,), (2**28,), (2**30,)],
}


def _attempt(resource: Row, code: str = "u1", channels: int = 1, **more: object) -> Row:
    return resource | {"format": format_row(code, channels), "desc": {"normalizedCoords": 1}} | more


def _limits() -> Iterator[Row]:
    for (resource, kind), extents in EDGES.items():
        for extent, excess in product(extents, (0, 1)):
            row = resource_row(resource, kind, tuple(each + excess * (each == max(extent)) for each in extent))
            yield _attempt(row)
            if resource == "array":
                yield _attempt(row | {"flags": row["flags"] | {"surface": True}}, object="surface")
    yield _attempt(resource_row("array", "3D", (8193, 1, 16385)))
    for width in (2**29, 2**29 + 1):
        yield _attempt(resource_row("linear", "1Db", (width,)), "f4", 2)
    for layers in (341, 342, 2046, 2047):
        yield _attempt(resource_row("array", "CMa", (1, 1), layers))
    for pitch in (4, 16, 32, 48, 64, 128, 256, 2**21 - 32, 2**21):
        yield _attempt(resource_row("pitch2D", "2D", (40, 2)), pitch=pitch)
    for levels in (3, 4, 40):
        yield _attempt(resource_row("mipmappedArray", "2D", (4, 4), levels=levels))


def _surfaces() -> Iterator[Row]:
    for resource, kind in (("array", "2D"), ("array", "2Da"), ("mipmappedArray", "2D"), ("pitch2D", "2D")):
        row = resource_row(resource, kind, (4, 4))
        for flag in (False, True):
            yield _attempt(row | {"flags": row["flags"] | {"surface": flag}}, object="surface")


def _views() -> Iterator[Row]:
    chain = resource_row("mipmappedArray", "2Da", (4, 4), layers=3, levels=2)
    whole = {"format": "float1", "width": 4, "height": 4, "depth": 3, "lastMipmapLevel": 1, "lastLayer": 2}
    changes = [{}, {"format": "none"}, {"format": "float2"}, {"format": "half2"}, {"format": "half1"}]
    changes += [{name: value} for name in ("width", "height", "depth") for value in (0, 2, 8)]
    changes += [{name: value} for name in ("firstMipmapLevel", "lastMipmapLevel") for value in (1, 2)]
    changes += [{name: value} for name in ("firstLayer", "lastLayer") for value in (2, 3)]
    changes += [{"firstLayer": 3, "lastLayer": 3}, {"firstMipmapLevel": 2, "lastMipmapLevel": 2}]
    yield from (_attempt(chain, "f4", view=whole | change) for change in changes)
    cubes = resource_row("array", "CMa", (4, 4), layers=2)
    for first, last in ((1, 1), (2, 2), (6, 11), (11, 11), (12, 12)):
        yield _attempt(
            cubes, "f4", view=whole | {"depth": 12, "lastMipmapLevel": 0, "firstLayer": first, "lastLayer": last}
        )
    flat, plain = resource_row("array", "2D", (4, 4)), {"width": 4, "height": 4}
    for change in ({}, {"depth": 1}, {"lastMipmapLevel": 1}, {"lastLayer": 1}, {"firstLayer": 1, "lastLayer": 1}):
        yield _attempt(flat, "f4", view={"format": "float1"} | plain | change)
    for resource, kind, extent in (("pitch2D", "2D", (4, 4)), ("linear", "1Db", (4,))):
        yield _attempt(resource_row(resource, kind, extent), "f4", view={"format": "float1"} | plain)
    blocks = {"format": "unsignedBlockCompressed1", "width": 16, "height": 16}
    viewed = [("u4", 2, blocks), ("u2", 4, blocks), ("f4", 2, blocks), ("u4", 4, blocks), ("u4", 2, blocks | plain)]
    viewed += [("u4", 4, blocks | {"format": "unsignedBlockCompressed6H"})]
    pairs = [("u4", 1, "float1"), ("f4", 1, "unsignedInt1"), ("u4", 1, "unsignedChar4"), ("u1", 4, "float1")]
    viewed += [(code, channels, {"format": name} | plain) for code, channels, name in pairs]
    for (code, channels, view), filter, read in product(viewed, FILTER_MODES, READ_MODES):
        yield _attempt(flat, code, channels, view=view, desc={"filterMode": filter, "readMode": read})


def _formats() -> Iterator[Row]:
    flat = resource_row("array", "2D", (4, 4))
    for code, filter, read in product(INTEGERS + FLOATS, FILTER_MODES, READ_MODES):
        yield _attempt(flat, code, 4, desc={"filterMode": filter, "readMode": read})
    yield _attempt(flat, "f4", 3)
    for name in ("sRGB", "maxAnisotropy", "mipmapLevelBias", "seamlessCubemap"):
        yield _attempt(flat, "f4", 4, desc={name: 1})


def attempts() -> list[Row]:
    return [*_formats(), *_limits(), *_surfaces(), *_views()]
