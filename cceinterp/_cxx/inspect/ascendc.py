"""Ascend C's tensors and queues, from their members. One whose members are not those expected stays a struct."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cceinterp._cxx import wire
from cceinterp._cxx.inspect.image import NotRecorded
from cceinterp._cxx.inspect.values import Opaque, StructValue
from cceinterp._diagnostics.finding import plural
from cceinterp._memory.dtypes import DTYPES, DType
from cceinterp._memory.pointer import Pointer

_C_TYPES = {
    **{"float": "float32", "_Float16": "half", "__bf16": "bfloat16", "signed char": "int8", "char": "int8"},
    **{"short": "int16", "int": "int32", "long": "int64", "long long": "int64", "unsigned char": "uint8"},
    **{"unsigned short": "uint16", "unsigned int": "uint32", "unsigned long": "uint64", "unsigned long long": "uint64"},
}
_GM, _CO1 = 0, 7  # as a TPosition
_UNSET_LENGTH = 1 << 40  # SetGlobalBuffer may be called without a length


@dataclass(frozen=True)
class TensorValue:
    """It has the methods of a tensor that only look."""

    kind: str
    pointer: Pointer
    size: int | None  # in elements, if that is known

    def GetPhyAddr(self, offset: int = 0) -> Pointer:
        return self.pointer + offset

    def GetSize(self) -> int | None:
        return self.size

    def GetValue(self, index: int) -> Any:
        return self.pointer[index]

    __call__ = GetValue

    def __getitem__(self, offset: int) -> TensorValue:
        return replace(self, pointer=self.pointer + offset, size=self.size and max(self.size - offset, 0))

    def __setitem__(self, index: int, value: Any) -> None:
        self.pointer[index] = value

    __iter__ = None

    def __repr__(self) -> str:
        return f"<{self.kind}[{self.pointer.dtype}] at {self.pointer}>"


class BufferValue(NamedTuple):
    pointer: Pointer
    size: int  # in bytes
    state: str  # "free", "in use" or "queued"; nothing for a TBuf

    def __repr__(self) -> str:
        return f"{self.size:,} bytes at {self.pointer} {self.state}".rstrip()


class QueueValue(NamedTuple):
    kind: str
    buffers: list[BufferValue]

    def __repr__(self) -> str:
        listed = "".join(f"\n  {buffer}" for buffer in self.buffers)
        return f"<{self.kind} with {plural(len(self.buffers), 'buffer')}>{listed}"


def dress(spaces: Mapping[int, str], struct: StructValue) -> Any:
    """`spaces` has the buffer behind each TPosition."""
    try:
        if struct._class == "LocalTensor":
            return _local_tensor(spaces, struct)
        if struct._class == "GlobalTensor":
            return _global_tensor(struct)
        if struct._class in ("TQue", "TQueBind", "TBuf"):
            return _queue(spaces, struct)
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    except NotRecorded:
        return Opaque(f"{struct._class} whose buffers are not recorded")
    return struct


def _element(tensor: StructValue) -> DType:
    """Bytes, for a type that the machine lacks."""
    argument = re.findall(r"<(?:const )?([\w ]+)[,>]", tensor._kind["name"])
    return DTYPES[_C_TYPES.get(argument[0], "uint8") if argument else "uint8"]


def _local_tensor(spaces: Mapping[int, str], tensor: StructValue) -> Any:
    at, dtype = tensor.address_, _element(tensor)
    if at.logicPos not in spaces or not at.dataLen:
        return Opaque("LocalTensor with no buffer yet")
    return TensorValue("LocalTensor", Pointer(spaces[at.logicPos], dtype, at.bufferAddr), at.dataLen // dtype.size)


def _global_tensor(tensor: StructValue) -> Any:
    if not isinstance(pointer := tensor.oriAddress_, Pointer):
        return Opaque("GlobalTensor that is in no GM array")
    size = tensor.bufferSize_
    return TensorValue("GlobalTensor", pointer.cast(_element(tensor)), size if 0 < size < _UNSET_LENGTH else None)


def _queue(spaces: Mapping[int, str], queue: StructValue) -> QueueValue:
    reader, name = queue._reader, queue._class
    source, *rest = map(int, re.findall(r"TPosition\)(\d+)", queue._kind["name"]))
    space = wire.SPACES.index(spaces[rest[0] if rest and rest[0] != _GM and source != _CO1 else source])
    if not isinstance(first := queue.bufStart, StructValue):
        if name != "TBuf" and queue.bufNum:
            raise NotRecorded
        return QueueValue(name, [])
    buffers, queued = [], [] if name == "TBuf" else _queued(queue)
    for number in range(1 if name == "TBuf" else queue.bufNum):
        record = StructValue(reader, first._kind, first._address + number * int(first._kind["size"]) // 8)
        state = (
            "" if name == "TBuf" else "queued" if record._address in queued else "in use" if record.state else "free"
        )
        buffers += [BufferValue(reader.pointer(space, DTYPES["uint8"], record.address), record.dataLen, state)]
    return QueueValue(name, buffers)


def _queued(queue: StructValue) -> list[int]:
    """The handles between EnQue and DeQue."""
    address, depth = queue._layout["que_"][0], len(slots) if isinstance(slots := queue.que_, list) else 1
    head = queue.head if depth > 1 else 0
    return [queue._reader.image.integer(address + 8 * ((head + n) % depth)) for n in range(min(queue.usedCount, depth))]
