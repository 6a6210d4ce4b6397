"""Lets a child load from whole copies of the arrays that a launch only reads, at nearly its own speed.

No check hears of those loads. That misses nothing but an overrun of a GlobalTensor within its array, as long as the
array is never written. Whoever asks for this has to start again without it if one is.
"""

from __future__ import annotations

from itertools import count

from cceinterp._machine.report import Report
from cceinterp._machine.state import Instruction, Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Memory
from cceinterp._memory.gm import GlobalArray

_SERIALS = count(1)
_CHECKED = 1_000_000  # instructions of a launch before which nothing is lent
_LARGEST = 1 << 28  # bytes; each child keeps a copy


class NotConstant(BaseException):
    """An array is written after it was lent. Not an Exception, so that the handlers of a user's host let it pass."""


class ConstantArrays(Watcher):
    def launch_started(self, launch: Launch) -> None:
        self._launch = launch
        self._written: set[Memory] = set()
        self._lent: dict[Memory, int] = {}

    def committing(self, instruction: Instruction) -> None:
        for access in instruction.accesses:
            if access.kind != "read" and isinstance(access.memory, GlobalArray):
                if (array := access.memory.leader) in self._lent:
                    raise NotConstant
                self._written.add(array)

    def launch_finished(self, launch: Launch, report: Report) -> None:
        del self._launch, self._written, self._lent

    def lend(self, array: GlobalArray) -> int | None:
        """A number for its contents, unless it has been written in this launch, or has bytes that never were."""
        if self._launch.issued < _CHECKED or array.size > _LARGEST or array.shares or array in self._written:
            return None
        if array not in self._lent:
            array.refresh(0, array.size)
            if array.unwritten is not None and array.unwritten.any():
                return None
            self._lent[array] = next(_SERIALS)
        return self._lent[array]
