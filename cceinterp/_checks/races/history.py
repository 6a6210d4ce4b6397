"""The accesses to one memory, grouped by their exact set of bytes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from math import inf
from typing import Any

from cceinterp._checks.clocks import ZERO
from cceinterp._checks.conflict import Record, Touched
from cceinterp._machine.state import Pipe
from cceinterp._memory.footprint import Footprint, common_bytes
from cceinterp._memory.region import Region

_SMALL = 32  # bytes; scalar accesses are this small, and a page can hold a thousand of them
_FINE_SHIFT = 5
_FIRST_CROWD = 4096  # cells and links


class Cell(Touched):
    """One set of bytes and one kind of access, with each pipe's latest such access.

    The latest is enough: if an earlier access of a pipe is unordered with something later, so is its latest.
    """

    __slots__ = ("records", "rivals")

    def __init__(self, start: int, footprint: Footprint, kind: str) -> None:
        self.start, self.footprint, self.kind = start, footprint, kind
        self.records: dict[Pipe, Any] = {}
        # The cells that it can race with, and for each whether an ordered access here makes theirs redundant.
        self.rivals: dict[Cell, bool] = {}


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
        # Five items for each access that has no cell yet: flat, as the garbage collector would visit every tuple.
        self._beyond: list[Any] = []
        self._links, self._crowd = 0, _FIRST_CROWD
        self.crowded = False  # whether it has grown enough since `retire` to be worth another try

    def add_if_beyond(self, start: int, end: int, region: Region, kind: str, record: Record) -> bool:
        """Takes an access that lies past all others, as streaming ones do. It gets a cell only if another needs one."""
        touched = self._touched
        if not touched[0] <= touched[1] <= start:
            return False
        touched[1] = end
        if kind != "read":
            self._written[:] = min(self._written[0], start), end
        self._beyond += start, region, kind, record.instruction, record.ordinal
        self._links += 1
        self.crowded = self._links > self._crowd
        return True

    def _without_cells(self) -> Iterator[tuple[Any, ...]]:
        return zip(*[iter(self._beyond)] * 5, strict=True)

    def _make_cells(self) -> None:
        for start, region, kind, instruction, ordinal in self._without_cells():
            cell = self._new_cell(start, region.footprint, kind)
            cell.records[instruction.pipe] = record = Record()
            # Only the later side of a conflict needs its clock.
            record.instruction, record.done, record.clock, record.ordinal = (
                instruction,
                instruction.number,
                ZERO,
                ordinal,
            )
            if kind == "write":
                cell.rivals[cell] = True
        self._beyond.clear()

    def cell(self, start: int, footprint: Footprint, kind: str) -> Cell:
        """The cell for an access, linked with its rivals."""
        if self._beyond:
            self._make_cells()
        if (cell := self._cells.get((start, footprint, kind))) is not None:
            return cell
        span = self._written if kind == "read" else self._touched
        apart = start >= span[1] or span[0] >= start + footprint.span
        rivals = () if apart else list(self.overlapping(start, footprint, kind))
        cell = self._new_cell(start, footprint, kind)
        for other, shared in rivals:
            cell.rivals[other] = kind == "write" and shared == other.footprint.size
            other.rivals[cell] = other.kind == "write" and shared == footprint.size
        if kind == "write":
            cell.rivals[cell] = True
        self._links += 1 + len(rivals)
        self.crowded = self._links > self._crowd
        return cell

    def unlinked_cell(self, start: int, footprint: Footprint, kind: str) -> Cell:
        """A cell that only `overlapping` finds."""
        return self._cells.get((start, footprint, kind)) or self._new_cell(start, footprint, kind)

    def _new_cell(self, start: int, footprint: Footprint, kind: str) -> Cell:
        cell = self._cells[start, footprint, kind] = Cell(start, footprint, kind)
        self._unindexed.append(cell)
        end = start + footprint.span
        for span in (self._touched,) if kind == "read" else (self._touched, self._written):
            if start < span[0]:
                span[0] = start
            if end > span[1]:
                span[1] = end
        return cell

    def overlapping(self, start: int, footprint: Footprint, kind: str) -> Iterator[tuple[Cell, int]]:
        """The cells that an access could race with, and how many bytes it shares with each."""
        self._index_all()
        pages = footprint.pages(start, self._shift)
        near: dict[Cell, None] = {}
        for index in (self._writers,) if kind == "read" else (self._writers, self._readers):
            small = (
                (index.small, pages) if footprint.span > _SMALL else (index.fine, footprint.pages(start, _FINE_SHIFT))
            )
            for by_page, numbers in ((index.large, pages), small):
                for cells in filter(None, map(by_page.get, numbers)) if by_page else ():
                    near.update(dict.fromkeys(cells))
        for other in near:
            # Atomics of one kind are ordered among themselves, and so are streamed mads.
            delta = other.start - start
            if -other.footprint.span < delta < footprint.span and (other.kind != kind or kind == "write"):
                if shared := common_bytes(footprint, other.footprint, delta):
                    yield other, shared

    def _homes(self, cell: Cell) -> tuple[tuple[Pages, Iterable[int]], ...]:
        index = self._readers if cell.kind == "read" else self._writers
        pages = cell.footprint.pages(cell.start, self._shift)
        if cell.footprint.span > _SMALL:
            return ((index.large, pages),)
        return (index.small, pages), (index.fine, cell.footprint.pages(cell.start, _FINE_SHIFT))

    def _index_all(self) -> None:
        for cell in self._unindexed:
            for by_page, pages in self._homes(cell):
                for page in pages:
                    if page in by_page:
                        by_page[page].append(cell)
                    else:
                        by_page[page] = [cell]
        self._unindexed.clear()

    def _unlink(self, cell: Cell) -> None:
        del self._cells[cell.start, cell.footprint, cell.kind]
        for other in list(cell.rivals):
            del other.rivals[cell]
        cell.rivals.clear()

    def drop(self, cells: Iterable[Cell]) -> None:
        """Forgets a few cells that have no records."""
        self._index_all()
        for cell in cells:
            self._unlink(cell)
            for by_page, pages in self._homes(cell):
                for page in pages:
                    by_page[page].remove(cell)

    def retire(self, passed: Callable[[Pipe, float], bool] | None) -> None:
        """Forgets the accesses that nothing can race with any more, if `passed` can tell them by pipe and number."""
        if passed is not None:
            left = (entry for entry in self._without_cells() if not passed(entry[3].pipe, entry[3].number))
            self._beyond = [item for entry in left for item in entry]
            for cell in [c for c in self._cells.values() if all(passed(p, r.done) for p, r in c.records.items())]:
                self._unlink(cell)
            self._readers, self._writers, self._unindexed = _Index(), _Index(), list(self._cells.values())
            self._links = len(self._beyond) // 5 + sum(1 + len(cell.rivals) for cell in self._unindexed)
        self._crowd, self.crowded = max(4 * self._links, _FIRST_CROWD), False

    def close(self) -> None:
        """Unties the cells, so that they are freed at once."""
        for cell in self._cells.values():
            cell.rivals.clear()
