"""An operator's definition, from the calls that its OpDef made. cce_definition.h notes them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from cceinterp._operators.numbering import FORMATS, dtype_name

Part = dict[str, Any]  # by method: its last argument, or the parts that it made, by name
_KINDS = {0: "optional", 1: "optional", 3: "dynamic"}  # by ops::Option
_ALL, _DTYPE, _FORMAT, _SHAPE = range(4)  # ops::FollowType
_CHIPS = {
    "dav-c220": ("ascend910b", "ascend910_93"),
    "dav-m200": ("ascend310p",),
    "dav-3510": ("ascend950", "ascend910_95"),
}
_ATTRIBUTE_TYPES = {"ListBool": "list_bool", "ListFloat": "list_float", "ListInt": "list_int"}
_ATTRIBUTE_TYPES["ListListInt"] = "list_list_int"


class TensorDefinition(NamedTuple):
    """An input or an output. The lists of all of them are read by column, unless one is marked as free."""

    name: str
    kind: str  # "required", "optional" or "dynamic", which is a list of tensors
    dtypes: tuple[str, ...]
    free_dtype: bool
    formats: tuple[str, ...]
    free_format: bool
    dtype_of: str | None  # the input that it follows
    shape_of: str | None
    is_read: bool  # whether the host's functions are given its values
    is_scalar: bool
    initial: tuple[float, ...]  # what it is filled with first: one value, or one for each column
    shaped_by_kernel: bool


class AttributeDefinition(NamedTuple):
    name: str
    type: str  # "bool", "int", "float", "string", or one of the first three after "list_", or "list_list_int"
    required: bool
    default: Any


class OperatorDefinition(NamedTuple):
    name: str
    inputs: tuple[TensorDefinition, ...]
    outputs: tuple[TensorDefinition, ...]
    attributes: tuple[AttributeDefinition, ...]
    kernel_file: str | None  # its stem, where the definition names it
    kernel_function: str | None
    launches_if_empty: bool
    communicates: bool
    infers_shapes: bool


def definitions(notes: Iterable[list[Any]], target: str) -> dict[str, OperatorDefinition]:
    operators = _replayed(notes).items()
    return {name: _operator(name, part, target) for name, part in operators if {"Input", "Output"} & part.keys()}


def _replayed(notes: Iterable[list[Any]]) -> dict[str, Part]:
    parts: dict[int, Part] = {}
    for number, method, first, second, made in notes:
        part = parts.setdefault(number, {})
        if method in ("Operator", "Input", "Output", "Attr"):
            parts[made] = part.setdefault(method, {}).setdefault(first, {})
        elif method == "Copy":
            parts[number] = deepcopy(parts.get(first, {}))
        elif method in ("AddConfig", "ExtendCfgInfo"):
            part.setdefault(method, {})[first] = deepcopy(parts.get(second, {})) if method == "AddConfig" else second
        elif method == "Reads":
            part.setdefault(method, []).extend(first)
        else:
            part.pop({"DataType": "DataTypeList", "Format": "FormatList"}.get(method, ""), None)
            part[method] = (first, second) if method in ("Follow", "Kind") else first
    return parts.get(0, {}).get("Operator", {})


def _operator(name: str, part: Part, target: str) -> OperatorDefinition:
    configs = part.get("AddConfig", {})
    config: Part = next((configs[chip] for chip in _CHIPS[target] if chip in configs), {})
    inputs, outputs = (dict(_for_chip(part.get(side, {}), config.get(side, {}))) for side in ("Input", "Output"))
    read = [name for n, name in enumerate(inputs) if n in part.get("Reads", ())]
    extended = config.get("ExtendCfgInfo", {})
    return OperatorDefinition(
        name,
        tuple(_tensor(name, each, inputs, name in read) for name, each in inputs.items()),
        tuple(_tensor(name, each, inputs, False) for name, each in outputs.items()),
        tuple(_attribute(*item) for item in part.get("Attr", {}).items()),
        extended.get("opFile.value"),
        extended.get("opInterface.value"),
        part.get("LaunchWithZeroEleOutputTensors", False),
        "HcclGroup" in part,
        "InferShape" in part or all(n in inputs or _followed(each, inputs, _SHAPE) for n, each in outputs.items()),
    )


def _for_chip(common: dict[str, Part], special: dict[str, Part]) -> Iterator[tuple[str, Part]]:
    for name in common | special:
        own = special.get(name, {})
        yield (
            name,
            {key: value for key, value in common.get(name, {}).items() if key.removesuffix("List") not in own} | own,
        )


def _followed(part: Part, inputs: dict[str, Part], what: int) -> str | None:
    """The input at the end of a chain of Follow."""
    name = None
    for _ in inputs:
        leader, kind = part.get("Follow", (None, None))
        if leader not in inputs or kind not in (_ALL, what):
            break
        name, part = leader, inputs[leader]
    return name


def _tensor(name: str, part: Part, inputs: dict[str, Part], is_read: bool) -> TensorDefinition:
    dtype_of = _followed(part, inputs, _DTYPE)
    typed, formatted = inputs.get(dtype_of or "", part), inputs.get(_followed(part, inputs, _FORMAT) or "", part)
    return TensorDefinition(
        name,
        _KINDS.get(part.get("ParamType", 2), "required"),
        tuple(map(dtype_name, typed.get("DataTypeList") or typed.get("DataType") or ())),
        "DataTypeList" in typed,
        tuple(FORMATS.get(each, "FORMAT_ND") for each in formatted.get("FormatList") or formatted.get("Format") or ()),
        "FormatList" in formatted,
        dtype_of,
        _followed(part, inputs, _SHAPE),
        is_read or bool(part.get("ValueDepend")),
        "Scalar" in part,
        tuple(part.get("InitValue", ())),
        "OutputShapeDependOnCompute" in part,
    )


def _attribute(name: str, part: Part) -> AttributeDefinition:
    kind, default = part.get("Kind", ("Int", None))
    required = part.get("AttrType", 2) not in _KINDS
    return AttributeDefinition(name, _ATTRIBUTE_TYPES.get(kind, kind.lower()), required, default)
