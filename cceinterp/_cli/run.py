"""cceinterp run"""

from __future__ import annotations

import argparse
import json
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from cceinterp._cli import profiling, why
from cceinterp._cli.documents import FLAGS, Documents
from cceinterp._cli.hints import Hints
from cceinterp._cli.output_file import check_outputs, output_file
from cceinterp._cli.program import add_program_arguments, chosen_options, chosen_program
from cceinterp._cli.reporter import Reporter
from cceinterp._cli.script import describe_exception
from cceinterp._cli.terminal import UsageError
from cceinterp._cli.workers import inviting_workers
from cceinterp._diagnostics.finding import KernelError
from cceinterp._diagnostics.render import printable
from cceinterp._machine.settings import configured


class Terminated(KeyboardInterrupt):
    """SIGTERM, as from a CI job's time limit, ends a run as Ctrl-C does."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_program_arguments(parser)
    group = parser.add_argument_group("files about the run")
    for flag, text in {"json": "write the launches and findings as JSON", **FLAGS}.items():
        group.add_argument(f"--{flag}", metavar="PATH", help=text)
    profiling.add_arguments(parser)
    why.add_arguments(parser)


@contextmanager
def _unwinding_at_sigterm() -> Iterator[None]:
    process = os.getpid()

    def terminate(number: int, frame: object) -> None:
        if os.getpid() == process:
            raise Terminated
        signal.signal(number, signal.SIG_DFL)  # a pool ends its forked workers in this way
        signal.raise_signal(number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, terminate) or signal.SIG_DFL)
        yield


def _run(program: Callable[[], None], reporter: Reporter) -> int:
    """The exit status, as far as it does not depend on findings."""
    try:
        program()
    except KernelError as error:
        reporter.found_outside_a_launch(*error.diagnostics)
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            if not isinstance(leaving.code, int):
                print(leaving.code, file=sys.stderr)
            return 1
    except BrokenPipeError:
        raise
    except BaseException as error:
        sys.stderr.write(describe_exception(error))
        if isinstance(error, KeyboardInterrupt):
            return 128 + (signal.SIGTERM if isinstance(error, Terminated) else signal.SIGINT)
        return 1
    return 0


def _documents(arguments: argparse.Namespace) -> Documents:
    paths = {flag: getattr(arguments, flag.replace("-", "_")) for flag in FLAGS}
    documents = Documents(paths, " ".join(arguments.files), os.getcwd())
    outputs = {"--json": arguments.json, **documents.outputs("--"), "--trace": arguments.trace}
    check_outputs(outputs, {"the program": arguments.files[0], "--baseline": documents.paths.get("baseline")})
    if arguments.profile_against:  # it is read first, so --json may bring it up to date
        check_outputs(outputs | {"--json": None}, {"--profile-against": arguments.profile_against})
    return documents


def main(arguments: argparse.Namespace) -> int:
    options, documents = chosen_options(arguments), _documents(arguments)
    questions = [why.Question(element) for element in arguments.why]
    json_path = arguments.json and os.path.abspath(arguments.json)  # the program may change its directory
    with _unwinding_at_sigterm(), tempfile.TemporaryDirectory(prefix="cceinterp-") as mailbox, ExitStack() as stack:
        reporter = Reporter(documents, mailbox, os.getpid())
        program = chosen_program(arguments, reporter.found_outside_a_launch)
        timing, hints = profiling.Profiling(arguments, stack), Hints(arguments.files, arguments.toolkit)
        with (
            documents.watching(),
            inviting_workers(options, documents, mailbox),
            configured(hints, *timing.watchers, *questions, reporter, whole_process=True, **options),
        ):
            status = _run(program, reporter)
        reporter.collect_from_workers()
        profile = timing.finish()
        if json_path:
            with output_file(json_path) as stream:
                json.dump(reporter.as_json() | profile, stream, indent=1, default=int)
        errors = any(diagnostic.severity == "error" for diagnostic in reporter.diagnostics)
        for line in documents.write(whole_run=status <= 1 and bool(reporter.reports or not (status or errors))):
            print(printable(line if line.startswith(" ") else f"cceinterp: {line}"), file=sys.stderr)
    if status <= 1 and reporter.reports and all(report.blocks_run == [] for report in reporter.reports):
        last = max(report.blocks for report in reporter.reports) - 1
        raise UsageError(f"no block ran, so nothing was checked: choose blocks from 0 to {last}")
    for question in questions if status <= 1 else ():
        question.answer(errors)
    return status or int(errors or documents.failed)
