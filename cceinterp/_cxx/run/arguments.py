"""The arguments of the calls that a child sends, as values of the machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from cceinterp._cxx import wire
from cceinterp._cxx.run.conversions import Narrowed, convert
from cceinterp._cxx.wire import Kind
from cceinterp._machine.state import Launch
from cceinterp._memory.dtypes import DTYPES, DType, as_dtype
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.enums import ENUMERATORS

TYPES = [DTYPES.get(name) or as_dtype(name) for name in wire.TYPES]
GM = wire.SPACES.index("gm")
_ENUMERATORS = {(wire.ENUM_NAMES.index(member.enum), int(member)): member for member in ENUMERATORS.values()}
_BITS = wire.ADDRESS_BITS
_HALF = 1 << _BITS - 1

Fields = Iterator[tuple[int, int, int]]


class DecodedCall(NamedTuple):
    """A call, but for the addresses of its GM pointers."""

    name: str
    arguments: tuple[Any, ...]
    in_gm: tuple[tuple[int, DType], ...]  # the positions and element types of those pointers
    result: DType | None
    narrowed: Sequence[Narrowed]
    portable: bool  # it holds nothing of its launch


class CallDecoder:
    """For one launch. `values` are the kernel's arguments."""

    def __init__(self, launch: Launch, values: Sequence[Any]) -> None:
        self._memory, self._target = launch.memory, launch.target
        self._arrays = {n: v._array for n, v in enumerate(values, 1) if isinstance(v, Pointer)}

    def gm(self, dtype: DType, bits: int) -> Pointer:
        if (origin := bits + _HALF >> _BITS) in self._arrays:
            return Pointer("gm", dtype, bits - (origin << _BITS), self._arrays[origin])
        return self._memory.pointer(dtype, bits)

    def pointer(self, space: int, dtype: DType, bits: int) -> Pointer:
        if space > GM:
            return Pointer(wire.SPACES[space], dtype, bits - (bits >> 63 << 64))
        pointer = self.gm(dtype, bits)
        return pointer if space or pointer._array else Pointer(wire.LOCAL, dtype, 0)

    def _value(self, kind: int, type_: int, bits: int, rest: Fields) -> Any:
        if kind == Kind.number:
            dtype = TYPES[type_]
            if dtype.kind == "f":
                return dtype.from_storage(np.frombuffer(wire.WORD.pack(bits), dtype.storage)[0])
            return bits - (bits >> 63 << 64) if dtype.kind == "i" else bits
        if kind >= Kind.pointer:
            return self.pointer(kind - Kind.pointer, TYPES[type_], bits)
        if kind == Kind.enumerator:
            return _ENUMERATORS.get((type_, bits), bits - (bits >> 63 << 64))
        return [self._value(*next(rest), rest) for _ in range(bits)] if kind == Kind.list else None

    def call(self, payload: bytes) -> DecodedCall:
        fields = cast(Fields, wire.ARGUMENT.iter_unpack(payload))
        number, returns, moving = next(fields)
        values, in_gm, portable = [], [], True
        for kind, type_, bits in fields:
            values.append(value := self._value(kind, type_, bits, fields))
            if kind == Kind.pointer + GM and moving:
                in_gm += [(len(values) - 1, value.dtype)]
            portable &= kind not in (Kind.pointer, Kind.list)
        name = wire.CALLED[number]
        values, narrowed = convert(self._target, name, values)
        return DecodedCall(name, tuple(values), tuple(in_gm), TYPES[returns] if returns else None, narrowed, portable)
