"""A kernel template whose arguments the tiling key encodes, as ASCENDC_TPL_ARGS_DECL lays them out."""

from __future__ import annotations

import re
from typing import NamedTuple

from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._operators.kernel.survey import integer, kind_named, uses

# By the number that template_argument.h gives each.
_KERNEL_TYPES = {"AIV_ONLY": 0, "AIC_ONLY": 1, "MIX_AIV_1_0": 4, "MIX_AIC_1_0": 5, "MIX_AIC_1_1": 6, "MIX_AIC_1_2": 7}
_NAMES = {f"ASCENDC_TPL_{name}": number for name, number in _KERNEL_TYPES.items()}
_NAMES |= {f"ASCENDC_TPL_{bits}_BW": bits for bits in (1, 2, 4, 8)}


class TemplateInstance(NamedTuple):
    arguments: list[str]
    kind: str | None
    struct: str | None


def _number(text: str) -> int:
    if (number := _NAMES.get(text, integer(text))) is None:
        hint = "write a number, or a macro for one"
        raise Fault("unsupported", f"{text[:80]} in the kernel's template arguments is not a plain number", hint)
    return number


def _integers(mode: str, *rest: str) -> list[int]:
    """A list, or a count of ranges with their ends and then a list."""
    numbers = [*map(_number, rest)]
    if mode.endswith("LIST") or not numbers:
        return numbers
    end = 1 + 2 * numbers[0]
    ranges = zip(numbers[1:end:2], numbers[2:end:2], strict=False)
    return [n for low, high in ranges for n in range(low, min(high, low + 65535) + 1)] + numbers[end:]


def _selects(selection: str, values: dict[str, int]) -> bool:
    for macro, (name, *rest) in uses(
        r"ASCENDC_TPL_(?:DTYPE|DATATYPE|FORMAT|UINT|BOOL|SHARED_KERNEL_TYPE)_SEL", selection
    ):
        if values.get(name) not in (_integers(*rest) if "UINT" in macro else map(_number, rest)):
            return False
    return True


def instance_for(code: str, key: int, operator: str) -> TemplateInstance | None:
    """None if the kernel declares no such arguments."""
    declared = next((arguments for _, arguments in uses("ASCENDC_TPL_ARGS_DECL", code)), None)
    if declared is None:
        return None
    values, arguments, kinds, left = dict[str, int](), list[str](), list[int](), key
    for macro, (name, *rest) in uses(r"ASCENDC_TPL_\w+_DECL", " ".join(declared)):
        left, value = divmod(left, 1 << (_number(rest[0]) if "UINT" in macro else 1 if "BOOL" in macro else 8))
        if "UINT" in macro:
            value = next(iter(_integers(*rest[1:])[value:]), -1)
        values[name] = value
        arguments.append(f"TypeFromId<{value}>::type" if "DATATYPE" in macro else str(value))
        kinds += [value] * ("KERNEL_TYPE" in macro)
    selections = (" ".join(parts) for _, parts in uses("ASCENDC_TPL_ARGS_SEL", code))
    chosen = None if left else next((selection for selection in selections if _selects(selection, values)), None)
    if chosen is None:
        meaning = "" if left or not values else f" ({listing([f'{name}={n}' for name, n in values.items()])})"
        message = f"the tiling function of {operator} sets the key {key}{meaning}, which ASCENDC_TPL_SEL does not list"
        raise Fault("tiling", message, "add that choice of template arguments, or pass others to GET_TPL_TILING_KEY")
    kinds += [_number(named[0]) for _, named in uses("ASCENDC_TPL_KERNEL_TYPE_SEL", chosen)]
    kind = next((kind_named(name) for name, number in _KERNEL_TYPES.items() if number in kinds[:1]), None)
    struct = re.search(r"ASCENDC_TPL_TILING_STRUCT_SEL\s*\(([^()]*)\)", chosen)
    return TemplateInstance(arguments, kind, struct[1] if struct else None)
