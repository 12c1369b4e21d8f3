"""The other operations, a million at a time on one thread, each beside a bilinear sample of the same RGBA8 texture."""

from functools import partial

import numpy as np

import texunit as tu
from benchmarks.timing import best_times, patterns, table
from texunit import ockl

TARGETS = ("gfx1100", "sm_90", "ideal")


def jobs_on(target: str) -> dict:
    random, uv = np.random.default_rng(0), patterns(2, 1000)["rotation"]
    image = tu.Image.from_array(random.integers(0, 256, (1000, 1000, 4), np.uint8), mips=True, target=target)
    cube = tu.Image.from_array(random.integers(0, 256, (6, 400, 400, 4), np.uint8), "CM", target=target)
    sampler, out = tu.Sampler(), np.empty((1000, 1000, 4), np.float32)
    lod, xy = random.uniform(0, 3, (1000, 1000)).astype(np.float32), (uv * 1000).astype(np.int32)
    across, down = (np.full_like(uv, step) for step in ((0.004, 0.001), (-0.0003, 0.001)))
    directions = np.dstack([4 * uv - 2, np.ones((1000, 1000), np.float32)])
    return {
        "bilinear": partial(ockl.image_sample_2D, image, sampler, uv, out),
        "bilinear, wrap": partial(ockl.image_sample_2D, image, tu.Sampler(address="wrap"), uv, out),
        "bilinear, float64 coordinates": partial(ockl.image_sample_2D, image, sampler, uv.astype(float), out),
        "point": partial(ockl.image_sample_2D, image, tu.Sampler("point"), uv, out),
        "trilinear": partial(ockl.image_sample_lod_2D, image, sampler, uv, lod, out),
        "gradients": partial(ockl.image_sample_grad_2D, image, sampler, uv, across, down, out),
        "anisotropic, 4:1": partial(
            ockl.image_sample_grad_2D, image, tu.Sampler(max_anisotropy=16), uv, across, down, out
        ),
        "seamless cube": partial(ockl.image_sample_CM, cube, sampler, directions, out),
        "gather": partial(ockl.image_gather4r_2D, image, sampler, uv, out),
        "load": partial(ockl.image_load_2D, image, xy, out),
        "store": partial(ockl.image_store_2D, image, xy, random.random(out.shape, np.float32)),
    }


def main() -> None:
    with tu.options(threads=1):
        times = [best_times(jobs_on(target), rounds=3) for target in TARGETS]
    rows = [
        [name, *(f"{1 / own[name]:.0f} ({own['bilinear'] / own[name]:.2f}×)" for own in times)] for name in times[0]
    ]
    table(["M/s (over bilinear)", *TARGETS], rows)
