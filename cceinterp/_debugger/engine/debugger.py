"""The watcher: it records each moment, and turns to its client wherever the session wants to stop."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from traceback import walk_tb
from types import FrameType
from typing import Protocol

from cceinterp._debugger.engine import motions
from cceinterp._debugger.engine.breakpoints import Watchpoint
from cceinterp._debugger.engine.errors import CommandError, Quit, Restart
from cceinterp._debugger.engine.session import Session, StopReason
from cceinterp._diagnostics.finding import Diagnostic, KernelError
from cceinterp._history.frames import compiled_host, host_frames, host_stack, is_users, outwards
from cceinterp._history.function_steps import is_function
from cceinterp._history.journal import CorePosition, Moment, MomentKind
from cceinterp._history.recorder import Recorder
from cceinterp._machine.report import Report
from cceinterp._machine.settings import settings
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._machine.watcher import Watcher, subscribe
from cceinterp._memory.current import CURRENT


class Client(Protocol):
    """What shows a session to the user, and takes their requests."""

    def stopped(self, stop: StopReason) -> bool:
        """Serves requests until one sets the session `resuming`. False means that nobody is there any more."""

    def launch_passed(self, report: Report) -> None:
        """A launch has ended, and the session did not stop there."""

    def refused(self, diagnostic: Diagnostic) -> None:
        """A finding outside any launch."""


class Debugger(Watcher):
    """If its session can restart the program, it also ends the program when the client goes."""

    interactive = True
    shows_findings = True

    def __init__(self, session: Session, client: Client) -> None:
        self.session, self._client = session, client
        self.failed = False  # whether this run has had an error or an exception
        self.leaving: BaseException | None = None  # raised again at each hook, in case the program swallows it
        self.paused = False
        self._owns_program = session.restartable
        self._shown: BaseException | None = None
        self._lock = threading.RLock()  # launches from several threads take turns
        self._running: Launch | None = None
        self._cleanup = ExitStack()

    @property
    def _recorder(self) -> Recorder:
        assert self.session.recorder is not None
        return self.session.recorder

    def rewind(self, stop_first: bool) -> None:
        """Prepares for another run of the program."""
        self.session.reset()
        self.failed, self.leaving = False, None
        if not stop_first:
            self.session.motion, self.session.stops = motions.onwards(), 1
        for point in self.session.breakpoints.values():
            if isinstance(point, Watchpoint):
                point.stale = True

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Takes the session, and Ctrl-C, for this thread."""
        with self._lock, ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                outer = signal.signal(signal.SIGINT, self._interrupt)
                stack.callback(signal.signal, signal.SIGINT, signal.SIG_DFL if outer is None else outer)
            yield

    def _attach(self, launch: Launch, host: FrameType | None) -> None:
        """Starts to record a launch, which may be under way."""
        turn = ExitStack()
        turn.enter_context(self._turn())
        self._running, self._cleanup = launch, turn
        if self.leaving is not None and self._owns_program:
            raise self.leaving
        self.leaving = None
        self.session.record(launch, compiled_host(settings().caller) or host_stack(host))
        for point in self.session.breakpoints.values():
            if isinstance(point, Watchpoint):
                point.follow(launch)

    def join(self, launch: Launch, host: FrameType | None) -> None:
        """Becomes a watcher of a launch that is under way."""
        subscribe(launch, self)
        self._attach(launch, host)

    def launch_started(self, launch: Launch) -> None:
        if self.paused and self._lock.acquire(blocking=False):
            self._lock.release()
            raise CommandError("an expression cannot launch a kernel")
        self._attach(launch, sys._getframe())
        if not self._owns_program:
            self.session.motion = motions.steps(1)

    def core_started(self, core: Core) -> None:
        self._recorder.core_started(core)

    def traced(self, core: Core, step: int, frame: FrameType) -> None:
        self._recorder.traced(core, step, frame)

    def _step_through(self, function: Instruction, last: int) -> None:
        """Passes the steps of a vector function, as far as the instruction numbered `last`."""
        with self._recorder.unstored():
            for moment in self._recorder.steps(function, last):
                self.reach(moment)

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        self.reach(self._recorder.issuing(instruction, frame))
        self._recorder.issued(instruction)

    def committing(self, instruction: Instruction) -> None:
        self._recorder.committing(instruction)

    def executed(self, instruction: Instruction) -> None:
        if is_function(instruction):
            self._step_through(instruction, instruction.number + 1)
        self.reach(self._recorder.executed(instruction))

    def found(self, diagnostic: Diagnostic) -> None:
        self.failed |= diagnostic.severity == "error"
        for site in diagnostic.sites[:1]:
            if function := self._recorder.running_function(site.instruction):
                self._step_through(function, site.instruction)
        self.reach(self._recorder.found(diagnostic))

    def raised(self, core: Core, error: BaseException) -> None:
        if not isinstance(error, BrokenPipeError):
            self.failed, self._shown = True, error
            self.reach(self._recorder.raised(core, error))

    def core_finished(self, core: Core) -> None:
        self.reach(self._recorder.core_finished(core))

    def launch_finished(self, launch: Launch, report: Report) -> None:
        if launch is not self._running:
            return
        with self._cleanup:
            self._running = None
            if self.leaving is None and not self.reach(self._recorder.launch_finished(report)):
                self._client.launch_passed(report)

    def stop_here(self, frame: FrameType, kind: MomentKind = MomentKind.BREAKPOINT) -> None:
        """Stops in the kernel's own code."""
        self.reach(self._recorder.here(kind, frame))

    def program_ended(self, error: BaseException | None) -> None:
        """Keeps the last launch open to inspection, until a command leaves."""
        session = self.session
        kind, frames = MomentKind.PROGRAM_END, session.host
        detail: object = None
        if isinstance(error, SystemExit):
            if error.code not in (None, 0):
                self.failed, detail = True, error
        elif error is not None:
            self.failed = True
            if error is not self._shown:
                frames = host_frames(reversed(list(walk_tb(error.__traceback__))))
            sites = error.diagnostics[-1].sites if isinstance(error, KernelError) and error.diagnostics else []
            if sites and sites[0].core == "host":
                frames = compiled_host(sites[0].stack)
            if error is self._shown or isinstance(error, KernelError):
                detail = error
            else:
                kind, detail = MomentKind.EXCEPTION, error
            known = session.launch.findings.diagnostics if session.launch else []
            for diagnostic in error.diagnostics if isinstance(error, KernelError) else ():
                if diagnostic not in known:  # a launch that was refused, or an intrinsic called on the host
                    self._client.refused(diagnostic)
        with self._turn():
            session.ended = True
            core = session.journal.moment.position.core if session.journal.last >= 0 else None
            self.reach(Moment(kind, CorePosition(core, frames), detail))

    def reach(self, moment: Moment) -> bool:
        """Adds the present to the journal, and says whether the session stopped there."""
        if self.leaving is not None:
            raise self.leaving
        self.session.journal.append(moment)
        self.paused = True  # a breakpoint's condition is the user's code too
        try:
            if (stop := self.session.check(moment)) is not None:
                self._converse(stop)
        except (Quit, Restart, BrokenPipeError) as leaving:
            self.leaving = leaving
            raise
        finally:
            self.session.journal.seek(self.session.journal.last)
            self.paused = False
        return stop is not None

    def _converse(self, stop: StopReason) -> None:
        session = self.session
        session.resuming = False
        if not self._client.stopped(session.arrive(stop)):
            if self._owns_program:
                raise Quit
            session.breakpoints.clear()  # as when a forgotten ci.breakpoint() runs in CI
            session.motion = motions.onwards()

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        """Stops at the next instruction, or at once in the kernel's own code. A second Ctrl-C is Python's."""
        session = self.session
        if (session.interrupted or session.abortable) and not session.journal.seeking:
            session.interrupted = False
            raise KeyboardInterrupt
        session.interrupted = True
        stack = list(outwards(frame))[:-1]  # the outermost is the scheduler's
        if stack and not self.paused and CURRENT.get() is not None and all(map(is_users, stack)):
            self.stop_here(stack[0], MomentKind.INTERRUPT)
