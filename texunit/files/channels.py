"""Moving stored numbers between channels without changing them: grey to RGBA, BGRA to RGBA, UNORM to sRGB."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texunit.errors import FormatError
from texunit.formats.channels import selects
from texunit.formats.table import Format, plain_format
from texunit.formats.texture import Texture

_RED_FIRST = {1: "x001", 2: "xy01", 4: "xyzw"}  # what plain channels select, by their count
GREY_SWIZZLES = {1: "rrr1", 2: "rrrg"}  # of a picture's channels, by their count
_GREY_SELECTS = {1: "xxx1", 2: "xxxy"}


def is_plain(format: Format) -> bool:
    """Whether an array of the format has one number per channel."""
    return not format.packed and not format.compressed


def is_grey(texture: Texture) -> bool:
    """Whether the stored channels read as grey, or as grey and alpha."""
    return selects(texture.format, texture.swizzle) == _GREY_SELECTS.get(texture.format.items)


def grey_or_rgba(texture: Texture) -> Texture:
    """The channels as a picture file has them. The format must be plain."""
    return texture if is_grey(texture) else in_rgba_order(texture)


def in_rgba_order(texture: Texture) -> Texture:
    """The same texels in an R, RG or RGBA format with no swizzle. The format must be plain."""
    count = texture.format.items
    format = plain_format(texture.format.dtype, count, texture.format.channels[0].numeric)
    if selects(texture.format, texture.swizzle) == _RED_FIRST[count]:
        return replace(texture, format=format, swizzle="rgba")
    return _moved(texture, plain_format(format.dtype, 4, format.channels[0].numeric))


def relabelled(texture: Texture, format: Format) -> Texture:
    """Read the same numbers as another format; each stays the red, green, blue or alpha that it was."""
    old = texture.format
    if _bit_layout(old) == _bit_layout(format):
        return replace(texture, format=format, levels=tuple(each.view(format.dtype) for each in texture.levels))
    if is_plain(old) and is_plain(format) and old.dtype.itemsize == format.dtype.itemsize and format.items == 4:
        return _moved(texture, format)
    raise FormatError(
        f"the file holds {old.name}, whose bits cannot be read as {format.name}; "
        "format= keeps the stored numbers, and `texunit convert --format` changes them"
    )


def _bit_layout(format: Format) -> object:
    if format.compressed:
        return format.name.partition("_")[0]
    return format.selects, [channel.bits for channel in format.channels]


def _moved(texture: Texture, format: Format) -> Texture:
    """Put what r, g, b and a read where the four-channel `format` stores them."""
    first = format.channels[0]
    one = first.maximum if first.normalized or format.srgb else 1

    def move(level: NDArray[Any]) -> NDArray[Any]:
        moved = np.empty((*level.shape[:-1], 4), format.dtype)
        for source, place in zip(selects(texture.format, texture.swizzle), format.selects, strict=True):
            stored = level.view(format.dtype)[..., "xyzw".index(source)] if source.isalpha() else one * int(source)
            moved[..., "xyzw".index(place)] = stored
        return moved

    return replace(texture, format=format, levels=tuple(map(move, texture.levels)), swizzle="rgba")
