"""The state of the machine at the moment under the cursor."""

from __future__ import annotations

from collections.abc import Iterator
from types import ModuleType
from typing import Any, Literal, NamedTuple

import numpy as np

from cceinterp._debugger.engine.session import Session
from cceinterp._diagnostics.sites import Site
from cceinterp._history.journal import CorePosition, MomentKind, core_number
from cceinterp._history.storage import Contents, Store
from cceinterp._machine.state import Core
from cceinterp._memory.dtypes import DType
from cceinterp._spec.pipes import PIPES


class PendingFlag(NamedTuple):
    """A set that has run and that no wait has taken."""

    source: str
    waiter: str
    event: int
    hardware: bool  # whether hset_flag set it
    setter: Site


class RegisterValue(NamedTuple):
    name: str
    value: Any  # None if it is not set; Contents for a register as wide as a buffer
    fields: dict[str, int] | None = None  # the fields, if the register is packed


class ArrayUse(NamedTuple):
    label: str
    size: int  # in elements
    dtype: DType
    unwritten: int | None  # in bytes, if that is tracked


class CoreActivity(NamedTuple):
    """What a core is doing. It is "at" an instruction that has yet to be issued, and "after" one that has been."""

    core: Core
    phase: Literal["finished", "not started", "waits in", "at", "after"]
    position: CorePosition | None = None
    blocked: tuple[str, ...] = ()  # the pipes on which work is queued


def pipes(session: Session) -> dict[str, list[CorePosition]]:
    """The queue of each pipe of the selected core."""
    core = session.core
    idle: dict[str, list[CorePosition]] = {f"PIPE_{name}": [] for name in core.launch.target.pipes[core.kind]}
    return idle | session.journal.queues(core)


def pending_flags(session: Session) -> list[PendingFlag]:
    return [
        PendingFlag(f"PIPE_{PIPES[source]}", f"PIPE_{PIPES[waiter]}", event % 8, event > 7, setter.site())
        for (source, waiter, event), setters in sorted(session.journal.state(session.core).flags.items())
        for setter in setters
    ]


def waits(session: Session) -> dict[str, CorePosition]:
    """The waits that hold up pipes of the selected core."""
    heads = {pipe: queue[0] for pipe, queue in session.journal.queues(session.core).items()}
    return {pipe: head for pipe, head in heads.items() if head.instruction and "wait" in head.instruction.plan.name}


def _buffers(session: Session, state: bool) -> Iterator[tuple[str, Contents]]:
    core = session.core
    session.journal.state(core)
    for buffer in core.launch.target.buffers.values():
        if core.kind in buffer.cores and buffer.state == state:
            yield buffer.label, session.journal.shown(core, buffer).read()


def buffers(session: Session) -> dict[str, Contents]:
    """Those of the selected core."""
    return dict(_buffers(session, state=False))


def arrays(session: Session) -> Iterator[ArrayUse]:
    """The GM arrays that the launch can reach."""
    for array in session.core.launch.memory.arrays.values():
        if array.reached:
            store, dtype = Store(array), array.array.dtype
            unwritten = int(np.count_nonzero(store.read().undefined)) if store.tracks_definedness else None
            yield ArrayUse(array.label, array.size // dtype.size, dtype, unwritten)


def registers(session: Session) -> Iterator[RegisterValue]:
    core = session.core
    target = core.launch.target
    for name, value in session.journal.state(core).registers.items():
        register = target.registers.get(name)
        setter = target.intrinsics.get(register.setter) if register else None
        if setter and setter.core not in ("both", core.kind) and not target.coupled:
            continue
        layout = register.layout if register and isinstance(value, int) else None
        yield RegisterValue(name, value, layout.decode(value) if layout else None)
    for name, contents in _buffers(session, state=True):
        zero = not (contents.undefined.any() or contents.data.any())
        yield RegisterValue(name, None if contents.undefined.all() else 0 if zero else contents)


def _activity(session: Session, core: Core) -> CoreActivity:
    journal = session.journal
    if journal.states[core].done:
        return CoreActivity(core, "finished")
    if (position := journal.positions.get(core)) is None:
        return CoreActivity(core, "not started")
    queues = journal.queues(core)
    if "PIPE_S" in queues:
        return CoreActivity(core, "waits in", queues["PIPE_S"][0])
    current = journal.moment.position is position and journal.moment.kind is not MomentKind.EXECUTION
    return CoreActivity(core, "at" if current else "after", position, tuple(queues))


def activities(session: Session) -> list[CoreActivity]:
    """Of the cores that have been given a block, by number."""
    return [_activity(session, core) for core in sorted(session.journal.states, key=core_number)]


def variables(session: Session) -> dict[str, Any]:
    """The data of the selected frame, without its functions and imports."""
    frame = session.frame
    at_top = frame is not None and frame.function == "<module>"

    def imported(value: Any) -> bool:
        return isinstance(value, ModuleType) or (at_top and type(value).__module__.startswith("cceinterp."))

    found = frame.variables.items() if frame else ()
    if not found and session.launch and any(frame is each for each in session.position.frames[-1:]):
        found = session.launch.parameters.items()
    return {name: value for name, value in found if not (name.startswith("__") or callable(value) or imported(value))}
