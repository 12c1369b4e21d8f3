import itertools

import numpy as np
import pytest

import texunit as tu
from texunit import opencl as cl
from texunit.opencl import work_groups

ARRIVE, WAIT = cl.intel_work_group_barrier_arrive, cl.intel_work_group_barrier_wait


@pytest.mark.parametrize("align", [1, 4, 64, 4096])
def test_blocks_have_their_size_and_exactly_their_alignment(align):
    with cl.WorkGroup((4, 3, 2)) as group:
        shared, each = cl.__pocl_local_mem_alloca(10, align), cl.__pocl_work_group_alloca(6, align, 5)
    assert (group.size, len(shared), len(each), group.local_bytes) == (24, 10, 149, 159)
    assert shared.ctypes.data % (2 * align) == each.ctypes.data % (2 * align) == align
    assert not np.shares_memory(shared, each)


def test_local_memory_starts_as_nan_and_ends_with_its_group(undefined):
    with cl.WorkGroup(4):
        p = cl.__pocl_work_group_alloca(4, 4, 0).view(np.float32)[2:]
        with cl.WorkGroup(8):
            assert len(cl.__pocl_work_group_alloca(1, 1, 0)) == 8
        assert np.isnan(cl.vload2(0, p)).all()
        assert len(cl.__pocl_work_group_alloca(1, 1, 0)) == 4
    with undefined("use-after-free", p):
        cl.vstore2((1, 2), 0, p)


@pytest.mark.parametrize("calls", [[WAIT], [ARRIVE, ARRIVE], [ARRIVE, WAIT, ARRIVE, WAIT, WAIT]])
def test_arrive_and_wait_must_alternate(undefined, calls):
    with cl.WorkGroup(4):
        for call in calls[:-1]:
            call(cl.CLK_LOCAL_MEM_FENCE | cl.CLK_GLOBAL_MEM_FENCE, cl.memory_scope_device)
        with undefined("barrier-order"):
            calls[-1](cl.CLK_LOCAL_MEM_FENCE)


def test_all_work_items_or_none_make_a_barrier_call(undefined):
    with cl.WorkGroup(4):
        WAIT(0, active=np.arange(4) > 9)
        for call in (ARRIVE, WAIT):
            with undefined("barrier-divergence", match="in lane 3"):
                call(0, active=np.arange(4) < 3)
            call(0, active=np.arange(4) < 9)


def test_the_clock_counts_reads_and_puts_the_low_word_first(monkeypatch):
    monkeypatch.setattr(work_groups, "_ticks", itertools.count(2**32 - 1))
    assert [cl.clock_read_device(), cl.clock_read_work_group(), cl.clock_read_sub_group()] == [
        2**32 - 1,
        2**32,
        2**32 + 1,
    ]
    pairs = [cl.clock_read_hilo_device(), cl.clock_read_hilo_work_group(), cl.clock_read_hilo_sub_group()]
    np.testing.assert_array_equal(pairs, np.uint32([[2, 1], [3, 1], [4, 1]]), strict=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cl.__pocl_local_mem_alloca(8, 3), "power of two"),
        (lambda: cl.__pocl_local_mem_alloca(-1, 4), "size must be from 0"),
        (lambda: cl.__pocl_work_group_alloca(2**30, 4, 0), "local memory in bytes"),
        (lambda: ARRIVE(8), "CLK_"),
        (lambda: ARRIVE(0, active=[True]), "each of 4 work-items"),
        (lambda: cl.WorkGroup((1, 2, 3, 4)), "one to three"),
        (lambda: cl.WorkGroup(0), "local_size must be from 1"),
    ],
)
def test_mistakes_are_named(call, message):
    with cl.WorkGroup(4), pytest.raises(tu.TexunitError, match=message):
        call()


def test_outside_a_group_the_cure_is_named():
    with pytest.raises(tu.TexunitError, match=r"with opencl\.WorkGroup"):
        ARRIVE(0)
