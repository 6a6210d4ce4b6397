"""On a coupled core, the vector pipe moves whole fractals between L0C and UB."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array, half
from cceinterp._memory.region import Place, Region
from cceinterp._semantics import floats
from cceinterp._semantics.cube.fractals import SIDE, check_fractal_aligned
from cceinterp._semantics.cube.quantisation import Convert, Parameters, converter, output_of
from cceinterp._spec.enums import enumerator_name
from cceinterp._spec.loader import enums

_BLOCK = 32
_PACKED = 2  # the `sid` with which 8-bit results fill whole blocks
_TABLE_ADDRESS, _TABLE_RELU = 0x3FFF, 1 << 15  # in DEQSCALE, for the modes with a table


class _Mode(NamedTuple):
    source: str = ""  # empty: any type, to itself
    output: str = ""
    entry: str = ""  # the type of a parameter: a half scale, or a packed word
    table: bool = False  # 16 parameters in UB, one for each column of a fractal; else the one in DEQSCALE
    relu: bool = False


_MODES = {
    "CRMODE_NONE": _Mode(),
    "CRMODE_NONE_RELU": _Mode(relu=True),
    "CRMODE_F32toF16_NONE": _Mode("float32", "half"),
    "CRMODE_F32toF16_RELU": _Mode("float32", "half", relu=True),
    "CRMODE_F16toF32_NONE": _Mode("half", "float32"),
    "CRMODE_F16_MUL": _Mode("half", "half", "float16"),
    "CRMODE_S32toF16_NONE": _Mode("int32", "half", "float16"),
    "CRMODE_S32toF16_DEQSCALE_SPR": _Mode("int32", "half", "float16", table=True),
    "CRMODE_DEQSCALE_DEQ8": _Mode("int32", "b8", "uint64"),
    "CRMODE_DEQSCALE_VDEQ8": _Mode("int32", "b8", "uint64", table=True),
    "CRMODE_DEQSCALE_DEQ16": _Mode("int32", "half", "uint64"),
    "CRMODE_DEQSCALE_VDEQ16": _Mode("int32", "half", "uint64", table=True),
    "CRMODE_DEQSCALE_DEQS16": _Mode("int32", "int16", "uint64"),
    "CRMODE_DEQSCALE_VDEQS16": _Mode("int32", "int16", "uint64", table=True),
}


def copy_fractals(
    op: Op, *, dst: Place, src: Place, sid: int, n_burst: int, len_burst: int, src_gap: int, dst_gap: int, cr_mode: int
) -> Effect:
    mode = _mode(op, src.dtype.name, output_of(dst.dtype), cr_mode)
    if mode.output == "b8" and sid > _PACKED:
        hint = "pass 0 or 1 to fill one half of each 32 bytes, or 2 to pack the results"
        raise Fault("operand", f"sid of {op.name} is {sid}, but 8-bit output takes 0 to 2", hint, operand="sid")
    source = _rows(op, src, n_burst, len_burst * SIDE, src_gap)
    half_block = sid if mode.output == "b8" and sid != _PACKED else None
    target = _rows(op, dst, n_burst, len_burst * SIDE, dst_gap, half_block)
    if mode == _Mode() or source.empty:
        return Effect([source], [target])
    tables, convert = _conversion(op, mode, src, output_of(dst.dtype), n_burst)
    return Effect([source, *tables], [target], lambda *arrays: convert(*arrays).view(target.dtype))


def _mode(op: Op, source: str, output: str, cr_mode: int) -> _Mode:
    fitting = [
        name for name, mode in _MODES.items() if (mode.source or source, mode.output or source) == (source, output)
    ]
    for name in fitting:
        if enums()["ConvRelu_t"][name] == cr_mode:
            return _MODES[name]
    message = f"{op.name} copies {source} to {output}, which {enumerator_name('ConvRelu_t', cr_mode)} does not do"
    raise Fault("operand", message, f"pass {listing(fitting, 'or')}", operand="cr_mode")


def _rows(op: Op, place: Place, bursts: int, rows: int, gap: int, half_block: int | None = None) -> Region:
    """Bursts of rows of 16 elements. A gap counts fractals in L0C and blocks in UB."""
    size = place.dtype.size
    row, unit = SIDE * size if half_block is None else _BLOCK, _BLOCK
    if place.space == "cc":
        check_fractal_aligned(op, place)
        unit = SIDE * row
    return place.region((bursts, rows, SIDE), (rows * row + gap * unit, row, size), offset=SIDE * (half_block or 0))


def _conversion(op: Op, mode: _Mode, src: Place, output: str, bursts: int) -> tuple[list[Region], Convert]:
    layout = op.target.registers["deqscale"].layout
    assert layout is not None
    tables, relu, word = [], mode.relu, op.register("deqscale") if mode.entry else 0
    if mode.table:
        relu = bool(word & _TABLE_RELU)
        place = op.place("ubuf", _BLOCK * (word & _TABLE_ADDRESS), "the table at DEQSCALE")
        tables.append(place.region((bursts if mode.entry == "uint64" else 1, 1, SIDE), dtype=mode.entry))
    elif mode.entry == "uint64":
        relu = bool(layout.decode(word)["relu"])
    scalar = np.array([word], np.uint64).view(mode.entry or np.uint64)[:1]
    convert = converter(op, output, relu and output != "half")

    def apply(values: Array, entries: Array = scalar) -> Array:
        values = floats.widen(values, src.dtype)
        if mode.entry == "float16":
            values = values.astype(np.float32) * floats.widen(entries, half)
        results = convert(values, Parameters(entries, layout, whole_scale=True) if mode.entry == "uint64" else None)
        return floats.relu(results) if relu and output == "half" else results  # after the scale, which may be negative

    return tables, apply


def broadcast(op: Op, *, dst: Place, src: Place, n_burst: int, len_burst: int, src_gap: int, dst_gap: int) -> Effect:
    source, target = _rows(op, src, n_burst, len_burst, src_gap), _rows(op, dst, n_burst, len_burst * SIDE, dst_gap)

    def repeat(rows: Array) -> Array:
        return np.repeat(rows, SIDE, axis=1)

    return Effect([source], [target], repeat, repeat)
