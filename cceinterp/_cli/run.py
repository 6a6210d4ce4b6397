"""cceinterp run"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict

from cceinterp._checks.coverage import LineCoverage
from cceinterp._cli import profiling
from cceinterp._cli.output_file import output_file
from cceinterp._cli.program import add_program_arguments, chosen_options, chosen_program
from cceinterp._cli.script import describe_exception
from cceinterp._cli.terminal import UsageError, flush_output
from cceinterp._diagnostics.finding import Diagnostic, KernelError
from cceinterp._diagnostics.render import printable, styled_lines
from cceinterp._diagnostics.styled import write_styled
from cceinterp._machine.report import Report, summary, tiling_text
from cceinterp._machine.settings import configured
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_program_arguments(parser)
    parser.add_argument("--json", metavar="PATH", help="write the launches and findings as JSON")
    parser.add_argument("--coverage", metavar="PATH", help="write the kernel lines that ran, as LCOV")
    profiling.add_arguments(parser)


class Reporter(Watcher):
    """Prints each launch's findings and summary when it ends."""

    shows_findings = True

    def __init__(self) -> None:
        self.reports: list[Report] = []
        self.diagnostics: list[Diagnostic] = []
        self._shown: set[int] = set()

    def show(self, diagnostics: list[Diagnostic]) -> None:
        flush_output()
        for diagnostic in diagnostics:
            if id(diagnostic) not in self._shown:
                self._shown.add(id(diagnostic))
                self.diagnostics.append(diagnostic)
                write_styled([*styled_lines(diagnostic), []], sys.stderr)

    def launch_finished(self, launch: Launch, report: Report) -> None:
        self.reports.append(report)
        self.show(report.diagnostics)
        if launch.completed or report.diagnostics:  # otherwise an exception ended it, whose traceback follows
            print(*map(printable, (summary(report) + tiling_text(report)).split("\n")), sep="\n", file=sys.stderr)

    def as_json(self) -> dict[str, object]:
        return {
            "launches": [asdict(report) for report in self.reports],
            "diagnostics": [asdict(diagnostic) for diagnostic in self.diagnostics],
        }


def _run(program: Callable[[], None], reporter: Reporter) -> int:
    try:
        program()
    except KernelError as error:
        reporter.show(error.diagnostics)
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            if not isinstance(leaving.code, int):
                print(leaving.code, file=sys.stderr)
            return 1
    except BrokenPipeError:
        raise
    except BaseException as error:
        sys.stderr.write(describe_exception(error))
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    return int(any(diagnostic.severity == "error" for diagnostic in reporter.diagnostics))


def main(arguments: argparse.Namespace) -> int:
    options, reporter = chosen_options(arguments), Reporter()
    program = chosen_program(arguments, lambda diagnostic: reporter.show([diagnostic]))
    with ExitStack() as stack:
        json_file = stack.enter_context(output_file(arguments.json)) if arguments.json is not None else None
        lcov_file = stack.enter_context(output_file(arguments.coverage)) if arguments.coverage is not None else None
        coverage = LineCoverage()
        watchers = [*profiling.watchers(arguments, stack), *([coverage] if lcov_file else [])]
        with configured(*watchers, reporter, whole_process=True, **options):
            status = _run(program, reporter)
        if lcov_file:
            lcov_file.write(coverage.as_lcov())
        if json_file:
            json.dump(reporter.as_json(), json_file, indent=1, default=int)
    if status != 130 and reporter.reports and all(report.blocks_run == [] for report in reporter.reports):
        last = max(report.blocks for report in reporter.reports) - 1
        raise UsageError(f"no block ran, so nothing was checked: choose blocks from 0 to {last}")
    return status
