"""How definedness flows through an instruction.

A flow takes one array of tags per read, in the read's shape, and returns the tags of the write (a tuple if there
are several), broadcastable to its shape. A tag is 0 where the element is defined or inactive. Any undefined input's
tag will do for a result, so `np.maximum` and `.max(axis)` combine them. An instruction that only moves elements
can use its `compute` as its flow.

The low 8 bits of a one-byte element's tag mark which of its bits are undefined; `pack_bits` and `unpack_bits` keep
comparison results exact in that way.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from cceinterp._memory.buffers import UNWRITTEN
from cceinterp._memory.dtypes import Array

Flow = Callable[..., Any]
Tag = np.uint32


class WithValues:
    """A flow that takes the values of the reads, and the scalar, after the tags.

    None of its Regions may be empty unless all are.
    """

    def __init__(self, flow: Flow) -> None:
        self._flow = flow

    def __call__(self, *arrays: Array) -> Any:
        return self._flow(*arrays)


def lanes(*tags: Array) -> Array:
    """Each result depends on the same element of every source."""
    return reduce(np.maximum, tags)


def pack_bits(tags: Array) -> Array:
    """From a tag per bit, along the last axis, to a tag per byte."""
    groups = tags.reshape(*tags.shape[:-1], -1, 8)
    return groups.max(axis=-1) & ~Tag(UNWRITTEN) | np.packbits(groups != 0, axis=-1, bitorder="little")[..., 0]


def unpack_bits(tags: Array) -> Array:
    """From a tag per byte, along the last axis, to a tag per bit."""
    undefined = np.unpackbits(tags.astype(np.uint8), axis=-1, bitorder="little")
    return np.repeat(tags | Tag(UNWRITTEN), 8, axis=-1) * undefined
