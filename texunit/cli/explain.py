"""`texunit explain`: account for a fetch from a texture file."""

from collections.abc import Sequence
from dataclasses import asdict

from texunit.cli import fetching
from texunit.cli.printing import as_json
from texunit.explaining import Explanation, explain

_FACTS = (
    *("function", "target", "arguments", "prepared", "face", "layer", "lod", "magnified", "levels"),
    *("result", "bits", "ideal", "distance"),
)


def main(argv: Sequence[str]) -> int:
    options = fetching.parse("explain", "Fetch from a texture file, and account for the result tap by tap.", argv)
    fetch, points = fetching.requested(options)
    accounts = [explain(fetch, point) for point in points]
    print("\n".join(map(_json, accounts)) if options.json else "\n\n".join(map(str, accounts)))
    return 0


def _json(explanation: Explanation) -> str:
    facts = {name: getattr(explanation, name) for name in _FACTS}
    facts |= {name: [asdict(each) for each in getattr(explanation, name)] for name in ("footprints", "hints")}
    return as_json(facts)
