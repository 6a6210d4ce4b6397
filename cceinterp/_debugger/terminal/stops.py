"""What the debugger shows when it stops."""

from __future__ import annotations

import re
from collections.abc import Iterator
from traceback import format_exception_only

from cceinterp._debugger.engine.breakpoints import Watchpoint
from cceinterp._debugger.engine.errors import one_line
from cceinterp._debugger.engine.operands import call_text, mask_text
from cceinterp._debugger.engine.session import Line, Session, Stop
from cceinterp._debugger.engine.windows import open_window
from cceinterp._debugger.terminal.values import cells, value_text
from cceinterp._diagnostics.finding import plural
from cceinterp._diagnostics.render import styled_lines
from cceinterp._diagnostics.sources import display_path, source_line
from cceinterp._history.frames import Frame
from cceinterp._history.journal import Kind, Position, Timeline
from cceinterp._machine.core import Core
from cceinterp._machine.launch import Report, summary

_ERROR_LINES = 12
_RAN_SHOWN = 8
_WATCHED_SHOWN = 8


def where(frame: Frame) -> str:
    return f"{display_path(frame.file)}:{frame.line}"


def frame_line(frame: Frame, prefix: str = "") -> Line:
    text = source_line(frame.file, frame.line).strip()
    return [(prefix, "bold"), (where(frame), "green"), (": " if text else "", ""), (text, f"source:{frame.file}")]


def label(position: Position) -> str:
    """An instruction in a few words."""
    instruction = position.instruction
    assert instruction is not None
    at = f" at {where(position.frames[0])}" if position.frames else ""
    return f"#{instruction.number} {instruction.plan.name}{at}"


def wrapped(text: str, width: int, indent: str = "  ") -> list[str]:
    """Broken only before a NAME=."""
    first, *rest = re.split(r" (?=\{?\w+=)", text)
    lines = [indent + first]
    for part in rest:
        if len(lines[-1]) + len(part) + 1 < width:
            lines[-1] += f" {part}"
        else:
            lines.append(f"{indent}    {part}")
    return lines


def position_lines(session: Session, prefix: str = "") -> Iterator[Line]:
    """The selected frame's line, and the instruction that it has become."""
    position, frame = session.position, session.frame
    if frame is not None:
        yield frame_line(frame, prefix)
    if (instruction := position.instruction) is None:
        return
    head = f"  #{instruction.number}, {instruction.core.name}, {instruction.pipe.name}"
    if position.frames and frame is not position.frames[0]:
        head += f", in {position.frames[0].function} at {where(position.frames[0])}"
    head += f", from {position.through}" if position.through else ""
    moment = session.timeline.moment
    if moment.position is not position:  # another core's latest
        head += ", queued" if instruction.number in session.timeline.queued else ", has run"
    elif moment.kind is Kind.EXECUTION:
        head += ", has run"
    yield [(head, "cyan")]
    yield from wrapped(call_text(instruction), session.console.width)
    if mask := mask_text(instruction):
        yield from wrapped(mask, session.console.width)


def queue_lines(timeline: Timeline, core: Core) -> Iterator[Line]:
    for pipe, (head, *rest) in timeline.queues(core).items():
        behind = ", ".join(f"#{p.instruction.number} {p.instruction.plan.name}" for p in rest[:3] if p.instruction)
        more = f" and {len(rest) - 3:,} more" if len(rest) > 3 else ""
        yield [(f"  queued on {pipe}: {label(head)}{', then ' if rest else ''}{behind}{more}", "yellow")]


def _unblocked(timeline: Timeline, since: int) -> Iterator[Line]:
    """The instructions that ran on the way here after waiting in a queue."""
    ran = [
        f"#{instruction.number} {instruction.plan.name}"
        for index in range(max(since, timeline.first) + 1, timeline.cursor + 1)
        if timeline[index].kind is Kind.EXECUTION
        and (instruction := timeline[index].position.instruction)
        and timeline[index - 1].position.instruction is not instruction
    ]
    if ran:
        more = f" and {len(ran) - _RAN_SHOWN:,} more" if len(ran) > _RAN_SHOWN else ""
        yield [(f"Ran from the queues: {', '.join(ran[:_RAN_SHOWN])}{more}", "yellow")]


def _watched(session: Session, point: Watchpoint) -> Iterator[Line]:
    timeline, running = session.timeline, session.core
    core = None if point.core is None else running.peers[point.core % len(running.peers)]
    window = open_window(timeline, core, point.pointer)
    new, new_undefined = window.read(point.count)
    now = timeline.cursor
    try:
        timeline.seek(now - 1)
        old, old_undefined = window.read(point.count)
    finally:
        timeline.seek(now)
    changed = (old.view("u1") != new.view("u1")).reshape(point.count, -1).any(axis=1) | (old_undefined != new_undefined)
    first = int(changed.argmax()) if point.count > _WATCHED_SHOWN else 0
    shown = slice(first, first + _WATCHED_SHOWN)
    more = " ..." if point.count > shown.stop else ""
    if point.count > _WATCHED_SHOWN and point.writing:
        yield f"  {plural(int(changed.sum()), 'element')} changed; from element {first}:"
    if point.writing:
        yield f"  old: {' '.join(cells(old[shown], old_undefined[shown]))}{more}"
    yield f"  {'new' if point.writing else 'value'}: {' '.join(cells(new[shown], new_undefined[shown]))}{more}"


def display_line(session: Session, number: int) -> str:
    expression = session.displays[number]
    try:
        text = value_text(session.scope().evaluate(expression))
    except BaseException as error:
        text = f"<{one_line(error)}>"
    return f"{number}: {expression} = {text}"


def outcome(session: Session, report: Report) -> str:
    """The summary of a launch, which must not pass for a clean one if an exception or Ctrl-C ended it."""
    errors = any(diagnostic.severity == "error" for diagnostic in report.diagnostics)
    return summary(report) + ("" if errors or (session.launch and session.launch.completed) else ", cut short")


def _event_lines(session: Session, prefix: str) -> Iterator[Line]:
    moment = session.timeline.moment
    if moment.kind is Kind.LAUNCH_END:
        yield outcome(session, moment.detail)
    elif moment.kind is Kind.CORE_END:
        yield f"Finished: {session.core.name}."
    elif moment.kind is Kind.PROGRAM_END:
        yield moment.detail
    else:
        if moment.kind is Kind.FINDING:
            yield from styled_lines(moment.detail)
            if moment.detail.code == "race":
                yield "`other` goes to the other side of the race."
        elif moment.kind is Kind.EXCEPTION:
            first, *rest = filter(str.strip, "".join(format_exception_only(moment.detail)).split("\n"))
            yield [(first.rstrip(), "bold red")]
            yield from rest[:_ERROR_LINES] + ["..."] * (len(rest) > _ERROR_LINES)
        yield from position_lines(session, prefix)


def stop_lines(session: Session, stop: Stop) -> Iterator[Line]:
    timeline = session.timeline
    if stop.since is not None:
        yield from _unblocked(timeline, stop.since)
    yield from stop.notes
    yield from _event_lines(session, "".join(f"{point.title} {number}, " for number, point in stop.hits.items()))
    for point in stop.hits.values():
        if isinstance(point, Watchpoint):
            yield from _watched(session, point)
    if session.position.core is not None and timeline.moment.kind is not Kind.PROGRAM_END:
        yield from queue_lines(timeline, session.position.core)
    yield from (display_line(session, number) for number in session.displays)


def announce(session: Session, stop: Stop) -> None:
    """Selects the moment under the cursor, and shows it."""
    session.select(session.timeline.moment.position, stop.level)
    session.stops += 1
    session.console.write(stop_lines(session, stop))


def status(session: Session) -> str:
    """One line for the bottom of the prompt."""
    timeline, position = session.timeline, session.position
    parts = [position.core.name] if position.core else []
    if position.instruction:
        parts.append(f"#{position.instruction.number}")
    if position.core and (queues := timeline.queues(position.core)):
        parts.append(f"blocked: {' '.join(queues)}")
    if timeline.in_past or session.ended:
        parts.append("in the past" if timeline.in_past else "the program has ended")
    return " | ".join(parts)
