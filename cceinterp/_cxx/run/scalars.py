"""Carries out a child's scalar loads and stores: singly, or as the runs of native/runs.c."""

from __future__ import annotations

from collections.abc import Iterator
from sys import _getframe
from typing import Any

import numpy as np

from cceinterp._cxx import wire
from cceinterp._cxx.run import ssbuffer
from cceinterp._cxx.run.arguments import GM, TYPES, CallDecoder
from cceinterp._cxx.run.constants import ConstantArrays
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._memory.dtypes import uint8
from cceinterp._memory.gm import GlobalArray
from cceinterp._memory.pointer import Pointer

_REFUSED = wire.PAGE.pack(0, 0, 0, 0)


class ScalarServer:
    def __init__(self, unit: Issuer, decoder: CallDecoder) -> None:
        self._unit, self._decoder = unit, decoder
        self._lent: dict[GlobalArray, int] = {}  # the address under which the child has pages of an array's bytes

    def _pointer(self, access: int, address: int) -> Pointer:
        return self._decoder.pointer(access & 255, TYPES[access >> 8 & 255], address)

    def _elements(self, access: int, address: int, size: int) -> Iterator[Pointer]:
        first = self._pointer(access, address)
        return (first + n for n in range(size // first.dtype.size))

    def load(self, access: int, address: int, size: int) -> bytes:
        if access & 255 == ssbuffer.SPACE:
            return ssbuffer.load(self._unit, access, address, size)
        load, frame = self._unit.load, _getframe(1)
        return b"".join([p.dtype.to_storage(load(p, frame)).tobytes() for p in self._elements(access, address, size)])

    def store(self, access: int, address: int, data: bytes) -> None:
        if access & 255 == ssbuffer.SPACE:
            return ssbuffer.store(self._unit, access, address, data)
        for n, pointer in enumerate(self._elements(access, address, len(data))):
            self._unit.store(pointer, np.frombuffer(data, pointer.dtype.storage)[n], _getframe(1))

    def page(self, space: int, bits: int, earlier: int) -> bytes:
        """A copy of the page around an address. None is lent while a queued instruction could change it."""
        if not earlier:
            self._lent.clear()
        if self._unit.core.queued:
            return _REFUSED
        pointer = self._decoder.pointer(space, uint8, bits)
        if isinstance(array := pointer._array, GlobalArray):
            base = bits - pointer.address + array.address
            if self._lent.setdefault(array.leader, base) != base:  # two copies of the same bytes would drift apart
                return _REFUSED
        return lent_page(self._unit, pointer, bits)

    def constant(self, bits: int, held: int) -> bytes:
        """The whole array around an address, if the launch lends it."""
        pointer = self._decoder.pointer(GM, uint8, bits)
        if isinstance(array := pointer._array, GlobalArray):
            for watcher in self._unit.core.launch.watchers:
                if isinstance(watcher, ConstantArrays) and (serial := watcher.lend(array)):
                    answer = wire.CONSTANT.pack(bits - pointer.address + array.address, array.size, serial)
                    return answer if serial == held else answer + array.data.data
        return wire.CONSTANT.pack(0, 0, held)

    def run(self, access: int, payload: bytes, is_store: bool) -> None:
        base, count = memoryview(payload)[:16].cast("Q")
        pointer = self._pointer(access, base)
        offsets: Any = np.frombuffer(payload, np.int64, count, 16)
        if count > 1 and (step := int(offsets[1] - offsets[0])) > 0 and (np.diff(offsets) == step).all():
            offsets = range(int(offsets[0]), int(offsets[-1]) + 1, step)
        if is_store:
            values = np.frombuffer(payload, pointer.dtype.storage, count, 16 + 8 * count)
            self._unit.store_many(pointer, offsets, values, _getframe(1))
        else:
            self._unit.load_many(pointer, offsets, _getframe(1))


def lent_page(unit: Issuer, pointer: Pointer, bits: int) -> bytes:
    """A PAGE and its bytes. `bits` is how the child has the pointer."""
    if buffer := unit.core.launch.target.buffers.get(pointer.space):
        base, size, writable = 0, buffer.bytes * (unit.core.kind in buffer.cores), True
    elif isinstance(array := pointer._array, GlobalArray):
        base, size, writable = bits - pointer.address + array.address, array.size, array.writeable
    else:
        return _REFUSED
    if not base <= bits < base + size:
        return _REFUSED
    first = max(bits - bits % wire.PAGE_BYTES, base)
    length = min(first - first % wire.PAGE_BYTES + wire.PAGE_BYTES, base + size) - first
    return wire.PAGE.pack(first, length, base, writable) + bytes(unit.peek(pointer + (first - bits), length))
