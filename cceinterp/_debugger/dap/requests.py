"""The answers to an editor's requests."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from traceback import format_exception_only

from cceinterp._debugger.commands.loop import run_line
from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.commands.table import COMMANDS, split_line
from cceinterp._debugger.dap.breakpoints import BreakpointSets
from cceinterp._debugger.dap.channel import Json
from cceinterp._debugger.dap.variables import Variables
from cceinterp._debugger.engine import motions, travel
from cceinterp._debugger.engine.breakpoints import OnName
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.session import Session, StopReason
from cceinterp._debugger.engine.targets import on_line
from cceinterp._debugger.terminal.console import Complete
from cceinterp._debugger.terminal.stops import Line
from cceinterp._diagnostics.finding import Diagnostic, brief
from cceinterp._diagnostics.render import printable
from cceinterp._history.journal import CorePosition, core_number
from cceinterp._machine.state import Core

CAPABILITIES = {
    "supportsConfigurationDoneRequest": True,
    "supportsConditionalBreakpoints": True,
    "supportsFunctionBreakpoints": True,
    "supportsStepBack": True,
    "supportsSteppingGranularity": True,
    "supportsEvaluateForHovers": True,
    "supportsExceptionInfoRequest": True,
    "supportsReadMemoryRequest": True,
    "exceptionBreakpointFilters": [
        {"filter": "error", "label": "Errors", "default": True},
        {"filter": "warning", "label": "Warnings", "default": True},
    ],
}
_HOST = {"id": 1, "name": "host"}  # the only thread while there is no core


def plain(lines: Iterable[Line]) -> str:
    return printable("\n".join(line if isinstance(line, str) else "".join(text for text, _ in line) for line in lines))


def thread_of(core: Core | None) -> int:
    return 1 if core is None else core_number(core) + 1


class _Transcript:
    """The console of the terminal's commands, when they are typed into the editor's."""

    width = 120

    def __init__(self) -> None:
        self.lines: list[Line] = []

    def read(self, complete: Complete, status: Callable[[], str]) -> None: ...

    def write(self, lines: Iterable[Line]) -> None:
        self.lines += lines


class Requests:
    """`on_stack_trace` answers `stackTrace`, and so on, with the body of the response."""

    def __init__(self, session: Session) -> None:
        self._session, self._transcript = session, _Transcript()
        self._shell = Shell(session, self._transcript)
        self._breakpoints, self._variables = BreakpointSets(session), Variables(session)
        self._frames: list[tuple[CorePosition, int]] = []
        self._first_line = self._first_column = 1  # as the editor counts
        self._here = session.position, 0  # where the motion has ended
        self._threads = [_HOST]
        self.severities = {"error", "warning"}  # of the findings to stop at
        self.stop: StopReason | None = None  # the end of a motion within the history, for the adapter to announce
        self.finishing = False  # whether the editor has gone on from the program's end

    def answer(self, command: str, arguments: Json) -> Json | None:
        handler = getattr(self, "on_" + re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", command), None)
        if handler is None:
            raise CommandError(f"{brief(command)} is not supported")
        return handler(arguments)

    def arrived(self) -> None:
        session = self._session
        self._here = session.position, session.level
        self._frames.clear()
        self._variables.forget()
        running = [core for core, state in session.journal.states.items() if not state.done]
        cores = sorted(filter(None, {*running, session.position.core}), key=core_number)
        self._threads = [{"id": thread_of(core), "name": core.name} for core in cores] or [_HOST]

    def _select_thread(self, thread: int) -> None:
        self._session.select(*self._here)
        if thread != thread_of(self._here[0].core):
            core = next((core for core in self._session.journal.states if thread_of(core) == thread), None)
            if core is None:
                raise CommandError(f"there is no thread {brief(thread)} at this moment")
            self._session.select_core(core)

    def _select_frame(self, frame: int | None) -> None:
        if frame and not 0 < frame <= len(self._frames):
            raise CommandError("that frame is from an earlier stop")
        self._session.select(*(self._frames[frame - 1] if frame else self._here))

    def on_initialize(self, arguments: Json) -> Json:
        self._first_line = int(arguments.get("linesStartAt1", True))
        self._first_column = int(arguments.get("columnsStartAt1", True))
        return CAPABILITIES

    def on_set_breakpoints(self, arguments: Json) -> Json:
        file, shift = os.path.abspath(arguments["source"]["path"]), 1 - self._first_line
        wanted = arguments.get("breakpoints") or []
        answers = self._breakpoints.replace(file, wanted, lambda each: on_line(file, each["line"] + shift))
        return {"breakpoints": [each | {"line": each["line"] - shift} if "line" in each else each for each in answers]}

    def on_set_function_breakpoints(self, arguments: Json) -> Json:
        """A name cannot be checked: it may be of a function that the program has yet to load."""
        return {"breakpoints": self._breakpoints.replace(None, arguments["breakpoints"], lambda b: OnName(b["name"]))}

    def on_set_exception_breakpoints(self, arguments: Json) -> None:
        self.severities = set(arguments["filters"])

    def on_threads(self, arguments: Json) -> Json:
        return {"threads": self._threads}

    def on_pause(self, arguments: Json) -> None:
        self._session.interrupted = True

    def on_stack_trace(self, arguments: Json) -> Json:
        """It leaves out the calls that a step has only just entered."""
        session = self._session
        self._select_thread(arguments["threadId"])
        levels = range(session.level, len(session.frames))
        frames = []
        for level in levels[arguments.get("startFrame", 0) :][: arguments.get("levels") or None]:
            frame = session.frames[level]
            self._frames.append((session.position, level))
            place = {"line": max(frame.line - 1 + self._first_line, 0), "column": self._first_column}
            source = {"name": os.path.basename(frame.file), "path": frame.file}
            frames.append({"id": len(self._frames), "name": frame.function, "source": source, **place})
        return {"stackFrames": frames, "totalFrames": len(levels)}

    def on_scopes(self, arguments: Json) -> Json:
        self._select_frame(arguments["frameId"])
        return {"scopes": self._variables.scopes()}

    def on_variables(self, arguments: Json) -> Json:
        part = arguments.get("start", 0), arguments.get("count", 0)
        found = self._variables.children(arguments["variablesReference"], *part)
        named_only = arguments.get("filter") == "named" and found and found[0]["name"] == "0"
        return {"variables": [] if named_only else found}

    def on_read_memory(self, arguments: Json) -> Json:
        return self._variables.read_memory(arguments["memoryReference"], arguments.get("offset", 0), arguments["count"])

    def on_evaluate(self, arguments: Json) -> Json:
        """In the console, what is no expression may be a command of the terminal's."""
        self._select_frame(arguments.get("frameId"))
        text = arguments["expression"]
        try:
            shown = self._variables.describe("", self._session.scope().evaluate(text))
        except (SyntaxError, NameError):
            if arguments.get("context") != "repl" or split_line(text)[0] not in COMMANDS:
                raise
            return {"result": self._command(text), "variablesReference": 0}
        del shown["name"]
        return {"result": shown.pop("value"), **shown}

    def _command(self, text: str) -> str:
        stops, self._transcript.lines = self._session.stops, []
        run_line(self._shell, text)
        self.stop = StopReason(self._session.level) if self._session.stops != stops else None
        return plain(self._transcript.lines)

    def on_exception_info(self, arguments: Json) -> Json:
        detail = self._session.journal.moment.detail
        if isinstance(detail, Diagnostic):
            name, text = f"{detail.severity}[{detail.code}]", str(detail).partition(": ")[2]
        elif isinstance(detail, BaseException):
            name, text = type(detail).__name__, "".join(format_exception_only(detail))
        else:
            raise CommandError("the program has not stopped at a finding or an exception")
        return {"exceptionId": name, "description": text, "breakMode": "always"}

    def _forwards(self, arguments: Json, move: Callable[[Session], StopReason | None]) -> None:
        self._select_thread(arguments["threadId"])
        self.finishing = self._session.ended and not self._session.journal.in_past
        self.stop = None if self.finishing else move(self._session)

    def on_continue(self, arguments: Json) -> Json:
        self._forwards(arguments, lambda session: session.depart(motions.onwards()))
        return {"allThreadsContinued": True}

    def on_next(self, arguments: Json) -> None:
        self._forwards(arguments, _step if arguments.get("granularity") == "instruction" else travel.next_line)

    def on_step_in(self, arguments: Json) -> None:
        self._forwards(arguments, lambda session: _enter(session) if session.level else _step(session))

    def on_step_out(self, arguments: Json) -> None:
        self._forwards(arguments, travel.out_of_call)

    def on_step_back(self, arguments: Json) -> None:
        self.stop = self._session.depart(motions.steps(1, backward=True))

    def on_reverse_continue(self, arguments: Json) -> None:
        self.stop = self._session.depart(motions.onwards(backward=True))


def _step(session: Session) -> StopReason | None:
    return session.depart(motions.steps(1))


def _enter(session: Session) -> StopReason:
    """The next instruction is within the call already, so nothing has to run."""
    session.select_frame(session.level - 1)
    return StopReason(session.level)
