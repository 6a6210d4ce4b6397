"""What the host's functions are asked, and what their answers have to satisfy."""

from __future__ import annotations

from typing import Any, NamedTuple

from cceinterp._diagnostics.finding import Fault
from cceinterp._operators.arguments import OperatorCall, apply_column, choose_column
from cceinterp._operators.host.session import HostSession, HostStep
from cceinterp._operators.numbering import dtype_name

_MOST_DIMENSIONS = 25


class TilingResult(NamedTuple):
    key: int
    blocks: int
    workspace: int
    data: bytes
    fields: dict[str, Any]


def infer(session: HostSession, call: OperatorCall) -> int:
    """Gives every output a type and a shape. It returns the column of the definition."""
    column = choose_column(call)
    unknown = [tensor for tensor in call.results if tensor.array is None]
    apply_column(call, column)
    if not unknown:
        return column
    if answer := session.ask(HostStep.DTYPES, call)[0]:
        for tensor, (dtype, _) in zip(call.results, answer[0], strict=True):
            tensor.dtype = dtype_name(dtype) if tensor.array is None else tensor.dtype
        try:
            apply_column(call, column := choose_column(call))
        except Fault as fault:
            hint = "mend the function, or pass the outputs as out="
            raise Fault("tiling", f"after the type inference, {fault.message}", hint) from None
    if answer := session.ask(HostStep.SHAPES, call)[0]:
        for tensor, (_, shape) in zip(call.results, answer[0], strict=True):
            tensor.shape = tuple(shape) if tensor.array is None else tensor.shape
    for slot in call.outputs:
        for tensor, leader in zip(slot, call.input(slot[0].definition.shape_of) if slot else (), strict=False):
            tensor.shape = leader.shape if tensor.shape is None else tensor.shape
    for tensor in unknown:
        if tensor.shape is None:
            message = f"{call.definition.name} infers no shape for its output {tensor.label}"
            raise Fault("operand", message, "pass the outputs as out=, as in out=ci.empty(shape, dtype)")
        if min(tensor.shape, default=0) < 0 or len(tensor.shape) > _MOST_DIMENSIONS:
            message = f"the shape inference of {call.definition.name} gives {tensor.label} the shape {tensor.shape}"
            raise Fault("tiling", message, "if it cannot know the shape, pass the outputs as out=")
    return column


def tile(session: HostSession, call: OperatorCall) -> TilingResult:
    name = call.definition.name
    answer, data = session.ask(HostStep.TILING, call)
    if answer is None:
        raise Fault(
            "tiling", f"{name} has no tiling function", "give it one with AICore().SetTiling or IMPL_OP_OPTILING"
        )
    key, blocks, workspace, size, shown = answer
    if size > len(data):
        message = f"the tiling function of {name} gives its data a size of {size:,} bytes, above the capacity"
        raise Fault("tiling", message, "pass tiling.GetDataSize() to SetDataSize")
    if not blocks:
        hint = "call SetBlockDim with 1 or more, whatever the shape"
        raise Fault("tiling", f"the tiling function of {name} asks for 0 blocks", hint)
    fields = _values(shown) if shown and data else {"bytes": list(data)} if data else {}
    return TilingResult(key, blocks, workspace, data, fields)


def members(shown: dict[str, Any]) -> list[tuple[str, str, Any]]:
    """The name, type and value of each field of a struct. The macros hide a number or an array behind an underscore."""
    suffix = "_" * ("macros" in shown)
    return [(n if isinstance(value, dict) else n.removesuffix(suffix), t, value) for n, t, value in shown["fields"]]


def _values(shown: Any) -> Any:
    if isinstance(shown, dict):
        return {name: _values(value) for name, _, value in members(shown)}
    return [_values(item) for item in shown] if isinstance(shown, list) else shown
