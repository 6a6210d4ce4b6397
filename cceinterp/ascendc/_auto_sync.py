"""The synchronisation that the vendor's compiler adds to Ascend C by default, for accesses to UB.

It orders the vector pipe with itself, and the scalar unit with V, MTE2 and MTE3. Every other pair is the kernel's job.
"""

from __future__ import annotations

from collections.abc import Sequence

from cceinterp._memory.pointer import Extent, Pointer
from cceinterp.ascendc._calls import cce

_EARLIER = {"S": ("V", "MTE2", "MTE3"), "V": ("V", "S"), "MTE2": ("S",), "MTE3": ("S",)}
_EVENT = 7  # Ascend C keeps ids 6 and 7 for itself


class AutoSync:
    def __init__(self) -> None:
        # By (earlier pipe, later pipe): the tensors touched since the two were last ordered, and whether by a write.
        self._pending: dict[tuple[str, str], dict[Extent, bool]] = {
            (earlier, later): {} for later, pipes in _EARLIER.items() for earlier in pipes
        }

    def before(self, pipe: str, writes: Sequence[Pointer] = (), reads: Sequence[Pointer] = ()) -> None:
        """Issues what has to precede an instruction of `pipe` with these operands."""
        touched = {
            pointer._extent: written
            for pointers, written in ((reads, False), (writes, True))
            for pointer in pointers
            if pointer.space == "ubuf" and pointer._extent
        }
        for earlier in _EARLIER[pipe]:
            if _conflict(pending := self._pending[earlier, pipe], touched):
                pending.clear()
                _order(earlier, pipe)
        for later in _EARLIER[pipe]:
            pending = self._pending[pipe, later]
            for extent, written in touched.items():
                pending[extent] = written or pending.get(extent, False)

    def ordered(self, pair: tuple[str, str] | None) -> None:
        """The kernel has ordered a pair of pipes itself; None is all of them."""
        for key, pending in self._pending.items():
            if pair in (key, None):
                pending.clear()


def _conflict(pending: dict[Extent, bool], touched: dict[Extent, bool]) -> bool:
    return any(
        (wrote or writes) and old.start < new.end and new.start < old.end
        for old, wrote in pending.items()
        for new, writes in touched.items()
    )


def _order(earlier: str, later: str) -> None:
    if earlier == later:
        cce.pipe_barrier(cce.PIPE_V)
    else:
        flag = getattr(cce, f"PIPE_{earlier}"), getattr(cce, f"PIPE_{later}"), _EVENT
        cce.set_flag(*flag)
        cce.wait_flag(*flag)
