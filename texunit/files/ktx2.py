"""KTX2, plain or with zstd or zlib. Each level's data runs layer, face, slice, row."""

import math
import struct
import sys
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from texunit.errors import FileError
from texunit.files.codes import ASTC_BLOCKS, VULKAN, number_of
from texunit.files.containers import KTX2_MAGIC
from texunit.files.dfd import data_format_descriptor
from texunit.files.khronos import SWIZZLE_KEY, key_value, stored_from, swizzle_from
from texunit.files.source import Source, decoding
from texunit.formats.layout import align_up
from texunit.formats.texture import Texture

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# magic, vkFormat, type size, six sizes, supercompression; where the format descriptor and the keys are
_HEADER = struct.Struct("<12s9I4I16x")
_LEVEL = struct.Struct("<3Q")  # offset, stored bytes, plain bytes
_PLAIN, _ZSTD, _ZLIB = 0, 2, 3
_BASIS_BY_COLOUR_MODEL = {163: "ETC1S", 166: "UASTC", 167: "UASTC HDR", 168: "UASTC HDR 6x6"}
_COLOUR_MODEL_OFFSET = 12
_ASTC_HDR = range(1000066000, 1000066000 + len(ASTC_BLOCKS))


def read(source: Source) -> Texture:
    _, vk_format, _, *sizes, scheme, descriptor_at, _, keys_at, keys_bytes = source.unpack(0, _HEADER.format)
    if vk_format not in VULKAN:
        raise _unsupported(source, vk_format, descriptor_at)
    if scheme not in (_PLAIN, _ZSTD, _ZLIB):
        raise FileError(f"its supercompression scheme, {scheme}, is neither zstd nor zlib")
    stored = stored_from(VULKAN[vk_format], swizzle_from(source.read(keys_at, keys_bytes, "the keys")), sizes)
    places = []
    for level in range(stored.levels):
        offset, count, plain = source.unpack(_HEADER.size + level * _LEVEL.size, _LEVEL.format, "the list of levels")
        found, needed = count if scheme == _PLAIN else plain, stored.level_bytes(level)
        if found != needed:
            raise FileError(f"level {level} has {found:,} bytes, but its size needs {needed:,}")
        source.require(offset, count, f"level {level}")
        places.append((offset, count))
    source.admit(stored.decoded_bytes)
    return stored.texture(
        _expanded(source.array(*place, f"level {level}"), scheme, level, stored.level_bytes(level))
        for level, place in enumerate(places)
    )


def _unsupported(source: Source, vk_format: int, descriptor_at: int) -> FileError:
    if vk_format in _ASTC_HDR:
        return FileError("HDR ASTC is not supported; decode it with `ktx extract` or `astcenc -dh`")
    (model,) = source.unpack(descriptor_at + _COLOUR_MODEL_OFFSET, "B", "the format descriptor")
    if vk_format == 0 and model in _BASIS_BY_COLOUR_MODEL:
        return FileError(
            f"it is Basis Universal ({_BASIS_BY_COLOUR_MODEL[model]}), which no GPU samples as it is; transcode it "
            "to the format that your program uses, with KTX-Software's `ktx transcode --target bc7 IN.ktx2 OUT.ktx2`"
        )
    return FileError(f"its vkFormat, {vk_format}, is not supported")


def _expanded(data: NDArray[np.uint8], scheme: int, level: int, needed: int) -> NDArray[np.uint8]:
    if scheme == _PLAIN:
        return data
    expander = zstd.ZstdDecompressor() if scheme == _ZSTD else zlib.decompressobj()
    with decoding(f"level {level}"):
        plain = expander.decompress(data.data, needed + 1)
    if len(plain) != needed or not expander.eof:
        raise FileError(f"it is damaged: level {level} does not expand to the {needed:,} bytes that its size needs")
    return np.frombuffer(plain, np.uint8)


def write(path: Path, texture: Texture) -> None:
    kind, format, levels = texture.kind, texture.format, texture.levels
    descriptor = data_format_descriptor(format)
    keys = key_value(SWIZZLE_KEY, texture.swizzle) if texture.swizzle != "rgba" else b""
    keys += key_value(b"KTXwriter", "texunit")
    descriptor_at = _HEADER.size + len(levels) * _LEVEL.size
    keys_at = descriptor_at + len(descriptor)
    sizes = (texture.height * (kind.axes > 1), texture.depth * (kind.axes > 2), texture.layers * kind.layered)
    header = _HEADER.pack(
        *(KTX2_MAGIC, number_of(format.name, VULKAN), format.dtype.itemsize),
        *(texture.width, *sizes, kind.faces, len(levels), _PLAIN),
        *(descriptor_at, len(descriptor), keys_at, len(keys)),
    )
    index = b""
    with open(path, "wb") as file:
        file.seek(descriptor_at)
        file.write(descriptor + keys)
        for level in reversed(levels):  # the smallest comes first
            start = file.seek(align_up(file.tell(), math.lcm(format.bytes, 4)))
            file.write(np.ascontiguousarray(level).data)
            index = _LEVEL.pack(start, level.nbytes, level.nbytes) + index
        file.seek(0)
        file.write(header + index)
