"""Block-compressed 4096² textures: the wait for the first sample, and the rate of bilinear sampling."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np

import texunit as tu

SIDE = 4096
SAMPLES = 1 << 21
ROUNDS = 5
FORMATS = {"BC1_RGBA_UNORM_BLOCK": 8, "BC5_UNORM_BLOCK": 16, "BC6H_UFLOAT_BLOCK": 16, "BC7_UNORM_BLOCK": 16}
BILINEAR = tu.Sampler("linear", "wrap")


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def first_sample(path: Path) -> float:
    return cpu_seconds(lambda: tu.sample(tu.Image.open(path), BILINEAR, (0.3, 0.6)))


def the_wait(blocks: np.ndarray) -> None:
    """Ours runs in a new process each time, so that it pays for every import and kernel that it needs."""
    peer = partial(imagecodecs.bcn_decode, blocks.tobytes(), 7, shape=(SIDE, SIDE, 4))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bc7.dds")
        tu.Image.from_array(blocks, format="BC7_UNORM_BLOCK").save(path)
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            rounds = [(pool.apply(first_sample, [path]), cpu_seconds(peer)) for _ in range(ROUNDS)]
    ours, theirs = np.min(rounds, axis=0)
    print("| file | open and first sample, ms | `imagecodecs.bcn_decode`, ms | ratio |\n|---|---|---|---|")
    print(f"| BC7 DDS | {1000 * ours:.0f} | {1000 * theirs:.0f} | {ours / theirs:.2f} |\n")


def the_rates(blocks: np.ndarray, random: np.random.Generator) -> None:
    plain = tu.Image.from_array(random.integers(0, 256, (SIDE, SIDE, 4), np.uint8))
    scattered, out = random.random((SAMPLES, 2), np.float32), np.ones((SAMPLES, 4), np.float32)
    in_rows = (np.indices((SAMPLES // SIDE, SIDE), np.float32)[::-1].reshape(2, -1).T.copy() + 0.25) / SIDE
    print("| format | memory | coordinates | million samples/s | RGBA8 | ratio |\n|---|---|---|---|---|---|")
    for format, size in FORMATS.items():
        owned, other = (tu.Image.from_array(blocks[..., :size], format=format) for _ in range(2))
        for memory, image in (("owned", owned), ("borrowed", tu.Image.from_descriptor(other.words, other.memory))):
            for name, uv in (("random", scattered), ("in rows", in_rows)):
                jobs = [partial(tu.sample, each, BILINEAR, uv, out=out) for each in (image, plain)]
                rounds = [[cpu_seconds(job) for job in jobs] for _ in range(ROUNDS)]
                ours, theirs = SAMPLES / 1e6 / np.min(rounds, axis=0)
                print(
                    f"| {format.split('_')[0]} | {memory} | {name} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} |"
                )


def main() -> None:
    random = np.random.default_rng(0)
    blocks = random.integers(0, 256, (SIDE // 4, SIDE // 4, 16), np.uint8)
    with tu.options(threads=1):
        the_wait(blocks)
        the_rates(blocks, random)


if __name__ == "__main__":
    main()
