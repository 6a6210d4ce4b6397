"""The debugger's client for an editor.

One thread reads requests. While the program is stopped it hands them to the program's own thread, which the engine
belongs to; while the program runs it answers the few that need no engine, and refuses the rest.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from queue import Queue
from traceback import format_exception_only

from cceinterp._debugger.dap.channel import Channel, Json
from cceinterp._debugger.dap.requests import Requests, plain, thread_of
from cceinterp._debugger.engine import motions
from cceinterp._debugger.engine.debugger import Debugger
from cceinterp._debugger.engine.errors import CommandError, Quit, Restart
from cceinterp._debugger.engine.session import Session, StopReason
from cceinterp._debugger.terminal.stops import outcome, stop_lines
from cceinterp._debugger.terminal.values import one_line
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._history.journal import MomentKind
from cceinterp._machine.report import Report

_WHILE_RUNNING = ("threads", "pause", "setBreakpoints", "setFunctionBreakpoints", "setExceptionBreakpoints")
_BEFORE_THE_START = ("initialize", *_WHILE_RUNNING)
_WIDTH = 120


class Adapter:
    def __init__(self, channel: Channel) -> None:
        self._channel, self._session = channel, Session(restartable=True)
        self._requests = Requests(self._session)
        self.debugger = Debugger(self._session, self)
        self._inbox: Queue[Json] = Queue()
        self._state, self._running = threading.Lock(), False
        self._at_entry = False
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        """The process ends with the conversation, wherever the program is."""
        status = 0
        try:
            while (request := self._channel.receive()) is not None:
                if request.get("command") == "disconnect":
                    self._channel.respond(request)
                    break
                with self._state:
                    if self._running:
                        self._serve(request, self._answer_while_running)
                    else:
                        self._inbox.put(request)
                self._inbox.join()
        except (ValueError, HTTPException) as error:
            self._channel.say(f"cceinterp dap expects the Debug Adapter Protocol: {error}")
            status = 2
        finally:
            os._exit(status)

    def _answer_while_running(self, command: str, arguments: Json) -> Json | None:
        if command not in _WHILE_RUNNING:
            raise CommandError("the program is not stopped")
        return self._requests.answer(command, arguments)

    def _serve(self, request: Json, answer: Callable[[str, Json], Json | None]) -> None:
        """Whatever goes wrong becomes the message of the response."""
        try:
            body = answer(request["command"], request.get("arguments") or {})
        except (Quit, Restart):
            self._channel.respond(request, {"result": "", "variablesReference": 0})  # typed into the console
            raise
        except BaseException as error:  # an expression can raise anything
            self._channel.respond(request, failure=one_line(error))
        else:
            self._channel.respond(request, body)

    def configure(self, prepare: Callable[[Json], None]) -> None:
        """Serves requests until the program can start. `prepare` takes the arguments of `launch`, or raises."""
        awaited = {"launch", "configurationDone"}

        def answer(command: str, arguments: Json) -> Json | None:
            if command == "launch":
                prepare(arguments)
                self._at_entry = bool(arguments.get("stopOnEntry"))
                self._session.motion = motions.steps(1) if self._at_entry else motions.onwards()
            elif command in _BEFORE_THE_START:
                return self._requests.answer(command, arguments)
            elif command != "configurationDone":
                raise CommandError(f"{command} is not supported before a program has been launched")
            awaited.discard(command)
            return None

        while awaited:
            self._serve(request := self._inbox.get(), answer)
            if request.get("command") == "initialize":
                self._channel.event("initialized")
            self._running = not awaited
            self._inbox.task_done()

    def stopped(self, stop: StopReason) -> bool:
        session, requests = self._session, self._requests
        moment = session.journal.moment
        if moment.kind is MomentKind.PROGRAM_END:
            if isinstance(moment.detail, SystemExit):
                self._channel.say(plain(stop_lines(session, stop, _WIDTH)))
            return False
        if moment.kind is MomentKind.FINDING and moment.detail.severity not in requests.severities:
            self.refused(moment.detail)
            return True
        with self._state:
            self._running = False
            self._announce(stop)
        while not self._running:
            request, requests.stop = self._inbox.get(), None
            try:
                self._serve(request, requests.answer)
                if requests.stop is not None:
                    self._announce(requests.stop)
                elif session.resuming and request["command"] == "evaluate":
                    self._channel.event("continued", threadId=1, allThreadsContinued=True)
                self._running = session.resuming or requests.finishing
            except (Quit, Restart):
                self._running = True
                raise
            finally:
                self._inbox.task_done()
        return not requests.finishing

    def _announce(self, stop: StopReason) -> None:
        session, detail = self._session, self._session.journal.moment.detail
        self._requests.arrived()
        about: Json = {"reason": "entry" if self._at_entry else "pause" if stop.interrupted else "step"}
        if isinstance(detail, Diagnostic):
            about = {"reason": "exception", "description": f"{detail.severity}[{detail.code}]", "text": detail.message}
        elif isinstance(detail, BaseException):
            about = {"reason": "exception", "text": format_exception_only(detail)[0].strip()}
        elif stop.hits or session.journal.moment.kind is MomentKind.BREAKPOINT:
            about = {"reason": "breakpoint", "hitBreakpointIds": list(stop.hits)}
        if detail is not None or stop.failed_conditions or stop.history_start:
            self._channel.say(plain(stop_lines(session, stop, _WIDTH)))
        self._at_entry = False
        self._channel.event("stopped", threadId=thread_of(session.position.core), allThreadsStopped=True, **about)

    def launch_passed(self, report: Report) -> None:
        self._channel.say(outcome(self._session, report))

    def refused(self, diagnostic: Diagnostic) -> None:
        self._channel.say(str(diagnostic))

    def finish(self, status: int) -> None:
        """Waits for the editor to disconnect."""
        with suppress(BrokenPipeError):
            self._channel.event("exited", exitCode=status)
            self._channel.event("terminated")
        self._reader.join()
