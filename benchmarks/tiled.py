"""Sampling tiled memory in place, beside the same texels in linear memory. One thread, CPU time, best of several."""

import time
from functools import partial

import numpy as np

import texunit as tu
from texunit import ockl

SIZE, SAMPLES, ROUNDS = 1024, 1 << 20, 15
TILINGS = [("gfx900", "64KB_D_X"), ("gfx1030", "64KB_R_X"), ("gfx1100", "256KB_R_X"), ("gfx1200", "256KB_2D")]


def best_times(calls):
    """The calls take turns, so that a busy moment does not favour one."""
    best = [float("inf")] * len(calls)
    for _ in range(ROUNDS):
        for index, call in enumerate(calls):
            start = time.process_time()
            call()
            best[index] = min(best[index], time.process_time() - start)
    return best


def main():
    random = np.random.default_rng(0)
    steps = (np.arange(SIZE, dtype=np.float32) + 0.3) / SIZE
    patterns = {
        "rows": np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2),
        "random": random.random((SAMPLES, 2), np.float32),
    }
    textures = [random.integers(0, 256, (SIZE, SIZE, 4), np.uint8), random.random((SIZE, SIZE), np.float32)]
    out = np.empty((SAMPLES, 4), np.float32)
    print("| target | tiling | format | filter | coordinates | linear, M/s | tiled, M/s | ratio |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    for target, tiling in TILINGS:
        for texels in textures:
            linear = tu.Image.from_array(texels, target=target)
            images = linear, linear.retiled(tiling)
            for filter in ("linear", "point"):
                sampler = tu.Sampler(filter)
                for pattern, uv in patterns.items():
                    with tu.options(threads=1):
                        times = best_times([partial(ockl.image_sample_2D, each, sampler, uv, out) for each in images])
                    plain, tiled = (SAMPLES / seconds / 1e6 for seconds in times)
                    rates = f"{plain:.0f} | {tiled:.0f} | {tiled / plain:.2f}"
                    print(f"| {target} | {tiling} | {linear.format} | {filter} | {pattern} | {rates} |")


if __name__ == "__main__":
    main()
