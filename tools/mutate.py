"""Deletes each piece of synchronisation from the examples in turn, and has the oracle judge the checker's verdict.

A piece is a call site with its whole call chain, so a call in a helper or inside cceinterp.ascendc counts once for
each line that leads to it. A mutant must be reported if and only if the oracle faults it, and pasting in the fixes of
a straight-line race must make the program clean.

With --fix, the pieces are deleted from the source, C++ too, and `cceinterp fix` has to mend each mutant.
"""

from __future__ import annotations

import argparse
import io
import runpy
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any
from unittest.mock import patch

import mending_rate
from ordering_oracle import Oracle
from ordering_trace import Trace
from sync_pieces import ARGUMENTS, KINDS, pieces

import cceinterp as ci
from cceinterp._diagnostics.edits import Edit, apply_edits
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sources import Stack, capture, position
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._machine.settings import configured
from cceinterp._machine.state import Plan
from cceinterp._machine.watcher import Watcher

ROOT = Path(__file__).resolve().parent.parent
COLUMNS = ("mutants", "reported", "still ordered", "straight-line races", "mended by pasting")
MOST_PASTES = 8  # a deletion can uncover several races, and a run stops at the first

Chain = tuple[tuple[str, int, int], ...]  # file, line and column of each call, innermost first


@dataclass
class Text:
    """A program's source, with each line's number in the original, or 0 if it was pasted in."""

    path: Path
    lines: list[tuple[int, str]]

    def chain(self, stack: Stack) -> Chain:
        places = [
            (code.co_filename, *position(code, at)[::2]) for code, at in zip(stack[::2], stack[1::2], strict=True)
        ]
        own = str(self.path)
        return tuple(
            ("", self.lines[line - 1][0], column) if file == own else (file, line, column)
            for file, line, column in places
        )

    def pasted(self, edits: Sequence[Edit], folder: Path) -> Text:
        source = apply_edits("".join(f"{line}\n" for _, line in self.lines), edits)
        numbers = [number for number, _ in self.lines]
        for edit in sorted(edits, key=lambda edit: edit.line, reverse=True):
            numbers[edit.line - 1 : edit.end_line - 1] = [0] * edit.text.count("\n")
        path = Path(tempfile.mkdtemp(dir=folder)) / self.path.name
        path.write_text(source, encoding="utf-8")
        return Text(path, list(zip(numbers, source.split("\n")[:-1], strict=True)))

    def run(self, deleted: frozenset[Chain], *watchers: Watcher) -> Diagnostic | None:
        """The first finding, when the calls at `deleted` do nothing."""
        issue, starts = Issuer.call, {chain[0][1] for chain in deleted}

        def call(
            unit: Issuer,
            name: str,
            args: tuple[Any, ...],
            named: dict[str, Any],
            frame: FrameType,
            plan: Plan | None = None,
        ) -> Any:
            line = frame.f_lineno
            line = self.lines[line - 1][0] if frame.f_code.co_filename == str(self.path) else line
            if line in starts and marked(self.chain(capture(frame)), plan) in deleted:
                return None
            return issue(unit, name, args, named, frame, plan)

        with (
            patch.object(Issuer, "call", call),
            patch.object(sys, "argv", [str(self.path), *ARGUMENTS.get(self.path.name, ())]),
            configured(*watchers, strict=True, ignore="uninitialized"),  # a symptom, which can precede its race
            redirect_stdout(io.StringIO()),
        ):
            try:
                runpy.run_path(str(self.path), run_name="__main__")
            except ci.KernelError as error:
                return error.diagnostics[0]
        return None


def marked(chain: Chain, plan: Plan | None) -> Chain:
    """What the compiler adds has the call chain of the instruction that it stands before, and so needs a mark."""
    return (*chain, (f"automatic {plan.name} {plan.operands}", 0, 0)) if plan and plan.automatic else chain


@dataclass
class Tally:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by kind of mutant and column
    failures: list[str] = field(default_factory=list)


def is_straight_line(found: Diagnostic) -> bool:
    """A race on one core whose earlier instruction also stands earlier in the source."""
    if found.code != "race":
        return False
    earlier, later = sorted(found.sites[:2], key=lambda site: site.instruction)
    lines = [[place.line for place in reversed(site.stack)] for site in (earlier, later)]
    return earlier.core == later.core and lines[0] < lines[1]


def mend(text: Text, deleted: frozenset[Chain], first: Diagnostic) -> Diagnostic | None:
    """What is left after pasting in fixes for as long as there are any."""
    found: Diagnostic | None = first
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(MOST_PASTES):
            if found and found.edits:
                text = text.pasted(found.edits, Path(folder))
                found = text.run(deleted)
    return found


def examine(path: Path) -> Tally:
    tally, trace = Tally(), Trace()
    text = Text(path, list(enumerate(path.read_text(encoding="utf-8").splitlines(), 1)))
    if (found := text.run(frozenset(), trace)) or any(Oracle(program).codes() for program in trace.launches):
        tally.failures.append(f"{path.name} is not clean to begin with: {found or 'the oracle faults it'}")
        return tally
    chains = {op: marked(text.chain(stack), plan) for op, (stack, plan) in trace.calls.items()}
    for kind, deleted in pieces(trace, chains):
        expected: set[str] = set()
        for program in trace.launches:
            expected |= Oracle(
                {core: [op for op in ops if chains[op] not in deleted] for core, ops in program.items()}
            ).codes()
        found, problem = text.run(deleted), ""
        columns = ["mutants", "reported" if found else "still ordered"]
        # A launch that will hang may race first.
        allowed = expected | {"race", "unconsumed-flag"} if "deadlock" in expected else expected
        if (found.code not in allowed) if found else expected:
            problem = f"the oracle finds {sorted(expected) or 'nothing'}, and the checker {found or 'nothing'}"
        elif found and expected == {"race"} and is_straight_line(found):
            left = mend(text, deleted, found)
            columns += ["straight-line races"] + ["mended by pasting"] * (not left)
            problem = f"pasting the fixes of\n{found}\nleaves\n{left}" if left else ""
        tally.counts.update((kind, column) for column in columns)
        if problem:
            places = sorted("<".join(str(line) for file, line, _ in chain if not file) for chain in deleted)
            tally.failures.append(f"{path.name} without the {kind} at {', '.join(places)}: {problem}")
    return tally


def table(counts: Counter[tuple[str, str]]) -> str:
    rows: list[Sequence[object]] = [[kind, *(counts[kind, column] for column in COLUMNS)] for kind in KINDS]
    rows.append(["all", *(sum(counts[kind, column] for kind in KINDS) for column in COLUMNS)])
    head = [["Deleted", *map(str.capitalize, COLUMNS)], ["---", *["---:"] * len(COLUMNS)]]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [*head, *rows])


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, help="by default, the examples")
    parser.add_argument("--fix", action="store_true", help="measure how many of the mutants `cceinterp fix` mends")
    parser.add_argument("--sample", type=int, metavar="N", help="with --fix: at most N mutants of each program")
    parser.add_argument("--seed", type=int, default=0, help="of that sample")
    chosen = parser.parse_args(arguments)
    examples = mending_rate.examples(ROOT / "programs") if chosen.fix else sorted(ROOT.glob("programs/*.py"))
    paths = [path.resolve() for path in chosen.programs] or examples
    if missing := [str(path) for path in paths if not path.is_file()]:
        parser.error(f"no such program: {', '.join(missing)}")
    if chosen.fix:
        return mending_rate.measure(paths, chosen.sample, chosen.seed)
    total = Tally()
    with ProcessPoolExecutor() as pool:
        for path, tally in zip(paths, (pool.map if len(paths) > 1 else map)(examine, paths), strict=True):
            count = sum(n for (_, column), n in tally.counts.items() if column == "mutants")
            print(
                *tally.failures, f"{path.name}: {count} mutants, {len(tally.failures)} failures", sep="\n\n", flush=True
            )
            total.counts += tally.counts
            total.failures += tally.failures
    print(f"\n{table(total.counts)}")
    return int(bool(total.failures))


if __name__ == "__main__":
    sys.exit(main())
