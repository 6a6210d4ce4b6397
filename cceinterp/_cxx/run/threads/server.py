"""Answers the messages of the threads of one core."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import prod
from sys import _getframe

import numpy as np

from cceinterp._cxx import wire
from cceinterp._cxx.run.arguments import TYPES, CallDecoder
from cceinterp._cxx.run.scalars import lent_page
from cceinterp._cxx.run.stacks import Context
from cceinterp._cxx.run.threads import findings
from cceinterp._cxx.run.threads.grid import Grid, Shape, check_threads, coordinates, thread_name
from cceinterp._cxx.run.threads.instructions import NAMES, Acquire, Piece, Release, ScalarHold, ThreadTouch, touches
from cceinterp._cxx.wire import ANSWER, Answer, Message, Use
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._machine.scalar_access import scalar_plan
from cceinterp._machine.state import Action, Awaited, Instruction, Plan
from cceinterp._memory.dtypes import Array, uint8
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import Place
from cceinterp._spec.pipes import S, V

GRID = "grid"  # the key of the Grid in Launch.sync
_RELEASES = "thread releases"  # there too: by the address of a GM array, the functions that may have signalled in it
_SHAPES = struct.Struct("=9I")  # of the block and of the grid, and the block's place in that
_GO_ON = ANSWER.pack(Answer.value, 0, 0)
_KEEPS_INFINITIES = 1 << 48  # a bit of the CTRL register
_USABLE_UB = 224 << 10
_PATIENCE = 1000  # atomics in a row on the scalar unit that change nothing
_VECTOR_PIPE = Awaited(
    "PIPE_V to come to this SIMT function", "issue what that pipe waits for before the call that starts the threads"
)
_OTHER_CORES = Awaited("another core to change the value", "check that the block which writes it runs at the same time")

Source = tuple[Use, int, int, int]  # and the hash of its stack, the access, and the address of its array


class ThreadServer:
    def __init__(self, unit: Issuer, decoder: CallDecoder, contexts: Mapping[int, Context]) -> None:
        self._unit, self._core, self._decoder, self._contexts = unit, unit.core, decoder, contexts
        self._touched: defaultdict[Source, list[Piece]] = defaultdict(list)
        self._pipe, self._automatic, self._usable_ub = V, False, _USABLE_UB
        self._shape: Shape = (1, 1, 1)
        self._fruitless, self._last = 0, self._core.last

    def answer(self, message: int, code: int, stack: int, payload: bytes) -> bytes:
        if message == Message.touched:
            base, use, count = struct.unpack_from("=3Q", payload)
            self._touched[Use(use), stack, code, base] += [Piece(payload[24:][: 8 * count], payload[24 + 8 * count :])]
            return b""
        words = memoryview(payload).cast("Q")
        if message == Message.thread_page:
            return lent_page(self._unit, self._decoder.pointer(code, uint8, words[0]), words[0])
        if message == Message.threads:
            return self._start(S if code else V, words[0], tuple(words[1:]))
        if message == Message.commit:
            self._commit(*map(bool, words))
        elif message == Message.thread_race:
            self._race(code, *words)
        elif message == Message.thread_fault:
            self._refuse(code, *words)
        else:
            fault = findings.missed_barrier(code, thread_name(words[0], self._shape))
            self._unit.refuse(fault, "__sync_workitems", _getframe(), fatal=True)
        return _GO_ON

    def _issue(self, name: str, pipe: int, action: Action, *args: Pointer) -> None:
        self._unit.call(name, args, {}, _getframe(), Plan(name, pipe, action))

    def _catch_up(self) -> None:
        """The threads work on memory as it is when their turn on the pipe comes."""
        if queue := self._core.pipes[self._pipe].queue:
            self._issue("async_invoke", S, ScalarHold(lambda: not queue, _VECTOR_PIPE))

    def _start(self, pipe: int, bound: int, shape: Shape) -> bytes:
        core, launch = self._core, self._core.launch
        grid = launch.sync.get(GRID) or Grid((launch.blocks, 1, 1), (1, 1, 1))
        self._pipe, self._shape, self._automatic = pipe, shape or grid.threads, self._unit.auto_sync
        self._usable_ub = _USABLE_UB if grid.ub_bytes is None else min(grid.ub_bytes, _USABLE_UB)
        ctrl = core.registers["ctrl"] | _KEEPS_INFINITIES * (GRID in launch.sync)
        try:
            if pipe == V and core.kind != "vector":
                hint = "start them under `if ASCEND_IS_AIV`, or in a __vector__ kernel"
                raise Fault("wrong-core", f"the {core.kind} core has no SIMT threads", hint)
            check_threads(self._shape, bound)
        except Fault as fault:
            self._unit.refuse(fault, "async_invoke", _getframe())
            return _GO_ON + bytes(_SHAPES.size)
        self._catch_up()
        launch.threads += prod(self._shape) if pipe == V else 0
        shapes = _SHAPES.pack(*self._shape, *grid.blocks, *coordinates(core.block, grid.blocks))
        return ANSWER.pack(Answer.value, ctrl, 0) + shapes

    def _pointer(self, access: int, address: int) -> Pointer:
        return self._decoder.pointer(access & 255, TYPES[access >> 8 & 255], address)

    def _commit(self, fenced: bool, waiting: bool) -> None:
        """Loads go first, as they are of bytes that no thread had stored to. Every store has the bytes' last value."""
        unit, caller = self._unit, self._unit.foreign
        sources = sorted(self._touched.items(), key=lambda item: item[0][0])
        self._touched.clear()
        in_gm = [(use, base) for (use, _, access, base), _ in sources if wire.SPACES[access & 255] == "gm"]
        watched = {base for use, base in in_gm if use == Use.poll or use >= Use.add}
        signalled = {base for use, base in in_gm if use >= Use.signal and fenced}
        releases: dict[int, list[Instruction]] = self._core.launch.sync.setdefault(_RELEASES, defaultdict(list))
        if self._pipe == S:
            waiting = self._has_waited_long(sources)

        unit.auto_sync = self._automatic
        if earlier := tuple(each for base in sorted(watched) for each in releases[base]):
            self._issue("async_invoke" if self._pipe == V else "atomic", self._pipe, Acquire(earlier))
        polled = []
        for (use, stack, access, base), pieces in sources:
            pointer, unit.foreign = self._pointer(access, base), self._contexts[stack].stack
            if use == Use.load and (Use.compare, base) in in_gm:  # the guess that a loop of atomicCAS starts from
                use = Use.poll
            for touch in touches(self._place(pointer), use, pieces):
                self._touch(touch, use, pointer)
                if waiting and base in watched and touch.regions[0].kind:
                    polled.append(_bytes_of(pointer, touch))
        unit.foreign = caller
        if signalled:
            for base in signalled & watched:  # this release stands for those that it has followed
                releases[base].clear()
            self._issue("__threadfence", self._pipe, Release([releases[base] for base in signalled]))
        self._catch_up()
        if waiting:
            self._wait_for_change(polled)
        self._last = self._core.last

    def _place(self, pointer: Pointer) -> Place:
        return Place("the pointer", pointer.dtype, self._core.launch.target.buffers.get(pointer.space), slot=0)

    def _touch(self, touch: ThreadTouch, use: Use, pointer: Pointer) -> None:
        name, region = NAMES.get(use, "atomic"), touch.regions[0]
        if pointer.space == "ubuf" and self._pipe == V and region.end > self._usable_ub:
            self._unit.refuse(findings.in_cache(region.start, region.end, self._usable_ub), name, _getframe())
        self._issue(name, self._pipe, touch, pointer)

    def _has_waited_long(self, sources: Sequence[tuple[Source, list[Piece]]]) -> bool:
        """Of the scalar unit, before one more of its atomics is committed."""
        fruitless = self._core.last is self._last
        for (use, _, access, base), ((runs, values),) in sources:
            pointer = self._pointer(access, base + wire.WORD.unpack_from(runs)[0])
            fruitless &= use not in (Use.max, Use.min) and bytes(self._unit.peek(pointer, len(values))) == values
        self._fruitless = self._fruitless + 1 if fruitless else 0
        return self._fruitless >= _PATIENCE

    def _wait_for_change(self, polled: Sequence[Array]) -> None:
        if not polled:
            self._unit.refuse(findings.WAITS_ON_CHIP, "load", _getframe(), fatal=True)
        seen = [(data, data.copy()) for data in polled]
        self._issue("load", S, ScalarHold(lambda: not all(np.array_equal(*pair) for pair in seen), _OTHER_CORES))
        self._fruitless = 0

    def _race(self, access: int, base: int, address: int, size: int, *sides: int) -> None:
        if self._core.launch.options.checks:
            thread, use, earlier_thread, earlier_use, stack = sides
            now = findings.ThreadAccess(thread_name(thread, self._shape), Use(use), self._unit.foreign)
            name = thread_name(earlier_thread, self._shape)
            before = findings.ThreadAccess(name, Use(earlier_use), self._contexts[stack].stack)
            array = self._pointer(access, base)._array
            start = address - base
            findings.report_race(self._core, now, before, array.label if array else "UB", start, start + size)

    def _refuse(self, access: int, address: int, thread: int, use: int) -> None:
        """The scalar unit would be refused the same access, and that words the finding."""
        core, pointer, name = self._core, self._pointer(access, address), NAMES.get(Use(use), "atomic")
        trial = Instruction()
        try:
            verb = "load" if use < Use.store else "store"
            trial.plan = scalar_plan(core.launch.target, core.kind, pointer.space, pointer.dtype, verb)
            trial.args, trial.core = (pointer, 0), core
            trial.plan.action.issue(trial)
        except Fault as fault:
            if self._pipe == V:
                fault.message = f"in {thread_name(thread, self._shape)}, {fault.message}"
            if fault.code == "out-of-bounds":
                fault.hint = "check the index, and that the threads past the end of the data skip this line"
            self._unit.refuse(fault, name, _getframe())


def _bytes_of(pointer: Pointer, touch: ThreadTouch) -> Array:
    assert pointer._array is not None
    return pointer._array.data[touch.regions[0].start : touch.regions[0].end]
