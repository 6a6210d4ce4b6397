"""Builds the kernel for one set of types and one tiling key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from cceinterp._cxx.build.source import Source
from cceinterp._cxx.errors import error_at, refusal
from cceinterp._cxx.module import kernels_of
from cceinterp._cxx.program import Entry
from cceinterp._diagnostics.finding import Fault, listing, plural
from cceinterp._diagnostics.sources import display_path
from cceinterp._host.kernel import Kernel
from cceinterp._operators.arguments import format_in
from cceinterp._operators.definition import OperatorDefinition
from cceinterp._operators.kernel import prelude
from cceinterp._operators.kernel.survey import Survey
from cceinterp._operators.kernel.templates import instance_for
from cceinterp._operators.project import function_for, kernel_names

_KEYS_SHOWN = 12
_NO_STRUCT = "REGISTER_TILING_DATA_CLASS_or_REGISTER_TILING_DEFAULT_is_missing"  # the compiler's message names it
_NO_DEFAULT_KIND = "#undef KERNEL_TASK_TYPE_DEFAULT\n#define KERNEL_TASK_TYPE_DEFAULT(type)\n"


class OperatorKernel(NamedTuple):
    kernel: Kernel
    reads_tiling: bool


def build_kernel(
    source: Source,
    definition: OperatorDefinition,
    layouts: Sequence[list[Any]],
    typing: prelude.Typing,
    key: int,
    auto_sync: bool | None,
) -> OperatorKernel:
    macros = prelude.kept("call.h", prelude.call_macros(typing, key))
    survey = Survey(source, macros)
    function = function_for(definition, kernel_names(survey.code))
    instance = instance_for(survey.code, key, definition.name) if survey.is_whole else None
    if function and not instance:
        _check_key(survey.keys, key, definition.name, function)

    kind = (instance and instance.kind) or survey.stated_kind(key)
    text = _tiling_text(source, definition, layouts, (instance and instance.struct) or survey.own_struct)
    header = prelude.kept("tiling.h", text + _NO_DEFAULT_KIND * bool(kind))
    options = (*source.options, "-DHAVE_WORKSPACE", "-DHAVE_TILING", "-include", str(macros), "-include", str(header))
    source = source._replace(options=options)
    if instance and function:
        request = f'extern "C" auto *const __cce_requested = &{function}<{", ".join(instance.arguments)}>;'
        source = source._replace(appended=f'\n# 1 "<request>"\n{request}\n')

    built = kernels_of(source, kind or (None if survey.may_use_cube else "vector"), auto_sync)
    kernels = {entry.name.partition("<")[0].rpartition("::")[2]: (entry, kernel) for entry, kernel in built}
    if (name := function_for(definition, list(kernels))) is None:
        message = f"{display_path(str(source.path))} has no __global__ function for {definition.name}"
        raise refusal(message, "name it after the operator, in lower case with underscores")
    _check_parameters(kernels[name][0], definition)
    return OperatorKernel(kernels[name][1], "GET_TILING_DATA" in survey.code)


def _tiling_text(source: Source, definition: OperatorDefinition, layouts: Sequence[list[Any]], own: str | None) -> str:
    """`own` is the struct that the kernel names, if it does."""
    if own is not None:
        return prelude.tiling_macros(own or _NO_STRUCT)
    registered = {name: struct.rpartition("::")[2] for name, struct, _, _ in layouts}
    return prelude.tiling_macros(registered.get(definition.name) or _NO_STRUCT) + prelude.structs(
        layouts, source.toolkit
    )


def typical_prelude(source: Source, definition: OperatorDefinition, layouts: Sequence[list[Any]]) -> str:
    """For an editor: what comes before the kernel with the first of its types, and key 0."""
    tensors = (each for each in (*definition.outputs, *definition.inputs) if each.dtypes)
    macros = prelude.call_macros(tuple((each.name.upper(), each.dtypes[0], format_in(each, 0)) for each in tensors), 0)
    return macros + _tiling_text(source, definition, layouts, Survey(source, prelude.kept("call.h", macros)).own_struct)


def _check_key(keys: set[int] | None, key: int, operator: str, function: str) -> None:
    """The vendor builds one entry for each key that the kernel tests, or one for key 0 if it tests none."""
    if keys is not None and key not in (keys or {0}):
        shown = [*sorted(keys)[:_KEYS_SHOWN], *["others"] * (len(keys) > _KEYS_SHOWN)]
        has = f"it has {listing(shown)}" if keys else "without any, the key has to be 0"
        message = f"the tiling function of {operator} sets the key {key}, but {function} has no branch for it"
        raise Fault("tiling", message, f"add `if (TILING_KEY_IS({key}))`, or set another key: {has}")


def _check_parameters(entry: Entry, definition: OperatorDefinition) -> None:
    names = [each.name for each in (*definition.inputs, *definition.outputs)]
    names += [*["shape_out"] * any(each.shaped_by_kernel for each in definition.outputs), "workspace", "tiling"]
    if len(entry.parameters) != len(names) or any(each.kind != "pointer" for each in entry.parameters):
        has = f"has {plural(len(entry.parameters), 'parameter')}"
        message = f"{entry.name} {has}, but the definition of {definition.name} gives it {len(names)} pointers"
        raise error_at(entry.where.file, entry.where.line, 0, message, f"declare them as GM_ADDR {', '.join(names)}")
