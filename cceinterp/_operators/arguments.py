"""Matches the arguments of a call to an operator's definition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cceinterp._diagnostics.finding import Fault, brief, listing, plural, suggestion
from cceinterp._operators.attributes import packed
from cceinterp._operators.definition import OperatorDefinition, TensorDefinition
from cceinterp._operators.tensors import CallTensor, Slots, given_tensor, numpy_dtype

_CHOICES_SHOWN = 8


class OperatorCall(NamedTuple):
    definition: OperatorDefinition
    inputs: Slots
    outputs: Slots
    attributes: list[bytes]

    @property
    def tensors(self) -> list[CallTensor]:
        return [tensor for slot in (*self.inputs, *self.outputs) for tensor in slot]

    @property
    def results(self) -> list[CallTensor]:
        return [tensor for slot in self.outputs for tensor in slot]

    def input(self, name: str | None) -> list[CallTensor]:
        return next((slot for slot in self.inputs if slot and slot[0].definition.name == name), [])


def _shown(default: Any) -> str:
    return "..." if default is None else str(np.float32(default)) if isinstance(default, float) else brief(default)


def signature(definition: OperatorDefinition) -> str:
    inputs = [each.name + {"optional": "=None", "dynamic": "=[...]"}.get(each.kind, "") for each in definition.inputs]
    attributes = [f"{each.name}={_shown(each.default)}" for each in definition.attributes]
    outputs = ", ".join(each.name for each in definition.outputs)
    return f"{definition.name}({', '.join(inputs + attributes)}) -> {outputs or 'nothing'}"


def bind(definition: OperatorDefinition, args: Sequence[Any], named: dict[str, Any], out: Any) -> OperatorCall:
    names, hint = [each.name for each in definition.inputs], f"it is {signature(definition)}"
    if len(args) > len(names):
        message = f"{definition.name} takes {plural(len(names), 'input')}, but is given {len(args)}"
        raise Fault("operand", message, f"{hint}; attributes go by name")
    known = names + [each.name for each in definition.attributes]
    for name in named:
        if name in names[: len(args)]:
            raise Fault("operand", f"the input {name} of {definition.name} is given twice", hint)
        if name not in known:
            raise Fault("operand", f"{definition.name} has no attribute {name}.{suggestion(name, known)}", hint)
    values = named | dict(zip(names, args, strict=False))
    written = {each.name for each in definition.outputs}
    inputs = [_slot(each, values.get(each.name), each.name in written) for each in definition.inputs]
    for each, slot in zip(definition.inputs, inputs, strict=True):
        if not slot and each.kind == "required":
            raise Fault("operand", f"{definition.name} needs its input {each.name}", hint, operand=each.name)
    attributes = [packed(each, named.get(each.name), definition.name) for each in definition.attributes]
    call = OperatorCall(definition, inputs, [], attributes)
    call.outputs.extend(_outputs(call, out))
    return call


def _slot(definition: TensorDefinition, value: Any, is_written: bool) -> list[CallTensor]:
    name = definition.name
    if value is None:
        return []
    if definition.kind != "dynamic":
        if (definition.is_scalar or definition.is_read) and type(value) in (bool, int, float, list, tuple):
            value = _from_numbers(definition, value)
        return [given_tensor(definition, name, value, is_written)]
    if not isinstance(value, list | tuple):
        message = f"{name} is a list of tensors, but is given {brief(value)}"
        raise Fault("operand", message, "pass a list, as in [a, b]", operand=name)
    return [given_tensor(definition, f"{name}[{n}]", item, is_written) for n, item in enumerate(value)]


def _from_numbers(definition: TensorDefinition, value: Any) -> Any:
    """They take the definition's type, where it has only one of their kind, or the widest."""
    try:
        kind = "f" if np.array(value).dtype.kind == "f" else "iubf"
        types = [numpy_dtype(name, definition.name) for name in definition.dtypes]
        fitting = sorted((each for each in types if each.kind in kind), key=lambda t: (t.kind == "f", -t.itemsize))
        return np.array(value, fitting[0])
    except (ValueError, TypeError, OverflowError, IndexError):
        return value


def _outputs(call: OperatorCall, out: Any) -> Iterator[list[CallTensor]]:
    """An output that is named like an input is that input."""
    outputs = call.definition.outputs
    is_one_list = [each.kind for each in outputs] == ["dynamic"] and not (
        isinstance(out, list | tuple) and len(out) == 1 and isinstance(out[0], list | tuple)
    )
    given = list(out) if isinstance(out, list | tuple) and not is_one_list else [out]
    if out is not None and len(given) != len(outputs):
        message = f"{call.definition.name} has {plural(len(outputs), 'output')}, but out has {len(given)}"
        raise Fault("operand", message, f"it is {signature(call.definition)}; None stands for one that is inferred")
    lists = [slot for slot in call.inputs if slot and slot[0].definition.kind == "dynamic"]
    for each, value in zip(outputs, [None] * len(outputs) if out is None else given, strict=True):
        if any(each.name == other.name for other in call.definition.inputs):
            yield [replace(tensor, definition=each) for tensor in call.input(each.name)]
        elif value is not None or (out is not None and each.kind == "optional"):
            yield _slot(each, value, True)
        elif each.kind != "dynamic":
            yield [CallTensor(each, each.name)]
        elif lists:
            yield [CallTensor(each, f"{each.name}[{n}]") for n in range(len(call.input(each.shape_of) or lists[0]))]
        else:
            raise Fault("operand", f"nothing says how many tensors {each.name} has", "pass them as a list in out=")


def _column_of(items: Sequence[Any], is_free: bool, column: int) -> Sequence[Any]:
    return items if is_free or len(items) == 1 else items[column : column + 1]


def _fits(tensor: CallTensor, column: int, call: OperatorCall) -> bool:
    definition = tensor.definition
    if leader := call.input(definition.dtype_of):
        return tensor.dtype in (None, leader[0].dtype)
    allowed = _column_of(definition.dtypes, definition.free_dtype, column)
    return tensor.dtype is None or not definition.dtypes or tensor.dtype in allowed


def format_in(definition: TensorDefinition, column: int) -> str:
    allowed = _column_of(definition.formats, definition.free_format, column)
    return "FORMAT_ND" if "FORMAT_ND" in allowed or not allowed else allowed[0]


def choose_column(call: OperatorCall) -> int:
    """The column of the definition that has the types known so far, with as many tensors in FORMAT_ND as can be."""
    tensors = call.tensors
    count = max([1, *(len(tensor.definition.dtypes) for tensor in tensors if not tensor.definition.free_dtype)])
    if columns := [n for n in range(count) if all(_fits(tensor, n, call) for tensor in tensors)]:
        return min(columns, key=lambda n: sum(format_in(tensor.definition, n) != "FORMAT_ND" for tensor in tensors))
    name, hint = call.definition.name, "convert with .astype(...) or .to(...), or add the types to the definition"
    for tensor in tensors:
        if tensor.dtype and (listed := dict.fromkeys(tensor.definition.dtypes)) and tensor.dtype not in listed:
            message = f"{tensor.label} is {tensor.dtype}, but the definition of {name} lists {listing(listed, 'or')}"
            raise Fault("dtype", message, hint, operand=tensor.label)
    known = [tensor for tensor in tensors if tensor.dtype]
    rows = ([_column_of(t.definition.dtypes, t.definition.free_dtype, n) for t in known] for n in range(count))
    choices = list(dict.fromkeys(f"({', '.join('|'.join(cell) or 'any' for cell in row)})" for row in rows))
    shown = listing(choices[:_CHOICES_SHOWN] + ["others"] * (len(choices) > _CHOICES_SHOWN), "or")
    given = listing([f"{tensor.label} as {tensor.dtype}" for tensor in known])
    raise Fault("dtype", f"the definition of {name} does not list {given}", f"it lists {shown}")


def dtype_in(call: OperatorCall, definition: TensorDefinition, column: int) -> str | None:
    """Where the column leaves a choice, it is the type of the input that it follows, or of the first."""
    allowed = _column_of(definition.dtypes, definition.free_dtype, column)
    like = next((tensor.dtype for tensor in call.input(definition.dtype_of) or call.tensors), None)
    return like if like in allowed or not allowed else allowed[0]


def apply_column(call: OperatorCall, column: int) -> None:
    """Gives each tensor its format, and a type if it has none yet."""
    for tensor in call.tensors:
        tensor.dtype = tensor.dtype or dtype_in(call, tensor.definition, column)
        tensor.format = format_in(tensor.definition, column)
