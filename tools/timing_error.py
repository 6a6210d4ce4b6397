"""Compares the estimate of time with published measurements: python tools/timing_error.py POINTS.tsv [--points]

The table has the columns intrinsic_or_kernel, dtype, parameters, cycles, microseconds and measured_on. Each point is
rebuilt as a kernel and launched at two small sizes, from which its full size is extrapolated.
"""

from __future__ import annotations

import argparse
import csv
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from statistics import median

import timing_kernels as kernels
from timing_kernels import Launch, rounds

import cceinterp as ci
from cceinterp import cce
from cceinterp._machine import state as machine
from cceinterp._machine.settings import configured
from cceinterp._spec.pipes import PIPES
from cceinterp._timing.model.recorder import Output, TimelineReader
from cceinterp._timing.model.usage import Usage
from cceinterp.cce import *

ON_CHIP = VECTOR, BANKS, CUBE, TRANSFERS, SCALAR = "vector", "UB banks", "mad", "on-chip transfers", "scalar"
THROUGH_GM = ONE_CORE, KERNELS = "GM, one transfer", "GM, whole kernels"
_COLUMNS = {"intrinsic_or_kernel", "dtype", "parameters", "cycles", "microseconds", "measured_on"}
_BY_PIPE = {"V": BANKS, "M": CUBE, "MTE1": TRANSFERS, "S": SCALAR}


class InexpressibleError(Exception):
    """Says why a point has no estimate."""


@dataclass(frozen=True)
class Point:
    name: str
    dtype: str
    parameters: str
    cycles: float
    machine: str

    def number(self, pattern: str) -> int:
        if (found := re.search(pattern, self.parameters)) is None:
            raise InexpressibleError("its parameters are not understood")
        return int(found[1], 0)

    @property
    def timed(self) -> str:
        """A pipe, or "task"."""
        return self.parameters.partition("time=")[2] or "task"


@dataclass(frozen=True)
class Estimate:
    group: str
    cycles: float
    fitted: bool  # whether a constant of timing.toml was taken from this point, or from the series that it is in


class _Meter(Output):
    def reader(self, launch: machine.Launch) -> TimelineReader:
        self.usage = Usage()
        return self.usage


@cache
def _times(launch: Launch, n: int) -> dict[str, float]:
    """The cycles of the whole launch, and those for which each pipe is busy on an average core."""
    meter = _Meter()
    with configured(meter, timing=True, checks=False):
        report = launch(n)
    assert isinstance(report, ci.Report) and report.cycles is not None
    times: dict[str, float] = defaultdict(float, task=report.cycles)
    for (_, pipe), activity in meter.usage.activity.items():
        times[PIPES[pipe]] += activity.total / report.blocks
    return times


def _extrapolated(launch: Launch, timed: str, count: float, sizes: tuple[int, int] = (4, 12)) -> float:
    few, many = (_times(launch, n)[timed] for n in sizes)
    return few + (many - few) * (count - sizes[0]) / (sizes[1] - sizes[0])


def _each(launch: Launch) -> float:
    """The cycles of one more round."""
    return _extrapolated(launch, "task", 1) - _extrapolated(launch, "task", 0)


def _vector(point: Point) -> Estimate:
    dtype, text = getattr(cce, point.dtype), point.parameters
    if "src0=" in text:
        a, b, out = (ubuf(dtype, point.number(rf"{name}=(\w+)")) for name in ("src0", "src1", "dst"))
        block, step = (0, point.number(r"repeat stride=(\d+)")) if "block stride=0" in text else (1, 8)
        launch = rounds("vector", lambda _: vadd(out, a, b, 64, 1, block, 1, 8, step, 8), waited=True)
        return Estimate(BANKS, _each(launch), fitted=(block, step) != (0, 1))
    repeat = (
        point.number(r"(\d+) elements") * sizeof(dtype) // 256 if "elements" in text else point.number(r"repeat=(\d+)")
    )
    waited = "back to back" not in text  # Ascend C puts a barrier between the rounds of a loop
    calls = [kernels.vector(name, dtype, repeat) for name in point.name.split("+")]
    cycles = sum(_each(rounds("vector", call, waited=waited, setup=kernels.vector_setup)) for call in calls)
    return Estimate(VECTOR, cycles, fitted="elements" not in text or point.name == "vadd")


def _transfer(point: Point) -> Estimate:
    name, text = point.name, point.parameters
    if "bytes=" in text:
        size = point.number(r"bytes=(\d+)")
    else:
        size = 512 * point.number(r"repeat=(\d+)") if "repeat=" in text else 4 * point.number(r"m=n=(\d+)") ** 2
    streams = "streaming" in text
    # The published cost of a repeated GM copy includes its latency, so each must have been waited for.
    waited = "gm" in name and "cc" not in name and not streams
    launch = rounds(
        "vector" if "ubuf" in name else "cube", kernels.transfer(name, size), waited=waited, stream=size * streams
    )
    fitted = "bytes=" in text and "nd2nz" not in name
    return Estimate(ONE_CORE if "gm" in name else TRANSFERS, _each(launch), fitted)


def _mad(point: Point) -> Estimate:
    m, k, n = (point.number(rf"\b{side}=(\d+)") for side in "mkn")
    launch = rounds("cube", lambda _: mad(cc(float32, 0), ca(half, 0), cb(half, 0), m, k, n, 0, 0, 0, 1))
    return Estimate(CUBE, _each(launch), fitted=True)


@cache
def _add_launch(cores: int, tile: int, double: bool, spread: bool) -> Launch:
    if spread:
        return kernels.add(cores, tile, [(0, 2 * tile, 0x20000), (0x10000, 0x10000 + 2 * tile, 0x20000 + 2 * tile)])
    return kernels.add(cores, tile, [(0, 0x8000, 0x10000), (0x18000, 0x20000, 0x28000)][: 1 + double])


def _add(point: Point) -> Estimate:
    text, timed = point.parameters, point.timed
    cores, tile = point.number(r"cores=(\d+)"), point.number(r"tile=(\d+)")
    if "scalar loop" in text:
        return Estimate(SCALAR, _each(rounds("vector", kernels.scalar_add)) * 8192**2, fitted=True)
    if cores > 1 and timed != "V":
        raise InexpressibleError("its time depends on L2 running full, which a small size does not show")
    launch = _add_launch(cores, tile, "double" in text, "no bank conflict" in text)
    cycles = _extrapolated(launch, timed, 8192**2 / cores / tile)
    return Estimate(_BY_PIPE.get(timed, KERNELS), cycles, fitted=timed == "V" or (cores, timed) == (1, "MTE2"))


def _read_once(point: Point) -> Estimate:
    cores, rows, columns = point.number(r"cores=(\d+)"), point.number(r"tile=(\d+)x"), point.number(r"tile=\d+x(\d+)")
    pitch = 12287 if "12287" in point.parameters else 12288
    launch = kernels.read_once("cube" if "L1" in point.name else "vector", cores, rows, columns, pitch)
    cycles = _extrapolated(launch, point.timed, 12288**2 / cores / rows / columns, (4, 8))
    fitted = pitch == 12287 or rows == 1 or columns == 1024 or (columns == 64 and "L1" in point.name)
    return Estimate(KERNELS, cycles, fitted)


def _by_vcopy(point: Point) -> Estimate:
    launch = kernels.to_nz_by_vcopy(point.number(r"stride=(\d+)"))
    return Estimate(BANKS, _extrapolated(launch, "V", 8192**2 / 48 / 144 / 128), fitted="144; time" in point.parameters)


def _large_matmul(point: Point) -> Estimate:
    tiles = 96 if point.timed == "task" else 64 * 32 / 24  # on the fullest core, or on an average one
    cycles = _times(kernels.large_matmul, 1)[point.timed] * tiles
    return Estimate(_BY_PIPE.get(point.timed, KERNELS), cycles, fitted=point.timed in ("MTE2", "task"))


def _small_matmuls(point: Point) -> Estimate:
    cycles = _extrapolated(kernels.small_matmuls, point.timed, 960, (36, 44))
    return Estimate(_BY_PIPE.get(point.timed, KERNELS), cycles, fitted=point.timed == "MTE1")


_MODELS: dict[str, Callable[[Point], Estimate]] = {
    "v": _vector,
    "copy_": _transfer,
    "load_": _transfer,
    "mad": _mad,
    "kernel: add": _add,
    "kernel: GM to": _read_once,
    "kernel: ND to NZ": _by_vcopy,
    "kernel: matmul": _large_matmul,
    "kernel: 960": _small_matmuls,
}


def estimate(point: Point) -> Estimate:
    for prefix, model in _MODELS.items():
        if point.name.startswith(prefix):
            return model(point)
    raise InexpressibleError("it is no intrinsic, and a kernel's own arithmetic takes no time in the model")


def read_points(path: str) -> Iterator[Point]:
    with open(path, encoding="utf-8-sig", newline="") as stream:
        table = csv.DictReader(stream, delimiter="\t", restval="")
        if missing := _COLUMNS - set(table.fieldnames or ()):
            raise ValueError(f"it lacks the columns {', '.join(sorted(missing))}")
        for row in table:
            clock = re.search(r"(\d+) MHz", row["measured_on"])
            if not row["cycles"] and not clock:
                raise ValueError(f"line {table.line_num} has neither cycles nor a clock")
            cycles = float(row["microseconds"]) * int(clock[1]) if clock and not row["cycles"] else float(row["cycles"])
            yield Point(row["intrinsic_or_kernel"], row["dtype"], row["parameters"], cycles, row["measured_on"])


def _row(title: str, results: list[tuple[Estimate, float]]) -> str:
    cells = [title]
    for errors in ([error for _, error in results], [error for found, error in results if not found.fitted]):
        sizes = [abs(error) for error in errors]
        cells += [str(len(errors)), *((f"{median(sizes):.1%}", f"{max(errors, key=abs):+.0%}") if errors else ("", ""))]
    return f"| {' | '.join(cells)} |"


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", metavar="POINTS.tsv")
    parser.add_argument("--points", action="store_true", help="list each point with its estimate")
    arguments = parser.parse_args(words)
    try:
        points = list(read_points(arguments.table))
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {arguments.table}: {error}")
    results: list[tuple[Estimate, float]] = []
    for point in points:
        what = f"{point.name} {point.dtype} ({point.parameters}; {point.machine})"
        try:
            found = estimate(point)
        except InexpressibleError as reason:
            print(f"left out: {what}: {reason}")
            continue
        results.append((found, deviation := found.cycles / point.cycles - 1))
        if arguments.points:
            fitted = "fitted" if found.fitted else ""
            print(f"{deviation:+7.1%} {found.cycles:14,.1f} for {point.cycles:14,.1f} {fitted:6} {what}")
    print("\n| Class | Points | Median error | Worst | Not fitted | Median error | Worst |\n" + "| --- " * 7 + "|")
    for title, groups in (("**On chip**", ON_CHIP), ("**Through GM**", THROUGH_GM)):
        for name, members in (*((group, (group,)) for group in groups), (title, groups)):
            if chosen := [result for result in results if result[0].group in members]:
                print(_row(name, chosen))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
