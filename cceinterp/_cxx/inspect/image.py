"""Copies of the child's memory, which let its variables be read after it has moved on."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from cceinterp._memory.buffers import Memory

PAGE = 1024
_LARGEST = 64 * PAGE  # the most bytes that are copied of one variable


class NotRecorded(Exception):
    """The bytes lie outside every variable of the user's functions."""


class Image:
    def read(self, address: int, size: int) -> bytes:
        raise NotImplementedError

    def integer(self, address: int, size: int = 8) -> int:
        return int.from_bytes(self.read(address, size), "little")


class ArrayImage(Image):
    """An array in GM, which the journal keeps as it was at the moment shown."""

    def __init__(self, array: Memory) -> None:
        self.array = array

    def read(self, address: int, size: int) -> bytes:
        if not 0 <= (start := address - self.array.address) <= self.array.size - size:
            raise NotRecorded
        return self.array.data[start : start + size].tobytes()


class MemoryImage(Image):
    """Some pages at one moment. Those that have not changed are shared with the image before."""

    def __init__(self) -> None:
        self._pages: dict[int, bytes] = {}
        self.cost = 0  # in bytes

    def take(self, spans: Iterable[tuple[int, int]], read: Callable[[int, int], bytes], before: MemoryImage) -> None:
        """Adds the pages of each (address, size)."""
        wanted = {page for at, size in spans for page in range(at // PAGE, (at + min(size, _LARGEST) - 1) // PAGE + 1)}
        wanted -= self._pages.keys()
        for first in [page for page in wanted if page - 1 not in wanted]:
            count = next(n for n in range(1, len(wanted) + 1) if first + n not in wanted)
            data = read(first * PAGE, count * PAGE)
            for n in range(len(data) // PAGE):
                page, known = data[n * PAGE : (n + 1) * PAGE], before._pages.get(first + n)
                self._pages[first + n] = known if known is not None and known == page else page
                self.cost += 50 + PAGE * (known != page)

    def read(self, address: int, size: int) -> bytes:
        pages = range(address // PAGE, (address + size - 1) // PAGE + 1)
        if any(page not in self._pages for page in pages):
            raise NotRecorded
        return b"".join(self._pages[page] for page in pages)[address % PAGE :][:size]
