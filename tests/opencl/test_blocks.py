import dataclasses

import numpy as np
import pytest

import texunit as tu
from texunit import opencl as cl
from texunit.image import state_of

TYPES = {"": "u4", "_ui": "u4", "_us": "u2", "_uc": "u1", "_ul": "u8"}
FORMS = [(suffix, n) for suffix in TYPES for n in (1, 2, 4, 8, 16) if n < 16 or suffix in ("_us", "_uc")]
ONES = np.ones(16, np.uint32)


def pair(suffix, n):
    return (getattr(cl, f"intel_sub_group_block_{way}{suffix}{n if n > 1 else ''}") for way in ("read", "write"))


def numbered(height=3, width=8):
    """The bytes of row y are 0x40 * y, 0x40 * y + 1 and so on."""
    rows = (0x40 * np.arange(height)[:, None] + np.arange(4 * width)).astype(np.uint8)
    return tu.Image.from_array(rows.view(np.uint32))


@pytest.mark.parametrize("size", [8, 16, 32])
@pytest.mark.parametrize(("suffix", "n"), FORMS)
def test_buffer_components_are_a_sub_group_apart(suffix, n, size):
    (read, write), p = pair(suffix, n), np.random.default_rng(0).integers(1, 256, 600).astype(TYPES[suffix])
    block = read(p[16:], sub_group_size=size)
    assert (block.dtype, block.shape) == (p.dtype, (size, n) if n > 1 else (size,))
    assert block.reshape(size, n).tolist() == [[p[16 + lane + k * size] for k in range(n)] for lane in range(size)]
    copy = np.zeros_like(p)
    write(copy, block)
    assert copy.tolist() == p[16 : 16 + n * size].tolist() + [0] * (600 - n * size)


@pytest.mark.parametrize("tiling", ["linear", "optimal"])
@pytest.mark.parametrize("format", ["R8_UNORM", "R16_SFLOAT", "B8G8R8A8_SRGB"])
def test_image_blocks_are_raw_bytes_of_rows(format, tiling):
    image = tu.Image.empty("2D", format, 300, 140).retiled(tiling)
    image.memory[:] = np.random.default_rng(1).integers(0, 256, len(image.memory))
    rows = image.to_array().reshape(140, -1).view(np.uint8)
    for suffix, n in FORMS:
        (read, write), size = pair(suffix, n), np.dtype(TYPES[suffix]).itemsize
        block = read(image, (161, 120))
        by_hand = [
            [int.from_bytes(rows[120 + k, 161 + lane * size :][:size].tobytes(), "little") for k in range(n)]
            for lane in range(16)
        ]
        assert block.reshape(16, n).tolist() == by_hand
        write(image, (8, 3), block)
        rows[3 : 3 + n, 8 : 8 + 16 * size] = rows[120 : 120 + n, 161 : 161 + 16 * size]
        assert image.to_array().tobytes() == rows.tobytes()


def test_reads_outside_clamp_to_the_edge_element(backend):
    image = numbered()
    assert cl.intel_sub_group_block_read2(image, (24, -1), sub_group_size=4).tolist() == [
        [0x1B1A1918] * 2,
        *[[0x1F1E1D1C] * 2] * 3,
    ]
    assert cl.intel_sub_group_block_read_uc(image, (-6, 9), sub_group_size=8).tolist() == [
        *(0x82, 0x83),
        *(0x80, 0x81, 0x82, 0x83),
        *(0x80, 0x81),
    ]
    assert cl.intel_sub_group_block_read(image, (2**62, 0), sub_group_size=4).tolist() == [0x1F1E1D1C] * 4


def test_writes_outside_are_dropped(backend):
    image = tu.Image.empty("2D", "R32_UINT", 3, 2)
    cl.intel_sub_group_block_write2(image, (-8, 1), np.arange(16).reshape(8, 2))
    cl.intel_sub_group_block_write(image, (2**34, 0), ONES)
    assert image.to_array().tolist() == [[0, 0, 0], [4, 6, 8]]


def test_further_axes_are_other_sub_groups():
    image = numbered()
    block = cl.intel_sub_group_block_read_uc(image, ([[0, 8]], [[2, 1]]), sub_group_size=4)
    assert block.T.tolist() == [[0x80, 0x81, 0x82, 0x83], [0x48, 0x49, 0x4A, 0x4B]]
    cl.intel_sub_group_block_write_uc(image, ([[4, 0]], 0), block)
    assert image.to_array()[0, :2].tolist() == [0x4B4A4948, 0x83828180]


@pytest.mark.parametrize("corner", [(-4, 0), (4, 0), (0, -1), (0, 3)])
def test_small_elements_must_stay_inside(undefined, corner):
    image = tu.Image.empty("2D", "R16_UINT", 32, 4)
    with undefined("block-range"):
        cl.intel_sub_group_block_read2(image, corner)
    with undefined("block-range", image.memory):
        cl.intel_sub_group_block_write2(image, corner, np.ones((16, 2), int))
    assert not cl.intel_sub_group_block_read2(image, (0, 2)).any()


def test_undefined_image_blocks(undefined):
    image = numbered()
    with undefined("block-element-size"):
        cl.intel_sub_group_block_read_ul(tu.Image.empty("2D", "R32G32_UINT", 64), (0, 0))
    with undefined("block-write-x", image.memory):
        cl.intel_sub_group_block_write_uc(image, (2, 0), ONES)
    with undefined("non-uniform", image.memory, match="in lane 1, x is 4 where lane 0 has 0"):
        cl.intel_sub_group_block_write(image, (4 * np.arange(16), 0), ONES)
    with undefined("partial-sub-group", image.memory, match="13 lanes of 16"):
        cl.intel_sub_group_block_write(image, (0, 0), ONES[:13])
    with undefined("partial-sub-group", image.memory):
        cl.intel_sub_group_block_write(image, (0, 0), ONES[:8], sub_group_size=16)


def test_an_image_on_a_buffer_needs_an_aligned_pitch_and_origin(undefined):
    image = numbered()
    with undefined("block-pitch", match="96 bytes apart"):
        cl.intel_sub_group_block_read(tu.Image(dataclasses.replace(state_of(image), pitch=24), image.memory), (0, 0))
    with undefined("pointer-alignment"):
        cl.intel_sub_group_block_read(tu.Image.from_descriptor(image.words, np.zeros(2000, np.uint8)[8:]), (0, 0))
    borrowed = tu.Image.from_descriptor(image.words, image.memory.tobytes())
    assert cl.intel_sub_group_block_read(borrowed, (0, 1))[0] == 0x43424140


def test_undefined_buffer_blocks(undefined):
    p = np.zeros(40, np.uint32)
    with undefined("pointer-range", p, match="element 31 of 28"):
        cl.intel_sub_group_block_write2(p[12:], np.ones((16, 2), int))
    with undefined("pointer-range"):
        cl.intel_sub_group_block_read4(p)
    with undefined("pointer-alignment", p, match="16 bytes"):
        cl.intel_sub_group_block_write(p[1:], ONES)
    with undefined("pointer-alignment", match="4 bytes"):
        cl.intel_sub_group_block_read_us(p.view(np.uint16)[1:])
    with undefined("pointer-alignment", match="8 bytes"):
        cl.intel_sub_group_block_read_ul(p.view(np.uint8)[4:])
    assert not cl.intel_sub_group_block_read(p[1:]).any()
    with cl.WorkGroup(16), undefined("pointer-alignment", match="16 bytes"):
        cl.intel_sub_group_block_read(cl.__pocl_local_mem_alloca(64, 8))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cl.intel_sub_group_block_read(np.arange(16)), "must point to uint32, not int64"),
        (lambda: cl.intel_sub_group_block_read(ONES, 4), r"write p\[n:\]"),
        (lambda: cl.intel_sub_group_block_read(ONES, sub_group_size=0), "sub_group_size"),
        (lambda: cl.intel_sub_group_block_write(ONES, np.ones(16)), r"\.view\(uint32\)"),
        (lambda: cl.intel_sub_group_block_write(ONES, 1), r"shape \[lanes\]"),
        (lambda: cl.intel_sub_group_block_write(ONES, ONES, sub_group_size=8), "at most 8"),
        (lambda: cl.intel_sub_group_block_read(numbered(), (0, [0, 1])), "first axis of x is the lane"),
        (lambda: cl.intel_sub_group_block_read(tu.Image.empty("3D", "R32_UINT", 1), (0, 0)), "kind 2D"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(tu.TexunitError, match=message):
        call()
