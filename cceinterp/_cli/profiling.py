"""The timing options of `cceinterp run`."""

from __future__ import annotations

import argparse
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

from cceinterp._cli.output_file import output_file
from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.render import Span
from cceinterp._diagnostics.styled import write_styled
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher

if TYPE_CHECKING:
    from cceinterp._timing.reports.profile import Profiler

_RATES = {
    "gm_read_rate": "one pipe reads from GM",
    "gm_write_rate": "one pipe writes to GM",
    "gm_shared_rate": "the memory behind L2 gives all cores together",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("timing", "An estimate for dav-c220; other targets get counts and bytes.")
    group.add_argument("--profile", action="store_true", help="show where the time goes, and what would save some")
    group.add_argument("--profile-against", metavar="PATH", help="also show what has changed since this --json file")
    group.add_argument("--trace", metavar="PATH", help="write the timeline as Chrome trace JSON, for Perfetto")
    group.add_argument(
        "--timing-only", action="store_true", help="only estimate the time, for large shapes: no values and no checks"
    )
    for name, what in _RATES.items():
        flag = f"--{name.replace('_', '-')}"
        group.add_argument(flag, type=float, metavar="BYTES", help=f"the bytes that {what} in a cycle")


class Profiling:
    """The watchers that the arguments ask for; `stack` closes their files after the run."""

    def __init__(self, arguments: argparse.Namespace, stack: ExitStack) -> None:
        self.watchers: list[Watcher] = []
        self._profiler: Profiler | None = None
        self._against: str | None = arguments.profile_against
        profile = arguments.profile or self._against is not None
        rates = {name: rate for name in _RATES if (rate := getattr(arguments, name)) is not None}
        if not (rates or profile or arguments.timing_only or arguments.trace is not None):
            return
        from cceinterp._reports.profile_changes import earlier_times
        from cceinterp._timing.reports.profile import Profiler
        from cceinterp._timing.reports.text import BLOCK_SHADES, PLAIN_SHADES
        from cceinterp._timing.reports.trace import TraceFile

        try:
            stack.enter_context(configured(whole_process=True, timing=True, timing_only=arguments.timing_only, **rates))
            self._earlier = {} if self._against is None else earlier_times(self._against)
        except ValueError as error:
            raise UsageError(str(error)) from None
        if arguments.trace is not None:
            self.watchers.append(trace := TraceFile(stack.enter_context(output_file(arguments.trace))))
            stack.callback(trace.close)
        if profile:
            unicode = (sys.stderr.encoding or "").lower().startswith("utf")
            self._profiler = Profiler(_show, BLOCK_SHADES if unicode else PLAIN_SHADES)
            self.watchers.append(self._profiler)

    def finish(self) -> dict[str, object]:
        """Shows the advice and what has changed. Returns what `--json` gains."""
        if self._profiler is None:
            return {}
        from cceinterp._reports.profile_changes import changes_text, kernel_times

        self._profiler.close()
        profile = self._profiler.as_json()
        if self._against is not None:
            _show(list(changes_text(self._against, self._earlier, kernel_times(profile["launches"]))))
        return {"profile": profile}


def _show(lines: list[list[Span]]) -> None:
    sys.stdout.flush()
    write_styled(lines, sys.stderr)
