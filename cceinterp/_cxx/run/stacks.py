"""The call stacks of compiled code, in the user's terms."""

from __future__ import annotations

import os
from typing import NamedTuple

from cceinterp._cxx import wire
from cceinterp._cxx.checks import deliberate
from cceinterp._cxx.checks.queues import QueueChecker
from cceinterp._cxx.checks.tensors import GivenTensor, TensorStack
from cceinterp._cxx.errors import location
from cceinterp._cxx.instrument.debug_info import Position
from cceinterp._cxx.program import Program
from cceinterp._diagnostics.sites import LibraryCall, SourceLocation
from cceinterp._diagnostics.sources import Stack

_FRAMES_KEPT = 48


class Context(NamedTuple):
    stack: Stack
    automatic: bool  # whether the vendor's compiler synchronises what is issued from there
    high_level: bool = False  # whether it is within the high-level API, whose calls have tensors of their own


def context_of(program: Program, sites: bytes, kernel: SourceLocation) -> Context:
    """The frames of the library are folded into the user's call that led to them."""
    numbers = memoryview(sites).cast("I").tolist()
    known = [program.sites[site - 1] for site in reversed(numbers) if 0 < site <= len(program.sites)]
    if len(known) > _FRAMES_KEPT:
        known[_FRAMES_KEPT // 2 : -_FRAMES_KEPT // 2] = []
    users = [n for n, position in enumerate(known) if not position.file.startswith(program.library)]
    stack = [location(*known[n]) for n in users] or [kernel]
    if not (folded := known[: users[0]] if users else known):
        return Context(tuple(stack), False)
    folders = _folders(program, folded[-1])
    frames = tuple(SourceLocation(position.file, position.line, position.function) for position in folded)
    c_api, polls = "c_api" in folders, deliberate.polls(frames[0])
    stack[0] = LibraryCall(**vars(stack[0]), call=frames[-1].function, c_api=c_api, polls=polls, folded=frames)
    return Context(tuple(stack), not c_api, not {"adv_api", "lib"}.isdisjoint(folders))


def _folders(program: Program, position: Position) -> list[str]:
    root = next(folder for folder in program.library if position.file.startswith(folder))
    return position.file.removeprefix(root).split(os.sep)[:-1]


def with_tensors(context: Context, tensors: bytes, spaces: dict[int, str], queues: QueueChecker) -> Context:
    if not isinstance(context.stack[0], LibraryCall):  # the library has called the user's code back
        return context
    stack = TensorStack(context.stack)
    stack.local, stack.lengths, stack.high_level, stack.queues = [], [], context.high_level, queues
    for position, address, size, handle in wire.TENSOR.iter_unpack(tensors):
        if position:
            stack.local += [GivenTensor(spaces.get(position, ""), address, (address + size) % 2**32, handle)]
        elif handle and not context.high_level:
            stack.lengths += [handle]
    stack.local.sort(key=lambda tensor: -tensor.end)
    return context._replace(stack=stack)
