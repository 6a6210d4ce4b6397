"""dcci and dci. Values always go straight to GM; the race checker keeps track of what the cache would hold back."""

from __future__ import annotations

from typing import Any

from cceinterp._decode.op import Op
from cceinterp._machine.state import Action, Instruction
from cceinterp._memory.region import Place
from cceinterp._spec.enums import enumerator_name


class Flush(Action):
    def __init__(self, entire: bool) -> None:
        self._entire = entire

    def execute(self, instruction: Instruction) -> bool:
        pointer: Any = None if self._entire else instruction.args[0]
        array = getattr(pointer, "_array", None)
        if self._entire or array is not None:
            for hook in instruction.core.hooks.flushed:
                hook(instruction, array and (array, pointer.address - array.address))
        return True


def dcci(op: Op, *, dst: Place, entire: int, type: int) -> Action | None:
    if entire and enumerator_name("dcci_dst_t", type) in ("CACHELINE_UB", "CACHELINE_ATOMIC"):
        return None
    return Flush(bool(entire))


def dci(op: Op) -> Action:
    return Flush(entire=True)
