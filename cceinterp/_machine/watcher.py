"""How the machine is watched. It knows the checkers, the debugger and the timeline only in these terms."""

from __future__ import annotations

from collections.abc import Sequence
from types import FrameType
from typing import TypeVar

from cceinterp._diagnostics.finding import Diagnostic, Fault
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._memory.buffers import Memory


class Watcher:
    """Only the hooks that a watcher overrides are called. An exception from one ends the launch and propagates."""

    turn = 0  # watchers are told of each event in this order
    interactive = False  # whether it may stop the launch to use the terminal
    shows_findings = False  # whether it shows them to the user, so that warnings need no other outlet
    expects_findings = False  # whether they are its own business, and stay out of baselines and reports

    def launch_started(self, launch: Launch) -> None: ...

    def core_started(self, core: Core) -> None: ...

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        """It is about to join its queue. `frame` is the caller's, still live. This hook slows every instruction."""

    def traced(self, core: Core, step: int, frame: FrameType) -> None:
        """The vector function that is being traced comes to a step, counted from 0. It is issued whole, later."""

    def committing(self, instruction: Instruction) -> None:
        """It is about to read and write its `accesses`, which are final; memory is still as it was."""

    def flagged(self, instruction: Instruction) -> None:
        """Its arithmetic may have overflowed, divided by zero or made a NaN. Only a vector function has written yet."""

    def released(self, instruction: Instruction) -> None:
        """A set, a signal or an unlock has run. What a watcher puts into its `carried` reaches those that wait."""

    def waited(self, instruction: Instruction) -> None:
        """A wait has ended, because of the releases in its `after`."""

    def drained(self, instruction: Instruction, every_pipe: bool) -> None:
        """A barrier has let the earlier work of its pipe, or of every pipe of its core, finish."""

    def flushed(self, instruction: Instruction, line: tuple[Memory, int] | None) -> None:
        """The data cache writes back and drops the line at an offset in an array, or all lines."""

    def presumed(self, wait: Instruction, signals: Sequence[Instruction], fault: Fault) -> None:
        """`signals` were sound only because `wait` ran first. Unless something orders them so, `fault` applies."""

    def executed(self, instruction: Instruction) -> None:
        """It has run and left its queue. This hook slows every instruction."""

    def stalled(self, launch: Launch) -> None:
        """No core can move. Unless a watcher now lets a paused one, or a wait, go on, that is a deadlock."""

    def found(self, diagnostic: Diagnostic) -> None:
        """A new finding, before an error unwinds the launch."""

    def raised(self, core: Core, error: BaseException) -> None:
        """The kernel's own code raised `error`."""

    def core_finished(self, core: Core) -> None: ...

    def launch_finished(self, launch: Launch, report: Report) -> None:
        """Called however the launch ended."""


_HOOKS = [name for name, member in vars(Watcher).items() if callable(member) and not name.startswith("_")]
W = TypeVar("W", bound=Watcher)


def subscribe(launch: Launch, *watchers: Watcher) -> None:
    """Lets watchers hear of a launch, which may be under way."""
    launch.watchers = sorted([*launch.watchers, *watchers], key=lambda watcher: watcher.turn)
    for name in _HOOKS:
        default = getattr(Watcher, name)
        heard = [getattr(each, name) for each in launch.watchers if getattr(type(each), name) is not default]
        setattr(launch.hooks, name, heard)
    launch.findings.listeners = launch.hooks.found
    launch.stepping = bool(launch.hooks.issuing or launch.hooks.executed)
    launch.direct &= not launch.stepping


def expects_findings(launch: Launch) -> bool:
    return any(watcher.expects_findings for watcher in launch.watchers)


def watcher_of(launch: Launch, kind: type[W]) -> W:
    return next(each for each in launch.watchers if isinstance(each, kind))
