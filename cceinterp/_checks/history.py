"""The accesses to one memory, grouped by their exact set of bytes."""

from __future__ import annotations

from cceinterp._machine.core import Pipe
from cceinterp._machine.footprint import Footprint, common_bytes
from cceinterp._machine.instruction import Instruction
from cceinterp._machine.memory import Access


class Cell:
    """One set of bytes and one kind of access, with each pipe's latest such access.

    The latest is enough: if an earlier access of a pipe is unordered with something later, so is its latest.
    """

    __slots__ = ("end", "footprint", "kind", "live", "records", "rivals", "start")

    def __init__(self, start: int, footprint: Footprint, kind: str) -> None:
        self.start, self.end, self.footprint, self.kind = start, start + footprint.span, footprint, kind
        self.records: dict[Pipe, Instruction] = {}
        # The cells that it can race with, and for each whether an ordered access here makes theirs redundant.
        self.rivals: dict[Cell, bool] = {}
        self.live = True


def _supersedes(cell: Cell, other: Cell, shared: int) -> bool:
    return cell.kind == "write" and shared == other.footprint.size


class History:
    """Cells are found through the pages that they touch, so the cost follows the bytes and not the memory's size."""

    def __init__(self, page_shift: int) -> None:
        self._shift = page_shift
        self._cells: dict[tuple[int, Footprint, str], Cell] = {}
        self._readers: dict[int, set[Cell]] = {}
        self._writers: dict[int, set[Cell]] = {}
        self._unindexed: list[Cell] | None = []  # reads need no index until the first write

    def cell(self, access: Access, origin: int) -> Cell:
        """The cell of an access; `origin` is where its memory starts among those that share this history."""
        key = origin + access.start, access.region.footprint, access.kind
        if (cell := self._cells.get(key)) is None:
            cell = self._cells[key] = Cell(*key)
            if self._unindexed is None:
                self._link(cell)
            elif cell.kind == "read":
                self._unindexed.append(cell)
            else:
                waiting, self._unindexed = self._unindexed, None
                for each in (*waiting, cell):
                    self._link(each)
        return cell

    def _link(self, cell: Cell) -> None:
        pages = cell.footprint.pages(cell.start, self._shift)
        reads = cell.kind == "read"
        near: set[Cell] = set()
        for index in (self._writers,) if reads or not self._readers else (self._writers, self._readers):
            near.update(*filter(None, map(index.get, pages)))
        for other in near:
            if other.start < cell.end and cell.start < other.end and (other.kind != cell.kind or cell.kind == "write"):
                if shared := common_bytes(cell.footprint, other.footprint, other.start - cell.start):
                    cell.rivals[other] = _supersedes(cell, other, shared)
                    other.rivals[cell] = _supersedes(other, cell, shared)
        if cell.kind == "write":
            cell.rivals[cell] = True
        index = self._readers if reads else self._writers
        for page in pages:
            if page in index:
                index[page].add(cell)
            else:
                index[page] = {cell}

    def retire(self, cell: Cell) -> None:
        """Forgets a cell that holds no records."""
        cell.live = False
        del self._cells[cell.start, cell.footprint, cell.kind]
        for other in list(cell.rivals):
            del other.rivals[cell]
        index = self._readers if cell.kind == "read" else self._writers
        for page in cell.footprint.pages(cell.start, self._shift):
            index[page].remove(cell)

    def clear(self) -> None:
        """Forgets the accesses but keeps the cells, which the next block is likely to use again."""
        for cell in self._cells.values():
            cell.records.clear()
