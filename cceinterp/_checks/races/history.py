"""The accesses to one memory, grouped by their exact set of bytes."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf

from cceinterp._machine.core import Pipe
from cceinterp._machine.instruction import Instruction
from cceinterp._memory.footprint import Footprint, common_bytes

_SMALL = 32  # bytes; scalar accesses are this small, and a page can hold a thousand of them
_FINE_SHIFT = 5


class Cell:
    """One set of bytes and one kind of access, with each pipe's latest such access.

    The latest is enough: if an earlier access of a pipe is unordered with something later, so is its latest.
    """

    __slots__ = ("footprint", "kind", "live", "records", "rivals", "start")

    def __init__(self, start: int, footprint: Footprint, kind: str) -> None:
        self.start, self.footprint, self.kind = start, footprint, kind
        self.records: dict[Pipe, Instruction] = {}
        # The cells that it can race with, and for each whether an ordered access here makes theirs redundant.
        self.rivals: dict[Cell, bool] = {}
        self.live = True


Pages = dict[int, list[Cell]]


class _Index:
    """Finds cells through the pages that they touch, so the cost follows the bytes and not the memory's size."""

    def __init__(self) -> None:
        self.large: Pages = {}
        self.small: Pages = {}  # by page, for large cells to look up
        self.fine: Pages = {}  # the same cells by 32 bytes, for small ones


class History:
    def __init__(self, page_shift: int) -> None:
        self._shift = page_shift
        self._cells: dict[tuple[int, Footprint, str], Cell] = {}
        self._readers, self._writers = _Index(), _Index()
        # A cell outside the span of all that it could race with needs no search, and is indexed only when another does.
        self._unindexed: list[Cell] = []
        self._written, self._touched = [inf, -inf], [inf, -inf]

    def cell(self, start: int, footprint: Footprint, kind: str) -> Cell:
        key = start, footprint, kind
        if (cell := self._cells.get(key)) is not None:
            return cell
        cell = self._cells[key] = Cell(start, footprint, kind)
        end, span = start + footprint.span, self._written if kind == "read" else self._touched
        if start < span[1] and span[0] < end:
            while self._unindexed:
                self._index(self._unindexed.pop())
            self._link(cell)
        self._unindexed.append(cell)
        if kind == "write":
            cell.rivals[cell] = True
        for span in (self._touched,) if kind == "read" else (self._touched, self._written):
            if start < span[0]:
                span[0] = start
            if end > span[1]:
                span[1] = end
        return cell

    def _homes(self, cell: Cell) -> tuple[tuple[Pages, Iterable[int]], ...]:
        index = self._readers if cell.kind == "read" else self._writers
        pages = cell.footprint.pages(cell.start, self._shift)
        if cell.footprint.span > _SMALL:
            return ((index.large, pages),)
        return (index.small, pages), (index.fine, cell.footprint.pages(cell.start, _FINE_SHIFT))

    def _link(self, cell: Cell) -> None:
        homes, start, kind, footprint = self._homes(cell), cell.start, cell.kind, cell.footprint
        near: set[Cell] = set()
        for index in (self._writers,) if kind == "read" else (self._writers, self._readers):
            if index.large:
                near.update(*filter(None, map(index.large.get, homes[0][1])))
            if index.small:
                near.update(*filter(None, map((index.fine if len(homes) > 1 else index.small).get, homes[-1][1])))
        for other in near:
            # Like atomics, and streamed mads, are ordered among themselves.
            delta = other.start - start
            if -other.footprint.span < delta < footprint.span and (other.kind != kind or kind == "write"):
                shared = common_bytes(footprint, other.footprint, delta)
                if shared:
                    cell.rivals[other] = kind == "write" and shared == other.footprint.size
                    other.rivals[cell] = other.kind == "write" and shared == footprint.size

    def _index(self, cell: Cell) -> None:
        for by_page, pages in self._homes(cell):
            for page in pages:
                if page in by_page:
                    by_page[page].append(cell)
                else:
                    by_page[page] = [cell]

    def retire_idle_rivals(self, of: Cell) -> None:
        while self._unindexed:
            self._index(self._unindexed.pop())
        for cell in [rival for rival in of.rivals if not rival.records]:
            cell.live = False
            del self._cells[cell.start, cell.footprint, cell.kind]
            for other in list(cell.rivals):
                del other.rivals[cell]
            for by_page, pages in self._homes(cell):
                for page in pages:
                    by_page[page].remove(cell)

    def close(self) -> None:
        """Unties the cells, so that they are freed at once; the garbage collector takes several times as long."""
        for cell in self._cells.values():
            cell.rivals.clear()
            cell.records.clear()
        self._cells.clear()
        self._unindexed.clear()
        self._readers, self._writers = _Index(), _Index()

    def clear(self) -> None:
        """Forgets the accesses but keeps the cells, which the next block is likely to use again."""
        for cell in self._cells.values():
            cell.records.clear()
