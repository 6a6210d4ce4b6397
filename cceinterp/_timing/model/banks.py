"""Conflicts between the banks of UB, repeat by repeat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Region
from cceinterp._timing.model.costs import Banks

_REPEAT_SHIFT = 32  # a row that a repeat takes is one integer: the repeat's number above these bits, the row's below
_ROW_MASK = (1 << _REPEAT_SHIFT) - 1


@dataclass(frozen=True)
class Stream:
    """The rows of UB that one operand takes in each repeat."""

    region: Region
    writes: bool
    rows: Array

    @classmethod
    def of(cls, region: Region, writes: bool, banks: Banks) -> Stream:
        rows = region.addresses() // banks.row
        rows += (np.arange(len(rows), dtype=np.int64) << _REPEAT_SHIFT).reshape(-1, *[1] * (rows.ndim - 1))
        rows = rows.ravel() if region.mask is None else rows[region.mask]
        return cls(region, writes, rows[np.r_[True, rows[1:] != rows[:-1]]])

    def moved(self, rows: int) -> Stream:
        return replace(self, rows=self.rows + rows)


def _rows(streams: Sequence[Stream], writes: bool) -> Array:
    """A row that is taken twice in one repeat is fetched once."""
    return np.unique(np.concatenate([np.empty(0, np.int64), *(s.rows for s in streams if s.writes == writes)]))


def _turns(rows: Array, repeats: int, banks: Banks) -> Array:
    """For each repeat, the most rows that fall into one group."""
    groups = (rows >> _REPEAT_SHIFT) * banks.groups + (rows & _ROW_MASK) % banks.groups
    return np.bincount(groups, minlength=repeats * banks.groups).reshape(repeats, banks.groups).max(axis=1)


def _banks_of(rows: Array, banks: Banks) -> Array:
    row = rows & _ROW_MASK
    return rows - row + row * banks.row // banks.bank_bytes * banks.groups + row % banks.groups


def repeat_cycles(streams: Sequence[Stream], repeats: int, slope: float, banks: Banks) -> float:
    """The cycles of all repeats, where one without a conflict takes `slope`."""
    reads, writes = _rows(streams, False), _rows(streams, True)
    turns = np.maximum(_turns(reads, repeats, banks), _turns(writes, repeats, banks)).astype(np.float64)
    trailing = _banks_of(writes, banks) + (1 << _REPEAT_SHIFT)  # writes happen one repeat late
    stalled = np.intersect1d(_banks_of(reads, banks), trailing) >> _REPEAT_SHIFT
    turns[stalled] = np.maximum(turns[stalled], 1 + banks.read_write_stall)
    return float(np.maximum(turns, slope).sum())
