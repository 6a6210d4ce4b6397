"""Assembles a launch from a kernel, its arguments and the options in force, and runs it."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from traceback import walk_stack
from typing import Any, Protocol

from cceinterp._checks.races.checker import RaceChecker
from cceinterp._checks.races.in_function import FunctionRaces
from cceinterp._checks.values.definedness import Definedness
from cceinterp._checks.values.l0c_strides import L0cStrides
from cceinterp._checks.values.leftover_state import LeftoverState
from cceinterp._checks.values.nonfinite import NonFinite
from cceinterp._checks.values.reserved_space import ReservedSpace
from cceinterp._diagnostics.collector import Stop
from cceinterp._diagnostics.finding import Fault, KernelError, KernelWarning, brief
from cceinterp._diagnostics.sources import display_path, is_ours, users_traceback
from cceinterp._host.arguments import device_call, list_taken_for_pointer
from cceinterp._host.progress import Progress
from cceinterp._machine.device import DEFAULT_DEVICE
from cceinterp._machine.options import Options
from cceinterp._machine.report import Report, report_of
from cceinterp._machine.scheduler import Scheduler
from cceinterp._machine.settings import Settings, settings
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher, subscribe
from cceinterp._memory.current import CURRENT, host_error
from cceinterp._memory.dtypes import as_integer
from cceinterp._spec.loader import load_target


class Launchable(Protocol):
    __name__: str
    _function: Callable[..., object]
    core: str
    target: str


def launch(kernel: Launchable, block_dim: Any, /, *args: Any, **named: Any) -> Report:
    try:
        return _launch(kernel, block_dim, args, named, settings())
    except BaseException as error:
        if not os.environ.get("CCEINTERP_TRACEBACK"):
            error.__traceback__ = users_traceback(error.__traceback__)
        raise


def _launch(kernel: Launchable, block_dim: Any, args: tuple[Any, ...], named: dict[str, Any], how: Settings) -> Report:
    options, watchers, device, _ = how
    if options.timing_only:
        options = options._replace(timing=True, checks=False, ignore=(*options.ignore, "double-set"))
    try:
        blocks = _blocks(block_dim, options)
        watchers = _watchers(options, watchers)
        target, vectors = load_target(kernel.target), getattr(kernel._function, "vectors", 2)
        run = Launch(kernel.__name__, target, kernel.core, blocks, options, device or DEFAULT_DEVICE, vectors)
        run.again = partial(_launch, kernel, block_dim, args, named)
        nonfinite = NonFinite(run)
        subscribe(run, RaceChecker(), Definedness(run), nonfinite, *_other_checks(run), *watchers)
        if options.record:
            from cceinterp._history.why.recording import recording_of

            recording_of(run)
        function, args = device_call(kernel._function, run, args, named)
    except Fault as fault:
        raise host_error(fault, kernel.__name__) from None
    scheduler = Scheduler(run, function, args)
    try:
        for hook in run.hooks.launch_started:
            hook(run)
        with nonfinite.listening(), suppress(Stop):
            scheduler.run()
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(_whereabouts(run))
        raise
    except (TypeError, AttributeError) as error:
        if finding := list_taken_for_pointer(error, args):
            raise finding from None
        raise
    finally:
        report, watching = report_of(run), run.watchers.copy()
        for hook in run.hooks.launch_finished:
            hook(run, report)
        if not any(watcher.interactive for watcher in watching):  # the debugger keeps its last launch open
            scheduler.dismantle()
    errors = [diagnostic for diagnostic in report.diagnostics if diagnostic.severity == "error"]
    if errors and not options.keep_going:
        raise KernelError(report.diagnostics)
    if not options.keep_going and not any(watcher.shows_findings for watcher in watching):
        for diagnostic in report.diagnostics:
            warnings.warn(f"\n{diagnostic}", KernelWarning, stacklevel=_users_level())
    return report


def _users_level() -> int:
    """For a warning from the caller: how far up the user's code is."""
    files = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe(1)))
    return next((level for level, file in enumerate(files, 1) if not is_ours(file)), 1)


def _blocks(block_dim: Any, options: Options) -> int:
    if CURRENT.get() is not None:
        raise Fault("wrong-core", "a kernel cannot launch a kernel", "launch it from the host, or call a plain helper")
    blocks = as_integer(block_dim)
    if blocks is None or blocks < 1:
        message = f"block_dim is {brief(block_dim)}, not a positive integer"
        raise Fault("operand", message, "launch it as kernel[1](...), or with more blocks", operand="block_dim")
    if blocks > options.max_blocks:
        message = f"block_dim is {brief(blocks)}, above the limit of {options.max_blocks:,}"
        raise Fault("limit", message, "let each block loop over tiles, or raise it with ci.options(max_blocks=...)")
    return blocks


def _other_checks(run: Launch) -> list[Watcher]:
    checks = [LeftoverState(), *([] if run.kind == "vector" else [L0cStrides()])]
    checks += [ReservedSpace(buffer) for buffer in run.target.buffers.values() if buffer.reserved]
    checks += [FunctionRaces()] if "mem_bar" in run.target.intrinsics else []
    return checks if run.options.checks else []


def _watchers(options: Options, given: tuple[Watcher, ...]) -> tuple[Watcher, ...]:
    """`given`, and those that the options ask for."""
    if options.timing:
        from cceinterp._timing.entry import with_timing

        given = with_timing(given, options.timing_only)
    if options.debug:
        from cceinterp._debugger.entry import with_debugger

        given = with_debugger(given)
    return (Progress(sys.stderr), *given) if sys.stderr is not None and sys.stderr.isatty() else given


def _whereabouts(run: Launch) -> str:
    lines = [f"{run.name} was interrupted after {run.issued:,} instructions:"]
    for core in run.resident:
        if core.last is not None and not core.done:
            site = core.last.site()
            lines.append(f"  {core.name}: {display_path(site.file)}:{site.line}, {site.intrinsic}")
    return "\n".join(lines)
