import numpy as np
import pytest
from scipy import ndimage

from texunit.golden.compare import compare
from texunit.golden.snapshot import snapshot_of
from texunit.golden.tolerance import Tolerance


def shifted(picture, dx, dy, mode="nearest"):
    return ndimage.shift(picture, (dy, dx, 0), order=1, mode=mode)


def curved(picture, curve):
    return np.dstack([curve(picture[..., :3]), picture[..., 3]])


def to_srgb(x):
    return np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)


def magnified(picture, offset=0.0, mode="nearest", weight_steps=2**40):
    y, x = np.rint(((np.indices((150, 200)) + 0.5) * 0.64 - 0.5 + offset) * weight_steps) / weight_steps
    return np.dstack([ndimage.map_coordinates(picture[..., c], (y, x), order=1, mode=mode) for c in range(4)])


MISTAKES = {
    "flipped vertically": lambda p: (p, p[::-1]),
    "flipped horizontally": lambda p: (p, p[:, ::-1]),
    "flipped both ways": lambda p: (p, p[::-1, ::-1]),
    "flipped about the diagonal": lambda p: (p[:, :96], p[:, :96].swapaxes(0, 1)),
    "shifted by one texel right": lambda p: (p, np.roll(p, 1, axis=1)),
    "shifted by one texel left and one texel down": lambda p: (p, shifted(p, -1, 1, "grid-constant")),
    "shifted by 4 texels up": lambda p: (p, shifted(p, 0, -4)),
    "shifted by half a texel right and half a texel down": lambda p: (p, shifted(p, 0.5, 0.5)),
    "shifted by half a texel left;": lambda p: (shifted(p, 0.5, 0), p),
    "shifted by half a texel down;": lambda p: (shifted(p, 0, -0.25), shifted(p, 0, 0.25)),
    "swapped channels: rgba holds the expected bgra": lambda p: (p, p[..., [2, 1, 0, 3]]),
    "swapped channels: rgba holds the expected argb": lambda p: (p, p[..., [3, 0, 1, 2]]),
    "sRGB against linear: the actual is the expected encoded": lambda p: (p, curved(p, to_srgb)),
    "sRGB against linear: the actual is the expected decoded": lambda p: (p, curved(p, lambda x: x**2.2)),
    "differences at the edges only": lambda p: (magnified(p), magnified(p, mode="grid-wrap")),
    "no more than filter rounding": lambda p: (magnified(p), magnified(p, weight_steps=256)),
}
STORED_AS = {
    "uint8": lambda p: np.rint(p * 255).astype(np.uint8),
    "uint16": lambda p: np.rint(p * 65535).astype(np.uint16),
    "float32": lambda p: p.astype(np.float32),
}


def cause_of(expected, actual):
    result = compare(snapshot_of(expected), snapshot_of(actual), Tolerance.of())
    assert not result.passed
    return result.cause


@pytest.mark.parametrize("dtype", STORED_AS)
@pytest.mark.parametrize("cause", MISTAKES)
def test_each_mistake_is_recognised(scene, cause, dtype):
    assert cause_of(*map(STORED_AS[dtype], MISTAKES[cause](scene / 255))).startswith(cause)


def test_a_flip_is_recognised_through_rounding_and_nans(scene):
    expected = (scene / 255).astype(np.float32)
    expected[3:9, 5] = np.nan
    noise = np.random.default_rng(0).normal(0, 0.004, scene.shape).astype(np.float32)
    assert cause_of(expected, expected[::-1] + noise).startswith("flipped vertically")


def test_a_small_sprite_on_a_large_blank_picture_is_enough(scene):
    expected = np.zeros((600, 800, 4), np.uint8)
    expected[100:112, 200:212] = scene[:12, :12]
    assert cause_of(expected, np.roll(expected, 1, axis=0)) == "shifted by one texel down"


@pytest.mark.parametrize("dtype", STORED_AS)
@pytest.mark.parametrize("side", [3, 8, 96])
def test_noise_has_no_cause(scene, dtype, side):
    random, picture = np.random.default_rng(side), scene[:side, :side] / 255
    noise = random.random(picture.shape)
    pairs = [
        (picture, noise),
        (noise, random.random(picture.shape)),
        (picture, np.clip(picture + random.normal(0, 0.03, picture.shape), 0, 1)),
        (picture, np.where(random.random((side, side, 1)) < 0.3, noise, picture)),
        (picture, picture * 0.8),
    ]
    assert [cause_of(*map(STORED_AS[dtype], pair)) for pair in pairs] == [None] * len(pairs)


@pytest.mark.parametrize("specks", [5, 300])
def test_specks_that_appear_on_a_blank_picture_or_vanish_have_no_cause(specks):
    blank = np.zeros((500, 500), np.uint8)
    speckled = blank.copy()
    speckled[tuple(np.random.default_rng(1).integers(0, 500, (2, specks)))] = 200
    assert (cause_of(blank, speckled), cause_of(speckled, blank)) == (None, None)


@pytest.mark.parametrize("place", [(0, 0), (0, 50), (40, 77)])
def test_one_ruined_texel_has_no_cause(scene, place):
    actual = scene.copy()
    actual[place] ^= 128
    assert cause_of(scene, actual) is None


def test_one_ruined_texel_is_not_hidden_among_rounding(scene):
    expected = np.tile(scene, (6, 6, 1))
    actual = expected ^ 1
    assert cause_of(expected, actual).startswith("no more than filter rounding")
    actual[301, 299, 0] ^= 64
    assert cause_of(expected, actual) is None


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda p: (p / 255, p / 1), "another range: white is 255 in the actual and 1 in the expected"),
        (lambda p: (p * 257.0, p / 255), "another range: white is 1 in the actual and 65535 in the expected"),
        (lambda p: (p, np.rint(p / 255).astype(np.uint8)), "another range: white is 1 in the actual and 255"),
        (lambda p: (p, 0 * p), "the actual is blank"),
        (lambda p: (p / 255, p * np.nan), "the actual is blank"),
        (lambda p: (0 * p, p), "the expected is blank"),
        (lambda p: (p, p * np.uint8([1, 1, 1, 0])), "only channel a differs"),
        (lambda p: (p, p / 255), "make the actual uint8, with 255 as white"),
        (lambda p: (np.float32(p), p / 1), "make the actual float32"),
        (lambda p: (p, p.transpose(2, 0, 1)), "the actual has its channels first"),
        (lambda p: (p, p[..., :3]), "another number of channels: 3 in place of 4"),
        (lambda p: (p, p.swapaxes(0, 1)), "width and height are exchanged"),
        (lambda p: (p, p.reshape(-1, 4)), "is a reshape missing?"),
    ],
)
def test_mistakes_of_range_type_and_shape(scene, mistake, cause):
    comparison = compare(*map(snapshot_of, mistake(scene)), Tolerance.of(0, 0, 0, None))
    assert cause in str(comparison).partition("\nlikely cause: ")[2]
