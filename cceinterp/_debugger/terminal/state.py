"""The state of the machine as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from cceinterp._debugger.engine import state
from cceinterp._debugger.engine.session import Session
from cceinterp._debugger.terminal.operands import call_text, fields_text
from cceinterp._debugger.terminal.stops import breakpoint_text, label, where, wrapped
from cceinterp._debugger.terminal.values import cells, ranges_text, value_text
from cceinterp._diagnostics.finding import plural
from cceinterp._diagnostics.sources import display_path
from cceinterp._history.journal import core_number
from cceinterp._history.storage import Contents

_QUEUED_SHOWN = 8
_CORES_SHOWN = 100
_BYTES_SHOWN = 128


def pipe_lines(session: Session) -> Iterator[str]:
    for pipe, queue in state.pipes(session).items():
        yield f"{pipe:<9}  {f'{len(queue):,} queued' if queue else 'idle'}"
        yield from (f"  {label(position)}" for position in queue[:_QUEUED_SHOWN])
        if len(queue) > _QUEUED_SHOWN:
            yield f"  and {len(queue) - _QUEUED_SHOWN:,} more"


def flag_lines(session: Session) -> list[str]:
    journal, core, lines = session.journal, session.core, []
    for source, waiter, event, hardware, site in state.pending_flags(session):
        name = f"{source} -> {waiter}  EVENT_ID{event}{' (hset_flag)' * hardware}"
        lines.append(f"{name}  set at {display_path(site.file)}:{site.line}, not yet consumed (#{site.instruction})")
    for pipe, head in state.waits(session).items():
        assert head.instruction is not None
        lines.append(f"{pipe} waits in {label(head)}: {call_text(head.instruction)}")
    lines += journal.state(core).rows
    for peer in core.peers:
        if peer is not core and peer in journal.states:
            lines += [f"core {core_number(peer)} ({peer.name}): {row}" for row in journal.states[peer].rows]
    return lines or ["No flag is set or awaited."]


def register_lines(registers: Iterable[state.RegisterValue], width: int) -> Iterator[str]:
    unset = []
    for name, value, fields in registers:
        if value is None:
            unset.append(name)
            continue
        if isinstance(value, Contents):
            texts = cells(value.data[:_BYTES_SHOWN], value.undefined[:_BYTES_SHOWN], hexadecimal=True)
            text = f"bytes {' '.join(texts).replace('0x', '')}{' ...' * (value.data.size > _BYTES_SHOWN)}"
        else:
            text = value_text(value, hexadecimal=True) + (f" {fields_text(fields)}" if fields else "")
        yield from wrapped(f"{name} = {text}", width, "")
    if unset:
        yield f"not set: {', '.join(unset)}"


def memory_lines(session: Session, width: int) -> Iterator[str]:
    marks = max(min(width - 40, 64), 8)
    for name, contents in state.buffers(session).items():
        used = ~contents.unwritten
        bar = "".join("#" if part.all() else "+" if part.any() else "." for part in np.array_split(used, marks))
        yield f"{name:<4}[{bar}] {np.count_nonzero(used):,} of {used.size:,} bytes"
        if used.any():
            yield f"    written: {ranges_text(used, hexadecimal=True)}"
        if (tainted := used & contents.undefined).any():
            yield f"    from unwritten data: {ranges_text(tainted, hexadecimal=True)}"
    for array in state.arrays(session):
        unwritten = "" if array.unwritten is None else f", {plural(array.unwritten, 'byte')} unwritten"
        yield f"GM  {array.label}: {array.size:,} {array.dtype}{unwritten}"


def _activity_text(activity: state.CoreActivity) -> str:
    if (position := activity.position) is None:
        return activity.phase
    at = label(position) if position.instruction else where(position.frames[0]) if position.frames else "its start"
    return f"{activity.phase} {at}" + (f"; work is queued on {' '.join(activity.blocked)}" if activity.blocked else "")


def core_lines(session: Session) -> Iterator[str]:
    selected, cores = session.core, state.activities(session)
    shown = [each for each in cores if len(cores) <= _CORES_SHOWN or each.phase != "finished" or each.core is selected]
    for activity in shown:
        core = activity.core
        yield f"{'*' if core is selected else ' '} {core_number(core)}  {core.name}: {_activity_text(activity)}"
        yield from (f"       {row}" for row in session.journal.states[core].rows)
    if len(shown) < len(cores):
        yield f"  and {len(cores) - len(shown):,} finished"
    if cores and (waiting := selected.launch.blocks - 1 - cores[-1].core.block):
        yield f"  {plural(waiting, 'block')} not started"


def breakpoint_lines(session: Session) -> Iterator[str]:
    for number, point in session.breakpoints.items():
        yield breakpoint_text(number, point) + (f", hit {plural(point.hits, 'time')}" if point.hits else "")
    if not session.breakpoints:
        yield "No breakpoints or watchpoints."


def variable_lines(session: Session) -> Iterator[str]:
    variables = state.variables(session)
    for name, value in variables.items():
        text = f"an array of shape {value.shape}" if isinstance(value, np.ndarray) else value_text(value)
        yield from f"{name} = {text if len(text) < 200 else text[:200] + '...'}".split("\n")
    if not (variables or (session.frame and session.frame.variables)):
        yield "No variables here; `op.NAME` gives the operands of the instruction."
