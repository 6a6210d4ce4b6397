"""Conversions between registers. Lanes never move: the narrower type takes one slot in each lane of the wider."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.functions.actions import BYTES, Combined, Lanewise
from cceinterp._memory import narrow_floats
from cceinterp._memory.dtypes import FLOAT4, FLOAT8, Array, DType, bfloat16, float32, half, hifloat8, int8, int16
from cceinterp._semantics import floats, rounding
from cceinterp._semantics.vector_registers import saturation
from cceinterp._semantics.vector_registers.saturation import Compute, following_ctrl

_MODES = "rafczoh"  # by the value of a ROUND_ tag


def widening(compute: Compute, src: DType, ratio: int, slot: int, keys: tuple[str, ...] = ("src",)) -> Combined:
    """Gives `compute` one lane in `ratio` of the sources `keys`."""
    taken = np.arange(slot, BYTES // src.size, ratio)

    def whole(*operands: Array) -> Array:
        *sources, mask = (each[:, slot::ratio] for each in operands)
        results = compute(*sources)
        return np.where(mask, results, results.dtype.type(0))

    return Combined(whole, dict.fromkeys(keys, taken[:, None]))


def _narrowing(compute: Compute, src: DType, dst: DType, slot: int) -> Combined:
    """Puts the results of `compute` in one slot of each lane, and zeros in the others."""
    ratio = src.size // dst.size
    feeds = np.full((BYTES // dst.size, 1), -1)
    feeds[slot::ratio, 0] = range(BYTES // src.size)

    def whole(*operands: Array) -> Array:
        *sources, mask = operands
        register = np.zeros((len(mask), len(feeds)), dst.storage)
        np.copyto(register[:, slot::ratio], compute(*sources), where=mask)
        return register

    return Combined(whole, {"src": feeds})


def _from_pairs(compute: Compute, slot: int) -> Combined:
    """One byte in four holds two 4-bit codes, which `compute` turns into two 16-bit lanes."""

    def whole(pairs: Array, mask: Array) -> Array:
        results = compute(narrow_floats.unpack(pairs.view(np.uint8)[:, slot::4]))
        return np.where(mask[:, slot::4].repeat(2, axis=-1), results, results.dtype.type(0))

    return Combined(whole, {"src": np.arange(slot, BYTES, 4).repeat(2)[:, None]})


def _to_pairs(compute: Compute, dst: DType, slot: int) -> Combined:
    """`compute` turns 16-bit lanes into 4-bit codes. The even lane's bit of the predicate stands for its pair."""
    feeds = np.full((BYTES, 2), -1)
    feeds[slot::4] = np.arange(BYTES // 2).reshape(-1, 2)

    def whole(values: Array, mask: Array) -> Array:
        register = np.zeros((len(values), BYTES), np.uint8)
        register[:, slot::4] = narrow_floats.pack(compute(values)) * mask[:, ::2]
        return register.view(dst.storage)

    return Combined(whole, {"src": feeds})


def _to_integer(values: Array, dst: DType, mode: str, saturating: bool, bits: int = 0) -> Array:
    """From integers or float32. An infinity saturates even where a finite value would keep its low bits."""
    if values.dtype.kind != "f":
        return rounding.to_integer(values, dst, not saturating, bits)
    whole = rounding.INTEGRAL[mode](values)
    clipped = rounding.to_integer(whole, dst, bits=bits)
    return clipped if saturating else np.where(np.isinf(whole), clipped, rounding.to_integer(whole, dst, True))


def _converter(op: Op, dst: DType, src: DType, mode: str, tag: int | None) -> Compute:
    """Value by value. Without an RS_ tag, an integer result saturates and a float does not."""
    if dst.kind != "f":
        clips = tag is None or saturation.of_conversion(op, tag, to_float=False)
        return lambda values: _to_integer(floats.widen(values, src), dst, mode, clips)
    saturating = tag is not None and saturation.of_conversion(op, tag, to_float=True)
    if dst in FLOAT8:
        keep_nan = dst is not hifloat8 and bool(op.fields("ctrl")["keep_fp8_nan"])
        return lambda values: floats.to_float8(values, dst.name, mode, saturating=saturating, keep_nan=keep_nan)

    def compute(values: Array) -> Array:
        values = floats.widen(values, src)
        results = rounding.to_float(values, dst, mode)
        return floats.saturate(results, dst) if saturating else results

    return compute


def _wanted_tags(dst: DType, src: DType) -> list[str]:
    """The kinds of tag that the compiler's overload for this pair of types takes, in its order."""
    ratio = 4 if {dst, src} & FLOAT4 else max(dst.size, src.size) // min(dst.size, src.size)
    place = {1: [], 2: ["PART_EVEN|PART_ODD"], 4: ["PART_P0..3"]}[ratio]
    if src in FLOAT4 or dst in FLOAT4:
        return ["ROUND_x"] * (dst in FLOAT4) + place
    if src.kind != "f":
        return (
            ["ROUND_x"] * (dst.size <= src.size) + place
            if dst.kind == "f"
            else ["RS_x"] * (dst.size < src.size) + place
        )
    if dst.kind == "f" and dst.size > src.size:
        return place
    in_range = src is half and (dst is bfloat16 or dst.size == 4)
    return ["ROUND_x"] + ["RS_x"] * (not in_range) + place


def _check_tags(op: Op, dst: DType, src: DType, tags: dict[str, int | None]) -> None:
    wanted = _wanted_tags(dst, src)
    if set(wanted) != {kind for kind, value in tags.items() if value is not None}:
        message = f"from {src.name} to {dst.name}, {op.name} takes other tags than these"
        raise Fault("operand", message, f"call {op.name}({', '.join(['dst, src, mask', *wanted])}[, MODE_x])")
    if dst in FLOAT8:
        modes = "ah" if dst is hifloat8 else "r"
    else:
        modes = "rafczo" if (dst, src) == (half, float32) else "rafcz"
    if (chosen := tags["ROUND_x"]) is not None and _MODES[chosen] not in modes:
        message = f"from {src.name} to {dst.name}, {op.name} has no ROUND_{_MODES[chosen].upper()}"
        raise Fault("operand", message, f"use {' or '.join(f'ROUND_{mode.upper()}' for mode in modes)}")


def convert(
    op: Op, *, dst: DType, src: DType, round: int | None, saturate: int | None, part: int | None, quarter: int | None
) -> Lanewise | Combined:
    _check_tags(op, dst, src, {"ROUND_x": round, "RS_x": saturate, "PART_EVEN|PART_ODD": part, "PART_P0..3": quarter})
    mode, slot = _MODES[round or 0], part or quarter or 0
    if src in FLOAT4:
        return _from_pairs(lambda codes: floats.narrow(narrow_floats.decode(codes, src.name), dst), slot)
    if dst in FLOAT4:
        return _to_pairs(lambda values: narrow_floats.encode(floats.widen(values, src), dst.name, mode), dst, slot)
    compute = _converter(op, dst, src, mode, saturate)
    if dst.size > src.size:
        return widening(compute, src, dst.size // src.size, slot)
    return Lanewise(compute) if dst.size == src.size else _narrowing(compute, src, dst, slot)


def from_int4(op: Op, *, dst: DType, quarter: int) -> Combined:
    def compute(codes: Array) -> Array:
        numbers = (codes << 4).view(np.int8) >> 4
        return numbers.astype(np.int16) if dst is int16 else floats.narrow(numbers.astype(np.float32), dst)

    return _from_pairs(compute, quarter)


def to_int4(op: Op, *, dst: DType, src: DType, saturate: int, quarter: int, round: int) -> Combined:
    clips = saturation.of_conversion(op, saturate, to_float=False)

    def compute(values: Array) -> Array:
        return _to_integer(floats.widen(values, src), int8, _MODES[round], clips, bits=4).view(np.uint8) & 0xF

    return _to_pairs(compute, dst, quarter)


def to_whole(op: Op, *, dst: DType, round: int) -> Lanewise:
    integral = rounding.INTEGRAL[_MODES[round]]
    return Lanewise(lambda values: floats.narrow(integral(floats.widen(values, dst)), dst))


def scale_to_half(op: Op, *, part: int) -> Combined:
    compute = following_ctrl(op, half, lambda values, factor: rounding.to_float(values * factor, half, "a"))
    return _narrowing(compute, float32, half, part)
