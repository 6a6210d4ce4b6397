"""From what the host passes to what a kernel receives."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault, KernelError, Site
from cceinterp._diagnostics.sources import resolve, source_line, users_traceback
from cceinterp._machine.state import Launch
from cceinterp._memory.dtypes import as_dtype
from cceinterp._memory.host_arrays import HostArray
from cceinterp._memory.pointer import Pointer


def host_array(value: Any, name: str) -> HostArray | None:
    """The memory behind an argument, or None if it is no array."""
    owner, dtype = value, None
    if isinstance(value, np.ndarray):
        array = np.asarray(value)
        while isinstance(owner.base, np.ndarray):
            owner = owner.base
    elif hasattr(type(value), "__dlpack__"):
        from cceinterp._memory.dlpack import from_dlpack

        array, dtype = from_dlpack(value, name)
        if (base := getattr(value, "_base", None)) is not None:  # PyTorch's view, which may be a temporary
            owner = base
    elif isinstance(value, np.generic):
        return None
    else:
        try:
            array = np.asarray(memoryview(value))
        except TypeError:
            return None
        except (ValueError, BufferError, NotImplementedError) as error:
            raise Fault("operand", f"{name} cannot be used as GM: {error}", "pass a NumPy array") from None
    if not array.flags.c_contiguous:
        message = f"{name} is not C-contiguous (shape {array.shape}, strides {array.strides}), so it is no range of GM"
        hint = "pass np.ascontiguousarray(...) or tensor.contiguous(), or the whole array and its strides"
        raise Fault("operand", message, hint, operand=name)
    try:
        dtype = dtype or as_dtype(array.dtype)
    except Fault:
        message = f"{name} is an array of {array.dtype}, which is not an element type of the device"
        raise Fault("dtype", message, "convert it with .astype(...), in native byte order", operand=name) from None
    return HostArray(array.reshape(-1).view(np.uint8), dtype, owner, array.shape)


def device_call(
    function: Callable[..., object], run: Launch, args: tuple[Any, ...], named: dict[str, Any]
) -> tuple[Callable[..., object], tuple[Any, ...]]:
    """What each scalar unit calls, and with what."""
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise Fault("operand", f"{run.name} is a generator or coroutine, so calling it runs nothing", "use a plain def")
    signature = inspect.signature(function)
    try:
        signature.bind(*args, **named)
    except TypeError as error:
        hint = f"its parameters are ({', '.join(signature.parameters)})"
        raise Fault("operand", f"the launch of {run.name}: {error}", hint) from None
    names = [p.name for p in signature.parameters.values() if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    names += [f"argument{n}" for n in range(len(names), len(args))]
    args = tuple(_device_value(run, name, value) for name, value in zip(names, args, strict=False))
    named = {name: _device_value(run, name, value) for name, value in named.items()}
    run.memory.seal()
    args = tuple(_reached(run, name, value) for name, value in zip(names, args, strict=False))
    if (prepare := getattr(function, "_prepare_launch", None)) is not None:  # a compiled kernel checks its signature
        return prepare(run, *args, **named), ()
    return partial(function, **named) if named else function, args


def _reached(run: Launch, name: str, value: Any) -> Any:
    """A bare GM address becomes a pointer into the allocation there, named after the parameter if it has no name."""
    if type(value) is not Pointer or value.space != "gm" or value._array is not None:
        return value
    pointer = run.memory.pointer(value.dtype, value.address)
    if pointer._array is not None and not pointer._array.label:
        pointer._array.label = name
    return pointer


def _device_value(run: Launch, name: str, value: Any) -> Any:
    if isinstance(value, np.integer):
        return int(value)
    array = host_array(value, name)
    return value if array is None else run.memory.add(name, array)


def list_taken_for_pointer(error: BaseException, args: tuple[Any, ...]) -> KernelError | None:
    """The finding behind Python's own complaint, if a kernel did pointer work on a list that it was launched with."""
    trace = users_traceback(error.__traceback__)
    if trace is None or not re.search(
        r"concatenate (list|tuple)|'(list|tuple)' object has no attribute '(cast|field)'", str(error)
    ):
        return None
    while trace.tb_next:
        trace = trace.tb_next
    place = resolve((trace.tb_frame.f_code, trace.tb_lasti))[0]
    for name in re.findall(r"\w+", source_line(place.file, place.line)[place.column : place.end_column]):
        value = trace.tb_frame.f_locals.get(name)
        if isinstance(value, list | tuple) and any(value is arg for arg in args):
            hint = "pass np.array(..., dtype) to the launch: only an array arrives as a GM pointer"
            fault = Fault("operand", f"{name} is a {type(value).__name__}, not a pointer", hint, operand=name)
            return KernelError([fault.at(Site(place.file, place.line, "+", "PIPE_S", "", stack=(place,)))])
    return None
