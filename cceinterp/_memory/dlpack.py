"""Reads a DLPack export. NumPy's own importer lacks bfloat16 and fp8, and before 2.1 its arrays are read-only."""

from __future__ import annotations

import ctypes
from math import prod
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.dtypes import Array, DType, as_dtype
from cceinterp._memory.host_arrays import bytes_at

_CPU_DEVICES = (1, 3, 11)  # host memory, plain or pinned
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
# The other types, by their code and their number of lanes.
_NAMED = {
    (6, 1): "bool",
    (10, 1): "float8_e4m3fn",
    (12, 1): "float8_e5m2",
    (14, 1): "float8_e8m0fnu",
    (17, 2): "float4_e2m1x2",
}
_READ_ONLY, _IS_COPIED = 1, 2


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


def _capsule_function(name: str, result: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, ctypes.py_object, ctypes.c_char_p)((name, ctypes.pythonapi))


def _export(value: Any, name: str) -> tuple[object, _Tensor, bool]:
    """The capsule, which must outlive the data; its tensor; and whether that may be written."""
    hint = "pass a dense tensor in host memory, such as tensor.cpu()"
    try:
        value = value.detach() if getattr(value, "requires_grad", False) else value
        try:
            capsule = value.__dlpack__(max_version=(1, 0), copy=False)
        except TypeError:
            capsule = value.__dlpack__()
        contents = _capsule_function("PyCapsule_GetPointer", ctypes.c_void_p)
        if _capsule_function("PyCapsule_IsValid", ctypes.c_int)(capsule, b"dltensor_versioned"):
            managed = _Versioned.from_address(contents(capsule, b"dltensor_versioned"))
            if managed.flags & _IS_COPIED:
                raise BufferError("it exports a copy, so a kernel's writes would be lost")
            tensor, writeable = managed.tensor, not managed.flags & _READ_ONLY
        else:
            tensor, writeable = _Tensor.from_address(contents(capsule, b"dltensor")), True
    except Exception as error:
        raise Fault("operand", f"{name} cannot be shared through DLPack: {error}", hint, operand=name) from None
    if tensor.device_type not in _CPU_DEVICES:
        raise Fault("operand", f"{name} is not in host memory", hint, operand=name)
    return capsule, tensor, writeable


def from_dlpack(value: Any, name: str) -> tuple[Array, DType]:
    """An array over the tensor's memory, of its shape and strides, and the element type that it stands for."""
    capsule, tensor, writeable = _export(value, name)
    named = _NAMED.get((tensor.code, tensor.lanes))
    if not named and (tensor.lanes != 1 or tensor.code not in _KINDS):
        raise Fault("dtype", f"{name} has an element type that the device lacks", "view it as uint8", operand=name)
    dtype = as_dtype(named or f"{_KINDS[tensor.code]}{tensor.bits}")
    shape = tuple(tensor.shape[: tensor.ndim])
    if not prod(shape):
        return np.empty(0, dtype.storage), dtype
    first = bytes_at(tensor.data + tensor.byte_offset, dtype.size, capsule).view(dtype.storage)
    steps = tensor.strides[: tensor.ndim] if tensor.strides else [prod(shape[n + 1 :]) for n in range(len(shape))]
    strides = [step * dtype.size for step in steps]
    return np.lib.stride_tricks.as_strided(first, shape, strides, writeable=writeable), dtype
