"""`explain`: the account of one fetch, recorded as the pipeline runs."""

from texunit.explaining.explanation import Explanation, explain
from texunit.explaining.facts import Axis, Footprint, Hint, Tap

__all__ = ["Axis", "Explanation", "Footprint", "Hint", "Tap", "explain"]
