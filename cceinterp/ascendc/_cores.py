"""How cores work together: atomic copies to GM, flags between cores, and the barrier over all."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._memory.dtypes import as_dtype
from cceinterp.ascendc._calls import LibraryFunction, Template, cce, function, integer, named, required
from cceinterp.ascendc._state import C220, C310, M200, State, state

_ATOMIC_TYPES = {"float32": "f32", "half": "f16", "int16": "s16", "int32": "s32", "int8": "s8", "bfloat16": "bf16"}
# The flags that SyncAll takes for itself.
_ALL_CUBES, _VECTORS_TO_CUBE, _CUBE_TO_VECTORS, _ALL_VECTORS = 11, 12, 13, 14


def _atomic(name: str, operation: str, doc: str) -> LibraryFunction[..., None]:
    def body(template: Template) -> None:
        dtype = as_dtype(required(template, 1, f"{name}[float32]()")[0])
        if dtype.name not in _ATOMIC_TYPES:
            raise Fault("dtype", f"{name} does not take {dtype}", f"it takes {listing(_ATOMIC_TYPES, 'or')}")
        if operation and (operation, state(name).target) != ("add", M200):  # there, a type alone makes copies add
            getattr(cce, f"set_atomic_{operation}")()
        getattr(cce, f"set_atomic_{_ATOMIC_TYPES[dtype.name]}")()

    return named(name, doc, body, 1)


SetAtomicAdd = _atomic("SetAtomicAdd", "add", "`SetAtomicAdd[float32]()` makes later copies to GM add.")
SetAtomicMax = _atomic("SetAtomicMax", "max", "`SetAtomicMax[float32]()` makes later copies to GM keep the maximum.")
SetAtomicMin = _atomic("SetAtomicMin", "min", "`SetAtomicMin[float32]()` makes later copies to GM keep the minimum.")
SetAtomicType = _atomic("SetAtomicType", "", "`SetAtomicType[float32]()` changes only the type of atomic copies.")


@function()
def SetAtomicNone(_: Template) -> None:
    """Makes later copies to GM overwrite again."""
    cce.set_atomic_none()


DisableDmaAtomic = SetAtomicNone


def _signalling(name: str) -> State:
    """The vendor's runtime gives each kernel the address that signals go to."""
    core = state(name)
    core.needs(name, C220, C310, instead="poll a word in GM")
    if core.target == C310:
        raise Fault("unsupported", f"{name} is not modelled in Python for {C310}", "run the C++, or use the intrinsics")
    if core.core.registers["ffts_base_addr"] is None:
        cce.set_ffts_base_addr(0)
    return core


def _signal(pipe: Any, mode: int, flag: int) -> None:
    cce.ffts_cross_core_sync(pipe, 1 | mode << 4 | flag << 8)


@function(2)
def CrossCoreSetFlag(template: Template, flagId: int) -> None:
    """`CrossCoreSetFlag[2, PIPE_MTE3](id)` is ffts_cross_core_sync, in mode 0, 1 or 2."""
    mode, pipe = required(template, 2, "CrossCoreSetFlag[2, PIPE_MTE3](id)")
    _signalling("CrossCoreSetFlag")
    _signal(pipe, integer(mode, "the mode", 0, 2), integer(flagId, "flagId", 0, 15))


@function(2)
def CrossCoreWaitFlag(_: Template, flagId: int) -> None:
    """It is wait_flag_dev."""
    _signalling("CrossCoreWaitFlag")
    cce.wait_flag_dev(flagId)


@function(1)
def SyncAll(template: Template) -> None:
    """Waits for every vector core; as `SyncAll[False]()` in a mix kernel, for every core."""
    core, vectors_only = _signalling("SyncAll"), integer(template[0], "isAIVOnly", 0, 1) if template else True
    cce.pipe_barrier(cce.PIPE_ALL)
    if vectors_only:
        _signal(cce.PIPE_MTE3, 0, _ALL_VECTORS)
        cce.wait_flag_dev(_ALL_VECTORS)
    elif core.core.kind == "cube":
        cce.wait_flag_dev(_VECTORS_TO_CUBE)
        _signal(cce.PIPE_FIX, 0, _ALL_CUBES)
        cce.wait_flag_dev(_ALL_CUBES)
        _signal(cce.PIPE_MTE3, 2, _CUBE_TO_VECTORS)
    else:
        _signal(cce.PIPE_MTE3, 2, _VECTORS_TO_CUBE)
        cce.wait_flag_dev(_CUBE_TO_VECTORS)
