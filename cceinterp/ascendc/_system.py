"""Flags, barriers, mutexes, the core's identity and its initial state."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._memory.dtypes import as_integer
from cceinterp._spec.enums import enumerator_name
from cceinterp.ascendc._calls import Template, cce, function, instance, integer, required
from cceinterp.ascendc._enums import HardEvent
from cceinterp.ascendc._state import C220, C310, M200, State, state

_PIPES = {event: tuple(event.name.split("_")) for event in HardEvent}
_LAST_MUTEX = 27  # the library keeps 28 to 31


def signal(core: State, intrinsic: Any, event: HardEvent, number: Any) -> None:
    """Issues set_flag or wait_flag."""
    source, waiter = _PIPES[event]
    if not core.skips_pipes(source, waiter):
        intrinsic(getattr(cce, f"PIPE_{source}"), getattr(cce, f"PIPE_{waiter}"), number)


def hard_event(template: Template, name: str) -> HardEvent:
    return instance(required(template, 1, f"{name}[HardEvent.MTE2_V](...)")[0], HardEvent, "the template argument")


def _pipe(template: Template, name: str) -> tuple[Any, str]:
    """The pipe as given, and its name without PIPE_."""
    pipe = required(template, 1, f"{name}[PIPE_MTE2](...)")[0]
    if as_integer(pipe) not in range(11):
        message = f"the template argument of {name} is {brief(pipe)}, not a pipe"
        raise Fault("operand", message, "pass a pipe of cceinterp.cce, such as PIPE_MTE2")
    return pipe, enumerator_name("pipe_t", int(pipe)).removeprefix("PIPE_")


@function(1)
def SetFlag(template: Template, eventID: int) -> None:
    """`SetFlag[HardEvent.MTE2_V](id)` is set_flag."""
    signal(state("SetFlag"), cce.set_flag, hard_event(template, "SetFlag"), eventID)


@function(1)
def WaitFlag(template: Template, eventID: int) -> None:
    """`WaitFlag[HardEvent.MTE2_V](id)` is wait_flag."""
    signal(state("WaitFlag"), cce.wait_flag, hard_event(template, "WaitFlag"), eventID)


@function(1)
def PipeBarrier(template: Template) -> None:
    """`PipeBarrier[PIPE_V]()` is pipe_barrier."""
    core, (pipe, name) = state("PipeBarrier"), _pipe(template, "PipeBarrier")
    if name == "ALL" or not core.skips_pipes(name):
        cce.pipe_barrier(pipe)


def _mutex(intrinsic: Any, template: Template, name: str, number: Any) -> None:
    core, (pipe, pipe_name) = state(name), _pipe(template, name)
    core.needs("Mutex", C310, instead="order the pipes with SetFlag and WaitFlag, or with a TQue")
    if not core.skips_pipes(pipe_name):
        intrinsic(pipe, integer(number, "the mutex id", 0, _LAST_MUTEX), 0)


class Mutex:
    """The buffer mutexes of dav-3510: pipes own one in the order in which their locks are issued."""

    @staticmethod
    @function(1)
    def Lock(template: Template, id: int) -> None:
        """`Mutex.Lock[PIPE_MTE2](id)` is get_buf."""
        _mutex(cce.get_buf, template, "Mutex.Lock", id)

    @staticmethod
    @function(1)
    def Unlock(template: Template, id: int) -> None:
        """`Mutex.Unlock[PIPE_MTE2](id)` is rls_buf."""
        _mutex(cce.rls_buf, template, "Mutex.Unlock", id)


@function()
def GetBlockIdx(_: Template) -> int:
    """This core's index. The vector cores of a mix kernel count on from block to block."""
    if state("GetBlockIdx").skips("cube"):
        return cce.get_block_idx() * cce.get_subblockdim() + cce.get_subblockid()
    return cce.get_block_idx()


@function()
def GetBlockNum(_: Template) -> int:
    """The number of blocks in the launch."""
    return cce.get_block_num()


@function()
def GetSubBlockIdx(_: Template) -> int:
    """Which of its block's two vector cores this is, in a mix kernel; else 0."""
    return cce.get_subblockid() if state("GetSubBlockIdx").skips("cube") else 0


@function()
def InitSocState(_: Template) -> None:
    """Resets the special registers that an earlier kernel may have left set. TPipe does this itself."""
    target = state("InitSocState").target
    cce.set_atomic_none()
    if target == M200:
        return
    cce.set_mask_norm()
    if target == C310:
        cce.set_ctrl(0x1000_0000_0000_0008 | cce.get_ctrl() & 1 << 48)
    if cce.is_cube():
        if target == C220:
            cce.set_l1_3d_size(0)
        cce.set_padding(0)
    else:
        cce.set_vector_mask(-1, -1)
        if target == C310:
            cce.set_loop_size_ubtoout(0x20_0001)
            cce.set_loop_size_outtoub(0x20_0001)
    if target == C310:
        cce.set_st_atomic_cfg(36)
