"""Takes the user's frames from a child that waits in lock-step, for the journal."""

from __future__ import annotations

import linecache
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary

from cceinterp._cxx import wire
from cceinterp._cxx.checks.queues import spaces
from cceinterp._cxx.inspect.ascendc import dress
from cceinterp._cxx.inspect.image import MemoryImage, NotRecorded
from cceinterp._cxx.inspect.registers import as_register
from cceinterp._cxx.inspect.values import REFERENCES, STRUCTS, StructValue, ValueReader, number
from cceinterp._cxx.instrument.debug_info import DebugInfo, Position
from cceinterp._cxx.instrument.rewrite import LocalVariable
from cceinterp._cxx.program import Program
from cceinterp._cxx.run.arguments import CallDecoder
from cceinterp._cxx.run.child import Child, ChildEnded
from cceinterp._cxx.run.functions import FunctionServer
from cceinterp._cxx.wire import ANSWER, Answer
from cceinterp._diagnostics.braces import brace_blocks, scope_end
from cceinterp._history.frames import CompiledCall
from cceinterp._history.register_lanes import TRACED
from cceinterp._machine.state import Core

Declared = list[tuple[LocalVariable, int]]  # with their addresses, in the order of declaration

_TYPES: WeakKeyDictionary[Program, DebugInfo] = WeakKeyDictionary()
_blocks = lru_cache(maxsize=8)(brace_blocks)


class Inspector:
    """For one core's run of one kernel."""

    def __init__(
        self, program: Program, child: Child, decoder: CallDecoder, core: Core, functions: FunctionServer
    ) -> None:
        self._core, self._functions = core, functions
        self._program, self._child, self._decoder = program, child, decoder
        self._debug = _TYPES.get(program) or _TYPES.setdefault(program, DebugInfo(program.types))
        self._dress = partial(dress, spaces(core))
        self._image = MemoryImage()
        self._constants = {name: number(kind, wire.WORD.pack(bits)) for name, (kind, bits) in program.constants.items()}
        self._constants |= {"true": True, "false": False}

    def calls(self) -> Sequence[CompiledCall]:
        """Those of the user's functions, outermost first; none if the child has gone."""
        try:
            frames = list(wire.FRAME.iter_unpack(self._ask(Answer.frames)))
            declared: list[Declared] = [[] for _ in frames]
            for depth, index, address in wire.DECLARED.iter_unpack(self._ask(Answer.variables)):
                declared[depth - 1] += [(self._program.variables[index], address)]
            image = self._snapshot([each for own in declared for each in own])
        except ChildEnded:
            return ()
        traced = self._core.front_end.get(TRACED), self._functions.number
        reader = ValueReader(self._debug, image, self._decoder.pointer, partial(as_register, *traced, self._dress))
        found: list[CompiledCall] = []
        for (site, rounds, serial), own in zip(frames, declared, strict=True):
            if site and not (where := self._program.sites[site - 1]).file.startswith(self._program.library):
                variables = cache(partial(_variables, reader, own, where))
                found += [
                    CompiledCall(serial, rounds, variables, self._constants, 80 * len(own) + image.cost * (not found))
                ]
        return found

    def _ask(self, request: Answer, address: int = 0, size: int = 0) -> bytes:
        self._child.send(ANSWER.pack(request, address, size))
        return self._child.receive()

    def _read(self, address: int, size: int) -> bytes:
        """Fewer bytes if not all can be read."""
        data = b""
        while len(data) < size:
            part = min(size - len(data), wire.LARGEST_ACCESS)
            data += (piece := self._ask(Answer.read, (address + len(data)) % 2**64, part))
            if len(piece) < part:
                break
        return data

    def _snapshot(self, declared: Declared) -> MemoryImage:
        """The variables, and the objects that they refer to."""
        image, debug = MemoryImage(), self._debug
        kinds = [(address, debug.plain(variable.type), variable.space) for variable, address in declared if address]
        image.take([(at, int(kind.get("size", 64)) // 8 or 1) for at, kind, _ in kinds], self._read, self._image)
        targets = []
        for address, kind, space in kinds:
            if not space and kind.get("tag") in ("pointer_type", *REFERENCES):
                target = debug.plain(kind.get("baseType", ""))
                if kind["tag"] in REFERENCES or target.get("tag") in STRUCTS:
                    with suppress(NotRecorded):
                        targets += [(image.integer(address), int(target.get("size", 64)) // 8 or 1)]
        image.take(targets, self._read, self._image)
        self._image = image
        return image


def _variables(reader: ValueReader, declared: Declared, where: Position) -> dict[str, Any]:
    """Those in scope, and then the members of `this` that they do not hide."""
    blocks = _blocks("".join(linecache.getlines(where.file)))
    found = {
        variable.name: reader.template_argument(variable.type, variable.value)
        if variable.is_argument
        else reader.value(variable.type, address, variable.space)
        for variable, address in declared
        if where.line <= (scope_end(blocks, variable.line) or where.line)
    }
    if isinstance(this := found.get("this"), StructValue):
        found |= {name: this.__getattr__(name) for name in this.__dir__() if name not in found}
    return found
