"""vreduce and vreducev2: keep the elements that a pattern marks, and pack them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine import flows
from cceinterp._machine.deferred import Deferred
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place, Region
from cceinterp._semantics.vector.comparisons import unpack
from cceinterp._semantics.vector.lanes import BLOCK, Lanes, counting
from cceinterp._semantics.vector.results import register

_PATTERNS = (None, 0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF)  # for each 8 lanes, by patternMode


def compress(
    op: Op,
    *,
    per_repeat: bool,
    dst: Place,
    src0: Place,
    src1: Place,
    repeat: int,
    src0_block_stride: int,
    pattern_mode: int,
    src0_repeat_stride: int,
    src1_repeat_stride: int,
) -> Effect | Deferred | None:
    lanes = Lanes(op, repeat, dst.dtype.size, masked=counting(op), per_repeat=per_repeat)
    if lanes.idle:
        return None
    source, counter = lanes.region(src0, src0_block_stride, src0_repeat_stride), register(op, "rsvd_cnt", np.int64)
    Effect([source], [])  # refuses a source too large to build a pattern for
    shape = (lanes.repeats, lanes.count // 8)

    def keeping(pattern: Array, *given: Region) -> Effect:
        kept = unpack(pattern).view(bool).reshape(lanes.shape)
        kept = kept if source.mask is None else kept & source.mask
        count = int(np.count_nonzero(kept))

        def flow(tags: Array, *pattern_tags: Array) -> tuple[Array, Array]:
            """An undefined bit of the pattern leaves in doubt where every later element goes."""
            doubt = flows.unpack_bits(*pattern_tags).reshape(kept.shape) if given else np.zeros_like(tags)
            doubt = doubt if source.mask is None else doubt * source.mask
            doubt = np.maximum.accumulate(doubt.reshape(-1)).reshape(kept.shape)
            return np.maximum(tags, doubt)[kept], doubt.max()

        def aliasing(reads: Sequence[Region], writes: Sequence[Region]) -> list[Fault]:
            if not overlap.disjoint(reads, writes):
                return []
            wanted = src0.scattered(source.addresses() - src0.address, mask=kept)
            packed = dst.scattered((kept.cumsum().reshape(kept.shape) - 1) * dst.dtype.size, mask=kept)
            return [fault for fault in overlap.in_order([wanted, *given], [packed]) if fault.severity == "error"]

        effect = Effect(
            [source, *given],
            [dst.region((count,)), counter],
            lambda values, *_: (values[kept], count),
            flow,
            aliasing=aliasing,
        )
        effect.weight += kept.nbytes
        return effect

    if pattern_mode:
        return keeping(np.full(shape, _PATTERNS[pattern_mode], np.uint8))
    pattern = src1.region(shape, (src1_repeat_stride * BLOCK, 1), dtype=np.uint8, mask=lanes.groups(8))
    return Deferred([pattern], lambda bits: keeping(bits, pattern))
