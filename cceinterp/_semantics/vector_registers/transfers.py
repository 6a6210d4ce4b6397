"""Aligned loads and stores of data registers and predicates, by their distribution."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.functions.actions import BLOCK, BYTES, LoadStore, Numbers
from cceinterp._memory.dtypes import Array, DType
from cceinterp._spec.enums import enumerator_name

ROW = np.arange(BYTES)


def start_of(size: int, post: int | None = None) -> Callable[[Numbers], Array]:
    """The address of an access whose offset has units of `size` bytes. Under POST_UPDATE that counts only later."""

    def start(numbers: Numbers) -> Array:
        if "address" in numbers:
            return numbers["base"] + numbers["address"]
        return numbers["base"] if post else numbers["base"] + numbers.get("offset", np.int64(0)).astype(np.int64) * size

    return start


def _distribution(op: Op, enum: str, dist: int, pair: bool) -> tuple[str, int]:
    """Its kind, and the bytes in its elements."""
    name = enumerator_name(enum, dist)
    kind, _, bits = name.partition("_B")
    if pair != kind.endswith("INTLV"):
        hint = "DINTLV loads two registers and INTLV stores two; every other distribution takes one"
        raise Fault("operand", f"{op.name} is given {name} and {'two registers' if pair else 'one register'}", hint)
    return kind, int(bits or 8) // 8


def _interleaved(size: int) -> Array:
    lane, byte = divmod(ROW, size)
    return np.concatenate([2 * lane * size + byte, (2 * lane + 1) * size + byte])


def load(op: Op, *, base: DType, dst1: DType | None, dist: int, post: int | None) -> LoadStore:
    kind, size = _distribution(op, "Dist", dist, dst1 is not None)
    lane, byte = divmod(ROW, size)
    ratio = {"UNPK": 2, "UNPK4": 4}.get(kind, 1)
    offsets = {
        "BRC": byte,
        "BLK": ROW % BLOCK,
        "E2B": ROW // BLOCK * size + byte,
        "US": lane // 2 * size + byte,
        "DS": 2 * lane * size + byte,
        "DINTLV": _interleaved(size),
    }.get(kind, lane // ratio * size + byte)
    moving, span = lane % ratio == 0 if ratio > 1 else None, int(offsets.max()) + 1
    return LoadStore(start_of(base.size, post), lambda _: (offsets, moving), lambda _: span, min(span, BLOCK))


def store(op: Op, *, base: DType, src1: DType | None, dist: int, post: int | None) -> LoadStore:
    kind, size = _distribution(op, "DistVST", dist, src1 is not None)
    start, (lane, byte) = start_of(base.size, post), divmod(ROW, size)
    if kind == "ONEPT":
        return LoadStore(start, lambda _: (ROW, size > ROW), lambda _: size, size, ("src",))
    if kind == "INTLV":
        both = _interleaved(size)
        return LoadStore(start, lambda _: (both, None), lambda _: 2 * BYTES, BLOCK, ("src0", "src1"))
    kept = size // {"PK": 2, "PK4": 4}.get(kind, 1)
    offsets, bits = lane * kept + byte, lane * size

    def locate(_: Numbers, mask: Array) -> tuple[Array, Array]:
        return offsets, mask[:, bits] & (byte < kept)

    return LoadStore(start, locate, lambda _: BYTES * kept // size, BLOCK, ("src",), {"mask": bits[:, None]})


def blocks(op: Op, *, src: DType | None, dst: DType | None, post: int | None) -> LoadStore:
    """One active lane loads its whole block; a store writes only the active lanes."""
    data = src or dst
    assert data is not None
    bits = (ROW - ROW % data.size)[:, None] if src else (ROW - ROW % BLOCK)[:, None] + np.arange(0, BLOCK, data.size)

    def stride(numbers: Numbers) -> Array:
        return (numbers["config"].astype(np.int64) >> 16 & 0xFFFF) * BLOCK

    def start(numbers: Numbers) -> Array:
        return numbers["base"] + (0 if post else (numbers["config"].astype(np.int64) & 0xFFFF) * BLOCK)

    def locate(numbers: Numbers, mask: Array) -> tuple[Array, Array]:
        return ROW // BLOCK * stride(numbers) + ROW % BLOCK, mask[:, bits].max(axis=-1)

    return LoadStore(start, locate, lambda n: 7 * stride(n) + BLOCK, BLOCK, ("src",) if src else (), {"mask": bits})


def load_predicate(op: Op, *, dist: int, post: int | None) -> LoadStore:
    offsets = (ROW, ROW // 2, ROW * 2)[dist]  # NORM, US, DS
    span = int(offsets.max()) // 8 + 1
    return LoadStore(start_of(1, post), lambda _: (offsets, None), lambda _: span, min(span, BLOCK))


def store_predicate(op: Op, *, dist: int, post: int | None) -> LoadStore:
    step = 1 + dist  # NORM, PK
    layout = ROW // step, ROW % step == 0
    return LoadStore(start_of(1, post), lambda _: layout, lambda _: BLOCK // step, BLOCK // step, ("src",))


def store_special(op: Op, *, post: int | None) -> LoadStore:
    return LoadStore(start_of(1, post), lambda _: (ROW, ROW < 4), lambda _: 4, 4, ("ar",), reads=("ar",))


def scalar_access(op: Op, *, base: DType, value: bool = False) -> LoadStore:
    size = base.size
    return LoadStore(start_of(1), lambda _: (ROW[:size], None), lambda _: size, size, ("value",) * value, scalar=True)
