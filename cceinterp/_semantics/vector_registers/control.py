"""Barriers, and the AR register."""

from __future__ import annotations

from itertools import product

from cceinterp._decode.op import Op
from cceinterp._machine.deferred import ReadState
from cceinterp._machine.functions.actions import Lanewise, MemoryBarrier
from cceinterp._memory.dtypes import uint32
from cceinterp._spec.enums import enumerator_name

_CLASSES = {"V": ("VLD", "VST"), "S": ("LD", "ST")}


def barrier(op: Op, *, kind: int) -> MemoryBarrier:
    earlier, later = enumerator_name("MEM_TYPE", kind).split("_")
    pairs = product(_CLASSES[earlier[0]], _CLASSES[earlier[1]]) if later == "ALL" else [(earlier, later)]
    return MemoryBarrier(frozenset(pairs))


def clear_ar(op: Op) -> Lanewise:
    return Lanewise(lambda: 0, writes=("ar",))


def get_ar(op: Op) -> ReadState:
    return ReadState(op.place("ar", dtype=uint32).run(1))
