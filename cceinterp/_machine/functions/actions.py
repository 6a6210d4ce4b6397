"""What the semantics of a register instruction return.

They are called once for each choice of types and tags: a data register arrives as its DType, a tag as its value (or
its `default`), any other operand as True, and one that the call lacks as None. They may raise a Fault.

`compute` runs many calls at once, one in each row. It takes the sources in the order of the form, and must not modify
them: a data register as (calls, lanes) of its storage type, a predicate as (calls, 256 // width) of bool, and a number
as (calls, 1). An `inout` operand is a source too. It returns the result, or a tuple of them in the order of the form,
broadcastable to such shapes. `width` is the bytes in a lane; by default, those of the first data register read, or
else written, or else 1.

Each kind also says which source lanes feed which result lanes, and all the checks follow from that.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from cceinterp._memory.dtypes import Array

BYTES = 256  # in a data register; a predicate has as many bits
BLOCK = 32
# By a source's key, an array (result lanes, k) of the lanes that feed each, with -1 for none. Result lanes past its end
# take nothing from that source. For a source that is left out, lane i feeds lane i. Where numbers decide, it is a
# function from the Numbers to such an array for each call.
Feeds = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class RegisterAction:
    _: KW_ONLY
    width: int = 0
    # Special registers that no operand names. They follow the others, as data registers of uint32 that use lane 0.
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Lanewise(RegisterAction):
    """`mask` chooses the result lanes, and `compute` does not get it: the others are zeroed, or merged by `mode`."""

    compute: Callable[..., Any]
    feeds: Feeds = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Combined(RegisterAction):
    """`mask` chooses the lanes of the sources in `feeds`, and `compute` gets it: a reduction, or a conversion.

    Under MODE_MERGING, a result lane that no active lane feeds keeps its value.
    """

    compute: Callable[..., Any]
    feeds: Feeds


@dataclass(frozen=True, eq=False)
class Moved(RegisterAction):
    """`compute` only moves lanes and fills with zeros, so run on lane numbers it tells where each came from.

    It gets the sources as unsigned integers of `width`, or of any other size: only those that steer keep their type.
    Lane i of a source in `steering` decides result lane i; every lane of one in `steering_all` decides them all.
    """

    compute: Callable[..., Any]
    steering: tuple[str, ...] = ()
    steering_all: tuple[str, ...] = ()


Numbers = Mapping[str, Array]  # by key, as (calls, 1): a pointer is its address, an address register its offset


@dataclass(frozen=True, eq=False)
class LoadStore(RegisterAction):
    """A load into the registers that the call writes, or a store of those in `stored`, taken as one row of bytes.

    `locate` takes the Numbers and then the sources in `steering` (a predicate as all its bits). It returns, for each
    byte of that row, its offset from `start` and whether it moves (None if all do). A byte that is not loaded is 0.
    For a predicate the row is its bits, and offsets count bits.
    """

    start: Callable[[Numbers], Array]
    locate: Callable[..., tuple[Array, Array | None]]
    span: Callable[[Numbers], Any] | None  # a bound on the offsets, in bytes; None if data decides
    align: int
    stored: tuple[str, ...] = ()
    steering: Feeds = field(default_factory=dict)  # the lanes that steer each byte of the row
    advance: Callable[..., Any] | None = None  # from the special registers that it reads to the one that it writes
    next_start: Callable[[Numbers], Array] | None = None  # where an unaligned stream goes on, unless data decides
    advised: int = 1  # an alignment that the manual asks for, and shipped code does without
    whole_blocks: bool = False  # whether each block of the row has to come from one of UB
    scalar: bool = False  # whether it is an access of the function's own scalar unit


@dataclass(frozen=True, eq=False)
class StreamEnd(RegisterAction):
    """Primes an unaligned load, or closes an unaligned store. `start` is None where data decides it."""

    start: Callable[[Numbers], Array] | None


@dataclass(frozen=True, eq=False)
class MemoryBarrier(RegisterAction):
    """Holds the later kind of access of each pair until the earlier has finished. Kinds: VLD, VST, LD and ST."""

    pairs: frozenset[tuple[str, str]]
