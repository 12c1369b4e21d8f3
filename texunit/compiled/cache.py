"""Files that are made once and kept on disk, named by a digest of everything that they depend on."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from texunit.atomic import replacing
from texunit.errors import FileError


def folder(kind: str, *inputs: str) -> Path:
    root = os.environ.get("TEXUNIT_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "texunit")
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]
    return Path(root).expanduser().absolute() / f"{kind}-{digest}"


def ensure(path: Path, write: Callable[[Path], object]) -> Path:
    """Have `write` make the file unless it is there. Builds that race each make the same one, whole."""
    if not path.exists():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(
                f"cannot create {path.parent}: {error.strerror}; set TEXUNIT_CACHE to a folder that you can write"
            ) from error
        with replacing(path) as scratch:
            write(scratch)
    return path
