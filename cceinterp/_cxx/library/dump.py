"""DumpTensor, in the words of the vendor's runtime."""

from __future__ import annotations

import math
from collections.abc import Sequence

from cceinterp._host.api import peek
from cceinterp._machine.state import Core
from cceinterp._memory import narrow_floats
from cceinterp._memory.dtypes import FLOAT8
from cceinterp._memory.pointer import Pointer

_POSITIONS = {"bt": "BIAS", "fbuf": "FIXBUF"}
_LARGEST_SHAPE = 1 << 20


def dump(core: Core, data: Pointer, label: int, count: int, rank: int, *extents: int) -> None:
    """Elements beyond the buffer or the shape are left out, and those that the shape lacks are dashes."""
    buffer = core.launch.target.buffers.get(data.space)
    if buffer and core.kind not in (*buffer.cores, "coupled"):
        return
    if data.dtype.name == "void":
        print(f"DumpTensor: desc={label}: the element type cannot be printed")
        return
    values = peek(data, count)
    name = str(values.dtype)
    if data.dtype in FLOAT8:
        name, values = data.dtype.name, narrow_floats.decode(values.view("u1"), data.dtype.name)
    items = [f"{float(value):f}" if data.dtype.kind == "f" else str(value) for value in values]
    place, shape = _POSITIONS.get(data.space, buffer.label) if buffer else "GM", list(extents[:rank])
    print(f"DumpTensor: desc={label}, addr={data.address:#x}, data_type={name}, position={place}, ", end="")
    print(f"dump_size={count}")
    if (size := math.prod(shape)) != count and shape:
        problem = "data is not enough" if size > count else "dumpSize is greater than shapeSize"
        print(f"shape is {shape}, dumpSize is {count}, {problem}.")
    print(_nested(items, shape) if shape and size <= _LARGEST_SHAPE else f"[{', '.join(items)}]")


def _nested(items: Sequence[str], shape: Sequence[int]) -> str:
    if len(shape) == 1:
        return f"[{','.join([*items[: shape[0]], *'-' * (shape[0] - len(items))])}]"
    step = math.prod(shape[1:])
    return "[" + ",\n".join(_nested(items[n * step : (n + 1) * step], shape[1:]) for n in range(shape[0])) + "]"
