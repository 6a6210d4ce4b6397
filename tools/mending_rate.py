"""Measures how many mutants `cceinterp fix` mends, for `mutate.py --fix`.

Each mutant is written to an empty folder, so the fixer cannot see the original. It counts if `run --strict` reports a
fault of synchronisation. It is mended if, after `fix --write`, that run is clean under a schedule that the fixer does
not use, the program's own check of its numbers passes, and it has no more PIPE_ALL than before.
"""

from __future__ import annotations

import io
import json
import os
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from ordering_trace import Trace
from source_mutants import Mutant, mutants
from sync_pieces import ARGUMENTS

from cceinterp._cli.main import main
from cceinterp._diagnostics.edits import Edit, apply_edits
from cceinterp._diagnostics.sources import resolve
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher

COLUMNS = ("mutants", "reported", "mended", "timed", "within 5%", "as the hint")
LEAST_SHARE, MOST_TIME = 0.9, 1.05
_FAULTS = ("race", "deadlock", "double-set", "unconsumed-flag", "mutex", "queue")


class Run(NamedTuple):
    status: int
    findings: list[dict[str, Any]]
    cycles: int  # 0 on a target that has no timing model
    output: str


def examples(folder: Path) -> list[Path]:
    """Those in Ascend C need the toolkit."""
    patterns = ["*.py", "cxx/*.py", *["ascendc/*.asc"] * bool(os.environ.get("CCEINTERP_TOOLKIT"))]
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def _command(program: Path, *words: str) -> tuple[int, str]:
    with redirect_stdout(output := io.StringIO()), redirect_stderr(output):
        status = main([*words, str(program), "--", *ARGUMENTS.get(program.name, ())])
    return status, output.getvalue()


def _run(program: Path, *watchers: Watcher, schedule: str = "eager", timing: bool = True) -> Run:
    with tempfile.TemporaryDirectory() as folder, configured(*watchers, whole_process=True, timing=timing):
        flags = "--strict", "--ignore", "uninitialized", "--schedule", schedule  # a symptom, which can precede its race
        status, output = _command(program, "run", *flags, "--json", f"{folder}/run.json")
        report = json.loads(Path(folder, "run.json").read_text())
    return Run(status, report["diagnostics"], sum(launch["cycles"] or 0 for launch in report["launches"]), output)


def _judge(program: Path, texts: dict[Path, str], cycles: int) -> tuple[list[str], str]:
    """The columns that a mutant counts in, and what fell short."""
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")
    before = _run(program, timing=False)
    if not before.findings or before.findings[0]["code"] not in _FAULTS:
        return ["mutants"], ""
    status, said = _command(program, "fix", "--write")
    mended = {path: path.read_text(encoding="utf-8") for path in texts}
    diff = "".join(line for p in texts for line in unified_diff(texts[p].splitlines(True), mended[p].splitlines(True)))
    columns, after = ["mutants", "reported"], None if status else _run(program, schedule="random:7")
    if after is None or after.status or any(mended[p].count("PIPE_ALL") > texts[p].count("PIPE_ALL") for p in texts):
        return columns, f"not mended\n{diff}{after.output if after else said}"
    hint = [Edit(**edit) for edit in before.findings[0]["edits"]]
    pasted = {path: apply_edits(text, (e for e in hint if e.file == str(path))) for path, text in texts.items()}
    columns += ["mended", *["timed"] * bool(cycles), *["as the hint"] * (pasted == mended)]
    if after.cycles > MOST_TIME * cycles:
        return columns, f"{after.cycles:,} cycles, against {cycles:,}\n{diff}"
    return columns + ["within 5%"] * bool(cycles), ""


def _language(files: Sequence[Path]) -> str:
    ascendc = any(
        word in file.read_text("utf-8") for file in files for word in ("kernel_operator", "cceinterp.ascendc")
    )
    if all(file.suffix == ".py" for file in files):
        return "Python Ascend C" if ascendc else "Python"
    return "Ascend C" if ascendc else "CCE C++"


def _mutants_of(program: Path) -> tuple[Run, list[Path], list[Mutant]]:
    original = _run(program, trace := Trace())
    used = {Path(where.file) for stack in trace.sites.values() for where in resolve(stack)}
    files = sorted({program, *(file for file in used if file.is_relative_to(program.parent))})
    return original, files, [m for m in mutants(trace) if all(Path(edit.file) in files for edit in m.edits)]


def measure(programs: Sequence[Path], sample: int | None, seed: int) -> int:
    counts, failed = defaultdict[str, Counter[str]](Counter), False
    for program in programs:
        original, files, found = _mutants_of(program)
        if original.status:
            print(f"{program.name} is not clean to begin with:\n{original.output}")
            failed = True
            continue
        if sample is not None and sample < len(found):
            found = random.Random(f"{seed} {program.name}").sample(found, sample)
        for mutant in found:
            with tempfile.TemporaryDirectory() as name, chdir(folder := Path(name).resolve()):
                texts = {}
                for file in files:
                    (copy := folder / file.relative_to(program.parent)).parent.mkdir(parents=True, exist_ok=True)
                    texts[copy] = apply_edits(file.read_text("utf-8"), (e for e in mutant.edits if e.file == str(file)))
                columns, problem = _judge(folder / program.name, texts, original.cycles)
            counts[_language(files)].update(columns)
            if problem:
                print(f"{program.name} without the {mutant.kind} at {mutant.name}: {problem}", flush=True)
        print(f"{program.name}: {len(found)} mutants", flush=True)
    total = counts["all"] = sum(counts.values(), Counter[str]())
    rows: list[Sequence[object]] = [["Source", *map(str.capitalize, COLUMNS)], ["---", *["---:"] * len(COLUMNS)]]
    rows += [[language, *(own[column] for column in COLUMNS)] for language, own in counts.items()]
    print("", *(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n")
    good = total["mended"] - total["timed"] + total["within 5%"]
    return int(failed or not total["reported"] or good < LEAST_SHARE * total["reported"])
