"""cceinterp judge"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from cceinterp._cli import cxx
from cceinterp._cli.output_file import output_file
from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.finding import plural
from cceinterp._diagnostics.render import printable
from cceinterp._diagnostics.sources import display_path
from cceinterp._operators.judge.entry import checked_terms, judge_all
from cceinterp._operators.judge.trial import JudgeSettings
from cceinterp._operators.judge.verdict import Judgement, Verdict
from cceinterp._operators.judge.workers import usable_cores

_JSON_VERSION = 1
_TERMS = {
    "atol": ("X", float, "the absolute tolerance"),
    "rtol": ("X", float, "the relative tolerance"),
    "seed": ("N", int, "for the reference's weights and inputs"),
    "timeout": ("SECONDS", float, "the time that one operator may take, with its build"),
    "memory": ("GIB", float, "the memory that one operator may take"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FOLDER", help="an operator project, with op_host/ and op_kernel/")
    parser.add_argument(
        "--reference", required=True, metavar="FILE", help="Python, with Model, get_inputs and get_init_inputs"
    )
    parser.add_argument("--json", metavar="PATH", help="write the verdicts and findings as JSON")
    parser.add_argument("-j", "--jobs", type=int, metavar="N", help="operators at a time; by default one for each core")
    for name, (value, kind, text) in _TERMS.items():
        default = getattr(JudgeSettings, name)
        parser.add_argument(f"--{name}", type=kind, default=default, metavar=value, help=f"{text}; default {default:g}")
    cxx.add_build_arguments(parser.add_argument_group("C++"))


def _collected(news: Iterator[dict[int, Judgement]], count: int) -> list[Judgement]:
    """Shows a bar on a terminal, and elsewhere a line for each verdict. It starts no thread, since the judge forks."""
    done: dict[int, Judgement] = {}
    columns = ("judging", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True, disable=not bar) as shown:
        task = shown.add_task("", total=count)
        for latest in news:
            for number, judgement in latest.items():
                done[number] = judgement
                if not bar and count > 1:
                    print(printable(f"[{len(done)}/{count}] {judgement.folder}: {judgement.verdict}"), file=sys.stderr)
            shown.update(task, completed=len(done), refresh=True)
    return [done[number] for number in range(count)]


def _why(judgement: Judgement) -> str:
    finding, reason = judgement.finding, judgement.reason
    if finding is None or (reason and finding.message not in reason):
        return reason
    where = "".join(f"{display_path(site.file)}:{site.line}: " for site in finding.sites[:1] if site.line)
    return f"{where}{reason or f'{finding.severity}: {finding.code}: {finding.message}'}"


def _table(judgements: list[Judgement]) -> Iterator[str]:
    rows = [("operator", "verdict", "first finding"), *((each.folder, each.verdict, _why(each)) for each in judgements)]
    rows = [(printable(folder), verdict, printable(" ".join(why.split()))) for folder, verdict, why in rows]
    folders, verdicts = (max(len(row[column]) for row in rows) for column in (0, 1))
    yield from (f"{folder:{folders}}  {verdict:{verdicts}}  {why}".rstrip() for folder, verdict, why in rows)
    counts = Counter(judgement.verdict for judgement in judgements)
    totals = "; ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    yield from ("", f"{plural(len(judgements), 'operator')}: {totals}")


def main(arguments: argparse.Namespace) -> int:
    for folder in arguments.files:
        if not os.path.isdir(folder):
            raise UsageError(f"{folder} is not a folder; an operator project has op_host/ and op_kernel/")
    if arguments.jobs is not None and arguments.jobs < 1:
        raise UsageError(f"--jobs is 1 or more, not {arguments.jobs}")
    chosen = {name: getattr(arguments, name) for name in _TERMS}
    with ExitStack() as stack:
        json_file = stack.enter_context(output_file(arguments.json)) if arguments.json is not None else None
        try:
            terms = checked_terms(**chosen, **cxx.build_options(arguments))
            news = judge_all(arguments.files, arguments.reference, terms, arguments.jobs or usable_cores())
        except ValueError as error:
            raise UsageError(str(error)) from None
        judgements = _collected(news, len(arguments.files))
        if json_file:
            head = {"version": _JSON_VERSION, "reference": arguments.reference, **chosen}
            json.dump(head | {"operators": list(map(asdict, judgements))}, json_file, indent=1, default=int)
    print(*_table(judgements), sep="\n")
    return int(any(judgement.verdict != Verdict.RIGHT for judgement in judgements))
