"""The history of one element, as it is at the moment under the cursor."""

from __future__ import annotations

import numpy as np

from cceinterp._debugger.engine.session import Session
from cceinterp._debugger.engine.windows import Window
from cceinterp._history.journal import MomentKind
from cceinterp._history.why.events import Inquiry, Values, bytes_of
from cceinterp._history.why.explanation import Explanation, explain, scene_of
from cceinterp._history.why.names import elements
from cceinterp._history.why.tape import Space, Tape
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


def history_of(session: Session, window: Window) -> Explanation:
    """Of the window's first element."""
    assert session.recorder is not None
    recording, memory = session.recorder.recording, window.memory
    if isinstance(memory, GlobalArray):
        space = recording.space(memory, None)
    else:
        assert window.core is not None
        space = recording.buffers.get((window.core.name, memory.space)) or Space(memory.label)
    addresses, data = np.array([window.span(1).start]), bytes_of(window.read(1)[0])
    value = Values(recording.tape, _position(session, recording.tape), space, addresses, window.dtype, data)
    with Inquiry() as inquiry:
        return explain(scene_of(inquiry, value), elements(value))
