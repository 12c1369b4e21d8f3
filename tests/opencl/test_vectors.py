import numpy as np
import pytest

import texunit as tu
from texunit import opencl as cl

WIDTHS = ["", 2, 3, 4, 8, 16]
# By suffix, the bits of 1 + 2^-11 + 2^-40, -(1 + 2^-11), 65520, -1e9 and 2^-26.
ROUNDED = {
    "": [0x3C01, 0xBC00, 0x7C00, 0xFC00, 0],
    "_rte": [0x3C01, 0xBC00, 0x7C00, 0xFC00, 0],
    "_rtz": [0x3C00, 0xBC00, 0x7BFF, 0xFBFF, 0],
    "_rtp": [0x3C01, 0xBC00, 0x7C00, 0xFBFF, 1],
    "_rtn": [0x3C00, 0xBC01, 0x7BFF, 0xFC00, 0],
}


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u8", "f2", "f8"])
def test_offsets_count_whole_vectors(dtype):
    p = np.arange(10, dtype=dtype)
    np.testing.assert_array_equal(cl.vload3([2, 0], p[1:]), np.array([[7, 8, 9], [1, 2, 3]], dtype), strict=True)
    cl.vstore3(([50, 60], 0, 1), [0, 2], p)
    assert p.tolist() == [50, 0, 1, 3, 4, 5, 60, 0, 1, 9]


@pytest.mark.parametrize("mode", ROUNDED)
@pytest.mark.parametrize("family", ["vstore_half", "vstorea_half"])
def test_every_width_rounds_a_double_once(family, mode):
    values = np.array([1 + 2**-11 + 2**-40, -1 - 2**-11, 65520, -1e9, 2**-26])
    for n in WIDTHS:
        stride = 4 if (family, n) == ("vstorea_half", 3) else n or 1
        p = np.full((5, stride), 0xAAAA, np.uint16)
        getattr(cl, f"{family}{n}{mode}")(np.tile(values[:, None], n) if n else values, range(5), p)
        assert p.tolist() == [[bits] * (n or 1) + [0xAAAA] * (stride - (n or 1)) for bits in ROUNDED[mode]]


def test_aligned_threes_step_by_four_and_touch_three():
    p = np.arange(7, dtype=np.float16)
    np.testing.assert_array_equal(cl.vloada_half3(1, p), np.float32([4, 5, 6]), strict=True)
    assert cl.vload_half3(1, p).tolist() == [3, 4, 5]
    assert cl.vloada_half(1, p) == cl.vload_half(1, p) == 1


def test_alignment_counts_from_the_start_of_the_buffer_wherever_numpy_puts_it():
    buffers = [np.ones(48 + 8 * extra, np.float16) for extra in range(32)]
    assert all(cl.vloada_half16(1, p[16:]).all() for p in buffers)


def test_a_store_may_read_its_own_memory():
    p = np.arange(4)
    cl.vstore2(p.reshape(2, 2), [1, 0], p)
    assert p.tolist() == [2, 3, 0, 1]


def test_no_lanes_is_no_work():
    p = np.ones(4, np.float16)
    cl.vstore_half2(np.empty((0, 2)), [], p)
    assert cl.vload_half2([], p).shape == (0, 2)


@pytest.mark.parametrize("offset", [2, -1, [0, 2], 2**62, np.uint64(2**64 - 1)])
def test_out_of_range_is_undefined(undefined, offset):
    p = np.zeros(11, np.float16)
    with undefined("pointer-range"):
        cl.vload4(offset, p)
    with undefined("pointer-range", p):
        cl.vstore_half4((1, 1, 1, 1), offset, p)


def test_undefined_pointers(undefined):
    p = np.zeros(64, np.float16)
    with undefined("pointer-alignment", match="8 bytes"):
        cl.vloada_half3(0, p[2:])
    with undefined("pointer-alignment", p, match="32 bytes"):
        cl.vstorea_half16(np.ones(16), 0, p[4:])
    with undefined("pointer-alignment", match="4 bytes"):
        cl.vload2(0, p[1:-1].view(np.float32))
    with undefined("address-space"):
        cl.vstore2((1, 2), 0, np.frombuffer(bytes(8), np.int32))


def test_lanes_may_store_to_one_place_only_if_they_agree(undefined):
    p = np.zeros(4, np.int32)
    with undefined("data-race", p, match="in lane 2, offset 1"):
        cl.vstore2([[1, 2], [3, 4], [1, 5]], [1, 0, 1], p)
    cl.vstore2([[1, 2], [3, 4], [1, 2]], [1, 0, 1], p)
    assert p.tolist() == [3, 4, 1, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: cl.vload2(0, [1, 2]), "NumPy array of numbers, not list"),
        (lambda p: cl.vload2(0, p[::2]), "contiguous"),
        (lambda p: cl.vload2(0.0, p), "offset must be integers"),
        (lambda p: cl.vload_half(0, p), "must point to float16"),
        (lambda p: cl.vstore4((1, 2, 3), 0, p), "needs 4 components"),
        (lambda p: cl.vstore2((0.5, 1), 0, p), "must be integers"),
        (lambda p: cl.vstore2(((1, 2), (3, 4)), [0, 1], p), "tuple of tuples"),
        (lambda p: cl.vstore2(np.ones((3, 2), int), [0, 1], p), "do not broadcast"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(tu.TexunitError, match=message):
        call(np.zeros(8, np.int32))


def test_a_python_number_does_not_wrap_in_the_type_of_the_array_beside_it():
    ones, p = np.ones(1, np.uint8), np.zeros(3, np.int32)
    cl.vstore3((ones, 300, -1), 0, p)
    assert p.tolist() == [1, 300, -1]
    assert cl.dot((ones, 300), (1, 2)).tolist() == [601]
