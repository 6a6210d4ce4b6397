"""The C enumerators, as ints that know their name and their enum."""

from __future__ import annotations

from cceinterp._spec.index import ENUMS


class Enumerator(int):
    name: str
    enum: str

    def __repr__(self) -> str:
        return self.name

    __str__ = int.__repr__

    def __reduce__(self) -> tuple[type[int], tuple[int]]:
        return int, (int(self),)


def _members(enum: str, values: dict[str, int]) -> dict[str, Enumerator]:
    kind = type(enum, (Enumerator,), {"enum": enum})  # a class per enum, since plans are cached by argument type
    members = {name: kind(value) for name, value in values.items()}
    for name, member in members.items():
        member.name = name
    return members


ENUMERATORS = {name: member for enum, values in ENUMS.items() for name, member in _members(enum, values).items()}


def enumerator_name(enum: str, value: int) -> str:
    return next((name for name, number in ENUMS[enum].items() if number == value), str(value))
