"""Reports the tensors and queues that the user's code hands to the Ascend C library.

The library's code stays as it is. Its objects are read beside each call, by the layouts in the debug information.
A check is left out where a toolkit lacks the members that it reads.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cceinterp._cxx.instrument.debug_info import DebugInfo, Node
from cceinterp._cxx.instrument.instructions import IrInstruction
from cceinterp._cxx.instrument.ir import IrFunction

RUNTIME = """
declare dso_local void @__cce_tensor(i64, i64, i64, i64)
declare dso_local void @__cce_tensors_done()
declare dso_local i64 @__cce_occupied(i64, i64, i64, i64)
declare dso_local void @__cce_note(i64, ...)
declare dso_local void @__cce_copying(i64, i64, i64)
"""
_LOCAL_TENSOR = ("address_.logicPos", "address_.bufferAddr", "address_.dataLen", "address_.bufferHandle")
# The methods of a tensor that access its elements. operator() gives a reference, through which the caller does.
ELEMENT_ACCESSES = ("GetValue", "SetValue", "operator()")
_QUEUE = {"first": "this.bufStart", "count": "this.bufNum", "queued": "this.usedCount"}
_HANDLE = {"handle": "tensor.address_.bufferHandle"}
_BUFFERS = {"first": "argument.bufStart", "address": "argument.bufStart.address", "size": "argument.bufStart.dataLen"}
_POOL = {name: f"this.tBufPoolImpl.{member}_" for name, member in (("start", "startAddr"), ("length", "maxLen"))}
# By class and method: whether it is noted before or after the call, the event, and the members that are read.
_NOTED: dict[tuple[str, str], tuple[tuple[str, str, dict[str, str]], ...]] = {
    ("TQueBind", "AllocTensor"): (
        ("before", "allocating", _QUEUE),
        ("after", "allocated", _HANDLE | {"address": "tensor.address_.bufferAddr", "size": "tensor.address_.dataLen"}),
    ),
    ("TQueBind", "EnQue"): (("before", "enqueuing", _QUEUE | _HANDLE),),
    ("TQueBind", "DeQue"): (("before", "dequeuing", _QUEUE), ("after", "dequeued", _HANDLE)),
    ("TQueBind", "FreeTensor"): (("before", "freeing", _QUEUE | _HANDLE),),
    ("TPipe", "InitBuffer"): (
        ("before", "initialising", {"taken": "this.g_tpipeImpl.curBufSize_", "room": "#this.g_tpipeImpl.buf_"}),
        ("after", "initialised", _BUFFERS),
    ),
    ("TBufPool", "InitBuffer"): (
        ("before", "initialising", {"taken": "this.tBufPoolImpl.curBufSize_", "room": "#this.tBufPoolImpl.buf_"}),
        ("after", "initialised", _BUFFERS | _POOL),
    ),
    ("GlobalTensor", "SetGlobalBuffer"): (("after", "declared", {"address": "this.oriAddress_"}),),
    ("GlobalTensor", "SetL2CacheHint"): (("after", "hinted", {"address": "this.oriAddress_"}),),
}


class QueueNote(NamedTuple):
    """What one kind of call reports. `values` are sent each time; `facts` are the same for all."""

    event: str
    values: tuple[str, ...]
    facts: dict[str, int]


class _Object(NamedTuple):
    address: str  # a value of the IR
    type: Node


class LibraryHooks:
    def __init__(self, debug: DebugInfo, temporary: Callable[[], str]) -> None:
        self._debug, self._temporary = debug, temporary
        self.notes: list[QueueNote] = []
        self._members: dict[int, dict[str, tuple[int, str]]] = {}

    def around(
        self, call: IrInstruction, callee: IrFunction, lines: list[str], inside: Callable[[list[str]], list[str]]
    ) -> list[str]:
        """`lines`, with the reports of a call into the library. `inside` gives lines a frame of the callee's."""
        function = self._debug.node(callee.debug)
        owner, name = _bare(self._debug.node(function.get("scope", ""))), self._debug.position(callee.debug).function
        if (owner, name) in _NOTED:
            objects = dict(self._objects(call, callee, function))
            numbers = [(operand.type, operand.value) for operand in call.operands if operand.type[0] == "i"]
            for when, event, paths in _NOTED[owner, name]:
                if note := self._note(event, paths, objects, numbers):
                    lines = [*inside(note), *lines] if when == "before" else [*lines, *inside(note)]
        elif not owner.endswith("Tensor") or name in ELEMENT_ACCESSES:
            given = [each for role, each in self._objects(call, callee, function) if role != "result"]
            if pushed := [line for each in given for line in self._tensor(each)]:
                lines = [*pushed, *lines, "  call void @__cce_tensors_done()"]
            if (owner, name) == ("", "DataCopy") and (counted := self._counted_copy(call, given)):
                lines = [*inside(counted), *lines]
        return lines

    def _counted_copy(self, call: IrInstruction, given: list[_Object]) -> list[str]:
        """For DataCopy(to, from, count), to or from GM."""
        tensors = {_bare(each.type): each.type for each in given}
        if set(tensors) != {"LocalTensor", "GlobalTensor"} or [each.type for each in call.operands[2:]] != ["i32"]:
            return []
        try:
            bits = self._element_bits(tensors["GlobalTensor"])
        except KeyError:
            return []
        lines: list[str] = []
        count = self._widened("i32", call.operands[2].value, lines)
        number = self._number(QueueNote("rounded_down", ("count",), {"bits": bits}))
        return [*lines, f"  call void @__cce_copying(i64 {number}, {count}, i64 {bits})"]

    def _element_bits(self, global_tensor: Node) -> int:
        element = self._pointee(self._member(global_tensor, "oriAddress_")[1])
        return 4 if re.search("int4|float4|fp4", element.get("name", "").lower()) else int(element["size"])

    def _number(self, note: QueueNote) -> int:
        if note not in self.notes:
            self.notes.append(note)
        return self.notes.index(note)

    def _objects(self, call: IrInstruction, callee: IrFunction, function: Node) -> list[tuple[str, _Object]]:
        """The structs that are passed or returned by their address, with their roles."""
        debug = self._debug
        passed = {
            p.value[1:]: a.value for p, a in zip(callee.parameters, call.operands, strict=False) if p.type == "ptr"
        }
        declared = (debug.node(node) for instruction, node in callee.body if instruction.opcode == "declare")
        types = {node["name"]: node["type"] for node in declared if "arg" in node and "name" in node}
        types["agg.result"] = debug.items(debug.node(function["type"])["types"])[0]
        found = []
        for name in (name for name in passed if name in types):
            kind = debug.plain(types[name])
            if name == "this" or kind.get("tag") in ("reference_type", "rvalue_reference_type"):
                kind = debug.plain(kind["baseType"])
            if "elements" in kind:
                found += [({"this": "this", "agg.result": "result"}.get(name, "argument"), _Object(passed[name], kind))]
        return found

    def _member(self, struct: Node, name: str) -> tuple[int, Node]:
        if id(struct) not in self._members:
            self._members[id(struct)] = {member: (at, kind) for member, at, kind in self._debug.members(struct)}
        offset, kind = self._members[id(struct)][name]
        return offset, self._debug.plain(kind)

    def _read(self, root: _Object, path: str, lines: list[str]) -> str:
        """Loads a member as an i64. A dot may follow a pointer too. Raises KeyError if there is no such member."""
        (address, kind), offset = root, 0
        for name in path.split("."):
            if kind.get("tag") == "pointer_type":
                address, kind, offset = self._load("ptr", address, offset, lines), self._pointee(kind), 0
            at, kind = self._member(kind, name)
            offset += at
        if kind.get("tag") != "pointer_type" and "encoding" not in kind:
            raise KeyError(path)
        integer = f"i{kind.get('size', 64)}"
        return self._widened(integer, self._load(integer, address, offset, lines), lines)

    def _pointee(self, pointer: Node) -> Node:
        return self._debug.plain(pointer.get("baseType", ""))

    def _load(self, kind: str, address: str, offset: int, lines: list[str]) -> str:
        at, value = self._temporary(), self._temporary()
        lines += [
            f"  {at} = getelementptr i8, ptr {address}, i64 {offset}",
            f"  {value} = load {kind}, ptr {at}, align 1",
        ]
        return value

    def _widened(self, kind: str, value: str, lines: list[str]) -> str:
        if kind != "i64":
            lines += [f"  {(wide := self._temporary())} = zext {kind} {value} to i64"]
        return f"i64 {value if kind == 'i64' else wide}"

    def _tensor(self, given: _Object) -> list[str]:
        lines: list[str] = []
        try:
            if _bare(given.type) == "LocalTensor":
                values = [self._read(given, path, lines) for path in _LOCAL_TENSOR]
            elif _bare(given.type) == "GlobalTensor":  # position 0, and its length in elements in place of a handle
                values = ["i64 0"] * 3 + [self._read(given, "bufferSize_", lines)]
            else:
                return []
        except KeyError:
            return []
        return [*lines, f"  call void @__cce_tensor({', '.join(values)})"]

    def _note(
        self, event: str, paths: dict[str, str], objects: dict[str, _Object], numbers: list[tuple[str, str]]
    ) -> list[str]:
        lines: list[str] = []
        values: dict[str, str] = {}
        try:
            if tensor := objects.get("result") or objects.get("argument"):
                objects["tensor"] = tensor
            facts = dict(self._facts(event, objects))
            for name, path in paths.items():
                root, _, members = path.lstrip("#").partition(".")
                if path[0] == "#":
                    facts[name] = self._length(objects[root].type, members)
                else:
                    values[name] = self._read(objects[root], members, lines)
            if "queued" in values:
                buffers = f"{values['first']}, {values['count']}, i64 {facts['stride']}, i64 {facts['state']}"
                lines += [f"  {(mask := self._temporary())} = call i64 @__cce_occupied({buffers})"]
                values["occupied"] = f"i64 {mask}"
        except (KeyError, IndexError, ValueError):
            return []
        values |= {f"number{n}": self._widened(*number, lines) for n, number in enumerate(numbers)}
        number = self._number(QueueNote(event, tuple(values), facts))
        arguments = ", ".join([f"i64 {len(values) + 1}", f"i64 {number}", *values.values()])
        return [*lines, f"  call void (i64, ...) @__cce_note({arguments})"]

    def _length(self, struct: Node, path: str) -> int:
        for name in path.split("."):
            struct = self._member(struct, name)[1]
        return int(struct["size"]) // int(self._pointee(struct)["size"])

    def _facts(self, event: str, objects: dict[str, _Object]) -> Iterator[tuple[str, int]]:
        if event in ("declared", "hinted"):
            yield "bits", self._element_bits(objects["this"].type)
            return
        queue = objects["argument" if event.startswith("initialis") else "this"].type
        record = self._pointee(self._member(queue, "bufStart")[1])
        yield from (("stride", int(record["size"]) // 8), ("state", self._member(record, "state")[0]))
        while _bare(queue) != "TQueBind":
            queue = self._debug.plain(self._debug.node(self._debug.items(queue["elements"])[0])["baseType"])
        arguments = [self._debug.node(number) for number in self._debug.items(queue["templateParams"])]
        yield from zip(("source", "target", "depth"), (int(node["value"]) for node in arguments), strict=False)


def _bare(struct: Node) -> str:
    return struct.get("name", "").partition("<")[0] if "elements" in struct else ""
