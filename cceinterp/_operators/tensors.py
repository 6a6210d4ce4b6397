"""The tensors of a call: from what the user passes, to what the kernel takes, and back."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._host.api import address, empty
from cceinterp._machine.device import DEFAULT_DEVICE
from cceinterp._memory.dlpack import from_dlpack
from cceinterp._memory.dtypes import Array
from cceinterp._operators.definition import TensorDefinition

_LARGEST = 1 << 33  # bytes, of one that we allocate
_NO_SHAPE = 0xFFFFFFFF


@dataclass
class CallTensor:
    """An output starts with only what is known of it."""

    definition: TensorDefinition
    label: str
    dtype: str | None = None
    shape: tuple[int, ...] | None = None
    array: Array | None = None
    given: Any = None  # the user's own object
    format: str = "FORMAT_ND"


Slots = list[list[CallTensor]]  # for each input or output of the definition: no tensor, one, or a list


def given_tensor(definition: TensorDefinition, label: str, value: Any, is_written: bool) -> CallTensor:
    """It shares the memory of `value`, unless that is strided and only read."""
    array = _as_array(value, label)
    if is_written and not (array.flags.c_contiguous and array.flags.writeable):
        message = f"{label} is written in place, but is {'read-only' if array.flags.c_contiguous else 'strided'}"
        raise Fault("operand", message, "pass a C-contiguous array that can be written", operand=label)
    if not array.flags.c_contiguous or not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    return CallTensor(definition, label, array.dtype.name, array.shape, array, value)


def _as_array(value: Any, label: str) -> Array:
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    if not hasattr(type(value), "__dlpack__"):
        hint = "pass a NumPy array or a tensor on the CPU; attributes go by name"
        raise Fault("operand", f"{label} is {brief(value)}, not an array", hint, operand=label)
    array, dtype = from_dlpack(value, label)
    return array.view(dtype.dtype) if array.size else np.empty(tuple(value.shape), dtype.dtype)


def numpy_dtype(name: str, label: str) -> np.dtype[Any]:
    if "bfloat" in name or "float8" in name:
        import ml_dtypes  # noqa: F401  (it teaches NumPy the names)
    try:
        if name not in ("int4", "int2", "uint2", "uint1"):
            return np.dtype(name)
    except TypeError:
        pass
    raise Fault("unsupported", f"{label} would have the type {name}, which no array can hold", "use another type")


def unwritten(label: str, shape: Sequence[int], dtype: str) -> Array:
    element = numpy_dtype(dtype, label)
    if (size := element.itemsize * np.prod([max(n, 1) for n in shape], dtype=float)) > _LARGEST:
        message = f"{label} would take {size:,.0f} bytes, above the limit of {_LARGEST >> 30} GiB"
        raise Fault("limit", message, "check the host's arithmetic for it, or use smaller inputs")
    return empty(tuple(shape), element)


def list_table(tensors: Sequence[CallTensor]) -> Array:
    """What ListTensorDesc reads: the offset of the addresses, a rank and a shape for each tensor, and the addresses."""
    arrays = [tensor.array for tensor in tensors if tensor.array is not None]
    rank = max((array.ndim for array in arrays), default=0)
    shapes = [rank | len(arrays) << 32, _NO_SHAPE]
    if rank:
        rows = [(rank | (n or len(arrays)) << 32, *[1] * (rank - a.ndim), *a.shape) for n, a in enumerate(arrays)]
        shapes = [word for row in rows for word in row]
    addresses = [address(array) for array in arrays]
    for tensor, at in zip(tensors, addresses, strict=True):
        if allocation := DEFAULT_DEVICE.find(at):
            allocation.label = tensor.label
    return np.array([8 + 8 * len(shapes), *shapes, *addresses], np.uint64)


def like_inputs(array: Array, inputs: Slots) -> Any:
    """As a PyTorch tensor over the same memory, if any input is one."""
    torch = sys.modules.get("torch")
    if torch is None or not any(isinstance(tensor.given, torch.Tensor) for slot in inputs for tensor in slot):
        return array
    if array.dtype.isbuiltin == 1:
        return torch.from_numpy(array)
    return torch.from_numpy(array.view(f"int{8 * array.itemsize}")).view(getattr(torch, array.dtype.name))
