"""Works an OpenCL kernel through in Python: a tiled 3×3 blur that also sums its output. SciPy checks the result.

python examples/opencl_filter.py
"""

import numpy as np
from scipy import ndimage

import texunit as tu
from texunit import opencl as cl

LANES, SUB_GROUPS, ROWS = 16, 4, 4  # each sub-group reads 16 columns by 4 rows
READ_ROWS = SUB_GROUPS * ROWS
TILE_ROWS = READ_ROWS - 2  # the first and last rows only feed their neighbours
FLOAT = 4  # bytes


def blur_tile(source, result, total, left, top):
    """One work-group. Arrays are [lane, sub-group, row]."""
    lane, sub_group = np.indices((LANES, SUB_GROUPS), sparse=True)
    tile = cl.__pocl_work_group_alloca(ROWS * FLOAT, 16, 0).view(np.float32)

    # Across: a lane's neighbours are in the lanes beside it, or in the blocks on either side. Reads clamp at the edge.
    y = top - 1 + ROWS * sub_group
    before, here, after = (
        cl.intel_sub_group_block_read4(source, ((left + step) * FLOAT, y)).view(np.float32)
        for step in (-LANES, 0, LANES)
    )
    west, east = cl.intel_sub_group_shuffle_up(before, here, 1), cl.intel_sub_group_shuffle_down(here, after, 1)
    cl.vstore4((west + 2 * here + east) / 4, lane * SUB_GROUPS + sub_group, tile)

    # Down: the rows above and below may be another sub-group's, so they come through local memory.
    cl.intel_work_group_barrier_arrive(cl.CLK_LOCAL_MEM_FENCE)
    row = ROWS * sub_group[..., None] + np.arange(ROWS)
    x, y = np.broadcast_arrays(left + lane[..., None], top + row)
    inside = (row < TILE_ROWS) & (x < cl.get_image_width(result)) & (y < cl.get_image_height(result))
    first = lane[..., None] * READ_ROWS + np.minimum(row, TILE_ROWS - 1)
    cl.intel_work_group_barrier_wait(cl.CLK_LOCAL_MEM_FENCE)
    blurred = (tile[first] + 2 * tile[first + 1] + tile[first + 2]) / 4

    cl.write_imagef(result, (x[inside], y[inside]), (blurred[inside], 0, 0, 1))
    sums = cl.sub_group_reduce_add(np.where(inside, blurred, 0).sum(axis=-1))
    cl.atomic_add(total, 0, sums[0])  # lane 0 of each sub-group


def main() -> None:
    height, width = 75, 100
    pixels = np.random.default_rng(0).random((height, width), np.float32)
    source = tu.Image.from_array(pixels).retiled()
    result = tu.Image.empty("2D", "R32_SFLOAT", width, height)
    total = np.zeros(1, np.float32)
    for top in range(0, height, TILE_ROWS):
        for left in range(0, width, LANES):
            with cl.WorkGroup((LANES, SUB_GROUPS)):
                blur_tile(source, result, total, left, top)

    expected = ndimage.convolve(pixels.astype(np.float64), np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="nearest")
    print(f"blurred {source}")
    print(f"largest difference from SciPy: {abs(result.to_array() - expected).max():.2e}")
    print(f"atomic sum: {total[0]:.3f}; SciPy's: {expected.sum():.3f}")


if __name__ == "__main__":
    main()
