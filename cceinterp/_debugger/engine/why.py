"""The history of one element, as it is at the moment under the cursor."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.session import Session
from cceinterp._debugger.engine.windows import Window
from cceinterp._history.function_steps import FunctionStep
from cceinterp._history.journal import MomentKind
from cceinterp._history.register_lanes import RegisterLanes
from cceinterp._history.why.events import Values, bytes_of
from cceinterp._history.why.explanation import Explanation, explained
from cceinterp._history.why.functions import FunctionOpener
from cceinterp._history.why.names import elements
from cceinterp._history.why.recording import Recording
from cceinterp._history.why.tape import Space, Tape, TapeStep
from cceinterp._machine.effect import Effect
from cceinterp._machine.functions.actions import BYTES
from cceinterp._machine.state import Core
from cceinterp._memory.dtypes import uint8
from cceinterp._memory.gm import GlobalArray


def _position(session: Session, tape: Tape) -> int:
    """How many of the tape's steps had changed memory by then."""
    journal = session.journal
    later = (journal[index] for index in range(journal.cursor + 1, journal.last + 1))
    undone = {m.position.instruction.number for m in later if m.kind is MomentKind.EXECUTION and m.position.instruction}
    kept = len(tape.steps) - bool(session.recorder and session.recorder.storing)
    while kept > 0 and tape.steps[kept - 1].number in undone:
        kept -= 1
    return tape.forgotten + max(kept, 0)


def _running_step(session: Session, core: Core) -> FunctionStep | None:
    """The latest step of the vector function that a core is in."""
    journal = session.journal
    instruction = journal.positions[core].instruction if core in journal.overlays else None
    return instruction if isinstance(instruction, FunctionStep) else None


def _buffer(recording: Recording, core: Core, name: str) -> Space:
    return recording.buffers.get((core.name, name)) or Space(core.launch.target.buffers[name].label)


def _opened(recording: Recording, step: FunctionStep, count: int, position: int) -> tuple[Tape, Space, dict[int, int]]:
    """The first steps of the function of `step`: their tape, their registers, and the row there of each value."""
    assert step.record.replay is not None
    body, file = step.record.replay.first_steps(count)
    last = step.record.first + len(body.steps) - 1
    whole = TapeStep(Effect([], [], None), step.plan, (), (), step.core.name, step.pipe.name, last, None, [], [], 0)
    opener = FunctionOpener(whole, body, file, _buffer(recording, step.core, "ubuf"))
    return opener.tape(recording.tape, position), opener.registers, body.rows


def history_of(session: Session, window: Window) -> Explanation:
    """Of the window's first element."""
    assert session.recorder is not None
    recording, memory, moment = session.recorder.recording, window.memory, session.journal.moment
    tape, before = recording.tape, _position(session, recording.tape)
    if isinstance(memory, GlobalArray):
        space = recording.space(memory, None)
    else:
        assert window.core is not None
        space = _buffer(recording, window.core, memory.space)
        if memory.space == "ubuf" and (step := _running_step(session, window.core)):
            has_run = moment.kind is MomentKind.EXECUTION and moment.position.instruction is step
            if done := step.index + has_run:
                tape = _opened(recording, step, done, before)[0]
                before = tape.end
    addresses, data = np.array([window.span(1).start]), bytes_of(window.read(1)[0])
    value = Values(tape, before, space, addresses, window.dtype, data)
    return explained(value, elements(value))


def history_of_lane(session: Session, register: RegisterLanes, lane: int, name: str) -> Explanation:
    assert session.recorder is not None and register.function.latest is not None
    recording, latest = session.recorder.recording, register.function.latest.instruction
    assert isinstance(latest, FunctionStep)
    if register.writer is None:
        return Explanation(f"{name}: nothing has set this register", [])
    if not register.element and lane * register.width % (made := replace(register, read_at=0).width):
        return Explanation(f"{name} = 0: it lies between two lanes of a predicate for {made}-byte elements", [])
    running = _running_step(session, latest.core)
    if running is None or running.record is not register.function:
        raise CommandError(f"that register's function is not running; `goto {latest.number}` goes into it")
    tape, space, rows = _opened(recording, running, register.writer + 1, _position(session, recording.tape))
    address, data = rows[register.value] * BYTES + lane * register.width, bytes_of(register.values[lane : lane + 1])
    return explained(Values(tape, tape.end, space, np.array([address]), register.element or uint8, data), name)
