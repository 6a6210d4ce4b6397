"""Packed 64-bit words: one `construct` layout that both encodes and decodes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

RESERVED = "reserved"


@dataclass(frozen=True)
class Field:
    name: str
    parts: tuple[tuple[int, int], ...]  # (high, low) bit ranges, the least significant part first
    unit: str = ""
    doc: str = ""
    signed: bool = False

    @classmethod
    def parse(cls, name: str, bits: str, **details: Any) -> Field:
        """`bits` is written like "7:0", "63" or, for a split field, "39:32+55:52"."""
        ranges = [part.split(":") for part in bits.split("+")]
        return cls(name, tuple((int(ends[0]), int(ends[-1])) for ends in ranges), **details)

    @property
    def width(self) -> int:
        return sum(high - low + 1 for high, low in self.parts)

    @property
    def bits(self) -> str:
        return "+".join(str(low) if high == low else f"{high}:{low}" for high, low in self.parts)


@dataclass(frozen=True, eq=False)
class ConfigLayout:
    name: str
    fields: tuple[Field, ...]
    source: str
    constant: int = 0  # what the bits outside the fields hold in a well-formed word

    def __post_init__(self) -> None:
        self.used  # noqa: B018  (validates)

    @cached_property
    def used(self) -> int:
        """The mask of the bits that belong to a field."""
        used = 0
        for field in self.fields:
            for high, low in field.parts:
                if not 0 <= low <= high < 64 or used & (mask := (1 << high + 1) - (1 << low)):
                    raise ValueError(f"layout {self.name}: bits {field.bits} of {field.name} are invalid or taken")
                used |= mask
        return used

    @cached_property
    def _struct(self) -> Any:
        import construct

        parts = [(high, low, f"{f.name}.{n}") for f in self.fields for n, (high, low) in enumerate(f.parts)]
        members, top = [], 64
        for high, low, name in sorted(parts, reverse=True):
            members += [construct.Padding(top - high - 1), name / construct.BitsInteger(high - low + 1)]
            top = low
        return construct.BitStruct(*members, construct.Padding(top))

    def decode(self, word: int) -> dict[str, int]:
        """The fields of `word`, as raw unsigned bits."""
        return dict(_decode(self, word))

    def reserved(self, word: int) -> int:
        """The bits of `word` outside the fields that differ from a well-formed word's."""
        return (word & ~self.used) ^ self.constant

    def encode(self, values: Mapping[str, int], reserved: int = 0) -> int:
        """Packs `values`; a field that is left out is zero."""
        if not 0 <= reserved < 2**64 or reserved & self.used:
            raise ValueError(f"{RESERVED} may hold only the bits {2**64 - 1 & ~self.used:#x}, not {reserved:#x}")
        parts = {}
        for field in self.fields:
            value, top = values.get(field.name, 0), 2**field.width - 1
            bottom = -(2 ** (field.width - 1)) if field.signed else 0
            if not bottom <= value <= top:
                raise ValueError(f"{field.name} is {value}, but bits {field.bits} hold {bottom} to {top}")
            for n, (high, low) in enumerate(field.parts):
                value, parts[f"{field.name}.{n}"] = divmod(value, 1 << high - low + 1)
        return int.from_bytes(self._struct.build(parts), "big") | self.constant ^ reserved


@lru_cache(maxsize=4096)
def _decode(layout: ConfigLayout, word: int) -> tuple[tuple[str, int], ...]:
    parts = layout._struct.parse(word.to_bytes(8, "big"))
    fields = []
    for field in layout.fields:
        value = 0
        for n, (high, low) in reversed(list(enumerate(field.parts))):
            value = value << high - low + 1 | parts[f"{field.name}.{n}"]
        fields.append((field.name, value))
    return tuple(fields)
