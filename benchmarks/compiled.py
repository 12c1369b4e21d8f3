"""Compiled programs: a 2048² rotation kernel beside a plain scalar C++ loop, and the time of `texunit run`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import table

HERE = Path(__file__).parent
SMALL_PROGRAM = HERE.parent / "examples/hip/rotation.cu"
TEXUNIT = (sys.executable, "-m", "texunit")
FETCHES = 2048**2


def output_of(*command: str | Path, **variables: str) -> str:
    return subprocess.run(command, env=os.environ | variables, check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds_by_format(program: Path, **variables: str) -> dict[str, list[float]]:
    """Of the kernel, and of the plain loop."""
    lines = map(str.split, output_of(program, **variables).splitlines())
    return {name: list(map(float, seconds)) for name, *seconds in lines}


def rotation_rows(target: str, program: Path) -> list[list[object]]:
    output_of(*TEXUNIT, "cc", HERE / "rotation.hip", "--target", target, "-o", program)
    off = seconds_by_format(program, TEXUNIT_THREADS="1", TEXUNIT_CHECKS="all=off")
    on = seconds_by_format(program, TEXUNIT_THREADS="1", TEXUNIT_CHECKS="")
    spread = seconds_by_format(program, TEXUNIT_THREADS="", TEXUNIT_CHECKS="")

    def rate(seconds: float) -> str:
        return f"{FETCHES / seconds / 1e6:.0f}"

    def beside_loop(kernel: float, loop: float) -> str:
        return f"{rate(kernel)} ({loop / kernel:.2f}×)"

    return [
        [target, name, rate(off[name][1]), beside_loop(*off[name]), beside_loop(*on[name]), rate(spread[name][0])]
        for name in off
    ]


def run_seconds(cache: str) -> float:
    start = time.perf_counter()
    output_of(*TEXUNIT, "run", SMALL_PROGRAM, TEXUNIT_CACHE=cache)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for target in ("gfx1100", "sm_90") for row in rotation_rows(target, Path(folder, "rotation"))]
        cores = f"checks on, {len(os.sched_getaffinity(0))} cores"
        table(["target", "texels", "plain loop, M/s", "checks off", "checks on", cores], rows)
        first, *warm = (run_seconds(folder) for _ in range(4))
        table(["texunit run rotation.cu", "seconds"], [["empty cache", f"{first:.1f}"], ["warm", f"{min(warm):.1f}"]])
