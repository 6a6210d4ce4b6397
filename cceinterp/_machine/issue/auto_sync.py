"""The synchronisation that the vendor's compiler adds to Ascend C, as a mode of issue.

It orders the vector pipe with itself, and the scalar unit with V, MTE2 and MTE3, wherever their accesses to UB meet.
Every other pair is the kernel's job. The flags and barriers are real instructions, whose plans are marked `automatic`.
"""

from __future__ import annotations

from typing import Any

from cceinterp._machine.deferred import Deferred
from cceinterp._machine.state import Instruction
from cceinterp._spec.enums import ENUMERATORS
from cceinterp._spec.pipes import MTE2, MTE3, PIPES, S, V

Span = tuple[str, int, int]  # a buffer, a start and an end
Call = tuple[str, tuple[Any, ...]]
_PARTNERS = {S: (V, MTE2, MTE3), V: (V, S), MTE2: (S,), MTE3: (S,)}
_EVENTS = (7, 6)  # Ascend C keeps these ids for itself
_SPANS_KEPT = 32  # beyond so many, those of one pair of pipes count as one
_EVERYTHING = ("ubuf", 0, 1 << 32)
_PIPE_ALL = ENUMERATORS["PIPE_ALL"]


class AutoSync:
    def __init__(self) -> None:
        # By (earlier pipe, later pipe): the bytes touched since the two were last ordered, and whether by a write.
        self._pending: dict[tuple[int, int], dict[Span, bool]] = {
            (earlier, later): {} for later, pipes in _PARTNERS.items() for earlier in pipes
        }

    def before(self, instruction: Instruction) -> list[Call]:
        """What has to be issued ahead of an instruction."""
        pipe = instruction.pipe.index
        if instruction.plan.name == "pipe_barrier":
            for pair, pending in self._pending.items():
                if pair == (pipe, pipe) or instruction.plan.operands["pipe"] == _PIPE_ALL:
                    pending.clear()
        if pipe not in _PARTNERS or not (touched := _touched(instruction)):
            return []
        calls: list[Call] = []
        for earlier in _PARTNERS[pipe]:
            if (pending := self._pending[earlier, pipe]) and _meet(pending, touched):
                pending.clear()
                calls += _ordering(instruction, earlier, pipe)
        for later in _PARTNERS[pipe]:
            pending = self._pending[pipe, later]
            for span, written in touched.items():
                pending[span] = written or pending.get(span, False)
            if len(pending) > _SPANS_KEPT:
                _merge(pending)
        return calls


def _touched(instruction: Instruction) -> dict[Span, bool]:
    """The tensor of each operand where its pointer is bounded by one, and else the bytes that it spans."""
    if isinstance(instruction.plan.action, Deferred):  # its data will say where
        return {_EVERYTHING: True}
    touched: dict[Span, bool] = {}
    for access in instruction.accesses:
        place, space = access.region.place, access.memory.space
        if space == "ubuf" or (space != "gm" and instruction.pipe.index == V):
            slot = place.slot if instruction.plan.intrinsic else 0 if instruction.args else -1
            extent = getattr(instruction.args[slot], "_extent", None) if slot >= 0 else None
            span = (space, extent.start, extent.end) if extent else (space, access.start, access.end)
            touched[span] = access.kind != "read" or touched.get(span, False)
    return touched


def _meet(pending: dict[Span, bool], touched: dict[Span, bool]) -> bool:
    for (space, start, end), writes in touched.items():
        for old, wrote in pending.items():
            if (wrote or writes) and old[1] < end and start < old[2] and old[0] == space:
                return True
    return False


def _merge(pending: dict[Span, bool]) -> None:
    hulls: dict[tuple[str, bool], tuple[int, int]] = {}
    for (space, start, end), written in pending.items():
        first, last = hulls.get((space, written), (start, end))
        hulls[space, written] = min(first, start), max(last, end)
    pending.clear()
    pending.update({(space, *hull): written for (space, written), hull in sorted(hulls.items())})


def _ordering(instruction: Instruction, earlier: int, later: int) -> list[Call]:
    source, target = (ENUMERATORS[f"PIPE_{PIPES[pipe]}"] for pipe in (earlier, later))
    if earlier == later:
        return [] if instruction.core.launch.target.vector_in_order else [("pipe_barrier", (source,))]
    flags = instruction.core.flags
    free = (n for n in (*_EVENTS, *range(6)) if (flag := flags.get((earlier, later, n))) is None or not flag.balance)
    args = source, target, next(free, _EVENTS[0])
    return [("set_flag", args), ("wait_flag", args)]
