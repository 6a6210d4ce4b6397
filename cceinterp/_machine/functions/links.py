"""Which lanes of a source feed which lanes of a result: forwards for tags, and backwards for the lanes that matter.

Both directions work on a row for each call, with an entry for each byte of a data register or bit of a predicate.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from cceinterp._machine.flows import Tag
from cceinterp._machine.functions.actions import BYTES
from cceinterp._machine.functions.operations import Port
from cceinterp._memory.buffers import UNWRITTEN
from cceinterp._memory.dtypes import Array


@dataclass(slots=True)
class Link:
    source: Port
    result: int  # its place among the results
    size: int  # bytes in a lane of the result
    lanes: Array | None = None  # (1 or calls, result lanes, k) as in Feeds; None if each byte's lane feeds that byte's
    chosen: Array | None = None  # by byte of the source: whether it feeds anything
    taking: Array | None = None  # by byte of the result: whether it is fed
    length: int = BYTES  # of the result

    def forward(self, tags: Array) -> Array:
        calls, size = len(tags), self.source.size
        if self.chosen is not None:
            tags = tags * self.chosen
        found = tags[:, ::size] if self.source.dtype is None else tags.reshape(calls, -1, size).max(axis=-1)
        if self.lanes is None:
            found = np.repeat(found, size, axis=1).reshape(calls, -1, self.size).max(axis=-1)
        else:
            padded = np.concatenate([found, np.zeros((calls, 1), Tag)], axis=1)
            found = padded[np.arange(calls)[:, None, None], self.lanes].max(axis=-1)
        result = np.zeros((calls, self.length), Tag)
        result[:, : found.shape[1] * self.size] = np.repeat(found | Tag(UNWRITTEN) * (found != 0), self.size, axis=1)
        return result if self.taking is None else result * self.taking

    def backward(self, live: Array) -> Array:
        calls, size = len(live), self.source.size
        if self.taking is not None:
            live = live & self.taking
        if self.lanes is None:
            unit = max(size, self.size)
            found = np.repeat(_any(live, unit), unit // size, axis=1)
        else:
            found = np.zeros((calls, BYTES // size + 1), bool)
            call, lane = np.nonzero(_any(live, self.size)[:, : self.lanes.shape[1]])
            found[call[:, None], self.lanes[call if len(self.lanes) > 1 else 0, lane]] = True
            found = found[:, :-1]
        if self.source.dtype is None:
            result = np.zeros((calls, BYTES), bool)
            result[:, ::size] = found
        else:
            result = np.repeat(found, size, axis=1)
        return result if self.chosen is None else result & self.chosen


def _any(flags: Array, size: int) -> Array:
    """For each lane of `size` bytes."""
    if size > 8:
        return flags.reshape(len(flags), -1, size).max(axis=-1)
    return np.ascontiguousarray(flags).view(f"u{size}") != 0
