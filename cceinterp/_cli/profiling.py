"""The timing options of `cceinterp run`."""

from __future__ import annotations

import argparse
import sys
from contextlib import ExitStack

from cceinterp._cli.output_file import output_file
from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.render import Span
from cceinterp._diagnostics.styled import write_styled
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher

_RATES = {
    "gm_read_rate": "one pipe reads from GM",
    "gm_write_rate": "one pipe writes to GM",
    "gm_shared_rate": "the memory behind L2 gives all cores together",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("timing", "An estimate for dav-c220; other targets get counts and bytes.")
    group.add_argument("--profile", action="store_true", help="show where the time goes, and what would save some")
    group.add_argument("--trace", metavar="PATH", help="write the timeline as Chrome trace JSON, for Perfetto")
    group.add_argument(
        "--timing-only", action="store_true", help="only estimate the time, for large shapes: no values and no checks"
    )
    for name, what in _RATES.items():
        flag = f"--{name.replace('_', '-')}"
        group.add_argument(flag, type=float, metavar="BYTES", help=f"the bytes that {what} in a cycle")


def watchers(arguments: argparse.Namespace, stack: ExitStack) -> list[Watcher]:
    """The watchers that the arguments ask for; `stack` closes their files after the run."""
    rates = {name: rate for name in _RATES if (rate := getattr(arguments, name)) is not None}
    if not (rates or arguments.timing_only or arguments.profile or arguments.trace is not None):
        return []
    from cceinterp._timing.reports.profile import BLOCK_SHADES, PLAIN_SHADES, Profiler
    from cceinterp._timing.reports.trace import TraceFile

    try:
        stack.enter_context(configured(whole_process=True, timing=True, timing_only=arguments.timing_only, **rates))
    except ValueError as error:
        raise UsageError(str(error)) from None
    found: list[Watcher] = []
    if arguments.trace is not None:
        found.append(trace := TraceFile(stack.enter_context(output_file(arguments.trace))))
        stack.callback(trace.close)
    if arguments.profile:
        unicode = (sys.stderr.encoding or "").lower().startswith("utf")
        found.append(profiler := Profiler(_show, BLOCK_SHADES if unicode else PLAIN_SHADES))
        stack.callback(profiler.close)
    return found


def _show(lines: list[list[Span]]) -> None:
    sys.stdout.flush()
    write_styled(lines, sys.stderr)
