import numpy as np
import pytest

import texunit as tu
from texunit import opencl as cl

HERE, THERE = np.int16([10, 11, 12, 13]), np.int16([20, 21, 22, 23])


def test_shuffles():
    assert cl.intel_sub_group_shuffle(HERE, [3, 3, 0, 1]).tolist() == [13, 13, 10, 11]
    assert cl.intel_sub_group_shuffle_xor(HERE, 1).tolist() == [11, 10, 13, 12]
    assert cl.intel_sub_group_shuffle_down(HERE, THERE, 1).tolist() == [11, 12, 13, 20]
    assert cl.intel_sub_group_shuffle_down(HERE, THERE, [7, 0, 2, 4]).tolist() == [23, 11, 20, 23]
    assert cl.intel_sub_group_shuffle_up(THERE, HERE, 1).tolist() == [23, 10, 11, 12]
    assert cl.intel_sub_group_shuffle_up(THERE, HERE, [4, 0, 3, 7]).tolist() == [20, 11, 23, 20]
    assert cl.sub_group_broadcast(HERE, 2).tolist() == cl.intel_sub_group_broadcast(HERE, [2] * 4).tolist() == [12] * 4


def test_vectors_move_whole_and_keep_their_type():
    data = np.float16([[1, 2], [3, 4]])
    np.testing.assert_array_equal(cl.intel_sub_group_shuffle(data, [1, 0]), data[::-1], strict=True)
    np.testing.assert_array_equal(cl.intel_sub_group_shuffle_up(0, data, 1), np.float16([[0, 0], [1, 2]]), strict=True)


def test_a_partial_sub_group_shuffles_among_its_active_lanes(undefined):
    assert cl.intel_sub_group_shuffle_down(HERE, THERE, 8, sub_group_size=8).tolist() == THERE.tolist()
    with undefined("source-lane", match="in lane 3, the source is lane 4 of 4"):
        cl.intel_sub_group_shuffle_down(HERE, THERE, 1, sub_group_size=8)


@pytest.mark.parametrize(
    ("rule", "call"),
    [
        ("source-lane", lambda: cl.intel_sub_group_shuffle(HERE, 4)),
        ("source-lane", lambda: cl.intel_sub_group_shuffle(HERE, -1)),
        ("source-lane", lambda: cl.intel_sub_group_shuffle_xor(HERE[:3], 1)),
        ("source-lane", lambda: cl.intel_sub_group_shuffle_down(HERE, THERE, 5)),
        ("source-lane", lambda: cl.intel_sub_group_shuffle_up(THERE, HERE, 5)),
        ("source-lane", lambda: cl.sub_group_broadcast(HERE, 4)),
        ("non-uniform", lambda: cl.sub_group_broadcast(HERE, [0, 0, 1, 0])),
    ],
)
def test_undefined_sources(undefined, rule, call):
    with undefined(rule):
        call()


@pytest.mark.parametrize("prefix", ["", "intel_"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("reduce_add", [-106] * 4),
        ("reduce_min", [-3] * 4),
        ("reduce_max", [100] * 4),
        ("scan_inclusive_add", [50, -106, -109, -106]),
        ("scan_inclusive_min", [50, 50, -3, -3]),
        ("scan_inclusive_max", [50, 100, 100, 100]),
        ("scan_exclusive_add", [0, 50, -106, -109]),
        ("scan_exclusive_min", [127, 50, 50, -3]),
        ("scan_exclusive_max", [-128, 50, 100, 100]),
    ],
)
def test_collectives_keep_the_type_so_sums_wrap(prefix, name, expected):
    found = getattr(cl, f"{prefix}sub_group_{name}")(np.int8([50, 100, -3, 3]))
    np.testing.assert_array_equal(found, np.int8(expected), strict=True)


def test_floats_add_in_lane_order():
    assert cl.sub_group_reduce_add(np.float32([2**24] + [1] * 31))[0] == 2**24
    assert cl.sub_group_reduce_add(np.float32([1] * 30 + [2**24]))[0] == 2**24 + 30
    assert cl.sub_group_reduce_add(np.float16([2048] + [1] * 15))[0] == 2048


def test_float_scans_start_from_infinity_and_pass_over_nan():
    assert cl.sub_group_scan_exclusive_min(np.float32([2, np.nan, 1])).tolist() == [np.inf, 2, 2]
    assert cl.sub_group_scan_exclusive_max(np.float64([-2, -1, 5])).tolist() == [-np.inf, -2, -1]


@pytest.mark.parametrize(
    ("arguments", "message"), [((5, 0), "each lane"), ((HERE, [0, 1]), "one for each lane"), ((HERE, 0.5), "integers")]
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(tu.TexunitError, match=message):
        cl.intel_sub_group_shuffle(*arguments)
