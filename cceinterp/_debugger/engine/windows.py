"""Elements of device memory that the user looks at."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from cceinterp import layouts
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._diagnostics.finding import brief, listing, plural
from cceinterp._history.journal import Journal
from cceinterp._history.storage import ByteRange, Patch, Store
from cceinterp._machine.state import Core
from cceinterp._memory.buffers import OnChipMemory
from cceinterp._memory.dtypes import Array, DType, as_integer
from cceinterp._memory.gm import GlobalArray
from cceinterp._memory.pointer import Pointer

LAYOUTS = ("nd", "zz", "zn", "nz")


@dataclass
class Window:
    """The elements from a pointer to the end of its buffer or array."""

    store: Store
    core: Core | None  # None in GM
    start: int  # in bytes
    dtype: DType

    def __post_init__(self) -> None:
        self.memory = self.store.memory()
        self.room = (self.memory.size - self.start) // self.dtype.size if self.start >= 0 else 0
        if self.room < 1:
            raise CommandError(f"{self.name()} lies outside the {self.memory.size:,} bytes of {self.memory.label}")

    def name(self, index: int = 0) -> str:
        address = self.start + index * self.dtype.size
        return f"{self.memory.label} {address:#06x}" if address.bit_length() < 80 else self.memory.label

    def span(self, count: int) -> ByteRange:
        self.require(count)
        memory = self.memory
        origin = memory.location if isinstance(memory, GlobalArray) else 0
        return ByteRange(self.core, memory.space, origin + self.start, count * self.dtype.size)

    def require(self, count: int) -> None:
        if count > self.room:
            there = plural(self.room, f"{self.dtype} element")
            raise CommandError(f"from {self.name()} to its end there is room for {there}, not {brief(count)}")

    def read(self, count: int) -> tuple[Array, Array]:
        """A copy of the elements, and which of them are undefined."""
        self.require(count)
        data, undefined, _ = self.store.read(self.start, self.start + count * self.dtype.size)
        return data.view(self.dtype.dtype), np.asarray(undefined.reshape(count, -1).any(axis=1))

    def write(self, value: Any) -> Patch:
        """Stores the first element, and returns what undoes that."""
        stored, memory = np.array([self.dtype.to_storage(value)]).view(np.uint8), self.store.live
        if memory is None or (self.core is not None and self.core.done):
            raise CommandError("that core has finished, so nothing would read the value")
        if not memory.data.flags.writeable:
            raise CommandError(f"{memory.label} is a read-only array")
        return self.store.write(self.start, stored)

    @property
    def layout(self) -> str:
        return self.memory.buffer.layout if isinstance(self.memory, OnChipMemory) else "nd"

    def arrangement(self, rows: int, columns: int, layout: str) -> Array:
        """For each element of a matrix, its index from here."""
        if not isinstance(layout, str) or layout not in LAYOUTS:
            raise CommandError(f"the layout is {listing(LAYOUTS, 'or')}, not {brief(layout)}")
        self.require(rows * columns)
        if layout == "nd":
            return np.arange(rows * columns).reshape(rows, columns)
        c0 = 16 if self.memory.space == "cc" else max(32 // self.dtype.size, 1)
        side = max(c0, 16)
        padded = np.arange((rows + -rows % side) * (columns + -columns % side))
        return getattr(layouts, f"from_{layout}")(padded, (rows, columns), c0=c0)


def open_window(journal: Journal, core: Core | None, pointer: Pointer) -> Window:
    if pointer.space == "gm":
        if (array := pointer._array) is None:
            raise CommandError(f"{pointer} lies in no GM array")
        return Window(Store(array), None, pointer.address - array.address, pointer.dtype)
    if core is None:
        raise CommandError("no core has run yet, so there are no buffers to look at")
    buffer = core.launch.target.buffers.get(pointer.space)
    if buffer is None or core.kind not in buffer.cores:
        label = buffer.label if buffer else pointer.space
        advice = "; `core N` selects another" if len(core.peers) > 1 else ""
        raise CommandError(f"the {core.kind} core has no {label}{advice}")
    journal.state(core)
    return Window(journal.shown(core, buffer), core, pointer.address, pointer.dtype)


def positive(value: Any, what: str) -> int:
    if (number := as_integer(value)) is None or number < 1:
        raise CommandError(f"{what} must be a positive integer, not {brief(value)}")
    return number
