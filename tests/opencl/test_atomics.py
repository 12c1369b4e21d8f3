import numpy as np
import pytest

import texunit as tu
from texunit import opencl as cl


def sign_last(value):
    return value, not np.signbit(value)


def extreme(choose):
    return lambda old, value: old if np.isnan(value) else value if np.isnan(old) else choose(old, value, key=sign_last)


STEPS = {
    "add": lambda old, value: old + value,
    "sub": lambda old, value: old - value,
    "min": extreme(min),
    "max": extreme(max),
    "cmpxchg": lambda old, cmp, value: value if old == cmp else old,
}


@pytest.mark.parametrize("prefix", ["atom", "atomic", "atomic_fetch"])
@pytest.mark.parametrize(
    ("operation", "old", "new"),
    [
        ("add", [4, 1, 6, 11], [0, 12]),
        ("sub", [4, 1, 2, -3], [2, -4]),
        ("min", [4, 1, 2, 2], [-1, 1]),
        ("max", [4, 1, 4, 5], [1, 5]),
    ],
)
def test_colliding_lanes_see_each_others_results(prefix, operation, old, new):
    p = np.float32([1, 4])
    assert getattr(cl, f"{prefix}_{operation}")(p, [1, 0, 1, 1], [2, -1, 5, 1]).tolist() == old
    assert p.tolist() == new


@pytest.mark.parametrize(("dtype", "big"), [("f2", 2**11), ("f4", 2**24), ("f8", 2**53)])
def test_each_step_is_rounded(dtype, big):
    p = np.array([big], dtype)
    assert cl.atomic_fetch_add(p, 0, np.ones(40)).tolist() == [big] * 40
    assert p[0] == big


def test_cmpxchg_compares_as_floats():
    p = np.float32([-0.0, np.nan])
    old = cl.atomic_cmpxchg(p, [0, 0, 0, 1], [0, 0, 5, np.nan], [5, 6, 7, 8])
    np.testing.assert_array_equal(old, [0, 5, 5, np.nan])
    np.testing.assert_array_equal(p, [7, np.nan])


def test_a_long_chain_of_exchanges_all_succeed():
    p, counts = np.zeros(1, np.float32), np.arange(100_000)
    np.testing.assert_array_equal(cl.atomic_cmpxchg(p, 0, counts, counts + 1), counts)
    assert p[0] == 100_000


@pytest.mark.parametrize("operation", STEPS)
def test_any_collisions_match_one_lane_at_a_time(operation):
    rng = np.random.default_rng(4)
    pool = np.float32([0.1, -3e7, 1e-42, 0.0, -0.0] + [np.nan, -np.inf] * (operation not in ("add", "sub")))
    p, index = rng.choice(pool, 400), (rng.random(3000) ** 4 * 400).astype(int)
    operands = rng.choice(pool, (1 + (operation == "cmpxchg"), len(index)))
    memory, old = p.copy(), []
    for at, *own in zip(index, *operands, strict=True):
        old.append(memory[at])
        memory[at] = STEPS[operation](memory[at], *own)
    assert getattr(cl, f"atomic_{operation}")(p, index, *operands).tobytes() == np.float32(old).tobytes()
    assert p.tobytes() == memory.tobytes()


def test_one_lane_gives_a_number_and_none_an_empty_array():
    p = np.float32([[1, 2], [3, 4]])
    assert cl.atomic_add(p, 2, 1).tolist() == 3
    assert cl.atomic_cmpxchg(p, [], 0, 0).tolist() == []
    assert p.tolist() == [[1, 2], [4, 4]]


@pytest.mark.parametrize("index", [[0, 2], [0, -1]])
def test_out_of_range_is_undefined(undefined, index):
    p = np.zeros(2, np.float32)
    with undefined("pointer-range", p, match="in lane 1"):
        cl.atomic_add(p, index, 1)


def test_intels_add_and_sub_are_for_global_memory(undefined):
    with cl.WorkGroup(1):
        p = cl.__pocl_local_mem_alloca(4, 4).view(np.float32)
        p[0] = 1
        for function in (cl.atom_add, cl.atomic_sub):
            with undefined("address-space", p):
                function(p, 0, 1)
        assert [cl.atomic_fetch_add(p, 0, 1), cl.atomic_max(p, 0, 3), cl.atomic_cmpxchg(p, 0, 3, 4), *p] == [1, 2, 3, 4]


def test_only_the_standard_names_take_doubles():
    with pytest.raises(tu.TexunitError, match="must point to float32, not float64"):
        cl.atomic_add(np.zeros(1), 0, 1)
