"""From states to words. A state that was decoded keeps its words, but for the fields that have changed since."""

from dataclasses import replace
from typing import Any

from texunit.descriptors.buffer_fields import buffer_values
from texunit.descriptors.image_fields import image_values
from texunit.descriptors.reading import OBJECT_DWORDS, RUNTIME_DWORDS, SAMPLER_DWORDS, Reading, amd_target
from texunit.descriptors.registers import DWORDS, Values, Words, register
from texunit.descriptors.sampler import Sampler
from texunit.descriptors.sampler_fields import sampler_values
from texunit.descriptors.state import ImageState
from texunit.errors import ArgumentError, TexunitError
from texunit.targets import DEFAULT_TARGET


def encode(state: Any, target: str | None = None) -> Words:
    """The dwords of a `Sampler` (4), an `Image` or its state (12), or an (image, sampler) pair (20).

    What was decoded comes back as long as it was, with its unknown bits. `target` defaults to the image's.
    """
    state = getattr(state, "_state", state)  # of an `Image`, which lives above this package
    if isinstance(state, ImageState):
        return _encode_image(state, target or state.target)
    if isinstance(state, Sampler):
        return _encode_sampler(state, target or (state.origin.target if state.origin else DEFAULT_TARGET))
    if isinstance(state, tuple | list) and len(state) == 2 and isinstance(state[1], Sampler):
        image = getattr(state[0], "_state", state[0])
        if isinstance(image, ImageState):
            words, sampler = encode(image, target), encode(state[1], target or image.target)
            if len(words) < SAMPLER_DWORDS.stop:
                words += (0,) * (OBJECT_DWORDS - len(words))
            return words[: SAMPLER_DWORDS.start] + sampler[: DWORDS["sampler"]] + words[SAMPLER_DWORDS.stop :]
    raise ArgumentError(f"encode takes an image, a sampler, or the pair (image, sampler), not {state!r:.80}")


def _changed(now: Values, then: Values) -> Values:
    return {name: value for name, value in now.items() if then.get(name) != value}


def _encode_sampler(sampler: Sampler, target: str) -> Words:
    generation, origin = amd_target(target)[1], sampler.origin
    fields = register("sampler", generation)
    values = sampler_values(fields, sampler)
    if origin is None or amd_target(origin.target)[1] != generation:
        return fields.write(values)
    changed = _changed(values, sampler_values(fields, origin.state))
    if "XY_MAG_FILTER" in changed or "XY_MIN_FILTER" in changed or "MAX_ANISO_RATIO" in changed:
        changed |= {name: values[name] for name in ("XY_MAG_FILTER", "XY_MIN_FILTER", "MAX_ANISO_RATIO")}
    if sampler.border != origin.state.border:
        changed["BORDER_COLOR_TYPE"] = values["BORDER_COLOR_TYPE"]
    return fields.write(changed, origin.words)


def _encode_image(state: ImageState, target: str) -> Words:
    target, generation = amd_target(target)
    state, origin = replace(state, target=target), state.origin
    if state.null:
        return origin.words if origin else (0,) * RUNTIME_DWORDS.stop
    same_descriptor = origin and not origin.state.null and (origin.state.kind == "1Db") == (state.kind == "1Db")
    if origin is None or not same_descriptor or amd_target(origin.target)[1] != generation:
        return _written((0,) * RUNTIME_DWORDS.stop, state, *_values(state, has_runtime=True))
    if state == replace(origin.state, target=target):
        return origin.words
    descriptor = _descriptor(state)
    has_runtime = bool(Reading(origin.words, descriptor, target).runtime)
    now = _values(state, has_runtime)
    try:
        words = _written(origin.words, state, *map(_changed, now, _values(origin.state, has_runtime)))
        # Fields depend on one another (DEPTH on TYPE, the pitch on the format), so one that is kept may now mislead.
        if _values(Reading(words, descriptor, target).image, has_runtime) == now:
            return words
    except TexunitError:
        pass  # the old state had no encoding of its own, so nothing can be said to be unchanged
    return _written(origin.words, state, *now)


def _descriptor(state: ImageState) -> str:
    return "buffer" if state.kind == "1Db" else "image"


def _values(state: ImageState, has_runtime: bool) -> tuple[Values, Values]:
    fields = register(_descriptor(state), amd_target(state.target)[1])
    if state.kind == "1Db":
        values, runtime = buffer_values(fields, state, has_runtime)
    else:
        values, runtime = image_values(fields, state)
    return values, runtime if has_runtime else {}


def _written(words: Words, state: ImageState, values: Values, runtime: Values) -> Words:
    generation = amd_target(state.target)[1]
    words = register(_descriptor(state), generation).write(values, words)
    if not runtime:
        return words
    added = register("runtime", generation).write(runtime, words[RUNTIME_DWORDS])
    return words[: RUNTIME_DWORDS.start] + added + words[RUNTIME_DWORDS.stop :]
