"""The debugger's state, and its movement along the journal."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from cceinterp._debugger.engine import motions
from cceinterp._debugger.engine.breakpoints import Breakpoint
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.scope import ExpressionContext, Scope, compiled
from cceinterp._diagnostics.sites import Site
from cceinterp._history.frames import Frame
from cceinterp._history.journal import CorePosition, Journal, Moment, MomentKind
from cceinterp._history.recorder import Recorder
from cceinterp._machine.options import Options
from cceinterp._machine.state import Core, Launch

_ALWAYS_STOP = (MomentKind.FINDING, MomentKind.EXCEPTION, MomentKind.BREAKPOINT, MomentKind.PROGRAM_END)


@dataclass
class StopReason:
    """Why a motion has ended."""

    level: int = 0
    hits: dict[int, Breakpoint] = field(default_factory=dict)
    failed_conditions: dict[int, BaseException] = field(default_factory=dict)  # by the number of the breakpoint
    interrupted: bool = False
    history_start: bool = False
    other_side: Site | None = None  # the site of a finding that it went to
    since: int | None = None  # the moment that a traced motion started from


class Session:
    def __init__(self, *, restartable: bool) -> None:
        self.restartable = restartable
        self.breakpoints: dict[int, Breakpoint] = {}
        self.variables: dict[str, Any] = {}  # the user's own, and the values printed
        self._numbers: dict[str, int] = {}
        self.interrupted = False  # by Ctrl-C, which has yet to stop the motion
        self.abortable = False  # whether Ctrl-C may simply abandon the running command
        self.reset()

    def reset(self) -> None:
        """Forgets a run of the program."""
        self.recorder: Recorder | None = None
        self.journal = Journal(Options().max_history_bytes)
        self.host: tuple[Frame, ...] = ()
        self.motion = motions.steps(1)
        self.resuming = False  # whether the last command wants the program to run
        self.stops = 0
        self.ended = False
        self.writer: int | None = None  # the instruction that the latest search for a writer found
        self.finding: int | None = None  # the moment of the finding whose sites are being visited
        self._departure = -1
        self.select(CorePosition(None, ()))

    def record(self, launch: Launch, host: tuple[Frame, ...]) -> None:
        self.recorder = Recorder(launch)
        self.journal, self.host = self.recorder.journal, host
        self.writer, self.finding, self._departure = None, None, -1

    @property
    def launch(self) -> Launch | None:
        return self.recorder.launch if self.recorder else None

    def number(self, series: str) -> int:
        self._numbers[series] = self._numbers.get(series, 0) + 1
        return self._numbers[series]

    def select(self, position: CorePosition, level: int = 0) -> None:
        self.position, self.level = position, level

    def select_frame(self, level: int) -> Frame:
        if not 0 <= level < len(self.frames):
            raise CommandError(f"there is no frame further {'in' if level < 0 else 'out'}")
        self.level = level
        return self.frames[level]

    def select_core(self, core: Core) -> None:
        here = self.journal.moment.position
        self.select(here if here.core is core else self.journal.positions.get(core, CorePosition(core, ())))

    def add_breakpoint(self, point: Breakpoint, condition: str = "") -> int:
        if condition:
            compiled(condition)
        point.condition, number = condition, self.number("breakpoint")
        self.breakpoints[number] = point
        return number

    @property
    def frames(self) -> tuple[Frame, ...]:
        own = self.position.frames
        return own if own and own[0].host else own + self.host

    @property
    def frame(self) -> Frame | None:
        return self.frames[self.level] if self.frames else None

    @property
    def core(self) -> Core:
        if self.position.core is None:
            raise CommandError("no kernel has run")
        return self.position.core

    def scope(self) -> Scope:
        return self._scope(self.position, self.frame)

    def _scope(self, position: CorePosition, frame: Frame | None) -> Scope:
        return Scope(ExpressionContext(self.journal, self.launch, self.host, self.variables), position, frame)

    def arrive(self, stop: StopReason) -> StopReason:
        """Selects the moment under the cursor."""
        self.select(self.journal.moment.position, stop.level)
        self.stops += 1
        return stop

    def depart(self, motion: motions.Motion) -> StopReason | None:
        """Moves through the recorded moments. None means that the motion goes on in the program itself."""
        journal = self.journal
        if self.ended and not (motion.backward or journal.in_past):
            raise CommandError("the program has ended: go back, or `restart`")
        self.motion, self._departure, self.abortable = motion, journal.cursor, False
        while journal.cursor != (journal.first if motion.backward else journal.last):
            journal.seek(journal.cursor + (-1 if motion.backward else 1))
            if stop := self.check(journal.moment):
                return self.arrive(stop)
        if motion.backward:
            return self.arrive(StopReason(history_start=True))
        self.resuming = True
        return None

    def check(self, moment: Moment) -> StopReason | None:
        """Whether the motion ends at the moment under the cursor."""
        motion = self.motion
        level = motion.arrived(moment)
        stop = StopReason(level or 0, since=self._departure if motion.traced else None)
        if motion.breaks:
            self.fire(moment, stop)
        if self.interrupted and moment.kind in (MomentKind.ISSUE, MomentKind.INTERRUPT):
            self.interrupted = False
            stop.interrupted = True
        return stop if level is not None or stop.hits or stop.interrupted or moment.kind in _ALWAYS_STOP else None

    def fire(self, moment: Moment, stop: StopReason) -> None:
        position = moment.position
        for number, point in self.breakpoints.items():
            if (level := point.fires(moment)) is None:
                continue
            if point.condition:
                frame = position.frames[level] if position.frames else None
                try:
                    if not self._scope(position, frame).evaluate(point.condition):
                        continue
                except BaseException as error:
                    stop.failed_conditions[number] = error
            point.hits += 1
            stop.level, stop.hits[number] = level, point

    def require_present(self) -> None:
        if self.journal.in_past:
            raise CommandError("the past is read-only; `goto now` returns to the present")
        if self.journal.overlays:
            raise CommandError("a vector function runs as a whole, so nothing can be changed until it has ended")
        if self.recorder and self.recorder.storing:
            raise CommandError("an instruction is half done here; `step` first")
