"""The checker against the brute-force oracle. `python -m tests.checks.test_against_oracle FIRST COUNT` runs more."""

import sys
from collections import Counter

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp._diagnostics.sources import register_source
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher
from tests.checks.random_programs import RandomProgram
from tests.checks.random_work import GM_BYTES
from tests.harness import noise


class Leftovers(Watcher):
    """The bytes in each buffer when its block ends."""

    def __init__(self):
        self.bytes = {}

    def core_finished(self, core):
        for peer in core.peers:
            for name in ("ubuf",) if peer.kind == "vector" else ("cbuf", "ca", "cb", "cc"):
                self.bytes[peer.name, name] = peer.bank.memory(core.launch.target.buffers[name]).data[:32768].tobytes()


def launch(program, schedule):
    """The findings, each with the Ops of its sites, and every byte that the kernel leaves or loads."""
    text, ops = program.source()
    names = dict(vars(cce))
    register_source("<random>", text)
    exec(compile(text, "<random>", "exec"), names)
    arrays, results, left = [noise(size, size).view(np.int32) for size in GM_BYTES.values()], {}, Leftovers()
    options = {"ignore": ("uninitialized", "overlap"), "cores": 1 if program.waves else None, "max_findings": 10_000}
    with configured(left, keep_going=True, schedule=schedule, **options):
        report = ci.kernel(program.kind, program.target)(names["kernel"])[program.blocks](*arrays, results)
    findings = [(found, [ops.get(site.line) for site in found.sites]) for found in report.diagnostics]
    return findings, ([array.tobytes() for array in arrays], results, left.bytes)


def disagreement(program, schedules):
    oracle = program.oracle()
    expected, races = oracle.codes(), {frozenset(pair) for pair in oracle.races()}
    outcomes = []
    for schedule in schedules:
        findings, outcome = launch(program, schedule)
        outcomes.append(outcome)
        codes = {found.code for found, _ in findings}
        if misuse := expected & {"double-set", "mutex"}:  # what the machine does after one is not defined
            if not codes & (misuse | expected & {"deadlock"}):
                return f"{schedule}: missed {misuse}"
            continue
        for found, ops in findings:
            if found.code == "race" and frozenset(ops[:2]) not in races:
                return f"{schedule}: false alarm\n{found}"
        if oracle.stuck:  # a core that did finish may have left a flag
            codes -= {"race", "unconsumed-flag"}
        if codes != expected:
            lines = {op: line for line, op in program.source()[1].items()}
            pairs = sorted(sorted(lines[op] for op in pair) for pair in races)
            shown = "\n".join(str(found) for found, _ in findings)
            return f"{schedule}: found {sorted(codes)}, not {sorted(expected)}, with races on lines {pairs}\n{shown}"
    if not expected and any(outcome != outcomes[0] for outcome in outcomes):
        return "bytes: they depend on the schedule"
    return None


def judge(seed):
    """What kind of program the seed gives. A disagreement fails, with the program cut down to what still shows one."""
    program, schedules = RandomProgram(seed), ("eager", "lazy", f"random:{seed}")
    if problem := disagreement(program, schedules):
        for group in [*program.groups, *([step] for step in program.steps * 2)]:
            whole, program.steps = program.steps, [step for step in program.steps if step not in group]
            if (smaller := disagreement(program, schedules)) and smaller.split(",")[0][:25] == problem.split(",")[0][
                :25
            ]:
                problem = smaller
            else:
                program.steps = whole
        raise AssertionError(
            f"seed {seed}, {program.kind}[{program.blocks}] on {program.target}\n{program.source()[0]}{problem}"
        )
    oracle = program.oracle()
    if (codes := oracle.codes()) == {"race"}:
        return "one race" if len({frozenset(pair) for pair in oracle.races()}) == 1 else "several races"
    return "deadlock" if "deadlock" in codes else "misuse" if codes else "clean"


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_the_checker_agrees_with_the_oracle(first):
    kinds = Counter(judge(seed) for seed in range(first, first + 100))
    assert kinds["clean"] >= 25 and kinds["one race"] >= 15 and kinds["deadlock"] and kinds["misuse"], kinds


@pytest.mark.parametrize("seed", [15103, 16111])
def test_set_intra_block_is_no_barrier(seed):
    assert judge(seed) == "one race"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    kinds = Counter()
    for seed in range(first, first + count):
        try:
            kinds[judge(seed)] += 1
        except AssertionError as error:
            kinds["disagreements"] += 1
            print(error, end="\n\n", flush=True)
    print(dict(kinds))
    sys.exit("disagreements" in kinds)
