"""Snapshots of the user's call stack, which outlive the calls."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from types import FrameType
from typing import Any, NamedTuple

from cceinterp._diagnostics.sites import LibraryCall, SourceLocation
from cceinterp._diagnostics.sources import is_ours, position

COMPILED_CALLS = "compiled calls"  # a key of Core.front_end
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


class CompiledCall(NamedTuple):
    """An active call of a user's function. A front end offers a function that lists these, as COMPILED_CALLS."""

    serial: int  # differs from one call to the next
    rounds: int  # changes whenever a loop of this call goes round
    variables: Callable[[], dict[str, Any]]  # as they were when it was listed
    constants: dict[str, Any]
    cost: int  # in bytes


@dataclass(slots=True)
class Frame:
    file: str
    line: int
    function: str
    locals: dict[str, Any] = field(default_factory=dict)
    globals: dict[str, Any] = field(default_factory=dict)
    # Since this core's previous instruction: the line that the call was on (0 for a new call), and whether the line
    # has begun afresh.
    previous_line: int = 0
    new_line: bool = True
    host: FrameType | None = None  # host code has no history, so its variables are read as they are now
    compiled: CompiledCall | None = None

    @property
    def variables(self) -> dict[str, Any]:
        if self.compiled:
            return self.compiled.variables()
        return self.locals if self.host is None else dict(self.host.f_locals)

    @property
    def cost(self) -> int:
        return 100 + sys.getsizeof(self.locals) + 40 * len(self.locals) + (self.compiled.cost if self.compiled else 0)


def outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def is_users(frame: FrameType) -> bool:
    return not is_ours(frame.f_code.co_filename)


def located(places: Iterable[SourceLocation]) -> tuple[Frame, ...]:
    """Frames without variables."""
    return tuple(Frame(place.file, place.line, place.function) for place in places)


def snapshot(frame: FrameType, offset: int) -> Frame:
    code = frame.f_code
    return Frame(code.co_filename, position(code, offset)[0], code.co_name, dict(frame.f_locals), frame.f_globals)


def _is_program(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    installed = file.startswith(("<frozen", _STANDARD_LIBRARY)) or re.search(r"[/\\](site|dist)-packages[/\\]", file)
    return is_users(frame) and not installed


def host_frames(stack: Iterable[tuple[FrameType, int]]) -> tuple[Frame, ...]:
    """The innermost run of the program's own frames, from (frame, line) pairs that lead outwards."""
    own = takewhile(lambda pair: _is_program(pair[0]), dropwhile(lambda pair: not _is_program(pair[0]), stack))
    return tuple(Frame(f.f_code.co_filename, line, f.f_code.co_name, globals=f.f_globals, host=f) for f, line in own)


def host_stack(frame: FrameType | None) -> tuple[Frame, ...]:
    return host_frames((each, each.f_lineno) for each in outwards(frame))


def compiled_host(places: Iterable[SourceLocation]) -> tuple[Frame, ...]:
    """Of a C++ `main`, whose variables are not known."""
    return tuple(Frame(at.file, at.line, at.function, compiled=CompiledCall(0, 0, dict, {}, 0)) for at in places)


class Tracker:
    """Follows the stack of one core from one instruction to the next, to see where lines and calls begin."""

    def __init__(self) -> None:
        self._stack: list[tuple[FrameType, int]] = []  # outermost first, with this package's frames
        self._calls: list[tuple[Frame, CompiledCall]] = []  # outermost first

    def live_frames(self) -> list[FrameType]:
        """Those of the latest snapshot, innermost first."""
        return [frame for frame, _ in reversed(self._stack) if is_users(frame)]

    def python(self, innermost: FrameType) -> tuple[tuple[Frame, ...], str]:
        """The user's frames, innermost first, and the Ascend C function that the innermost one is calling."""
        old, new = self._stack, [(frame, frame.f_lasti) for frame in outwards(innermost)][::-1]
        shared = sum(1 for _ in takewhile(lambda pair: pair[0][0] is pair[1][0], zip(old, new, strict=False)))
        frames, through = [], ""
        for depth, (frame, offset) in enumerate(new):
            if not is_users(frame):
                if not through and frame.f_code.co_qualname == "LibraryFunction._call":  # in ascendc/_calls.py
                    through = frame.f_locals["self"].__name__
                continue
            taken = snapshot(frame, offset)
            if depth < shared:
                before = old[depth][1]
                taken.previous_line = position(frame.f_code, before)[0]
                # While its callee is the same, a frame has not moved. Otherwise it has, if only round a loop.
                taken.new_line = depth + 1 == shared and (taken.line != taken.previous_line or offset <= before)
            frames.append(taken)
            through = ""
        self._stack = new
        return tuple(reversed(frames)), through

    def foreign(self, stack: Sequence[SourceLocation], calls: Sequence[CompiledCall]) -> tuple[tuple[Frame, ...], str]:
        """The same for compiled code. Without `calls`, a frame has no variables, and is taken to be new."""
        frames = located(stack[::-1])
        new = list(zip(frames, calls, strict=True)) if len(calls) == len(frames) else []
        for frame, call in new:
            frame.compiled, frame.globals = call, call.constants
        for (before, old), (frame, call) in zip(self._calls, new, strict=False):
            if old.serial == call.serial:
                frame.previous_line = before.line
                frame.new_line = before.line != frame.line or old.rounds != call.rounds
        self._stack, self._calls = [], new
        return frames[::-1], stack[0].call if isinstance(stack[0], LibraryCall) else ""
