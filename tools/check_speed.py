"""Runs benchmarks that end on a line such as `ratios: 9.5/12, 1.2/1.6`: python tools/check_speed.py BENCHMARK...

A shared machine's load moves a ratio, so one fails only if it is above twice its limit in each of three tries.
"""

import re
import subprocess
import sys

TRIES, SLACK = 3, 2


def too_slow(benchmark: str) -> set[int]:
    """The positions, from 1, of the ratios that are too high in one run."""
    done = subprocess.run([sys.executable, benchmark], stdout=subprocess.PIPE, text=True, check=False)
    print(done.stdout, end="", flush=True)
    if not (ratios := re.findall(r"([\d.]+)/([\d.]+)", done.stdout.partition("ratios:")[2])):
        sys.exit(f"{benchmark} gave no ratios")
    return {n for n, (ratio, limit) in enumerate(ratios, 1) if float(ratio) > SLACK * float(limit)}


def main(benchmarks: list[str]) -> int:
    status = 0
    for benchmark in benchmarks:
        failing = too_slow(benchmark)
        for _ in range(TRIES - 1):
            failing = failing and failing & too_slow(benchmark)
        for position in sorted(failing):
            print(f"{benchmark}: ratio {position} was above {SLACK} times its limit in each of {TRIES} tries")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
