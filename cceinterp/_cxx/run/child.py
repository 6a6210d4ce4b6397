"""The processes in which compiled code runs."""

from __future__ import annotations

import atexit
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from cceinterp._cxx.program import Program
from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.current import abort

_LARGEST_BATCH = 1 << 20
_IDLE_KEPT = 80  # more than a device has cores


class ChildEnded(Exception):
    """The child has ended, or has overwritten the state with which it talks."""


class Child:
    def __init__(self, program: Path) -> None:
        self.program = program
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
            raise ChildEnded from None

    def receive(self) -> bytes:
        """One batch."""
        header = self._from.read(8)
        size = int.from_bytes(header, sys.byteorder)
        if len(header) < 8 or size > _LARGEST_BATCH or len(batch := self._from.read(size)) < size:
            raise ChildEnded
        return batch

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def close(self) -> None:
        if self._process.returncode is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)  # with any processes that the kernel has started
        self.release()
        self._process.wait()

    def release(self) -> None:
        for pipe in (self._to, self._from):
            with suppress(OSError):
                pipe.close()


# The children that have finished a block, oldest first. The next block that needs one need not start a process.
_idle: list[Child] = []
_lock = threading.Lock()


def _take_idle(path: Path) -> Child | None:
    with _lock:
        for child in [child for child in reversed(_idle) if child.program == path]:
            _idle.remove(child)
            if not child.has_ended():
                return child
            child.close()
    return None


@contextmanager
def running(program: Program, name: str) -> Iterator[Child]:
    try:
        child = _take_idle(program.path) or Child(program.path)
    except OSError as error:
        hint = "if the cache was emptied, compile again; if it allows no programs, move it with CCEINTERP_CACHE"
        raise abort(Fault("limit", f"the kernel's process could not start: {error}", hint), name) from None
    try:
        yield child
    except BaseException:
        child.close()
        raise
    if program.reusable:
        with _lock:
            _idle.append(child)
        close_idle(_IDLE_KEPT)
    else:
        child.close()


@atexit.register
def close_idle(kept: int = 0) -> None:
    with _lock:
        while len(_idle) > kept:
            _idle.pop(0).close()


def _forget_after_fork() -> None:
    global _lock
    _lock = threading.Lock()
    while _idle:
        _idle.pop().release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)
