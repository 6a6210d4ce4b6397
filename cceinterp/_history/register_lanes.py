"""What a register of a vector function holds at one moment."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cceinterp._history.frames import Frame
from cceinterp._history.journal import CorePosition
from cceinterp._history.replay import Replay
from cceinterp._machine.functions.actions import BYTES, LoadStore
from cceinterp._machine.functions.calls import VALUE
from cceinterp._machine.functions.schedule import UNSET_DATA, UNSET_PREDICATE
from cceinterp._memory.dtypes import Array, DType, as_dtype

TRACED = "traced function"  # a key of Core.front_end: the FunctionRecord whose step is being recorded


@dataclass(eq=False)
class FunctionRecord:
    """One call of a vector function. The frames are taken while it is traced, and the rest when PIPE_V comes to it."""

    frames: dict[int, tuple[tuple[Frame, ...], str]] = field(default_factory=dict)  # by step, as from a Tracker
    replay: Replay | None = None
    first: int = 0  # the number of its first instruction
    shown: int = 0  # how many of its steps are in the journal
    latest: CorePosition | None = None  # the position of the latest of those steps

    def operands(self, step: int, after: bool = False) -> dict[str, RegisterLanes]:
        """The registers of a step, by key. With `after`, only those that it writes, as it leaves them."""
        assert self.replay is not None
        call, words = self.replay.steps[step]
        operation, width = self.replay.operations.get(call), 0
        if operation and not isinstance(operation.action, LoadStore) and any(o.type == "vector" for o in call.operands):
            width = operation.width
        found = {}
        for position, (operand, word) in enumerate(zip(call.operands, words, strict=True)):
            if operand.type in ("vector", "predicate") and (not after or (operand.role and step < self.replay.length)):
                value = 2 * step + position + 1 if after else word & VALUE
                found[operand.key] = RegisterLanes(self, value, call.dtypes.get(operand.key), width)
        return found


@dataclass(frozen=True, eq=False, repr=False)
class RegisterLanes(np.lib.mixins.NDArrayOperatorsMixin):
    """Expressions see it as an array with a lane in each element."""

    function: FunctionRecord
    value: int  # as a Step numbers it
    element: DType | None  # None for a predicate
    read_at: int = 0  # of a predicate: the bytes in a lane of the instruction that takes it, if that is known

    @property
    def writer(self) -> int | None:
        """The step that made it; None if it is unset."""
        return (self.value - 1) // 2 if self.value > 0 and self.value in self._replay.rows else None

    @property
    def _replay(self) -> Replay:
        assert self.function.replay is not None
        return self.function.replay

    @property
    def _row(self) -> int:
        rows = self._replay.rows
        return rows[self.value if self.writer is not None else UNSET_DATA if self.element else UNSET_PREDICATE]

    @property
    def width(self) -> int:
        """The bytes in a lane. A predicate has those of its reader or its writer, or else the most that lose no bit."""
        if self.element or self.read_at:
            return self.element.size if self.element else self.read_at
        if self.writer is not None and (made := self._replay.operations[self._replay.steps[self.writer][0]].width) > 1:
            return made
        bits = np.flatnonzero(self._replay.file[self._row])
        return next(width for width in (4, 2, 1) if not (bits % width).any())

    @property
    def values(self) -> Array:
        row = self._replay.file[self._row].copy()
        return row.view(self.element.dtype) if self.element else row[:: self.width] != 0

    @property
    def undefined(self) -> Array:
        lanes = self._replay.undefined[self._row].reshape(-1, self.width)
        return np.asarray(lanes.any(axis=1)) if self.element else lanes[:, 0]

    def cast(self, dtype: Any) -> RegisterLanes:
        """The same bytes as other lanes; of a predicate, the bits that such lanes obey."""
        wanted = as_dtype(dtype)
        return replace(self, element=wanted) if self.element else replace(self, read_at=wanted.size)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.values, dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*map(np.asarray, inputs), **options) if "out" not in options else NotImplemented

    def __len__(self) -> int:
        return BYTES // self.width

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        raise TypeError("a register is read-only")

    def __repr__(self) -> str:
        return f"<{self.element or 'predicate'} register>"
