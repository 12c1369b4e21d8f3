import random
import struct
from dataclasses import replace

import numpy as np
import pytest

from texunit.descriptors import decode_image, decode_sampler, decode_texture_object, encode, fields
from texunit.descriptors.reading import TYPICAL_TARGETS
from texunit.descriptors.registers import register
from texunit.descriptors.sampler import Sampler
from texunit.descriptors.state import ImageState
from texunit.errors import ArgumentError, DescriptorError, DescriptorKindError, FormatError, TexunitError
from texunit.formats.table import FORMATS

# ROCr's words for a 100 x 60 float array on gfx1030, and for 1000 floats of linear memory.
IMAGE = (0x12345600, 0xC160007F, 0x800EC018, 0x93B00204, 0x7F, 0, 0, 0)
RUNTIME = (15, 1, 100, 0)
SAMPLER = (0x8092, 0x00FFF000, 0x00500000, 0)
BUFFER = (0x34560000, 0x00047F12, 4000, 0x01016204)
TARGETS = list(TYPICAL_TARGETS.values())


def changed_fields(before, after, descriptor="image"):
    before, after = fields(before, descriptor, "gfx1030"), fields(after, descriptor, "gfx1030")
    return {name: value for name, value in after.items() if value != before[name]}


@pytest.mark.parametrize(
    "words",
    [
        list(IMAGE),
        np.array(IMAGE, np.uint32),
        np.array(IMAGE, np.uint32).view(np.int32),
        np.array(IMAGE, np.int64).reshape(2, 4),
        struct.pack("<8I", *IMAGE),
        memoryview(struct.pack("<8I", *IMAGE)).cast("I"),
        " ".join(map(hex, IMAGE)),
        [f"{word:08X}" for word in IMAGE],
    ],
)
def test_words_come_in_any_usual_container(words):
    assert encode(decode_image(words, "GFX1030")) == IMAGE


@pytest.mark.parametrize("words", [None, 5, [1.5] * 8, [1 << 32] * 8, b"12345", [0] * 1000, [[1] * 4] * 2])
def test_what_is_not_words_is_refused(words):
    with pytest.raises(ArgumentError):
        decode_image(words)


def test_a_whole_texture_object_keeps_its_host_part():
    words = IMAGE + RUNTIME + SAMPLER + (0, 0, 0, 0, 0xDEAD, 0xBEEF)
    image, sampler = pair = decode_texture_object(words, "gfx1030")
    assert (image.width, image.height, sampler.normalized, sampler.filter) == (100, 60, False, "linear")
    assert encode(pair) == words
    assert encode((replace(image, origin=None), replace(sampler, origin=None))) == words[:20]


@pytest.mark.parametrize("generation", TYPICAL_TARGETS)
def test_unknown_bits_survive_and_do_not_change_the_meaning(generation):
    target = TYPICAL_TARGETS[generation]
    for descriptor, state in {
        "image": ImageState("2D", "R8G8B8A8_UNORM", 100, 60, target=target),
        "buffer": ImageState("1Db", "R32_SFLOAT", 100, target=target),
        "sampler": Sampler(max_lod=9),
    }.items():
        unnamed, words = register(descriptor, generation).unnamed_bits, encode(state, target)
        noisy = tuple(word | bits for word, bits in zip(words, unnamed, strict=False)) + words[len(unnamed) :]
        decoded = (decode_sampler if descriptor == "sampler" else decode_image)(noisy, target)
        assert decoded == state and hash(decoded) == hash(state)
        assert encode(decoded) == noisy


def test_a_changed_state_changes_only_its_own_fields():
    tuned = (*IMAGE[:5], 0x8000_0000, 0x0000_4055, 0)  # BIG_PAGE, a counter bank and an unnamed bit
    view = encode(replace(decode_image(tuned, "gfx1030"), format="R32_UINT", perf_mod=3))
    assert changed_fields(tuned, view) == {"FORMAT": 20, "PERF_MOD": 3}
    assert view[6] == 0x4055
    sampler = encode(replace(decode_sampler((*SAMPLER[:3], 0x1000), "gfx1030"), lod_bias=-1.5))
    assert changed_fields(SAMPLER, sampler, "sampler") == {"LOD_BIAS": 0x4000 - 384}
    assert sampler[3] == 0x1000


def test_changed_names_take_any_letter_case():
    changed = replace(decode_image(IMAGE, "gfx1030"), kind="2d", format="r32_uint", tiling="linear", swizzle="RGBA")
    assert changed_fields(IMAGE, encode(changed)) == {"FORMAT": 20, "SW_MODE": 0}


@pytest.mark.parametrize("name", ["kind", "format", "tiling", "swizzle", "width", "levels", "base_address", "min_lod"])
@pytest.mark.parametrize("value", ["bogus", None, float("nan")])
def test_a_bad_change_is_refused_by_its_name(name, value):
    with pytest.raises(TexunitError, match=name):
        encode(replace(decode_image(IMAGE, "gfx1030"), **{name: value}))


@pytest.mark.parametrize("target", TARGETS)
def test_a_sampler_after_an_image_is_not_read_as_rocms_dwords(target):
    state = ImageState("2D", "R8G8B8A8_UNORM", 100, 60, target=target)
    for border in ((0, 0, 0, 0), (0, 0, 0, 1), (1, 1, 1, 1)):
        words = encode(state)[:8] + encode(Sampler(address="border", border=border), target)
        assert decode_image(words, target) == state and encode(decode_image(words, target)) == words


def test_a_pitch_does_not_become_a_layer_count_when_the_kind_changes():
    layered = encode(replace(decode_image(IMAGE, "gfx1030"), kind="2Da"))
    assert changed_fields(IMAGE, layered) == {"TYPE": 13, "DEPTH": 0}


def test_a_state_moves_to_another_generation():
    moved = encode(decode_image(IMAGE, "gfx1030"), "gfx1100")
    assert moved == (*IMAGE[:2], IMAGE[2] ^ 1 << 31, *IMAGE[3:], *RUNTIME)


@pytest.mark.parametrize("target", TARGETS)
def test_every_format_comes_back_under_its_own_name(target):
    for name, format in FORMATS.items():
        for swizzle in ("rgba", "bgra", "a1r0") if len(format.channels) == 4 else ("rgba",):
            state = ImageState("2D", name, 20, 12, target=target, swizzle=swizzle)
            assert decode_image(encode(state), target) == state


def test_random_words_round_trip_and_changes_to_them_are_encoded():
    choose, decoded = random.Random(4), 0
    for _ in range(1500):
        target, words = choose.choice(TARGETS), tuple(choose.getrandbits(32) for _ in range(choose.choice((4, 8, 12))))
        for decode, change in ((decode_image, {"base_address": 0x4200}), (decode_sampler, {"max_anisotropy": 4})):
            try:
                state = decode(words, target, **({"border": (0, 0, 0, 0)} if decode is decode_sampler else {}))
                assert encode(state) == words
                changed = encode(replace(state, **change))
                again = decode(changed, target, **({"border": (0, 0, 0, 0)} if decode is decode_sampler else {}))
            except TexunitError:
                continue
            decoded += 1
            assert {name: getattr(again, name) for name in change} == change
    assert decoded > 600


@pytest.mark.parametrize(
    ("state", "error", "message"),
    [
        (ImageState("2D", "R8_UNORM", 20000, 4), DescriptorError, "WIDTH = 19999 does not fit its 14 bits"),
        (ImageState("2D", "R8_UNORM", 4, 4, base_address=4), DescriptorError, "multiple of 256"),
        (ImageState("2D", "R8_UNORM", 4, 4, pitch=512, target="gfx1010"), DescriptorError, "pitch of 512"),
        (ImageState("1Db", "R8_SRGB", 4), FormatError, "buffer descriptors cannot hold R8_SRGB"),
        (ImageState("2D", "R8_UNORM", 4, 4, target="sm_90"), DescriptorError, "only AMD GPUs"),
        (ImageState("2D", "reserved-25_UNORM", 4, 4), DescriptorError, "no FORMAT reserved-25_UNORM"),
        (ImageState("2D", "R8_UNORM", 4, 4, tiling="reserved-2"), DescriptorError, "no SW_MODE reserved-2"),
        ("linear", ArgumentError, "an image, a sampler"),
    ],
)
def test_what_the_words_cannot_say_is_refused(state, error, message):
    with pytest.raises(error, match=message):
        encode(state)


@pytest.mark.parametrize(
    ("decode", "words", "message"),
    [
        (decode_image, SAMPLER, r"look like a sampler .* swapped"),
        (decode_image, (*SAMPLER[:3], 2 << 30, 0, 0, 0, 0), r"look like a sampler .* swapped"),
        (decode_image, SAMPLER + IMAGE, "two swapped"),
        (decode_texture_object, SAMPLER + (0,) * 4 + IMAGE + RUNTIME, "two swapped"),
        (decode_image, IMAGE[:4], "first half of an image"),
        (decode_image, (1, 2, 3, 0x5000_1FAC), "neither an image"),
        (decode_sampler, IMAGE, r"are an image descriptor .* swapped"),
        (decode_sampler, IMAGE + RUNTIME, r"are an image descriptor .* swapped"),
        (decode_sampler, BUFFER, r"are a buffer descriptor .* swapped"),
    ],
)
def test_the_wrong_descriptor_is_named(decode, words, message):
    with pytest.raises(DescriptorKindError, match=message):
        decode(words, "gfx1030")


@pytest.mark.parametrize("target", [target for target in TARGETS if target != "gfx1030"])
def test_words_of_another_generation_are_named(target):
    with pytest.raises(DescriptorError, match=r"another generation .* they fit GFX10.3"):
        decode_image(IMAGE, target)


def test_a_sampler_of_another_generation_is_named():
    with pytest.raises(DescriptorError, match=r"another generation .* MIN_LOD 16"):
        decode_sampler(SAMPLER, "gfx1200")


def test_dword_10_gives_a_buffers_true_width():
    assert decode_image(BUFFER, "gfx1030").width == 4000
    assert decode_image((*BUFFER, 0, 0, 0, 0, 15, 1, 1000, 0), "gfx1030").width == 1000


def test_a_border_from_the_drivers_table_must_be_given():
    words = (0x1B6, 0x00FFF000, 0, 3 << 30 | 7 << 18)
    with pytest.warns(UserWarning, match="entry 7 of a table"):
        assert decode_sampler(words).border == (0, 0, 0, 0)
    red = decode_sampler(words, border=(1, 0, 0, 1))
    assert red.border == (1, 0, 0, 1) and encode(red) == words


@pytest.mark.parametrize(("kind", "samples", "cause"), [("3D", 2, "not a 3D image"), ("2D", 3, "power of two")])
def test_multisampling_that_no_descriptor_holds_is_refused(kind, samples, cause):
    with pytest.raises(DescriptorError, match=cause):
        encode(ImageState(kind, "R32_SFLOAT", 4, 4, samples=samples))
