"""The ways of moving: each says at which moment it has arrived."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cceinterp._debugger.engine.breakpoints import Breakpoint
from cceinterp._history.journal import Moment, MomentKind
from cceinterp._machine.state import Core


class Motion(NamedTuple):
    arrived: Callable[[Moment], int | None]  # the frame to select, counted from the innermost; None to go on
    backward: bool = False
    breaks: bool = True  # whether breakpoints and watchpoints can stop it sooner
    traced: bool = False  # whether to show what ran on the way


def onwards(backward: bool = False) -> Motion:
    return Motion(lambda moment: None, backward)


def _or_launch_end(arrived: Callable[[Moment], int | None]) -> Callable[[Moment], int | None]:
    return lambda moment: 0 if moment.kind is MomentKind.LAUNCH_END else arrived(moment)


def steps(count: int, backward: bool = False) -> Motion:
    def arrived(moment: Moment) -> int | None:
        nonlocal count
        count -= moment.kind is MomentKind.ISSUE
        return None if count else 0

    return Motion(arrived, True) if backward else Motion(_or_launch_end(arrived), traced=True)


def next_line(core: Core | None, depth: int) -> Motion:
    """To a new line in one of the `depth` outermost frames of a core, or once that has finished, of any core."""

    def arrived(moment: Moment) -> int | None:
        nonlocal core, depth
        position = moment.position
        if moment.kind is MomentKind.CORE_END and position.core is core:
            core, depth = None, 1
        if moment.kind is not MomentKind.ISSUE or core not in (None, position.core):
            return None
        frames = position.frames
        levels = range(len(frames) - 1, max(len(frames) - depth, 0) - 1, -1)
        found = next((level for level in levels if frames[level].new_line), None)
        return 0 if found is None and (core is None or len(frames) < depth) else found

    return Motion(_or_launch_end(arrived), traced=True)


def out_of_call(core: Core | None, depth: int) -> Motion:
    """Until the call `depth` frames from the outermost has returned."""

    def arrived(moment: Moment) -> int | None:
        frames = moment.position.frames
        if moment.position.core is not core:
            return None
        if moment.kind is MomentKind.CORE_END:
            return 0
        if moment.kind is not MomentKind.ISSUE or (len(frames) >= depth and frames[-depth].previous_line):
            return None
        levels = range(len(frames) - 1, max(len(frames) - depth, -1), -1)
        return next((level for level in levels if frames[level].new_line), max(len(frames) - depth + 1, 0))

    return Motion(_or_launch_end(arrived))


def until(target: Breakpoint) -> Motion:
    return Motion(_or_launch_end(target.fires))


def to_instruction(number: int | None) -> Motion:
    """Past any breakpoint; None is the end of the launch."""

    def arrived(moment: Moment) -> int | None:
        instruction = moment.position.instruction
        return 0 if moment.kind is MomentKind.ISSUE and instruction and instruction.number == number else None

    return Motion(_or_launch_end(arrived), breaks=False)
