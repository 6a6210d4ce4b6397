"""The processes in which compiled code runs."""

from __future__ import annotations

import os
import signal
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from cceinterp._cxx import wire
from cceinterp._cxx.program import Program
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.current import abort
from cceinterp._machine.launch import Launch, Report
from cceinterp._machine.watcher import Watcher

_LARGEST_MESSAGE = 1 << 26


class Broken(Exception):
    """The child has ended, or has overwritten the state with which it talks."""


class Child:
    def __init__(self, program: Path) -> None:
        # A session of its own keeps the terminal's Ctrl-C from it, so that the debugger can go on afterwards.
        self._process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._to, self._from = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)

    def send(self, data: bytes) -> None:
        try:
            self._to.write(data)
            self._to.flush()
        except BrokenPipeError:
            raise Broken from None

    def receive(self) -> tuple[int, int, int, bytes, bytes]:
        """The message, its code and detail, the call stack and the payload."""
        header = self._from.read(wire.HEADER.size)
        if len(header) < wire.HEADER.size:
            raise Broken
        message, code, detail, depth, size = wire.HEADER.unpack(header)
        if depth + size > _LARGEST_MESSAGE or len(body := self._from.read(depth + size)) < depth + size:
            raise Broken
        return message, code, detail, body[:depth], body[depth:]

    def close(self) -> None:
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)  # with any processes that the kernel has started
        for pipe in (self._to, self._from):
            with suppress(OSError):
                pipe.close()
        self._process.wait()


class Children(Watcher):
    """The processes of one launch: one for each core that is running, and none once the launch has ended."""

    def __init__(self) -> None:
        self._idle: defaultdict[Program, list[Child]] = defaultdict(list)

    @contextmanager
    def running(self, program: Program, name: str) -> Iterator[Child]:
        idle = self._idle[program]
        try:
            child = idle.pop() if idle else Child(program.path)
        except OSError as error:
            hint = "if the cache was emptied, compile again; if it allows no programs, move it with CCEINTERP_CACHE"
            raise abort(Fault("limit", f"the kernel's process could not start: {error}", hint), name) from None
        try:
            yield child
            if program.stateless:
                idle.append(child)
        finally:
            if child not in idle:
                child.close()

    def launch_finished(self, launch: Launch, report: Report) -> None:
        for idle in self._idle.values():
            while idle:
                idle.pop().close()
