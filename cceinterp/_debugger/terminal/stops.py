"""What the debugger shows when it stops."""

from __future__ import annotations

import re
from collections.abc import Iterator
from traceback import format_exception_only

from cceinterp._debugger.engine.accesses import change
from cceinterp._debugger.engine.breakpoints import Breakpoint, OnLine, OnName, OnNonFinite, Watchpoint
from cceinterp._debugger.engine.session import Session, StopReason
from cceinterp._debugger.terminal.operands import call_text, mask_text
from cceinterp._debugger.terminal.values import cells, one_line, value_text
from cceinterp._diagnostics.finding import plural
from cceinterp._diagnostics.render import Span, styled_lines
from cceinterp._diagnostics.sources import display_path, source_line
from cceinterp._history.frames import Frame
from cceinterp._history.function_steps import is_function
from cceinterp._history.journal import CorePosition, Journal, MomentKind
from cceinterp._machine.report import Report, summary
from cceinterp._machine.state import Core

Line = str | list[Span]  # a span's style is rich's, or "source:FILE" for code
_ERROR_LINES = 12
_RAN_SHOWN = 8
_WATCHED_SHOWN = 8


def where(frame: Frame) -> str:
    return f"{display_path(frame.file)}:{frame.line}"


def frame_line(frame: Frame, prefix: str = "") -> Line:
    text = source_line(frame.file, frame.line).strip()
    return [(prefix, "bold"), (where(frame), "green"), (": " if text else "", ""), (text, f"source:{frame.file}")]


def label(position: CorePosition) -> str:
    """An instruction in a few words."""
    instruction = position.instruction
    assert instruction is not None
    at = f" at {where(position.frames[0])}" if position.frames else ""
    return f"#{instruction.number} {instruction.plan.name}{at}"


def _title(point: Breakpoint) -> str:
    return "Breakpoint" if not isinstance(point, Watchpoint) else "Watchpoint" if point.writing else "Read watchpoint"


def breakpoint_text(number: int, point: Breakpoint) -> str:
    if isinstance(point, OnLine):
        subject = f"at {display_path(point.stretch.file)}:{point.stretch.line}"
    elif isinstance(point, OnName):
        subject = f"on {point.name}"
    elif isinstance(point, OnNonFinite):
        subject = "where an infinity or a NaN is made"
    else:
        assert isinstance(point, Watchpoint)
        owner = f" of {point.owner}" if point.owner else ""
        subject = f"on {plural(point.count, f'{point.pointer.dtype} element')} at {point.start}{owner}"
    return f"{_title(point)} {number} {subject}" + (f" if {point.condition}" if point.condition else "")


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


def position_lines(session: Session, width: int, prefix: str = "") -> Iterator[Line]:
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
    head += ", added by the compiler" * instruction.plan.automatic
    moment = session.journal.moment
    if moment.position is not position:  # another core's latest
        head += ", queued" if instruction.number in session.journal.queued else ", has run"
    elif moment.kind is MomentKind.EXECUTION:
        head += ", has run"
    yield [(head, "cyan")]
    yield from wrapped(call_text(instruction), width)
    if mask := mask_text(instruction):
        yield from wrapped(mask, width)


def queue_lines(journal: Journal, core: Core) -> Iterator[Line]:
    for pipe, (head, *rest) in journal.queues(core).items():
        behind = ", ".join(f"#{p.instruction.number} {p.instruction.plan.name}" for p in rest[:3] if p.instruction)
        more = f" and {len(rest) - 3:,} more" if len(rest) > 3 else ""
        yield [(f"  queued on {pipe}: {label(head)}{', then ' if rest else ''}{behind}{more}", "yellow")]


def _unblocked(journal: Journal, since: int) -> Iterator[Line]:
    """The instructions that ran on the way here after waiting in a queue."""
    ran = [
        f"#{instruction.number} {instruction.plan.name}"
        for index in range(max(since, journal.first) + 1, journal.cursor + 1)
        if journal[index].kind is MomentKind.EXECUTION
        and (instruction := journal[index].position.instruction)
        and journal[index - 1].position.instruction is not instruction
        and not is_function(instruction)
    ]
    if ran:
        more = f" and {len(ran) - _RAN_SHOWN:,} more" if len(ran) > _RAN_SHOWN else ""
        yield [(f"Ran from the queues: {', '.join(ran[:_RAN_SHOWN])}{more}", "yellow")]


def _watched(session: Session, point: Watchpoint) -> Iterator[Line]:
    (old, old_undefined), (new, new_undefined), changed = change(session, point)
    first = int(changed.argmax()) if point.count > _WATCHED_SHOWN else 0
    shown = slice(first, first + _WATCHED_SHOWN)
    more = " ..." if point.count > shown.stop else ""
    if point.count > _WATCHED_SHOWN and point.writing:
        yield f"  {plural(int(changed.sum()), 'element')} changed; from element {first}:"
    if point.writing:
        yield f"  old: {' '.join(cells(old[shown], old_undefined[shown]))}{more}"
    yield f"  {'new' if point.writing else 'value'}: {' '.join(cells(new[shown], new_undefined[shown]))}{more}"


def display_line(session: Session, number: int, expression: str) -> str:
    try:
        text = value_text(session.scope().evaluate(expression))
    except BaseException as error:
        text = f"<{one_line(error)}>"
    return f"{number}: {expression} = {text}"


def outcome(session: Session, report: Report) -> str:
    """The summary of a launch, which must not pass for a clean one if an exception or Ctrl-C ended it."""
    errors = any(diagnostic.severity == "error" for diagnostic in report.diagnostics)
    return summary(report) + ("" if errors or (session.launch and session.launch.completed) else ", cut short")


def _event_lines(session: Session, width: int, prefix: str) -> Iterator[Line]:
    moment = session.journal.moment
    if moment.kind is MomentKind.LAUNCH_END:
        yield outcome(session, moment.detail)
    elif moment.kind is MomentKind.CORE_END:
        yield f"Finished: {session.core.name}."
    elif moment.kind is MomentKind.PROGRAM_END:
        if isinstance(moment.detail, SystemExit):
            yield f"The program has exited with {moment.detail.code!r}."
        else:
            yield f"The program has ended{'' if moment.detail is None else ' with that error'}."
    else:
        if moment.kind is MomentKind.FINDING:
            yield from styled_lines(moment.detail)
            if moment.detail.code == "race":
                yield "`other` goes to the other side of the race."
        elif moment.kind is MomentKind.EXCEPTION:
            first, *rest = filter(str.strip, "".join(format_exception_only(moment.detail)).split("\n"))
            yield [(first.rstrip(), "bold red")]
            yield from rest[:_ERROR_LINES] + ["..."] * (len(rest) > _ERROR_LINES)
        yield from position_lines(session, width, prefix)


def _notes(session: Session, stop: StopReason) -> Iterator[str]:
    for number, error in stop.failed_conditions.items():
        yield f"The condition of {_title(stop.hits[number]).lower()} {number} failed: {one_line(error)}"
    if stop.interrupted:
        yield "Interrupted."
    if stop.history_start:
        capped = f", which is capped at {session.journal.cap:,} bytes" if session.journal.first else ""
        yield f"This is the start of the history{capped}."
    if stop.other_side:
        yield f"The other side: {stop.other_side.label}".removesuffix(": ")


def stop_lines(session: Session, stop: StopReason, width: int) -> Iterator[Line]:
    journal = session.journal
    if stop.since is not None:
        yield from _unblocked(journal, stop.since)
    yield from _notes(session, stop)
    yield from _event_lines(
        session, width, "".join(f"{_title(point)} {number}, " for number, point in stop.hits.items())
    )
    for point in stop.hits.values():
        if isinstance(point, Watchpoint):
            yield from _watched(session, point)
        elif isinstance(point, OnNonFinite) and (cause := point.cause(journal.moment.position)):
            yield f"  {cause.value}: {cause.label}"
    if session.position.core is not None and journal.moment.kind is not MomentKind.PROGRAM_END:
        yield from queue_lines(journal, session.position.core)


def status(session: Session) -> str:
    """One line for the bottom of the prompt."""
    journal, position = session.journal, session.position
    parts = [position.core.name] if position.core else []
    if position.instruction:
        parts.append(f"#{position.instruction.number}")
    if position.core and (queues := journal.queues(position.core)):
        parts.append(f"blocked: {' '.join(queues)}")
    if journal.in_past or session.ended:
        parts.append("in the past" if journal.in_past else "the program has ended")
    return " | ".join(parts)
