"""What the journal says of some elements: who touched them, and how they changed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cceinterp._debugger.engine.breakpoints import Watchpoint
from cceinterp._debugger.engine.session import Session
from cceinterp._debugger.engine.windows import Window, open_window
from cceinterp._history.function_steps import is_function
from cceinterp._history.journal import CorePosition, MomentKind
from cceinterp._memory.dtypes import Array


class Accessors(NamedTuple):
    writer: CorePosition | None  # the latest writer
    readers: list[CorePosition]  # the readers since that write, in order
    complete: bool  # whether the journal reaches back to the start of the launch


class Change(NamedTuple):
    """Watched elements before and after the instruction that has just run, each with a mask of the undefined ones."""

    old: tuple[Array, Array]
    new: tuple[Array, Array]
    changed: Array


def accessors(session: Session, window: Window) -> Accessors:
    """Of the window's first element."""
    journal, span, readers, writer = session.journal, window.span(1), [], None
    session.writer = None
    for moment in journal.backwards():
        if (
            moment.kind is MomentKind.EXECUTION
            and (instruction := moment.position.instruction)
            and not is_function(instruction)
        ):
            if span.touched_by(instruction, writing=True):
                writer, session.writer = moment.position, instruction.number
                break
            if span.touched_by(instruction, writing=False):
                readers.append(moment.position)
    return Accessors(writer, readers[::-1], journal.first == 0 and next(iter(journal.issues), 1) == 1)


def change(session: Session, point: Watchpoint) -> Change:
    journal, running = session.journal, session.core
    core = None if point.core is None else running.peers[point.core % len(running.peers)]
    new, now = open_window(journal, core, point.pointer).read(point.count), journal.cursor
    try:
        journal.seek(now - 1)
        old = open_window(journal, core, point.pointer).read(point.count)
    finally:
        journal.seek(now)
    differ = (old[0].view("u1") != new[0].view("u1")).reshape(point.count, -1).any(axis=1)
    return Change(old, new, np.asarray(differ | (old[1] != new[1])))
