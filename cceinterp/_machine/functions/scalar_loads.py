"""What a scalar load inside a function finds, which the front end needs before the function is whole."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from types import FrameType

import numpy as np

from cceinterp._machine.functions.body import FunctionBody
from cceinterp._machine.functions.calls import Step
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._machine.state import Action, Awaited, Instruction, Plan
from cceinterp._memory.dtypes import Array
from cceinterp._spec.enums import ENUMERATORS
from cceinterp._spec.pipes import S, V

# Without one of these, a scalar load races with the store of a register, and may as well not see it.
_SHOWING = ENUMERATORS["VST_LD"], ENUMERATORS["VS_ALL"]


class _WaitForVectorPipe(Action):
    """Holds the scalar unit until PIPE_V has come to the function that is being traced."""

    def execute(self, instruction: Instruction) -> bool:
        return not instruction.core.pipes[V].queue

    def awaited(self, instruction: Instruction) -> Awaited:
        return Awaited("PIPE_V to start this vector function")


_TURN = Plan("load", S, _WaitForVectorPipe())


class ScalarView:
    """UB as the scalar unit of one open function sees it. Its loads are checked only when the function runs."""

    def __init__(self, unit: Issuer) -> None:
        self._unit, self._seen = unit, 0
        self._memory: Array | None = None

    def load(self, earlier: Sequence[Step], address: int, size: int, frame: FrameType) -> bytes:
        new, self._seen = earlier[self._seen :], len(earlier)
        if any(call.name == "mem_bar" and call.tags["kind"] in _SHOWING for call, _ in new):
            core = self._unit.core
            self._memory, body = self._at_start(frame), FunctionBody(core.launch.target, core.registers, earlier)
            ar = core.bank.memory(core.launch.target.buffers["ar"]).data.view(np.uint32)
            body.run(body.file, self._memory, int(ar[0]))
            new = ()
        elif self._memory is None:
            self._memory = self._at_start(frame)
        for call, words in new:
            if call.name == "store":
                place = self._memory[words[0] : words[0] + call.dtypes["base"].size]
                place[:] = list(words[1].to_bytes(8, sys.byteorder)[: len(place)])
        return self._memory[max(address, 0) : max(address + size, 0)].tobytes().ljust(size, b"\0")

    def _at_start(self, frame: FrameType) -> Array:
        core = self._unit.core
        if core.pipes[V].queue:
            self._unit.call("load", (), {}, frame, _TURN)
        return core.bank.memory(core.launch.target.buffers["ubuf"]).data.copy()
