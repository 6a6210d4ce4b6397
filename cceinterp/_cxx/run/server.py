"""Runs on a core's scalar unit, and carries out what the child process asks for."""

from __future__ import annotations

import re
import struct
import sys
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from operator import is_
from typing import Any, cast

import numpy as np

from cceinterp import cce
from cceinterp._cxx import wire
from cceinterp._cxx.program import Program
from cceinterp._cxx.run import failures
from cceinterp._cxx.run.child import Broken, Child
from cceinterp._cxx.run.conversions import convert
from cceinterp._cxx.wire import WORD, Kind, Message
from cceinterp._diagnostics.finding import Fault
from cceinterp._diagnostics.sites import PollingLocation, SourceLocation
from cceinterp._machine import current
from cceinterp._machine.scalar_unit import Issuer
from cceinterp._memory.dtypes import DTYPES, DType, as_dtype
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.enums import ENUMERATORS

_TYPES = [DTYPES.get(name) or as_dtype(name) for name in wire.TYPES]
_UNSIGNED = {size: DTYPES[f"uint{8 * size}"] for size in (1, 2, 4, 8)}
_ENUMERATORS = {(wire.ENUM_NAMES.index(member.enum), int(member)): member for member in ENUMERATORS.values()}
_GM = wire.SPACES.index("gm")
_FRAMES_KEPT, _CALLS_KEPT = 48, 4096
# Limits on running without issuing an instruction, as multiples of max_instructions.
_STEPS, _IDLE_MESSAGES = 4, 1 / 200
_READ_REGISTER = {"SYS_CNT": "get_sys_cnt", "PC": "get_pc"}


class _UnflushedPoll(PollingLocation):
    flushes = False


class Server:
    """One core's run of one kernel."""

    def __init__(self, program: Program, number: int, arguments: Sequence[Any], stacks: dict[bytes, Any]) -> None:
        self._unit = cast(Issuer, current.CURRENT.get())
        self._core = self._unit.core
        self._program, self._number, self._stacks = program, number, stacks
        self._decoded: dict[tuple[int, bytes], tuple[Any, ...]] = {}
        self._arrays = {n: value._array for n, value in enumerate(arguments, 1) if isinstance(value, Pointer)}

    def run(self, child: Child, packed: bytes) -> None:
        """Returns only if the kernel did."""
        launch, unit = self._core.launch, self._unit
        step_limit = min(_STEPS * launch.options.max_instructions, 2**63)
        unit.foreign = (self._program.entries[self._number].where,)
        try:
            child.send(wire.START.pack(self._number, self._core.block, launch.blocks, step_limit, len(packed)) + packed)
            self._serve(child, step_limit)
        except Broken:
            raise current.abort(failures.BROKEN, launch.name) from None

    def _serve(self, child: Child, step_limit: int) -> None:
        launch, unit, stacks = self._core.launch, self._unit, self._stacks
        idle, idle_limit, last = 0, max(launch.options.max_instructions * _IDLE_MESSAGES, 1000), None
        previous = b""
        while True:
            message, code, detail, sites, payload = child.receive()
            if sites:
                unit.foreign = stacks.get(sites) or stacks.setdefault(sites, self._stack(sites))
            if message == Message.call:
                if (answer := self._call(code, detail, payload)) is not None:
                    child.send(answer)
            elif message == Message.load:
                child.send(self._load(code, detail, *struct.unpack("=QQ", payload)))
            elif message == Message.store:
                self._store(code, detail, WORD.unpack_from(payload)[0], payload[WORD.size :])
            elif message == Message.print:
                sys.stdout.write(payload.decode(errors="replace"))
            elif message == Message.special:
                child.send(WORD.pack(self._special(*self._program.specials[code], WORD.unpack(payload)[0]) % 2**64))
            elif message == Message.done:
                return
            else:
                raise current.abort(failures.failure(message, code, payload, step_limit), launch.name)
            reread = message == Message.load and code != _GM and payload == previous  # polls of GM are the machine's
            idle = idle + 1 if reread or self._core.last is last else 0
            last, previous = self._core.last, payload
            if idle > idle_limit and sites:
                text = (
                    f"the kernel has made {idle - 1:,} calls or loads in a row that change nothing, which is the limit"
                )
                fault = Fault("limit", text, f"check the loop's condition; {failures.RAISE_LIMIT}")
                raise current.abort(fault, launch.name)

    def _stack(self, sites: bytes) -> tuple[SourceLocation, ...]:
        known, numbers = self._program.sites, memoryview(sites).cast("I").tolist()
        stack = [known[site - 1] for site in reversed(numbers) if 0 < site <= len(known)]
        if flushes := [self._program.polls[site] for site in numbers if site in self._program.polls]:
            stack[0] = (PollingLocation if any(flushes) else _UnflushedPoll)(*astuple(stack[0]))
        if len(stack) > _FRAMES_KEPT:
            stack[_FRAMES_KEPT // 8 : -1] = []
        return tuple(stack) or self._unit.foreign

    def _pointer(self, space: int, dtype: DType, bits: int) -> Pointer:
        if space not in (0, _GM):
            return Pointer(wire.SPACES[space], dtype, bits - (bits >> 63 << 64))
        origin = (bits + (1 << wire.ADDRESS_BITS - 1)) >> wire.ADDRESS_BITS
        if origin in self._arrays:
            return Pointer("gm", dtype, bits - (origin << wire.ADDRESS_BITS), self._arrays[origin])
        pointer = self._core.launch.memory.pointer(dtype, bits)
        return pointer if space or pointer._array else Pointer(wire.LOCAL, dtype, 0)

    def _value(self, kind: int, type_: int, bits: int, rest: Iterator[tuple[int, int, int]]) -> Any:
        if kind >= Kind.pointer:
            return self._pointer(kind - Kind.pointer, _TYPES[type_], bits)
        if kind == Kind.number:
            dtype = _TYPES[type_]
            if dtype.kind == "f":
                return dtype.from_storage(np.frombuffer(WORD.pack(bits), dtype.storage)[0])
            return bits - (bits >> 63 << 64) if dtype.kind == "i" else bits
        if kind == Kind.enumerator:
            return _ENUMERATORS.get((type_, bits), bits - (bits >> 63 << 64))
        return [self._value(*next(rest), rest) for _ in range(bits)] if kind == Kind.list else None

    def _call(self, number: int, returns: int, payload: bytes) -> bytes | None:
        name = wire.INTRINSIC_NAMES[number]
        if (arguments := self._decoded.get((number, payload))) is None:
            fields = cast(Iterator[tuple[int, int, int]], wire.ARGUMENT.iter_unpack(payload))
            values = [self._value(kind, type_, bits, fields) for kind, type_, bits in fields]
            arguments = tuple(convert(self._core, name, values))
            if all(map(is_, arguments, values)):  # a conversion may draw a warning at each line
                if len(self._decoded) > _CALLS_KEPT:
                    self._decoded.clear()
                self._decoded[number, payload] = arguments
        result = self._unit.call(name, arguments, {}, sys._getframe())
        if not returns:
            return None
        return _TYPES[returns].to_storage(result or 0).tobytes().ljust(WORD.size, b"\0")

    def _elements(self, space: int, type_: int, address: int, size: int) -> Iterator[Pointer]:
        """Plain bytes move in the widest aligned pieces."""
        common = address | size | 8
        first = self._pointer(space, _TYPES[type_] if type_ else _UNSIGNED[common & -common], address)
        return (first + n for n in range(size // first.dtype.size))

    def _load(self, space: int, type_: int, address: int, size: int) -> bytes:
        elements = self._elements(space, type_, address, size)
        return b"".join([pointer.dtype.to_storage(pointer[0]).tobytes() for pointer in elements])

    def _store(self, space: int, type_: int, address: int, data: bytes) -> None:
        for n, pointer in enumerate(self._elements(space, type_, address, len(data))):
            pointer[0] = np.frombuffer(data, pointer.dtype.storage)[n]

    def _special(self, kind: str, text: str, operand: int) -> int:
        if kind == "asm" and (match := re.fullmatch(r"MOV \$0 ?, ?(SYS_CNT|PC)", text)):
            return int(getattr(cce, _READ_REGISTER[match[1]])())
        if kind == "asm" and (match := re.fullmatch(r"MOVEMASK MASK\[([01])\] ?, ?\$0", text)):
            masks = {word: self._core.registers[word] for word in ("mask1", "mask0")} | {f"mask{match[1]}": operand}
            cce.set_vector_mask(*masks.values())
            return 0
        raise current.abort(failures.unmodelled(kind, text), self._core.launch.name)
