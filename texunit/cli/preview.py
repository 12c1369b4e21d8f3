"""Any image as one picture to look at."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from texunit import ockl
from texunit.errors import FileError
from texunit.formats.kinds import KINDS
from texunit.formats.table import FORMATS
from texunit.image import Image


def write_png(image: Image, path: Path) -> list[str]:
    """Write the first level: exactly if PNG can hold it, else in 8 bits. Return what was done to it on the way."""
    notes = [f"the first of {image.levels} levels"] * (image.levels > 1)
    with suppress(FileError):
        image.view(levels=1).save(path)
        return notes
    format = FORMATS[image.format]
    if format.srgb:
        image = image.view(format=format.name.replace("SRGB", "UNORM"))  # PNG wants the encoded values
    values = _loaded(image)
    notes += [f"{len(values)} slices, top to bottom"] * (len(values) > 1)
    colour, alpha = values[..., :3], values[..., 3:]
    if len(format.channels) == 1 and format.selects[0] == "x" and image.swizzle == "rgba":
        colour[...] = colour[..., :1]
    finite = np.isfinite(colour)
    low, high = float(colour.min(initial=0, where=finite)), float(colour.max(initial=1, where=finite))
    if (low, high) != (0, 1):
        notes.append(f"{low:g} as black and {high:g} as white, without alpha")
        colour[...], alpha[...] = (colour.astype(np.float64) - low) / (high - low), 1
    pixels = np.rint(255 * np.nan_to_num(values).clip(0, 1)).astype(np.uint8)
    Image.from_array(pixels.reshape(-1, image.width, 4), target="ideal").save(path)
    return notes


def _loaded(image: Image) -> NDArray[np.float32]:
    """`[slices, rows, columns, 4]`, as loads give them."""
    kind = KINDS[image.kind]
    z, y, x = np.indices((image.depth * image.layers * kind.faces, image.height, image.width), np.int32, sparse=True)
    if kind.buffer:
        values = ockl.image_load_1Db(image, x)
    elif kind.axes == 1:
        values = ockl.image_load_1Da(image.view(kind="1Da"), (x, z))
    elif kind.axes == 2:
        values = ockl.image_load_2Da(image.view(kind="2Da"), (x, y, z))
    else:
        values = ockl.image_load_3D(image, (x, y, z))
    return values.astype(np.float32, copy=False)
