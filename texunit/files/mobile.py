"""ETC2, EAC and ASTC, which no target samples: they are decoded when a file is opened."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from texunit.files.codes import ASTC_BLOCKS
from texunit.files.extras import optional
from texunit.files.source import decoding
from texunit.formats.table import FORMATS, Format

Blocks = NDArray[np.uint8]  # [slices, rows, columns, bytes]

_ETC2_FUNCTIONS = {"R8G8B8": "decode_etc2", "R8G8B8A1": "decode_etc2a1", "R8G8B8A8": "decode_etc2a8"}
# Each of EAC's 16 tables of modifiers is -step for these four, then step - 1.
_EAC_STEPS = (
    *((3, 6, 9, 15), (3, 7, 10, 13), (2, 5, 8, 13), (2, 4, 6, 13), (3, 6, 8, 12), (3, 7, 9, 11)),
    *((4, 7, 8, 11), (3, 5, 8, 11), (2, 6, 8, 10), (2, 5, 8, 10), (2, 4, 8, 10), (2, 5, 7, 10)),
    *((3, 4, 7, 10), (1, 2, 3, 10), (4, 6, 8, 9), (3, 5, 7, 9)),
)


class Codec(NamedTuple):
    name: str
    block: tuple[int, int]
    bytes: int
    decoded: Format
    decoder: "Callable[[Codec, Blocks], NDArray[Any]]"  # gives the texels of whole blocks, row by row

    def decode(self, blocks: Blocks, height: int, width: int) -> NDArray[Any]:
        """To `[slices, height, width, channels]`."""
        (slices, rows, columns, _), (across, down) = blocks.shape, self.block
        return self.decoder(self, blocks).reshape(slices, rows * down, columns * across, -1)[:, :height, :width]


def _decode_etc2(codec: Codec, blocks: Blocks) -> NDArray[Any]:
    slices, rows, columns, _ = blocks.shape
    decode = getattr(optional("texture2ddecoder", codec.name), _ETC2_FUNCTIONS[codec.name.split("_")[1]])
    bgra = np.frombuffer(decode(blocks.tobytes(), 4 * columns, 4 * slices * rows), np.uint8)
    rgba = bgra.reshape(-1, 4).take([2, 1, 0, 3], axis=1)
    if "A1_" in codec.name:  # a punched-through texel is black, but the library leaves it its colour
        rgba[rgba[:, 3] == 0] = 0
    return rgba


def _decode_astc(codec: Codec, blocks: Blocks) -> NDArray[Any]:
    """With Arm's own codec, which checks each block, in the specification's 8-bit decode mode."""
    astc = optional("astc_encoder", codec.name)
    (slices, rows, columns, _), (across, down) = blocks.shape, codec.block
    profile = astc.ASTCProfile.LDR_SRGB if codec.decoded.srgb else astc.ASTCProfile.LDR
    flags = astc.ASTCConfigFlags.DECOMPRESS_ONLY | astc.ASTCConfigFlags.USE_DECODE_UNORM8
    image = astc.ASTCImage(astc.ASTCType.U8, columns * across, slices * rows * down)
    with decoding("ASTC data"):
        context = astc.ASTCContext(astc.ASTCConfig(profile, across, down, flags=flags))
        context.decompress(blocks.tobytes(), image, astc.ASTCSwizzle())
    return np.frombuffer(image.data, np.uint8)


def _decode_eac(codec: Codec, blocks: Blocks) -> NDArray[Any]:
    """From 11 bits to 16 by repeating the top ones. The libraries would cut them to 8."""
    dtype = codec.decoded.dtype
    words = np.ascontiguousarray(blocks).view(">u8").astype(np.uint64)
    modifiers = np.concatenate([-np.array(_EAC_STEPS, np.int32), np.array(_EAC_STEPS, np.int32) - 1], axis=1)
    base = (words >> 56).astype(np.uint8)
    table, multiplier = (words >> 48 & 15).astype(np.uint8), np.maximum(1, 8 * (words >> 52 & 15).astype(np.int32))
    signed = dtype.kind == "i"
    middle = 8 * np.maximum(base.view(np.int8), -127).astype(np.int32) if signed else 8 * base.astype(np.int32) + 4
    slices, rows, columns, channels = words.shape
    texels = np.empty((slices, rows, 4, columns, 4, channels), dtype)
    for x, y in np.ndindex(4, 4):
        value = middle + multiplier * modifiers[table, words >> 45 - 3 * (4 * x + y) & 7]
        size = np.minimum(np.abs(value), 1023) if signed else np.clip(value, 0, 2047)
        texels[:, :, y, :, x] = np.sign(value) * (size << 5 | size >> (5 if signed else 6))
    return texels


_COLOUR_CODECS = (
    ("ETC2_R8G8B8", (4, 4), 8, _decode_etc2),
    ("ETC2_R8G8B8A1", (4, 4), 8, _decode_etc2),
    ("ETC2_R8G8B8A8", (4, 4), 16, _decode_etc2),
    *((f"ASTC_{x}x{y}", (x, y), 16, _decode_astc) for x, y in ASTC_BLOCKS),
)
_ROWS = [
    Codec(f"{family}_{numeric}_BLOCK", block, size, FORMATS[f"R8G8B8A8_{numeric}"], decoder)
    for family, block, size, decoder in _COLOUR_CODECS
    for numeric in ("UNORM", "SRGB")
] + [
    Codec(f"EAC_{family}_{numeric}_BLOCK", (4, 4), size, FORMATS[f"{decoded}_{numeric}"], _decode_eac)
    for family, size, decoded in (("R11", 8, "R16"), ("R11G11", 16, "R16G16"))
    for numeric in ("UNORM", "SNORM")
]
CODECS = {codec.name: codec for codec in _ROWS}
