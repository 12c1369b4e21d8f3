import numpy as np
import pytest

import texunit as tu
from texunit import opencl as cl


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_sixteen_wide_in_each_type(dtype):
    p = np.array([[3] * 16, [0] * 14 + [-3, 4]], dtype)
    unit = np.array([[0.25] * 16, [0] * 14 + [-0.6, 0.8]], dtype)
    np.testing.assert_array_equal(cl.dot(p, np.arange(16, dtype=dtype)), np.array([360, 18], dtype), strict=True)
    for length, normalize in ((cl.length, cl.normalize), (cl.fast_length, cl.fast_normalize)):
        np.testing.assert_array_equal(length(p), np.array([12, 5], dtype), strict=True)
        np.testing.assert_array_equal(normalize(p), unit, strict=True)


def test_scalars_and_tuples():
    assert (cl.dot(2.0, 3.0), cl.length(-2.0), cl.normalize(-2.0), cl.fast_normalize(0.5)) == (6, 2, -1, 1)
    np.testing.assert_array_equal(cl.length((np.float32([3, 0]), 4.0)), np.float32([5, 4]), strict=True)


@pytest.mark.parametrize(("dtype", "power"), [("f4", 100), ("f4", -149), ("f8", 1000), ("f8", -1074)])
def test_only_the_fast_forms_overflow_or_underflow(dtype, power):
    p = np.ldexp(np.array([3, 4], dtype), power)
    assert cl.length(p) == 5 * 2.0**power
    np.testing.assert_array_equal(cl.normalize(p), np.array([0.6, 0.8], dtype))
    assert cl.fast_length(p) == (np.inf if power > 0 else 0)


@pytest.mark.parametrize("n", [2, 16])
def test_normalize_of_zeros_infinities_and_nan(n):
    def normalized(*start):
        return cl.normalize(np.float32([*start] + [0] * (n - 2)))

    assert normalized(-0.0, 0).tobytes() == np.float32([-0.0] + [0] * (n - 1)).tobytes()
    assert normalized(np.inf, -7).tobytes() == np.float32([1, -0.0] + [0] * (n - 2)).tobytes()
    assert np.isnan(normalized(np.inf, np.nan)).all()


def test_fast_normalize_returns_tiny_vectors_and_is_undefined_for_huge_ones(undefined):
    tiny = np.float32([[0, 0], [1e-30, 0]])
    np.testing.assert_array_equal(cl.fast_normalize(tiny), tiny)
    with undefined("fast-overflow", match="in lane 1"):
        cl.fast_normalize(np.float32([[1, 1], [1e30, 0]]))


def test_mistakes_are_named():
    with pytest.raises(tu.TexunitError, match="1, 2, 3, 4, 8 or 16 components"):
        cl.length(np.ones(5))
    with pytest.raises(tu.TexunitError, match="same number of components"):
        cl.dot((1, 2), (1, 2, 3))
