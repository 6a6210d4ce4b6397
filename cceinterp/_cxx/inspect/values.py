"""C++ objects as Python values, by the types in the debug information."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cceinterp._cxx.inspect.image import ArrayImage, Image, NotRecorded
from cceinterp._cxx.instrument.debug_info import DebugInfo, Node, element_type
from cceinterp._diagnostics.finding import suggestion
from cceinterp._memory.dtypes import DTYPES, DType, as_dtype
from cceinterp._memory.pointer import Pointer

STRUCTS = ("structure_type", "class_type", "union_type")
REFERENCES = ("reference_type", "rvalue_reference_type")
_ITEMS_KEPT = 4096  # of an array


def _dtype(name: str) -> DType:
    return DTYPES.get(name) or as_dtype(name)


def number(element: str, data: bytes) -> Any:
    """From the first bytes of `data`. `element` is one of wire.TYPES."""
    dtype = _dtype(element)
    return dtype.from_storage(np.frombuffer(data[: dtype.size], dtype.storage)[0])


class RawAddress(int):
    """A pointer that leads to nothing which can be looked at."""

    def __repr__(self) -> str:
        return hex(self)


class EnumValue(int):
    name: str

    def __new__(cls, value: int, name: str) -> EnumValue:
        made = super().__new__(cls, value)
        made.name = name
        return made

    def __repr__(self) -> str:
        return f"{self.name} ({int(self)})"


class Opaque(NamedTuple):
    """Stands for a value that cannot be had."""

    reason: str

    def __repr__(self) -> str:
        return f"<{self.reason}>"


class ValueReader(NamedTuple):
    debug: DebugInfo
    image: Image
    pointer: Callable[[int, DType, int], Pointer]  # from an address space, an element type and the bits
    # Gives a class of a library its own form, or returns the struct as it is.
    dress: Callable[[StructValue], Any]

    def value(self, type_number: str, address: int, space: int = 0) -> Any:
        """`space` is the address space of a pointer, if that is known."""
        try:
            return self._named(type_number, self._value(self.debug.plain(type_number), address, space))
        except NotRecorded:
            return Opaque("not recorded")

    def bit_field(self, type_number: str, address: int, first: int, width: int) -> Any:
        """`first` counts bits within the byte at `address`."""
        try:
            bits = self.image.integer(address, (first + width + 7) // 8) >> first & (1 << width) - 1
        except NotRecorded:
            return Opaque("not recorded")
        signed = element_type(self.debug.plain(type_number)).startswith("int")
        return self._integer(type_number, bits - (bits >> width - 1 << width) * signed)

    def template_argument(self, type_number: str, value: int | None) -> Any:
        """Without a value, it is an element type."""
        dtype = _dtype(element_type(self.debug.plain(type_number)))
        return dtype if value is None else self._integer(type_number, dtype(value))

    def _integer(self, type_number: str, value: int) -> Any:
        return (
            bool(value)
            if self.debug.plain(type_number)["encoding"] == "DW_ATE_boolean"
            else self._named(type_number, value)
        )

    def _named(self, type_number: str, value: Any) -> Any:
        names = self.debug.enumerators(type_number) if type(value) is int else {}
        return next((EnumValue(value, name) for name, known in names.items() if known == value), value)

    def _value(self, kind: Node, address: int, space: int) -> Any:
        tag, size = kind.get("tag", ""), int(kind.get("size", 0)) // 8
        if tag in STRUCTS:
            self.image.read(address, 1)
            return self.dress(StructValue(self, kind, address))
        if tag == "array_type":
            return self._array(kind, address, size)
        if tag == "pointer_type" or tag in REFERENCES:
            bits, target = self.image.integer(address), self.debug.plain(kind.get("baseType", ""))
            if (pointer := self.pointer(space, _dtype(element_type(target)), bits))._array or space > 1:
                if pointer._array and target.get("tag") in STRUCTS and any(self.debug.members(target)):
                    return StructInGm(self._replace(image=ArrayImage(pointer._array)), target, pointer.address)
                return pointer
            if tag in REFERENCES or target.get("tag") in STRUCTS:
                with suppress(NotRecorded):
                    return self._value(target, bits, 0)
            return RawAddress(bits)
        if (element := element_type(kind)) == "void":
            return Opaque(kind.get("name", "a value of an unknown type"))
        value = number(element, self.image.read(address, size))
        return bool(value) if kind["encoding"] == "DW_ATE_boolean" else value

    def _array(self, kind: Node, address: int, size: int) -> Any:
        counts = [int(self.debug.node(each).get("count", 0)) for each in self.debug.items(kind["elements"])]

        def items(at: int, size: int, counts: list[int]) -> Any:
            if not counts:
                return self.value(kind["baseType"], at)
            step = size // counts[0]
            return [items(at + n * step, step, counts[1:]) for n in range(min(counts[0], _ITEMS_KEPT))]

        return items(address, size, counts) if size else []


class StructValue:
    """Its members are its attributes, and are read when they are asked for."""

    __slots__ = ("_address", "_kind", "_layout", "_reader")

    def __init__(self, reader: ValueReader, kind: Node, address: int) -> None:
        self._reader, self._kind, self._address = reader, kind, address
        self._layout = {node["name"]: (at, node) for node, at in reader.debug.member_nodes(kind, address)}

    @property
    def _class(self) -> str:
        return self._kind.get("name", "struct").partition("<")[0]

    def __dir__(self) -> list[str]:
        return list(self._layout)

    def __getattr__(self, name: str) -> Any:
        if name not in self._layout:
            raise AttributeError(f"{self._class} has no member {name}.{suggestion(name, self._layout)}")
        address, member = self._layout[name]
        if "extraData" in member:  # where the storage of a bit-field starts
            return self._reader.bit_field(
                member["baseType"], address, int(member.get("offset", 0)) % 8, int(member["size"])
            )
        return self._reader.value(member["baseType"], address)

    def __getitem__(self, index: int) -> StructValue:
        """It also stands for a pointer to it."""
        return type(self)(self._reader, self._kind, self._address + index * int(self._kind["size"]) // 8)

    __iter__ = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in StructValue.__slots__:
            raise AttributeError("the variables of C++ code are read-only")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        def text(value: Any) -> str:
            if isinstance(value, list):
                return f"[{', '.join(map(text, value[:8]))}{', ...' * (len(value) > 8)}]"
            return f"{value._class} {{...}}" if isinstance(value, StructValue) else str(value).partition("\n")[0]

        return f"{self._class} {{{', '.join(f'{name} = {text(self.__getattr__(name))}' for name in self._layout)}}}"


class StructInGm(StructValue):
    """Any command takes it as a pointer too."""

    __slots__ = ()

    def GetPhyAddr(self) -> Pointer:
        image = self._reader.image
        assert isinstance(image, ArrayImage)
        return Pointer("gm", DTYPES["uint8"], self._address, image.array)
