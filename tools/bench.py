"""Times workloads beside bare NumPy, with every check on: python tools/bench.py [NAME...]

Only the launch is timed, in processor time, as the least of several runs. Each workload then runs at ten times its
size; the exit status is 1 if time or peak memory grows more than 12 times. `barrier` sets a software barrier over
48 cores against the hardware's, and fails above 10. `registers` sets the add in C++ with dav-3510's registers against
the same on dav-c220, counting the kernel's own process too, and fails above 3. `record` sets recorded launches
against plain ones, and fails above 3.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import gc
import resource
import runpy
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

import cceinterp as ci
from cceinterp._cxx.run.child import close_idle
from cceinterp._diagnostics.finding import plural
from cceinterp._machine.report import Report
from cceinterp._machine.settings import configured
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher

ROOT = Path(__file__).resolve().parent.parent
KERNELS = runpy.run_path(str(ROOT / "tools/bench_kernels.py"))
GROWTH_LIMIT, BARRIER_LIMIT, REGISTERS_LIMIT, RECORD_LIMIT = 12, 10, 3, 3
Work = Callable[[], object]
Pair = tuple[Work, Work]  # ours, which checks its own result, and the same job in NumPy


def program(name: str, function: str) -> Any:
    return runpy.run_path(str(ROOT / f"programs/{name}.py"))[function]


def uniform(*shape: int, dtype: Any = np.float32) -> Any:
    return np.random.default_rng(0).uniform(-2, 2, shape).astype(dtype)


def checked(launch: Work, got: Any, expected: Any) -> Work:
    return lambda: (launch(), np.testing.assert_allclose(got, expected, rtol=1e-3, atol=1e-3))


def product(m: int, n: int, k: int, dtype: Any = np.float16) -> Callable[[], Any]:
    a, b = uniform(m, k, dtype=dtype), uniform(k, n, dtype=dtype)
    return lambda: a.astype(np.float32) @ b.astype(np.float32)


def tiled_add(count: int, blocks: int, length: int = 0) -> Pair:
    x, z, tile = uniform(count), np.zeros(length or count, np.float32), KERNELS["TILE"]

    def tiles() -> None:
        ub = np.empty((3, tile), np.float32)
        for i in range(0, count, tile):
            ub[0], ub[1] = x[i : i + tile], x[i : i + tile]
            z[i : i + tile] = np.add(ub[0], ub[1], out=ub[2])

    return checked(partial(KERNELS["add"][blocks], x, x.copy(), z, count), z[:count], 2 * x), tiles


def matmul(scale: int) -> Pair:
    m, n, k = 1024 * scale, 1024, 256
    a, b, c = uniform(m, k, dtype=np.float16), uniform(k, n, dtype=np.float16), np.zeros((m, n), np.float32)
    return checked(partial(KERNELS["matmul"][16], a, b, c, m, n, k), c, product(m, n, k)()), product(m, n, k)


def softmax(scale: int) -> Pair:
    x = uniform(512 * scale, 1024)

    def bare() -> Any:
        powers = np.exp(x - x.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    ours = program("softmax", "softmax")
    return lambda: np.testing.assert_allclose(ours(x), bare(), rtol=1e-4), bare


def scalars(scale: int) -> Pair:
    x, z = np.ones(5000 * scale, np.int32), np.zeros(5000 * scale, np.int32)

    def bare() -> None:
        recent = np.zeros(256, np.int32)
        for n in range(len(x)):
            z[n] = recent[(n + 1) % 256] = recent[n % 256] + x[n]

    return checked(partial(KERNELS["running_sum"][1], x, z, len(x)), z, x.cumsum()), bare


def tiny(scale: int) -> Pair:
    count, z, tiles = 100_000 * scale, np.zeros(64, np.float32), np.zeros((50, 64), np.float32)

    def bare() -> None:
        for n in range(count // 2):
            tiles[n % 50] += 1

    return checked(partial(KERNELS["tiny"][1], z, count), z, count // 100), bare


def columns(scale: int) -> Pair:
    z = np.zeros((2048 * scale, 48, 8), np.float32)

    def bare() -> None:
        for block in range(48):
            for row in range(0, len(z), 128):
                z[row : row + 128, block] = block

    expected = np.broadcast_to(np.arange(48)[:, None], z.shape)
    return checked(partial(KERNELS["columns"][48], z, len(z)), z, expected), bare


WORKLOADS: dict[str, Callable[[int], Pair]] = {
    "add": lambda scale: tiled_add(scale << 20, 8),
    "matmul": matmul,
    "softmax": softmax,
    "int8-matmul": lambda s: (
        partial(program("int8_matmul", "run"), 512 * s, 512, 512),
        product(512 * s, 512, 512, "i1"),
    ),
    "convolution": lambda s: (partial(program("convolution", "convolve"), 16 * s), product(16 * s * 225, 48, 288)),
    "mix": lambda s: (partial(program("mix_matmul", "run"), 1024 * s, 512, 256), product(1024 * s, 512, 256)),
    "scalars": scalars,
    "tiny": tiny,
    "columns": columns,
    "blocks": lambda scale: tiled_add(4096 * 2048 * scale, 4096 * scale),
    "1MB": lambda scale: tiled_add(scale << 18, 8),
    "1MB-of-2GB": lambda scale: tiled_add(scale << 18, 8, 1 << 29),
}
RECORDED = "add", "matmul", "softmax", "mix", "scalars", "tiny"


class Meter(Watcher):
    def launch_started(self, launch: Launch) -> None:
        tracemalloc.reset_peak()
        self.base, self.started = tracemalloc.get_traced_memory()[0], time.process_time()

    def launch_finished(self, launch: Launch, report: Report) -> None:
        self.seconds = time.process_time() - self.started
        self.peak, self.instructions = tracemalloc.get_traced_memory()[1] - self.base, report.instructions


def measure(work: Work, record: bool = False) -> Meter:
    gc.collect()
    with configured(meter := Meter(), strict=True, record=record):
        work()
    return meter


def peak_bytes(work: Work) -> int:
    tracemalloc.start()
    try:
        return measure(work).peak
    finally:
        tracemalloc.stop()


def bare_seconds(work: Work) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def barrier_ratio(rounds: int) -> float:
    def run(in_software: bool) -> None:
        KERNELS["pass_round"][48](np.zeros(8 * 48 * rounds, np.int32), np.zeros(8, np.int32), rounds, in_software)

    runs = [[measure(partial(run, in_software)).seconds for in_software in (True, False)] for _ in range(5)]
    software, hardware = map(min, zip(*runs, strict=True))
    print(f"{plural(rounds, 'barrier')} over 48 cores: {software * 1e3:.1f} ms in software, ", end="")
    print(f"{hardware * 1e3:.1f} ms in hardware, {software / hardware:.1f} times", flush=True)
    return software / hardware


def registers_ratio() -> float:
    x, targets = uniform(1 << 20), ("dav-3510", "dav-c220")
    kernels = [ci.compile(ROOT / "tools/bench_add.cce", core="vector", target=target).add for target in targets]

    def children_seconds() -> float:
        close_idle()  # a process counts once it has ended
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def seconds(kernel: Any) -> float:
        z, before = np.zeros_like(x), children_seconds()
        own = measure(checked(partial(kernel[8], x, x.copy(), z, len(x)), z, 2 * x)).seconds
        return own + children_seconds() - before

    registers, memory = map(min, zip(*[list(map(seconds, kernels)) for _ in range(7)], strict=True))
    print(f"the add in C++: {registers * 1e3:.1f} ms with registers, {memory * 1e3:.1f} ms on dav-c220, ", end="")
    print(f"{registers / memory:.1f} times", flush=True)
    return registers / memory


def record_ratio(name: str) -> float:
    ours = WORKLOADS[name](1)[0]
    runs = [[measure(ours, record).seconds for record in (True, False)] for _ in range(3)]
    recorded, plain = map(min, zip(*runs, strict=True))
    print(f"{name}: {recorded * 1e3:.1f} ms recorded, {plain * 1e3:.1f} ms plain, {recorded / plain:.1f} times")
    return recorded / plain


def main(names: list[str]) -> int:
    known = [*WORKLOADS, "barrier", "registers", "record"]
    if unknown := set(names) - {*known}:
        sys.exit(f"no workload {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    too_slow = (not names or "barrier" in names) and max(map(barrier_ratio, (1, 10))) > BARRIER_LIMIT
    too_slow |= (not names or "registers" in names) and registers_ratio() > REGISTERS_LIMIT
    too_slow |= (not names or "record" in names) and max(map(record_ratio, RECORDED)) > RECORD_LIMIT
    if not (names := [name for name in names or WORKLOADS if name in WORKLOADS]):
        return int(too_slow)
    print(f"{'':12}{'instructions':>13}{'ms':>9}{'/ NumPy':>9}{'10x time':>10}{'10x memory':>12}")
    worst = 0.0
    for name in names:
        (ours, bare), (larger, _) = WORKLOADS[name](1), WORKLOADS[name](10)
        small, floor, slowdowns = [measure(ours), measure(ours)], [], []
        for _ in range(3):  # each large run is set against the small ones around it, as the machine's load drifts
            large = measure(larger).seconds
            small += [measure(ours), measure(ours)]
            floor += [bare_seconds(bare), bare_seconds(bare)]
            slowdowns.append(large / fmean(meter.seconds for meter in small[-4:]))
        seconds = min(meter.seconds for meter in small)
        growth = median(slowdowns), peak_bytes(larger) / peak_bytes(ours)
        worst = max(worst, *growth)
        figures = f"{small[0].instructions:13,}{seconds * 1e3:9.1f}{seconds / min(floor):9.1f}"
        print(f"{name:12}{figures}{growth[0]:10.1f}{growth[1]:12.1f}", flush=True)
    return int(worst > GROWTH_LIMIT or too_slow)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
