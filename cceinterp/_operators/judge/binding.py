"""Calls an operator with the inputs, weights and settings of a reference."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from cceinterp._diagnostics.finding import KernelError, listing, plural
from cceinterp._host.api import empty
from cceinterp._memory.dtypes import as_dtype
from cceinterp._operators.judge.reference import Reference, UsersCodeError, as_list, explained, is_tensor, load_module
from cceinterp._operators.operator import Operator

_FILE, _FUNCTION = "binding.py", "call_operator"
ADVICE = f"say how to call it with {_FUNCTION}(op, model, *inputs) in its {_FILE}"


def _plain(name: str) -> str:
    """So that `conv.weight`, `conv_weight` and `convWeight` are one name."""
    return name.replace("_", "").replace(".", "").lower()


def _weights(model: Any) -> dict[str, Any]:
    if hasattr(model, "named_parameters"):
        return {name: tensor.detach() for name, tensor in (*model.named_parameters(), *model.named_buffers())}
    return {name: value for name, value in getattr(model, "__dict__", {}).items() if is_tensor(value)}


def _is_input(value: Any) -> bool:
    return is_tensor(value) or (isinstance(value, list | tuple) and bool(value) and all(map(is_tensor, value)))


def _inputs(op: Operator, reference: Reference) -> list[Any]:
    """The reference's own come first. The other inputs take the weights: by name, and the rest in order."""
    definition, given = op._definition, list(filter(_is_input, reference.inputs))
    weights = {_plain(name): weight for name, weight in _weights(reference.model).items()}
    offer = f"the reference has {plural(len(given), 'input')} and {plural(len(weights), 'weight')}"
    further = definition.inputs[len(given) :]
    named = {each.name: weights.pop(_plain(each.name)) for each in further if _plain(each.name) in weights}
    rest = iter(weights.values())
    given += [named[each.name] if each.name in named else next(rest, None) for each in further]
    if len(given) > len(definition.inputs) or any(
        value is None and each.kind == "required" for value, each in zip(given, definition.inputs, strict=True)
    ):
        takes = listing([each.name for each in definition.inputs] or ["no input"])
        raise UsersCodeError(f"{definition.name} takes {takes}, but {offer}; {ADVICE}")
    return given


def _attributes(op: Operator, reference: Reference) -> dict[str, Any]:
    members = getattr(reference.model, "__dict__", {})
    known = {_plain(name): value for name, value in (members | reference.named).items() if not is_tensor(value)}
    found = {each.name: known.get(_plain(each.name)) for each in op._definition.attributes}
    if missing := [each.name for each in op._definition.attributes if each.required and found[each.name] is None]:
        raise UsersCodeError(f"the reference has no value for the attribute {listing(missing)}; {ADVICE}")
    return {name: value for name, value in found.items() if value is not None}


def _blank(like: Any) -> Any:
    return empty(tuple(like.shape), as_dtype(str(like.dtype).removeprefix("torch.")))


def _by_definition(op: Operator, reference: Reference) -> Any:
    out = None if op._definition.infers_shapes else [_blank(each) for each in reference.expected]
    return op(*_inputs(op, reference), out=out, **_attributes(op, reference))


def _by_function(function: Callable[..., Any], file: Path, op: Operator, reference: Reference) -> Any:
    try:
        return function(op, reference.model, *reference.inputs)
    except (KernelError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise explained(error, file) from None


def binding_for(folder: Path, op: Operator, reference: Reference) -> Callable[[], list[Any]]:
    """The folder's own function, else the reference's, else a call that follows the operator's definition."""
    module = load_module(folder / _FILE) if folder.joinpath(_FILE).exists() else reference.module
    if function := getattr(module, _FUNCTION, None):
        call = partial(_by_function, function, Path(str(module.__file__)), op, reference)
    elif module is reference.module:
        call = partial(_by_definition, op, reference)
    else:
        raise UsersCodeError(f"its {_FILE} has no {_FUNCTION}(op, model, *inputs)")
    return lambda: as_list(call())
