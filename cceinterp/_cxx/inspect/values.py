"""C++ objects as Python values, by the types in the debug information."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cceinterp._cxx.inspect.image import MemoryImage, NotRecorded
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


class Opaque(NamedTuple):
    """Stands for a value that cannot be had."""

    reason: str

    def __repr__(self) -> str:
        return f"<{self.reason}>"


class ValueReader(NamedTuple):
    debug: DebugInfo
    image: MemoryImage
    pointer: Callable[[int, DType, int], Pointer]  # from an address space, an element type and the bits
    # Gives a class of a library its own form, or returns the struct as it is.
    dress: Callable[[StructValue], Any]

    def value(self, type_number: str, address: int, space: int = 0) -> Any:
        """`space` is the address space of a pointer, if that is known."""
        try:
            return self._value(self.debug.plain(type_number), address, space)
        except NotRecorded:
            return Opaque("not recorded")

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
        self._layout = {name: (address + offset, of) for name, offset, of in reader.debug.members(kind)}

    @property
    def _class(self) -> str:
        return self._kind.get("name", "struct").partition("<")[0]

    def __dir__(self) -> list[str]:
        return list(self._layout)

    def __getattr__(self, name: str) -> Any:
        if name not in self._layout:
            raise AttributeError(f"{self._class} has no member {name}.{suggestion(name, self._layout)}")
        return self._reader.value(*self._layout[name][::-1])

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.__slots__:
            raise AttributeError("the variables of C++ code are read-only")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        def text(value: Any) -> str:
            if isinstance(value, list):
                return f"[{', '.join(map(text, value[:8]))}{', ...' * (len(value) > 8)}]"
            return f"{value._class} {{...}}" if isinstance(value, StructValue) else str(value).partition("\n")[0]

        return f"{self._class} {{{', '.join(f'{name} = {text(self.__getattr__(name))}' for name in self._layout)}}}"
