"""DDS: legacy bit masks, FourCC codes and the DX10 header. Data runs layer, face, level, slice, row."""

import struct
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from texunit.errors import FileError
from texunit.files.channels import in_rgba_order, is_plain
from texunit.files.codes import DXGI, number_of, numbered
from texunit.files.fitting import HOLDS_ALL, unfit_format
from texunit.files.source import Source
from texunit.files.stored import Stored, kind_with
from texunit.formats.kinds import Kind
from texunit.formats.table import FORMATS, Format
from texunit.formats.texture import Texture


class Pixels(NamedTuple):
    """DDS_PIXELFORMAT, less its size."""

    flags: int
    fourcc: bytes = bytes(4)
    bits: int = 0
    red: int = 0
    green: int = 0
    blue: int = 0
    alpha: int = 0


class Meaning(NamedTuple):
    format: str
    swizzle: str = "rgba"
    unused_alpha: bool = False  # the X of X8R8G8B8


# magic, size, flags, height, width, pitch, depth, levels; the size of Pixels and its fields; caps, caps2
_HEADER = struct.Struct("<4s7I44x2I4s5I2I12x")
_DX10_HEADER = struct.Struct("<4I4x")  # DXGI format, axes + 1, misc flags, layers
_ALWAYS_SET, _HAS_PITCH, _HAS_LEVELS, _HAS_LINEAR_SIZE, _HAS_DEPTH = 0x1007, 0x8, 0x20000, 0x80000, 0x800000
_ALPHA_PIXELS, _ALPHA_ONLY, _FOURCC, _RGB, _LUMINANCE, _SIGNED = 0x1, 0x2, 0x4, 0x40, 0x20000, 0x80000
_CAPS_COMPLEX, _CAPS_TEXTURE, _CAPS_MIPMAP = 0x8, 0x1000, 0x400000
_CUBE, _ALL_FACES, _VOLUME, _DX10_CUBE = 0x200, 0xFC00, 0x200000, 0x4

_WRITTEN_FOURCCS = {b"DXT1": "BC1_RGBA_UNORM_BLOCK", b"DXT3": "BC2_UNORM_BLOCK", b"DXT5": "BC3_UNORM_BLOCK"}
_D3D_FORMATS = numbered(
    (36, "R16G16B16A16_{}", "UNORM"),
    (110, "R16G16B16A16_{}", "SNORM"),
    (111, "{}_SFLOAT", "R16 R16G16 R16G16B16A16 R32 R32G32 R32G32B32A32"),
)
_FOURCCS = {
    **_WRITTEN_FOURCCS,
    b"DXT2": "BC2_UNORM_BLOCK",
    b"DXT4": "BC3_UNORM_BLOCK",
    b"ATI1": "BC4_UNORM_BLOCK",
    b"BC4U": "BC4_UNORM_BLOCK",
    b"BC4S": "BC4_SNORM_BLOCK",
    b"ATI2": "BC5_UNORM_BLOCK",
    b"BC5U": "BC5_UNORM_BLOCK",
    b"BC5S": "BC5_SNORM_BLOCK",
    **{number.to_bytes(4, "little"): name for number, name in _D3D_FORMATS.items()},
}
_DXGI_TYPELESS = {27: 28, 48: 49, 60: 61, 70: 71, 73: 74, 76: 77, 79: 80, 82: 83, 90: 87, 92: 88, 94: 95, 97: 98}
_DXGI_UNUSED_ALPHA = {88: 87, 93: 91}
_GREYS = {
    Meaning("R8_UNORM", "rrr1"): Pixels(_LUMINANCE, bits=8, red=0xFF),
    Meaning("R16_UNORM", "rrr1"): Pixels(_LUMINANCE, bits=16, red=0xFFFF),
    Meaning("R8G8_UNORM", "rrrg"): Pixels(_LUMINANCE | _ALPHA_PIXELS, bits=16, red=0xFF, alpha=0xFF00),
}
_MASKED = [
    format
    for format in FORMATS.values()
    if format.bytes <= 4 and format.channels[0].normalized and not format.holds_depth
]


def read(source: Source) -> Texture:
    _, _, flags, height, width, _, depth, levels, _, *fields, _, caps2 = source.unpack(0, _HEADER.format)
    pixels, start, layers = Pixels(*fields), _HEADER.size, 1
    axes, cube = 3 if caps2 & _VOLUME or (flags & _HAS_DEPTH and depth > 1) else 2, bool(caps2 & _CUBE)
    if pixels.flags & _FOURCC and pixels.fourcc == b"DX10":
        dxgi, dimension, misc, layers = source.unpack(start, _DX10_HEADER.format)
        meaning, start, layers = _dxgi_meaning(dxgi), start + _DX10_HEADER.size, max(1, layers)
        axes, cube = dimension - 1, cube or bool(misc & _DX10_CUBE)
    else:
        meaning = _legacy_meaning(pixels)
        if cube and caps2 & _ALL_FACES not in (0, _ALL_FACES):
            raise FileError("it is a cube map with faces missing, which no GPU samples")
    kind = kind_with(axes, layered=layers > 1, cube=cube)
    if axes == 1 and height > 1:
        raise FileError(f"its header gives a 1D image {height} rows")
    slices = max(1, depth) if axes == 3 else layers * kind.faces
    stored = Stored(kind, meaning.format, width, 1 if axes == 1 else height, slices, max(1, levels), meaning.swizzle)
    chains = 1 if axes == 3 else slices
    ends = [0, *accumulate(stored.level_bytes(level) // chains for level in range(stored.levels))]
    source.require(start, chains * ends[-1], "the texels")
    source.admit(stored.decoded_bytes)
    data = source.array(start, chains * ends[-1], "the texels").reshape(chains, -1)
    if meaning.unused_alpha:
        format = FORMATS[meaning.format]
        data.view(f"<u{format.bytes}")[...] |= _masks(format)[3]
    return stored.texture(data[:, first:last] for first, last in pairwise(ends))


def _dxgi_meaning(number: int) -> Meaning:
    typed = _DXGI_TYPELESS.get(number, number)
    if (name := DXGI.get(_DXGI_UNUSED_ALPHA.get(typed, typed))) is None:
        raise FileError(f"its DXGI format, {number}, is not supported; `texconv -f` converts it")
    return Meaning(name, unused_alpha=typed in _DXGI_UNUSED_ALPHA)


def _legacy_meaning(pixels: Pixels) -> Meaning:
    if pixels.flags & _FOURCC:
        if pixels.fourcc not in _FOURCCS:
            raise FileError(f"its FourCC, {pixels.fourcc.decode('latin-1')!a}, is not supported")
        return Meaning(_FOURCCS[pixels.fourcc])
    if pixels.flags & _LUMINANCE:  # writers disagree on its masks
        for meaning, grey in _GREYS.items():
            if (grey.bits, grey.flags) == (pixels.bits, pixels.flags & (_LUMINANCE | _ALPHA_PIXELS)):
                return meaning
    elif pixels.flags & (_RGB | _SIGNED | _ALPHA_ONLY) and (masked := _masked_meaning(pixels)):
        return masked
    masks = ", ".join(f"{mask:#x}" for mask in pixels[3:])
    raise FileError(f"no format matches its {pixels.bits}-bit pixels (flags {pixels.flags:#x}, masks {masks})")


def _masked_meaning(pixels: Pixels) -> Meaning | None:
    colour = pixels[3:6] if pixels.flags & (_RGB | _SIGNED) else (0, 0, 0)
    alpha = pixels.alpha if pixels.flags & (_ALPHA_PIXELS | _ALPHA_ONLY | _SIGNED) else 0
    for format in _MASKED:
        masks = _masks(format)
        if masks[:3] == colour and format.channels[0].signed == bool(pixels.flags & _SIGNED):
            if pixels.bits == 8 * format.bytes and alpha in (0, masks[3]):
                return Meaning(format.name, unused_alpha=alpha != masks[3] and not format.channels[0].signed)
            if pixels.bits == 24 and masks[3] == 0xFF000000:
                return Meaning(format.name.replace("A8", ""))
    return None


def _masks(format: Format) -> tuple[int, ...]:
    """Of red, green, blue and alpha."""
    channels = dict(zip("xyzw", format.channels, strict=False))
    return tuple(
        (1 << channels[select].bits) - 1 << channels[select].offset if select in channels else 0
        for select in format.selects
    )


def write(path: Path, texture: Texture) -> None:
    texture = _opaque_bc1_as_rgba(texture)
    pixels = _legacy_pixels(texture)
    if pixels is None and texture.swizzle != "rgba":
        if not is_plain(texture.format) or texture.format.srgb:
            raise FileError(f"DDS cannot hold {texture.format.name} with the swizzle {texture.swizzle}; {HOLDS_ALL}")
        texture = in_rgba_order(texture)
    header = _header(texture, pixels) if pixels else _header(texture, Pixels(_FOURCC, b"DX10")) + _dx10_header(texture)
    chains = 1 if texture.kind.axes == 3 else len(texture.levels[0])
    with open(path, "wb") as file:
        file.write(header)
        for chain in range(chains):
            for level in texture.levels:
                file.write(np.ascontiguousarray(level[chain] if chains > 1 else level).data)


def _opaque_bc1_as_rgba(texture: Texture) -> Texture:
    """DDS has only the BC1 with alpha, which is the same unless a three-colour block uses its fourth index."""
    if not texture.format.name.startswith("BC1_RGB_"):
        return texture
    for level in texture.levels:
        ends, indices = level.view("<u2"), level.view("<u4")[..., 1]
        if (indices & indices >> 1 & 0x55555555)[ends[..., 0] <= ends[..., 1]].any():
            raise FileError(f"DDS would turn black texels of this {texture.format.name} transparent; {HOLDS_ALL}")
    return replace(texture, format=FORMATS[texture.format.name.replace("_RGB_", "_RGBA_")])


def _legacy_pixels(texture: Texture) -> Pixels | None:
    """The old header: for what older tools expect in it, and for what DXGI has no number for."""
    format = texture.format
    if texture.kind.layered or texture.kind.axes == 1:
        return None
    if texture.swizzle != "rgba":
        return _GREYS.get(Meaning(format.name, texture.swizzle))
    for fourcc, name in _WRITTEN_FOURCCS.items():
        if name == format.name:
            return Pixels(_FOURCC, fourcc)
    if format in _MASKED and number_of(format.name, DXGI) is None:
        masks = _masks(format)
        flags = _SIGNED if format.channels[0].signed else _RGB | _ALPHA_PIXELS * bool(masks[3])
        return Pixels(flags, bytes(4), 8 * format.bytes, *masks)
    return None


def _header(texture: Texture, pixels: Pixels) -> bytes:
    kind, compressed, mipmapped = texture.kind, texture.format.compressed, len(texture.levels) > 1
    flags = _ALWAYS_SET | (_HAS_LINEAR_SIZE if compressed else _HAS_PITCH)
    flags |= _HAS_LEVELS * mipmapped | _HAS_DEPTH * (kind.axes == 3)
    pitch = (texture.levels[0][0] if compressed else texture.levels[0][0, 0]).nbytes & 0xFFFFFFFF
    caps = _CAPS_TEXTURE | _CAPS_MIPMAP * mipmapped | _CAPS_COMPLEX * bool(mipmapped or _caps2(kind))
    extent = (texture.height, texture.width, pitch, texture.depth, len(texture.levels))
    return _HEADER.pack(b"DDS ", _HEADER.size - 4, flags, *extent, 32, *pixels, caps, _caps2(kind))


def _caps2(kind: Kind) -> int:
    return _CUBE | _ALL_FACES if kind.cube else _VOLUME * (kind.axes == 3)


def _dx10_header(texture: Texture) -> bytes:
    if (number := number_of(texture.format.name, DXGI)) is None:
        raise unfit_format(texture, f"a DDS {texture.kind.meaning}")
    return _DX10_HEADER.pack(number, texture.kind.axes + 1, _DX10_CUBE * texture.kind.cube, texture.layers)
