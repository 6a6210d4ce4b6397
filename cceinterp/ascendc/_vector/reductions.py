"""Sums, maxima and minima: of each block, pair or repeat, and of a whole tensor."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._calls import LibraryFunction, Template, cce, function, instance, integer, named, required
from cceinterp.ascendc._enums import HardEvent, ReduceOrder, ReduceType
from cceinterp.ascendc._pipe import GetTPipePtr
from cceinterp.ascendc._vector.masks import in_ub, lanes, mask_words, masked, runs_here

_MOST_REPEATS = 255
Run = tuple[int, int, Any]  # the first repeat, how many, and their mask


def _each(name: str, intrinsic: str, template: Template, dst: Any, src: Any, mask: Any, *rest: Any) -> None:
    """`rest` is the repeat count, and the operands of the intrinsic that follow that."""
    pointers = in_ub(name, dst=dst, src=src)
    if runs_here(name, only_c220=True):
        masked(name, template, pointers, (mask, rest[0]), lambda _: getattr(cce, intrinsic)(*pointers, *rest))


def _of_groups(name: str, intrinsic: str, doc: str) -> LibraryFunction[..., None]:
    def body(
        template: Template,
        dst: Any,
        src: Any,
        repeatTime: int,
        mask: Any,
        dstRepStride: int,
        srcBlkStride: int,
        srcRepStride: int,
    ) -> None:
        _each(name, intrinsic, template, dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride)

    return named(name, doc, body, 2)


def _of_repeats(name: str, kind: ReduceType | None, doc: str) -> LibraryFunction[..., None]:
    def body(
        template: Template,
        dst: Any,
        src: Any,
        mask: Any,
        repeatTime: int,
        dstRepStride: int,
        srcBlkStride: int,
        srcRepStride: int,
        order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
    ) -> None:
        chosen = kind or _kind(template, name)
        last = 0 if chosen is ReduceType.SUM else instance(order, ReduceOrder, "order").value
        strides = dstRepStride, srcBlkStride, srcRepStride
        _each(name, f"vc{chosen.value}", template, dst, src, mask, repeatTime, *strides, last)

    return named(name, doc, body, 4)


def _kind(template: Template, name: str) -> ReduceType:
    return instance(required(template, 1, f"{name}[ReduceType.SUM](...)")[0], ReduceType, "the template argument")


BlockReduceSum = _of_groups("BlockReduceSum", "vcgadd", "The sum of each 32-byte block.")
BlockReduceMax = _of_groups("BlockReduceMax", "vcgmax", "The maximum of each 32-byte block.")
BlockReduceMin = _of_groups("BlockReduceMin", "vcgmin", "The minimum of each 32-byte block.")
PairReduceSum = _of_groups("PairReduceSum", "vcpadd", "The sum of each two neighbours.")
WholeReduceSum = _of_repeats("WholeReduceSum", ReduceType.SUM, "The sum of each repeat.")
WholeReduceMax = _of_repeats("WholeReduceMax", ReduceType.MAX, "The maximum of each repeat, and its index.")
WholeReduceMin = _of_repeats("WholeReduceMin", ReduceType.MIN, "The minimum of each repeat, and its index.")
ReduceRepeat = _of_repeats("ReduceRepeat", None, "`ReduceRepeat[ReduceType.MAX]` is WholeReduceMax, and so on.")


@function(4)
def ReduceDataBlock(
    template: Template,
    dst: Any,
    src: Any,
    mask: Any,
    repeatTime: int,
    dstRepStride: int,
    srcBlkStride: int,
    srcRepStride: int,
) -> None:
    """`ReduceDataBlock[ReduceType.MAX]` is BlockReduceMax, and so on, but with the mask before the repeat count."""
    intrinsic = f"vcg{_kind(template, 'ReduceDataBlock').value}"
    _each("ReduceDataBlock", intrinsic, template, dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride)


def _runs(repeats: int, mask: Any, tail: int = 0) -> Iterator[Run]:
    """As many repeats at a time as an instruction takes, and then one of `tail` lanes."""
    yield from ((first, min(repeats - first, _MOST_REPEATS), mask) for first in range(0, repeats, _MOST_REPEATS))
    yield from [(repeats, 1, tail)] * bool(tail)


def _extent(name: str, src: Pointer, extent: tuple[Any, ...]) -> tuple[list[Run], int]:
    """The runs, and the blocks from one repeat to the next."""
    if len(extent) == 1:
        repeats, tail = divmod(integer(extent[0], "count", 0, 2**31 - 1), lanes(src))
        # More repeats than that would be out of bounds anyway.
        return list(_runs(min(repeats, 2**16), lanes(src), tail)), 8
    if len(extent) != 3:
        hint = "after sharedTmpBuffer, pass count, or mask, repeatTime and srcRepStride"
        raise Fault("operand", f"{name} does not take {plural(len(extent) + 3, 'argument')}", hint)
    repeats = integer(extent[1], "repeatTime", 0, 2**16) * any(mask_words(extent[0], lanes(src)))
    return list(_runs(repeats, extent[0])), integer(extent[2], "srcRepStride", 0, 2**16 - 1)


def _hand_over(*events: HardEvent) -> None:
    for event in events:
        GetTPipePtr()._events.hand_over(event)


def _sum_repeats(dst: Pointer, src: Pointer, runs: list[Run], stride: int) -> int:
    """Gives the number of sums."""
    for first, repeats, mask in runs:
        cce.set_vector_mask(*mask_words(mask, lanes(src)))
        cce.vcadd(dst + first, src + first * stride * 32 // src.dtype.size, repeats, 1, 1, stride, 0)
    cce.pipe_barrier(cce.PIPE_V)
    return sum(repeats for _, repeats, _ in runs)


@function(2)
def ReduceSum(template: Template, dst: Any, src: Any, sharedTmpBuffer: Any, *extent: Any) -> None:
    """The sum of a tensor, in dst[0]. It takes a count, or (mask, repeatTime, srcRepStride)."""
    to, source, work = in_ub("ReduceSum", dst=dst, src=src, sharedTmpBuffer=sharedTmpBuffer)
    runs, stride = _extent("ReduceSum", source, extent)

    def accumulate(_: int) -> None:
        cce.vcadd(to, source, 1, 1, 1, 8, 1)
        _hand_over(HardEvent.V_S)
        to.cast(f"uint{8 * to.dtype.size}")[0] = cce.get_acc_val()
        _hand_over(HardEvent.S_V, HardEvent.S_MTE3)

    if not runs_here("ReduceSum", only_c220=True) or not runs:
        return
    if len(extent) == 1:
        masked("ReduceSum", template, (source,), extent, accumulate)
        return
    count = _sum_repeats(work, source, runs, stride)
    while count > lanes(work):
        count = _sum_repeats(work, work, *_extent("ReduceSum", work, (count,)))
    _sum_repeats(to, work, *_extent("ReduceSum", work, (count,)))


def _extreme(name: str, kind: ReduceType) -> LibraryFunction[..., None]:
    def body(_: Template, dst: Any, src: Any, sharedTmpBuffer: Any, *extent: Any, calIndex: bool = False) -> None:
        to, source, work = in_ub(name, dst=dst, src=src, sharedTmpBuffer=sharedTmpBuffer)
        if len(extent) in (2, 4):
            extent, calIndex = extent[:-1], extent[-1]
        (runs, stride), indexed = _extent(name, source, extent), integer(calIndex, "calIndex", 0, 1)
        if not runs_here(name, only_c220=True) or not runs:
            return
        bits, found = f"uint{8 * to.dtype.size}", []
        for first, repeats, mask in runs:
            cce.set_vector_mask(*mask_words(mask, lanes(source)))
            start = source + first * stride * 32 // source.dtype.size
            getattr(cce, f"vc{kind.value}")(work + 2 * first, start, repeats, 1, 1, stride, cce.VALUE_INDEX)
            _hand_over(HardEvent.V_S)
            index, value = divmod(cce.get_max_min_cnt() % 2**64, 2**32)
            repeat, lane = divmod(index, lanes(source))
            found.append((value, start - source + repeat * stride * 32 // source.dtype.size + lane))
        values = np.array([value for value, _ in found]).astype(bits).view(to.dtype.dtype)
        best = found[int(values.argmax() if kind is ReduceType.MAX else values.argmin())]
        for n in range(1 + indexed):
            to.cast(bits)[n] = best[n]
        _hand_over(HardEvent.S_V, HardEvent.S_MTE3)

    doc = f"The {kind.value}imum of a tensor in dst[0] and, with calIndex, the bits of its index in dst[1]."
    return named(name, f"{doc} It takes a count, or (mask, repeatTime, srcRepStride).", body, 1)


ReduceMax, ReduceMin = _extreme("ReduceMax", ReduceType.MAX), _extreme("ReduceMin", ReduceType.MIN)
