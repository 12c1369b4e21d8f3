"""`texunit info`: what a texture file holds."""

import argparse
import json
import sys
from collections.abc import Sequence
from typing import Any

from texunit.cli import TROUBLE
from texunit.cli.inputs import add_input_options, read_input
from texunit.errors import FileError, FormatError
from texunit.files.containers import container_name
from texunit.files.stored import Unpacked
from texunit.formats.kinds import KINDS, full_chain


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="texunit info", description="Read texture files whole, and describe them.")
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each file")
    add_input_options(parser, "--format")
    options = parser.parse_intermixed_args(argv)
    status = 0
    for path in options.files:
        try:
            facts = _facts(path, options)
        except (FileError, FormatError) as error:
            print(f"texunit info: {error}", file=sys.stderr)
            status = TROUBLE
        else:
            print(json.dumps(facts) if options.json else _text(facts))
    return status


def _facts(path: str, options: argparse.Namespace) -> dict[str, Any]:
    texture = read_input([path], options)
    return {
        "file": path,
        "container": "raw" if options.shape else container_name(path),
        "kind": texture.kind.name,
        "format": texture.format.name,
        "decoded_from": texture.stored_format if isinstance(texture, Unpacked) else None,
        "swizzle": texture.swizzle,
        "width": texture.width,
        "height": texture.height,
        "depth": texture.depth,
        "layers": texture.layers,
        "levels": len(texture.levels),
        "bytes": sum(level.nbytes for level in texture.levels),
    }


def _text(facts: dict[str, Any]) -> str:
    kind, extent = KINDS[facts["kind"]], (facts["width"], facts["height"], facts["depth"])
    rows = {
        "container": facts["container"],
        "kind": f"{kind.name} ({kind.meaning})",
        "format": facts["format"] + (f", decoded from {facts['decoded_from']}" if facts["decoded_from"] else ""),
        "swizzle": facts["swizzle"] if facts["swizzle"] != "rgba" else None,
        "size": "x".join(map(str, extent[: kind.axes])),
        "layers": facts["layers"] if kind.layered else None,
        "levels": f"{facts['levels']} of a possible {full_chain(*extent)}",
        "bytes": f"{facts['bytes']:,}",
    }
    return "\n".join([facts["file"], *(f"  {name:11}{value}" for name, value in rows.items() if value is not None)])
