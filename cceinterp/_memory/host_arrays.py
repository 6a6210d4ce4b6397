"""Host arrays as device memory: their bytes, and which of those are unwritten."""

from __future__ import annotations

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from cceinterp._memory.buffers import POISON, UNWRITTEN
from cceinterp._memory.dtypes import Array, DType


def bytes_at(location: int, size: int, keep: object = None, writeable: bool = True) -> Array:
    """An array over host memory, which keeps `keep` alive."""
    interface = {"version": 3, "shape": (size,), "typestr": "|u1", "data": (location or 1, not writeable)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, keep=keep))


@dataclass(frozen=True, eq=False)
class HostArray:
    data: Array  # its bytes, flat
    dtype: DType
    owner: object  # lives at least as long as the bytes stay where they are
    shape: tuple[int, ...] = ()  # as the host indexes it, if that is known

    @property
    def location(self) -> int:
        return int(self.data.ctypes.data)

    def whole(self) -> tuple[int, int]:
        """The location and size of the memory that it is a view of."""
        own = location, size = self.location, self.data.size
        owner: Any = self.owner
        if hasattr(getattr(owner, "base", None), "untyped_storage"):  # NumPy's view of a tensor
            owner = owner.base
        if hasattr(owner, "untyped_storage"):
            location, size = owner.untyped_storage().data_ptr(), owner.untyped_storage().nbytes()
        elif isinstance(owner, np.ndarray) and owner.flags.forc:
            location, size = owner.ctypes.data, owner.nbytes
        return (location, size) if location <= own[0] and sum(own) <= location + size else own


class UnwrittenBytes:
    """Which bytes are still unwritten, of an array that started so."""

    def __init__(self, data: Array, unit: int) -> None:
        self.location, self.size = int(data.ctypes.data), data.size
        self.unit = unit  # the host is taken to write this many bytes at a time; 0 if it says what it writes
        self.unwritten = np.full(data.size, UNWRITTEN, np.uint8)

    def notice_host_writes(self, start: int, end: int) -> None:
        """Marks as written what no longer holds the poison pattern. The caller keeps the array alive."""
        start, end = start - start % self.unit, min(end + -end % self.unit, self.size)
        unwritten = self.unwritten[start:end]
        if unwritten.any():
            data = bytes_at(self.location + start, end - start)
            pattern = poisoned(end - start + 1)[start % 2 :][: end - start]
            changed = np.logical_or.reduceat((data != pattern) & (unwritten != 0), np.arange(0, end - start, self.unit))
            unwritten[np.repeat(changed, self.unit)[: end - start]] = 0


def poisoned(size: int) -> Array:
    """Bytes in the pattern that stands for unwritten memory."""
    return np.full(size + 1 >> 1, POISON, "<u2").view(np.uint8)[:size]
