"""Sampling tiled memory in place, beside the same texels in linear memory, on one thread."""

from functools import partial
from itertools import product

import numpy as np

import texunit as tu
from benchmarks.timing import best_times, table
from texunit import ockl

SIDE = 1024
TILINGS = {"gfx900": "64KB_D_X", "gfx1030": "64KB_R_X", "gfx1100": "256KB_R_X", "gfx1200": "256KB_2D"}


def main() -> None:
    random = np.random.default_rng(0)
    steps = (np.arange(SIDE, dtype=np.float32) + 0.3) / SIDE
    patterns = {"rows": np.stack(np.meshgrid(steps, steps), -1), "random": random.random((SIDE, SIDE, 2), np.float32)}
    textures = [random.integers(0, 256, (SIDE, SIDE, 4), np.uint8), random.random((SIDE, SIDE), np.float32)]
    out, rows = np.empty((SIDE, SIDE, 4), np.float32), []
    for (target, tiling), texels in product(TILINGS.items(), textures):
        linear = tu.Image.from_array(texels, target=target)
        images = {"linear": linear, "tiled": linear.retiled(tiling)}
        for filter, (pattern, uv) in product(("linear", "point"), patterns.items()):
            sampler = tu.Sampler(filter)
            jobs = {name: partial(ockl.image_sample_2D, image, sampler, uv, out) for name, image in images.items()}
            with tu.options(threads=1):
                plain, tiled = (SIDE**2 / 1e6 / seconds for seconds in best_times(jobs).values())
            rates = [f"{plain:.0f}", f"{tiled:.0f}", f"{tiled / plain:.2f}"]
            rows.append([target, tiling, linear.format, filter, pattern, *rates])
    table(["target", "tiling", "format", "filter", "coordinates", "linear, M/s", "tiled, M/s", "ratio"], rows)
