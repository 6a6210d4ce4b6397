"""The fixpipe's quantisation and ReLU modes: which types each takes, and where its parameters come from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place, Region
from cceinterp._semantics.cube.quantisation import (
    Convert,
    Parameters,
    check_coefficient,
    coefficient,
    converter,
    output_of,
)
from cceinterp._spec.loader import enums

_NORMAL_RELU, _LEAKY_RELU, _PRELU = 1, 2, 3
_SLOPED_OUTPUTS = "half", "b8", "b4"


@dataclass(frozen=True)
class Conversion:
    """`apply` takes the matrices and then the array of each of `tables`, which has an entry for each column."""

    tables: list[Region]
    apply: Convert


def conversion(
    op: Op,
    dst: Place,
    src: Place,
    n: int,
    quant_pre: int,
    relu_pre: int,
    modes: Mapping[str, str],
    packed: bool,
    shifts: bool,
) -> Conversion:
    """`modes` gives for each enumerator the source type, the output, and "scalar" or "vector" if it has parameters.

    A narrow float's rounding mode comes last. `shifts` says whether the chip heeds the parameters' shift.
    """
    output = "b4" if packed else output_of(dst.dtype)
    origin, rounding = _mode(op, src.dtype.name, output, quant_pre, modes)
    layout = op.target.registers["quant_pre"].layout
    assert layout is not None
    tables: list[Region] = []
    scalar = alpha = None
    if origin == "scalar":
        scalar = Parameters(np.array([op.register("quant_pre")], np.uint64), layout, shifts=shifts)
        if output != "int16":
            check_coefficient(op, op.fields("quant_pre")["scale"], "set_quant_pre")
    elif origin == "vector":
        scales = op.place("fbuf", 128 * op.fields("fpc")["quant_pre_addr"], "the quantisation vector")
        tables.append(scales.region((n,), dtype=np.uint64))
    if relu_pre == _LEAKY_RELU:
        check_coefficient(op, op.register("lrelu_alpha"), "set_lrelu_alpha")
        alpha = coefficient(np.array([op.register("lrelu_alpha")], np.uint32))
    elif relu_pre == _PRELU:
        slopes = op.place("fbuf", 64 * op.fields("fpc")["relu_pre_addr"], "the PReLU vector")
        tables.append(slopes.region((n,), dtype=np.uint32))
    if relu_pre > _NORMAL_RELU and output not in _SLOPED_OUTPUTS:
        message = f"{op.name} has leaky ReLU and PReLU only for half, 8-bit and 4-bit output, not for {output}"
        raise Fault("operand", message, "use ReLU mode 0 or 1 here, and apply the slope in the vector unit")
    convert = converter(op, output, relu_pre == _NORMAL_RELU, rounding)

    def apply(values: Array, *entries: Array) -> Array:
        parameters = Parameters(entries[0], layout, shifts=shifts) if origin == "vector" else scalar
        return convert(values, parameters, coefficient(entries[-1]) if relu_pre == _PRELU else alpha)

    return Conversion(tables, apply)


def _mode(op: Op, source: str, output: str, quant_pre: int, modes: Mapping[str, str]) -> list[str]:
    """Where its parameters are, and its rounding."""
    numbers = enums()["QuantMode_t"]
    rows = {name: [*row.split(), "", ""] for name, row in modes.items()}
    rows["NoQuant"] = [source, source, "", ""]
    fitting = [name for name, row in rows.items() if row[:2] == [source, output]]
    hint = f"for {source} to {output}, pass {listing(fitting, 'or')} as the quantisation mode"
    name = next((name for name in rows if numbers[name] == quant_pre), None)
    if name is None:
        message = f"quantisation mode {quant_pre} of {op.name} is not modelled on {op.target.name}"
        raise Fault("unsupported", message, hint)
    if name not in fitting:
        does = "converts nothing" if name == "NoQuant" else f"converts {rows[name][0]} to {rows[name][1]}"
        raise Fault("operand", f"{op.name} copies {source} to {output}, but its quantisation mode {name} {does}", hint)
    return rows[name][2:4]
