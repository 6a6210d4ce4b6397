"""Sorting into, and merging of, 8-byte records: a score in the low bytes and a uint32 index in the high four."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._machine.deferred import Deferred
from cceinterp._machine.effect import Effect
from cceinterp._machine.flows import WithValues
from cceinterp._memory.dtypes import Array, DType
from cceinterp._memory.region import Place, Region
from cceinterp._semantics import floats
from cceinterp._semantics.vector.lanes import raw
from cceinterp._semantics.vector.results import register

_GROUP = 32  # elements that one repeat sorts
_RECORD = 8
_LISTS = 4


def _keys(scores: Array, dtype: DType) -> Array:
    """Ascending where the scores descend. NaN counts as -inf."""
    return np.asarray(np.fmin(-floats.widen(scores, dtype), np.float32(np.inf)))


def sort(op: Op, *, dst: Place, src0: Place, src1: Place, repeat: int | None, config: int | None) -> Effect:
    if repeat is None:
        assert config is not None
        repeat = op.target.intrinsics[op.name].layouts[""].decode(config)["repeat"]
    reads = [src0.region((repeat, _GROUP), dtype=raw(src0)), src1.region((repeat, _GROUP))]
    target = dst.region((repeat, _GROUP, 2), dtype=np.uint32)
    rows = np.arange(repeat)[:, None]

    def records(low: Array, high: Array, scores: Array) -> Array:
        order = _keys(scores.view(src0.dtype.storage), src0.dtype).argsort(kind="stable")
        return np.asarray(np.stack([low, high], axis=-1)[rows, order])

    def flow(score_tags: Array, index_tags: Array, scores: Array, _: Array) -> Array:
        """One undefined score leaves the order of its whole group in doubt."""
        return np.asarray(np.maximum(records(score_tags, index_tags, scores), score_tags.max(axis=-1)[:, None, None]))

    def compute(scores: Array, indices: Array) -> Array:
        return records(scores, indices, scores)

    return Effect(reads, [target], compute, WithValues(flow), aliasing=overlap.in_order)


def _lists(op: Op, pointers: tuple[Place, ...] | None, packed: Place | None, count: int) -> list[Place]:
    if pointers is None:
        assert packed is not None
        fields = op.target.intrinsics[op.name].layouts["xn"].decode(packed.address % 2**64)
        pointers = tuple(op.place("ubuf", address * _RECORD) for address in fields.values())
    if len(pointers) < count:
        message = f"the mask of {op.name} names {count} lists, but it is given {plural(len(pointers), 'pointer')}"
        raise Fault("operand", message, "pass one pointer for each list")
    return [replace(place, name=f"list {n}") for n, place in enumerate(pointers[:count])]


def merge(
    op: Op,
    *,
    dst: Place,
    lists: tuple[Place, ...] | None,
    addresses: Place | None,
    repeat: int,
    mask: int,
    enable_exh_sus: int,
    **sizes: Any,
) -> Deferred | None:
    if repeat == 0:
        return None
    places = _lists(op, lists, addresses, mask.bit_count())
    lengths = [sizes[f"list{n}"] for n in range(len(places))]
    total, ends = sum(lengths), np.cumsum(lengths)
    starts = ends - lengths
    if repeat > 1 and [place.address - places[0].address for place in places] != (starts * _RECORD).tolist():
        message = f"{op.name} repeats only over four lists that follow one another in UB"
        raise Fault("operand", message, "lay the lists end to end, or issue one instruction for each merge")
    words = _RECORD // dst.dtype.size  # the score is the first

    def records(place: Place, count: int) -> Region:
        return place.region((repeat, count, words), (total * _RECORD, _RECORD, dst.dtype.size), dtype=raw(dst))

    reads = [records(place, length) for place, length in zip(places, lengths, strict=True)]
    if not enable_exh_sus:
        records(dst, total)  # out of bounds at issue, if it is
    status, rows = register(op, "vms4_sr", np.uint16), np.arange(repeat)[:, None]

    def resolve(*given: Array) -> Effect:
        # A record cannot pass those before it in its list, so even unsorted lists merge as their running extremes sort.
        keys = [np.maximum.accumulate(_keys(part[..., 0].view(dst.dtype.storage), dst.dtype), axis=1) for part in given]
        order = np.concatenate(keys, axis=1).argsort(kind="stable")
        position = np.empty_like(order)
        position[rows, order] = np.arange(total)
        count = total
        if enable_exh_sus:
            count = int(position[0, ends - 1].min()) + 1 if all(lengths) else 0
        taken = order[:, :count]
        consumed = np.bincount(np.searchsorted(ends, taken[-1], side="right"), minlength=_LISTS)

        def compute(*parts: Array) -> tuple[Array, Array]:
            return np.concatenate(parts, axis=1)[rows, taken], consumed

        def flow(*parts: Array) -> tuple[Array, Array]:
            """An undefined score leaves everything in doubt from the moment that it heads its list."""
            heading = np.roll(position + 1, 1, axis=1)
            heading[:, starts[starts < total]] = 0
            doubt = np.zeros((repeat, total + 1), np.uint32)
            np.maximum.at(doubt, (rows, heading), np.concatenate(parts, axis=1)[..., 0])
            doubt = np.maximum.accumulate(doubt, axis=1)[:, :count]
            return np.maximum(compute(*parts)[0], doubt[..., None]), doubt.max(initial=0) * np.uint32(enable_exh_sus)

        return Effect(reads, [records(dst, count), status], compute, flow, aliasing=overlap.disjoint)

    return Deferred(reads, resolve)
