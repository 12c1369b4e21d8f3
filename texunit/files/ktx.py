"""KTX 1, in either byte order. Each level has its size in front; data runs layer, face, slice, row."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from texunit.errors import FileError
from texunit.files.codes import ASTC_BLOCKS, numbered
from texunit.files.khronos import stored_from, swizzle_from
from texunit.files.source import Source
from texunit.files.stored import Stored
from texunit.formats.layout import align_up
from texunit.formats.table import FORMATS, WIDENED
from texunit.formats.texture import Texture

_HEADER_BYTES = 64
_BYTE_ORDERS = {b"\x01\x02\x03\x04": "<", b"\x04\x03\x02\x01": ">"}
_COMPRESSED = numbered(
    (0x83F0, "{}_UNORM_BLOCK", "BC1_RGB BC1_RGBA BC2 BC3"),
    (0x8C4C, "{}_SRGB_BLOCK", "BC1_RGB BC1_RGBA BC2 BC3"),
    (0x8D64, "{}_UNORM_BLOCK", "ETC2_R8G8B8"),  # ETC1, which ETC2 contains
    (0x8DBB, "{}_BLOCK", "BC4_UNORM BC4_SNORM BC5_UNORM BC5_SNORM"),
    (0x8E8C, "{}_BLOCK", "BC7_UNORM BC7_SRGB BC6H_SFLOAT BC6H_UFLOAT"),
    (0x9270, "EAC_{}_BLOCK", "R11_UNORM R11_SNORM R11G11_UNORM R11G11_SNORM"),
    (0x9274, "ETC2_R8G8B8{}_BLOCK", "_UNORM _SRGB A1_UNORM A1_SRGB A8_UNORM A8_SRGB"),
    (0x93B0, "ASTC_{}_UNORM_BLOCK", " ".join(f"{x}x{y}" for x, y in ASTC_BLOCKS)),
    (0x93D0, "ASTC_{}_SRGB_BLOCK", " ".join(f"{x}x{y}" for x, y in ASTC_BLOCKS)),
)
# Uncompressed data is described by glFormat and glType; glInternalFormat may be unsized, and adds only "sRGB".
_SRGB = (0x8C40, 0x8C41, 0x8C42, 0x8C43, 0x8FBD, 0x8FBE)
_INTEGER_LETTERS = {0x8D94: "R", 0x8228: "RG", 0x8D98: "RGB", 0x8D99: "RGBA", 0x8D9A: "BGR", 0x8D9B: "BGRA"}
_LETTERS = {
    **numbered((0x1902, "{}", "D R - - A RGB RGBA R RG"), (0x80E0, "{}", "BGR BGRA"), (0x8C40, "{}", "RGB - RGBA")),
    0x8227: "RG",
    **_INTEGER_LETTERS,
}
_LUMINANCE_SWIZZLES = {0x1909: "rrr1", 0x190A: "rrrg"}
_TYPES = {
    **{0x1400: (8, "S"), 0x1401: (8, "U"), 0x1402: (16, "S"), 0x1403: (16, "U"), 0x1404: (32, "S"), 0x1405: (32, "U")},
    **{0x1406: (32, "SFLOAT"), 0x140B: (16, "SFLOAT"), 0x8D61: (16, "SFLOAT")},
}
_PACKED_TYPES = {
    (0x8033, "RGBA"): "R4G4B4A4_{}_PACK16",
    (0x8033, "BGRA"): "B4G4R4A4_{}_PACK16",
    (0x8034, "RGBA"): "R5G5B5A1_{}_PACK16",
    (0x8034, "BGRA"): "B5G5R5A1_{}_PACK16",
    (0x8363, "RGB"): "R5G6B5_{}_PACK16",
    (0x8364, "RGB"): "B5G6R5_{}_PACK16",
    (0x8365, "RGBA"): "A4B4G4R4_{}_PACK16",
    (0x8365, "BGRA"): "A4R4G4B4_{}_PACK16",
    (0x8366, "RGBA"): "A1B5G5R5_{}_PACK16",
    (0x8366, "BGRA"): "A1R5G5B5_{}_PACK16",
    (0x8368, "RGBA"): "A2B10G10R10_{}_PACK32",
    (0x8368, "BGRA"): "A2R10G10B10_{}_PACK32",
    (0x8C3B, "RGB"): "B10G11R11_UFLOAT_PACK32",
    (0x8C3E, "RGB"): "E5B9G9R9_UFLOAT_PACK32",
}


def read(source: Source) -> Texture:
    order = _BYTE_ORDERS.get(source.read(12, 4, "the header"))
    if order is None:
        raise FileError("its header is damaged: the byte order mark is wrong")
    gl_type, _, gl_format, internal, _, *sizes, key_value_bytes = source.unpack(16, order + "12I")
    swizzle = _LUMINANCE_SWIZZLES.get(gl_format) or swizzle_from(
        source.read(_HEADER_BYTES, key_value_bytes, "the keys")
    )
    stored = stored_from(_format_name(gl_type, gl_format, internal), swizzle, sizes)
    start = _HEADER_BYTES + key_value_bytes
    source.require(start, sum(4 + stored.level_bytes(level) for level in range(stored.levels)), "the texels")
    source.admit(stored.decoded_bytes)
    return stored.texture(_levels(source, stored, start, order))


def _format_name(gl_type: int, gl_format: int, internal: int) -> str:
    if internal in _COMPRESSED:
        return _COMPRESSED[internal]
    letters, numeric = _LETTERS.get(gl_format, ""), "INT" if gl_format in _INTEGER_LETTERS else "NORM"
    if gl_type in _TYPES:
        bits, sign = _TYPES[gl_type]
        numeric = "SRGB" if internal in _SRGB else sign if sign == "SFLOAT" else sign + numeric
        name = "".join(f"{letter}{bits}" for letter in letters) + f"_{numeric}"
    else:
        name = _PACKED_TYPES.get((gl_type, letters), "").format("U" + numeric)
    if name not in FORMATS and name not in WIDENED:
        raise FileError(f"its GL format {internal:#x} (glFormat {gl_format:#x}, glType {gl_type:#x}) is not supported")
    return name


def _levels(source: Source, stored: Stored, offset: int, order: str) -> Iterator[NDArray[np.uint8]]:
    format = FORMATS.get(WIDENED.get(stored.format, stored.format))
    word = format.dtype.itemsize if format else 1
    for level in range(stored.levels):
        (size,) = source.unpack(offset, order + "I", f"level {level}")
        slices, rows, columns, element = stored.shape(level)
        row = columns * element
        # The rule: rows are padded to 4 bytes, and a lone cube gives one face's size. Writers break each half of it.
        parts = stored.kind.faces if stored.kind.name == "CM" and size < slices * rows * row else 1
        pitch = row if size * parts == slices * rows * row else align_up(row, 4)
        if size * parts != slices * rows * pitch:
            raise FileError(f"level {level} has {size:,} bytes, but its size needs {slices * rows * pitch // parts:,}")
        stride = align_up(size, 4) if parts > 1 else size
        data = source.array(offset + 4, parts * stride, f"level {level}").reshape(parts, stride)
        texels = data[:, :size].reshape(slices, rows, pitch)[..., :row]
        yield texels.view(f"u{word}").byteswap().view(np.uint8) if order == ">" else texels
        offset += 4 + align_up(parts * stride, 4)
