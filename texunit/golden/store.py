"""Goldens on disk: one standard file each, with nothing of ours added. Every release opens those of earlier ones.

.png   uint8 or uint16 [H, W], [H, W, 2], [H, W, 3] or [H, W, 4], as grey, grey and alpha, RGB or RGBA
.npy   any other array, little-endian and in C order
.ktx2  any texture that is more than its array: another kind or format, or several levels
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texunit import files
from texunit.atomic import replacing
from texunit.errors import ArgumentError, FileError
from texunit.files.channels import GREY_SWIZZLES
from texunit.files.containers import container_of
from texunit.files.source import decoding, opened
from texunit.formats.kinds import KINDS
from texunit.formats.table import plain_format
from texunit.formats.texture import Texture
from texunit.golden.naming import SUFFIXES
from texunit.golden.snapshot import Snapshot, is_picture, simplest, snapshot_of

_PNG_COLOUR_TYPE, _PNG_RGB = 25, b"\x02"  # the byte's offset, and its value for three channels


def find(stem: Path, snapshot: Snapshot) -> Path:
    """The check's golden: the file that `snapshot` would be saved as, unless only one of another type is there."""
    own = _path_for(stem, snapshot)
    return next((path for path in (own, *_candidates(stem)) if path.exists()), own)


def save(stem: Path, snapshot: Snapshot) -> Path:
    path = _path_for(stem, snapshot)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".npy":
            with replacing(path) as scratch:
                np.save(scratch, snapshot, allow_pickle=False)  # type: ignore[arg-type]
        else:
            files.write(path, snapshot if isinstance(snapshot, Texture) else _as_picture(snapshot))
        for superseded in set(_candidates(stem)) - {path}:
            superseded.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror} ({error.filename})") from error
    return path


def load(path: Path) -> Snapshot:
    """Read a golden, or any other texture file."""
    with opened(path, files.MAX_BYTES) as source:
        try:
            container = container_of(source).name
        except FileError as error:
            if path.suffix not in SUFFIXES or "Git LFS" in str(error):
                raise
            raise FileError(f"it is damaged: it does not start as a {path.suffix} file does") from None
        if container == "NumPy":  # whole: as a texture, it would lose float64 and 64-bit integers
            with decoding("array"):
                array = np.array(np.load(path, mmap_mode="r"))  # mapping checks the header against the file's size
            try:
                return snapshot_of(array)
            except ArgumentError as error:
                raise FileError(str(error)) from None
        is_rgb = container == "PNG" and source.read(_PNG_COLOUR_TYPE, 1, "the header") == _PNG_RGB
    snapshot = simplest(files.read(path))
    if is_rgb and not isinstance(snapshot, Texture) and (snapshot[..., 3:] == np.iinfo(snapshot.dtype).max).all():
        return snapshot_of(snapshot[..., :3])  # less the alpha that reading added, unless a colour key gave it meaning
    return snapshot


def _candidates(stem: Path) -> list[Path]:
    return [stem.with_name(stem.name + suffix) for suffix in SUFFIXES]


def _path_for(stem: Path, snapshot: Snapshot) -> Path:
    if isinstance(snapshot, Texture):
        suffix = ".ktx2"
    else:
        suffix = ".png" if is_picture(snapshot) and snapshot.dtype in (np.uint8, np.uint16) else ".npy"
    return stem.with_name(stem.name + suffix)


def _as_picture(array: NDArray[Any]) -> Texture:
    height, width = array.shape[:2]
    level = array.reshape(1, height, width, -1)  # of three channels, the PNG writer makes RGB
    channels = level.shape[-1]
    format = plain_format(array.dtype, channels)
    return Texture(KINDS["2D"], format, width, height, (level,), GREY_SWIZZLES.get(channels, "rgba"))
