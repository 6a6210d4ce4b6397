"""`info`: the state of the machine at the moment under the cursor."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import ModuleType

import numpy as np

from cceinterp._debugger.commands.breaking import describe
from cceinterp._debugger.commands.table import by_prefix, command, misuse, split_line
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.operands import call_text, fields_text
from cceinterp._debugger.engine.session import Line, Session
from cceinterp._debugger.terminal.stops import label, where, wrapped
from cceinterp._debugger.terminal.values import cells, ranges_text, value_text
from cceinterp._diagnostics.finding import brief, plural
from cceinterp._diagnostics.sources import display_path
from cceinterp._history.journal import MomentKind, core_number
from cceinterp._machine.core import Core
from cceinterp._memory.buffers import UNWRITTEN, Memory
from cceinterp._spec.pipes import PIPES

_QUEUED_SHOWN = 8
_CORES_SHOWN = 100
_BYTES_SHOWN = 128


def _pipes(session: Session) -> Iterator[Line]:
    core = session.core
    queues = session.journal.queues(core)
    for pipe in dict.fromkeys([*(f"PIPE_{name}" for name in core.launch.target.pipes[core.kind]), *queues]):
        queue = queues.get(pipe, [])
        yield f"{pipe:<9}  {f'{len(queue):,} queued' if queue else 'idle'}"
        yield from (f"  {label(position)}" for position in queue[:_QUEUED_SHOWN])
        if len(queue) > _QUEUED_SHOWN:
            yield f"  and {len(queue) - _QUEUED_SHOWN:,} more"


def _flags(session: Session) -> Iterator[Line]:
    journal, core = session.journal, session.core
    state, lines = journal.state(core), []
    for (source, waiter, event), setters in sorted(state.flags.items()):
        name = f"PIPE_{PIPES[source]} -> PIPE_{PIPES[waiter]}  EVENT_ID{event % 8}{' (hset_flag)' * (event > 7)}"
        for site in (setter.site() for setter in setters):
            lines.append(
                f"{name}  set at {display_path(site.file)}:{site.line}, not yet consumed (#{site.instruction})"
            )
    for pipe, (head, *_) in journal.queues(core).items():
        if head.instruction and "wait" in head.instruction.plan.name:
            lines.append(f"{pipe} waits in {label(head)}: {call_text(head.instruction)}")
    lines += state.rows
    for peer in core.peers:
        if peer is not core and peer in journal.states:
            lines += [f"core {core_number(peer)} ({peer.name}): {row}" for row in journal.states[peer].rows]
    yield from lines or ["No flag is set or awaited."]


def _memories(session: Session, state: bool) -> Iterator[Memory]:
    core = session.core
    session.journal.state(core)
    for buffer in core.launch.target.buffers.values():
        if core.kind in buffer.cores and buffer.state == state:
            yield session.journal.store(core, buffer).memory()


def _register_texts(session: Session) -> Iterator[tuple[str, str | None]]:
    core = session.core
    target = core.launch.target
    for name, value in session.journal.state(core).registers.items():
        register = target.registers.get(name)
        setter = target.intrinsics.get(register.setter) if register else None
        if setter and setter.core not in ("both", core.kind) and not target.coupled:
            continue
        layout = register.layout if register and isinstance(value, int) else None
        fields = f" {fields_text(layout.decode(value))}" if layout else ""
        yield name, None if value is None else value_text(value, hexadecimal=True) + fields
    for memory in _memories(session, state=True):
        assert memory.shadow is not None
        if memory.shadow.all() or not (memory.shadow.any() or memory.data.any()):
            yield memory.label, None if memory.shadow.any() else "0x0"
        else:
            texts = cells(memory.data[:_BYTES_SHOWN], memory.shadow[:_BYTES_SHOWN], hexadecimal=True)
            yield memory.label, f"bytes {' '.join(texts).replace('0x', '')}{' ...' * (memory.size > _BYTES_SHOWN)}"


def _registers(session: Session, prefix: str = "") -> Iterator[Line]:
    texts = {name: text for name, text in _register_texts(session) if name.lower().startswith(prefix.lower())}
    if not texts:
        raise CommandError(f"no register of this core begins with {brief(prefix)}")
    for name, text in texts.items():
        if text is not None:
            yield from wrapped(f"{name} = {text}", session.console.width, "")
    if unset := [name for name, text in texts.items() if text is None]:
        yield f"not set: {', '.join(unset)}"


def _memory(session: Session) -> Iterator[Line]:
    marks = max(min(session.console.width - 40, 64), 8)
    for memory in _memories(session, state=False):
        assert memory.shadow is not None
        used = memory.shadow != UNWRITTEN
        bar = "".join("#" if part.all() else "+" if part.any() else "." for part in np.array_split(used, marks))
        yield f"{memory.label:<4}[{bar}] {np.count_nonzero(used):,} of {memory.size:,} bytes"
        if used.any():
            yield f"    written: {ranges_text(used, hexadecimal=True)}"
        if (tainted := used & (memory.shadow != 0)).any():
            yield f"    from unwritten data: {ranges_text(tainted, hexadecimal=True)}"
    for array in session.core.launch.memory.arrays.values():
        if not array.reached:
            continue
        text = f"GM  {array.label}: {array.size // array.array.dtype.size:,} {array.array.dtype}"
        if array.shadow is not None:
            array.refresh(0, array.size)
            text += f", {plural(int(np.count_nonzero(array.shadow)), 'byte')} unwritten"
        yield text


def _activity(session: Session, core: Core) -> str:
    journal = session.journal
    if journal.states[core].done:
        return "finished"
    if (position := journal.positions.get(core)) is None:
        return "not started"
    queues = journal.queues(core)
    if "PIPE_S" in queues:
        return f"waits in {label(queues['PIPE_S'][0])}"
    at = label(position) if position.instruction else where(position.frames[0]) if position.frames else "its start"
    current = journal.moment.position is position and journal.moment.kind is not MomentKind.EXECUTION
    blocked = f"; work is queued on {' '.join(queues)}" if queues else ""
    return f"{'at' if current else 'after'} {at}{blocked}"


def _cores(session: Session) -> Iterator[Line]:
    states, selected = session.journal.states, session.core
    cores = sorted(states, key=core_number)
    shown = [core for core in cores if len(cores) <= _CORES_SHOWN or not states[core].done or core is selected]
    for core in shown:
        yield f"{'*' if core is selected else ' '} {core_number(core)}  {core.name}: {_activity(session, core)}"
        yield from (f"       {row}" for row in states[core].rows)
    if len(shown) < len(cores):
        yield f"  and {len(cores) - len(shown):,} finished"
    if cores and (waiting := selected.launch.blocks - 1 - cores[-1].block):
        yield f"  {plural(waiting, 'block')} not started"


def _breakpoints(session: Session) -> Iterator[Line]:
    for number, point in session.breakpoints.items():
        yield describe(number, point) + (f", hit {plural(point.hits, 'time')}" if point.hits else "")
    if not session.breakpoints:
        yield "No breakpoints or watchpoints."


def _locals(session: Session) -> Iterator[Line]:
    frame = session.frame
    variables = frame.variables if frame else {}
    at_top = frame is not None and frame.function == "<module>"
    for name, value in variables.items():
        imported = isinstance(value, ModuleType) or (at_top and type(value).__module__.startswith("cceinterp."))
        if not (name.startswith("__") or callable(value) or imported):
            text = f"an array of shape {value.shape}" if isinstance(value, np.ndarray) else value_text(value)
            yield f"{name} = {text if len(text) < 200 else text[:200] + '...'}"
    if not variables:
        yield "No variables here; `op.NAME` gives the operands of the instruction."


TOPICS: dict[str, Callable[[Session], Iterator[Line]]] = {
    "pipes": _pipes,
    "flags": _flags,
    "registers": _registers,
    "memory": _memory,
    "cores": _cores,
    "breakpoints": _breakpoints,
    "locals": _locals,
}


@command(f"info {'|'.join(TOPICS)}", "i")
def info(session: Session, text: str) -> None:
    """Show the selected core's queues, flags and counters, registers or buffers; or list things.

    In `info memory`, # marks a part of a buffer that is all written, + one that is partly, and . one that is not.
    `info registers NAME` shows those that begin with NAME.
    """
    word, rest = split_line(text)
    topic = word and by_prefix(word, TOPICS, "topic", f" There are {', '.join(TOPICS)}.")
    if not topic or (rest and topic != "registers"):
        raise misuse("info")
    session.say(*(_registers(session, rest) if rest else TOPICS[topic](session)))
