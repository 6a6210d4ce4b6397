"""What the editor's variables pane and memory view show."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from cceinterp._debugger.dap.channel import Json
from cceinterp._debugger.engine import state
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.operands import arguments
from cceinterp._debugger.engine.scope import is_pointer
from cceinterp._debugger.engine.session import Session
from cceinterp._debugger.engine.windows import Window, open_window
from cceinterp._debugger.terminal.state import flag_lines, register_lines
from cceinterp._debugger.terminal.stops import label
from cceinterp._debugger.terminal.values import cells, value_text
from cceinterp._diagnostics.finding import plural
from cceinterp._history.journal import core_number
from cceinterp._history.register_lanes import RegisterLanes
from cceinterp._machine.state import Core
from cceinterp._memory.dtypes import DTYPES
from cceinterp._memory.pointer import Pointer

Children = Callable[[slice], Iterable[Json]]  # the slice applies to elements, and not to members
_ELEMENTS_AT_ONCE = 1000
_BYTES_AT_ONCE = 1 << 20
_LONGEST = 200


def _leaf(name: object, text: str) -> Json:
    return {"name": str(name), "value": text, "variablesReference": 0}


class Variables:
    """A reference to children lasts until the next stop, and one to memory for the whole run."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._children: list[Callable[[slice], Iterable[Json]]] = []
        self._memories: dict[str, tuple[Core | None, Pointer]] = {}

    def forget(self) -> None:
        self._children.clear()

    def _reference(self, children: Children) -> int:
        """They are listed later, with the core and the frame that are selected now."""
        position, level = self._session.position, self._session.level

        def listed(part: slice) -> Iterable[Json]:
            self._session.select(position, level)
            return children(part)

        self._children.append(listed)
        return len(self._children)

    def children(self, reference: int, start: int, count: int) -> list[Json]:
        if not 0 < reference <= len(self._children):
            raise CommandError("that variable is from an earlier stop")
        return list(
            self._children[reference - 1](slice(start, start + min(count or _ELEMENTS_AT_ONCE, _ELEMENTS_AT_ONCE)))
        )

    def scopes(self) -> list[Json]:
        session = self._session
        scopes: dict[str, Callable[[], Iterable[Json]]] = {"Locals": lambda: self._members(state.variables(session))}
        if session.position.instruction:
            scopes["Operands"] = self._operands
        if session.position.core in session.journal.states:
            scopes |= {"Pipes": self._pipes, "Flags": self._flags, "Registers": self._registers, "Memory": self._memory}
        return [
            {"name": name, "variablesReference": self._reference(partial(_whole, make)), "expensive": name == "Memory"}
            for name, make in scopes.items()
        ]

    def _members(self, members: Mapping[Any, Any]) -> list[Json]:
        return [self.describe(name, value) for name, value in members.items()]

    def _operands(self) -> Iterator[Json]:
        assert self._session.position.instruction is not None
        for operand, value, fields in arguments(self._session.position.instruction):
            yield self.describe(operand.name, fields or value)

    def _pipes(self) -> Iterator[Json]:
        for pipe, queue in state.pipes(self._session).items():
            rows = [_leaf(n, label(position)) for n, position in enumerate(queue[:_ELEMENTS_AT_ONCE])]
            shown = _leaf(pipe, f"{len(queue):,} queued, first {label(queue[0])}" if queue else "idle")
            yield shown | {"variablesReference": self._reference(rows.__getitem__) if rows else 0}

    def _flags(self) -> Iterator[Json]:
        return (_leaf(n, line) for n, line in enumerate(flag_lines(self._session), 1))

    def _registers(self) -> Iterator[Json]:
        for register in state.registers(self._session):
            text = " ".join(register_lines([register], _LONGEST)).partition(" = ")[2] or "not set"
            yield self.describe(register.name, register.fields) | {"value": text}

    def _memory(self) -> Iterator[Json]:
        core = self._session.core
        spaces = {buffer.label: name for name, buffer in core.launch.target.buffers.items()}
        for name, contents in state.buffers(self._session).items():
            text = f"{np.count_nonzero(~contents.unwritten):,} of {plural(contents.data.size, 'byte')} written"
            yield self.describe(name, Pointer(spaces[name], DTYPES["uint8"], 0)) | {"value": text}
        for array in core.launch.memory.arrays.values():
            if array.reached:
                yield self.describe(f"GM {array.label}", Pointer("gm", array.array.dtype, array.address, array))

    def describe(self, name: object, value: Any) -> Json:
        text = f"{value.dtype} array of shape {value.shape}" if isinstance(value, np.ndarray) else value_text(value)
        shown = _leaf(name, " ".join(text.split())[:_LONGEST])
        if is_pointer(value):
            with suppress(CommandError):  # it points into no memory of this core
                return shown | self._pointee(value)
        elif isinstance(value, RegisterLanes):
            texts = [_leaf(n, text) for n, text in enumerate(cells(value.values, value.undefined))]
            return shown | {"variablesReference": self._reference(texts.__getitem__), "indexedVariables": len(texts)}
        elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
            items = self._reference(lambda part: self._members(dict(enumerate(value[part], part.start))))
            return shown | {"variablesReference": items, "indexedVariables": len(value)} if len(value) else shown
        elif members := _members_of(value):
            return shown | {"variablesReference": self._reference(lambda _: self._members(members))}
        return shown

    def _pointee(self, value: Any) -> Json:
        scope = self._session.scope()
        window = scope.window(pointer := scope.as_pointer(value))
        elements = scope.elements(value, 1)
        count = min((elements and elements[2]) or window.room, window.room)
        reference = f"{core_number(window.core) if window.core else ''}:{pointer.space}:{pointer.address:#x}"
        self._memories[reference] = window.core, pointer.cast(DTYPES["uint8"])
        children = self._reference(partial(_elements, window, count))
        return {"variablesReference": children, "indexedVariables": count, "memoryReference": reference}

    def read_memory(self, reference: str, offset: int, count: int) -> Json:
        if reference not in self._memories:
            raise CommandError(f"there is no memory {reference[:40]!r}")
        core, pointer = self._memories[reference]
        start = open_window(self._session.journal, core, pointer)
        if not 0 <= (first := start.start + offset) < start.memory.size:
            return {
                "address": hex(max(pointer.address + offset, 0)),
                "unreadableBytes": min(count, -first) * (first < 0),
            }
        data = start.store.read(first, min(first + min(count, _BYTES_AT_ONCE), start.memory.size)).data
        return {"address": hex(pointer.address + offset), "data": base64.b64encode(data.tobytes()).decode()}


def _whole(make: Callable[[], Iterable[Json]], part: slice) -> Iterable[Json]:
    return make()


def _elements(window: Window, count: int, part: slice) -> Iterator[Json]:
    values, undefined = window.read(min(part.stop, count))
    return (_leaf(n, text) for n, text in enumerate(cells(values[part], undefined[part]), part.start))


def _members_of(value: Any) -> Mapping[Any, Any]:
    """A compiled struct lists its members in `__dir__`."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, int) or callable(value):
        return {}
    names = dir(value) if "__dir__" in vars(type(value)) else getattr(value, "__dict__", ())
    return {name: getattr(value, name) for name in names if not name.startswith("_")}
