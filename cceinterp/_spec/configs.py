"""Packed configs by the name of the intrinsic that takes them."""

from __future__ import annotations

import operator
from functools import cache
from typing import Any

from cceinterp._diagnostics.finding import brief, listing, suggestion
from cceinterp._spec.layout import RESERVED, ConfigLayout
from cceinterp._spec.loader import DEFAULT_TARGET, load_target, target_names


@cache
def _layouts(target: str) -> dict[str, ConfigLayout]:
    """A register instruction has no config, so its name gives that of the instruction on UB that it succeeds."""
    older = load_target(DEFAULT_TARGET).intrinsics
    intrinsics = load_target(target).intrinsics.items()
    return {
        f"{intrinsic.name}.{suffix}".rstrip("."): layout
        for intrinsic in (older.get(name, each) if each.in_function else each for name, each in intrinsics)
        for suffix, layout in intrinsic.layouts.items()
    }


def find_layout(name: str, target: str | None = None) -> ConfigLayout:
    """Without a target, the first that has a config of this name."""
    if target is not None and not (isinstance(target, str) and target in target_names()):
        raise ValueError(f"there is no target {brief(target)}; the targets are {listing(target_names())}")
    if not isinstance(name, str):
        raise TypeError(f"a packed config is named by a string such as 'set_nd_para', not {brief(name)}")
    for candidate in (target,) if target else target_names():
        if name in (layouts := _layouts(candidate)):
            return layouts[name]
        if words := [word for word in layouts if word.startswith(f"{name}.")]:
            raise ValueError(f"{name} takes several packed words: name {listing(words, 'or')}")
    target = target or DEFAULT_TARGET
    if name in load_target(target).intrinsics:
        raise ValueError(f"{name} takes no packed config on {target}")
    raise ValueError(f"{target} has no packed config {brief(name)}.{suggestion(name, _layouts(target))}")


def _integer(name: str, value: Any) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {brief(value)}") from None
    if not -(2**63) <= number < 2**64:
        raise ValueError(f"{name} is {brief(number)}, which does not fit in 64 bits")
    return int(number)


def decode(name: str, value: int, *, target: str | None = None) -> dict[str, int]:
    """The fields of a packed config. Stray bits outside them, if there are any, are under "reserved"."""
    layout, word = find_layout(name, target), _integer("the value", value) % 2**64
    reserved = layout.reserved(word)
    return layout.decode(word) | ({RESERVED: reserved} if reserved else {})


def encode(name: str, /, *, target: str | None = None, **fields: int) -> int:
    """A packed config from its fields; those left out are zero."""
    return pack(name, target, fields)


def pack(name: str, target: str | None, fields: dict[str, int]) -> int:
    layout = find_layout(name, target)
    known = [field.name for field in layout.fields]
    for field in fields.keys() - {*known, RESERVED}:
        raise ValueError(f"{name} has no field {brief(field)}.{suggestion(field, known)} It has {listing(known)}.")
    values = {field: _integer(field, value) for field, value in fields.items()}
    return layout.encode(values, values.get(RESERVED, 0))
