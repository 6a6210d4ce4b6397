"""Runs on a core's scalar unit, and carries out what the child process asks for."""

from __future__ import annotations

import codecs
import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any, cast
from weakref import WeakKeyDictionary

from cceinterp._cxx import wire
from cceinterp._cxx.checks import deliberate
from cceinterp._cxx.checks.queues import QueueChecker, spaces
from cceinterp._cxx.program import Program
from cceinterp._cxx.run import conversions, failures, marks, services, ssbuffer
from cceinterp._cxx.run.arguments import GM, CallDecoder, DecodedCall
from cceinterp._cxx.run.child import Child, ChildEnded, running
from cceinterp._cxx.run.functions import MESSAGES, FunctionServer
from cceinterp._cxx.run.inspector import Inspector
from cceinterp._cxx.run.scalars import ScalarServer
from cceinterp._cxx.run.signature import pack
from cceinterp._cxx.run.stacks import Context, context_of, with_tensors
from cceinterp._cxx.run.threads.server import ThreadServer
from cceinterp._cxx.wire import ANSWER, Answer, Message
from cceinterp._diagnostics.finding import Fault
from cceinterp._history.frames import COMPILED_CALLS
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._memory import current

_CALLS_KEPT = 1 << 14
# Limits on running without issuing an instruction, as multiples of max_instructions.
_STEPS, _IDLE_MESSAGES = 4, 1 / 200
_LASTING = frozenset(wire.GETTERS + wire.BIT_HELPERS)
_GO_ON = ANSWER.pack(Answer.value, 0, 0)

# The stacks and the calls that each program has sent, for its later blocks and launches.
_KNOWN: WeakKeyDictionary[Program, tuple[dict[object, Context], dict[bytes, DecodedCall]]] = WeakKeyDictionary()


class Runner:
    """One launch of a kernel, for the cores of one kind."""

    def __init__(self, program: Program, number: int, values: Sequence[Any], auto_sync: bool | None) -> None:
        """Where `auto_sync` is None, each call has it as the vendor's compiler does."""
        self.program, self.number, self.values, self.auto_sync = program, number, values, auto_sync
        self.entry = program.entries[number]
        self.packed = pack(self.entry.name, self.entry.parameters, values)

    def run(self) -> None:
        """On the current core. It returns only if the kernel did."""
        unit = cast(Issuer, current.CURRENT.get())
        unit.foreign = (self.entry.where,)
        with running(self.program, self.entry.name) as child:
            server = Server(self, unit, child)
            try:
                server.serve()
            except ChildEnded:
                raise server.abort(failures.BROKEN) from None
            finally:
                unit.core.front_end.pop(COMPILED_CALLS, None)


class Server:
    """One core's run of one kernel."""

    def __init__(self, runner: Runner, unit: Issuer, child: Child) -> None:
        self._runner, self._program, self._unit, self._child = runner, runner.program, unit, child
        self._core, launch = unit.core, unit.core.launch
        self._stacks, self._decoded = _KNOWN.setdefault(runner.program, ({}, {}))
        self._decoder = CallDecoder(launch, runner.values)
        self._scalars = ScalarServer(unit, self._decoder)
        self._functions = FunctionServer(unit)
        self._contexts: dict[int, Context] = {}
        self._threads = ThreadServer(unit, self._decoder, self._contexts)
        self._queues = QueueChecker()
        self._slots: dict[int, tuple[Any, ...]] = {}
        self._text = codecs.getincrementaldecoder("utf-8")("replace")
        self._auto_sync = launch.options.auto_sync if runner.auto_sync is None else runner.auto_sync
        self._lock_step = any(watcher.interactive for watcher in launch.watchers)
        self._step_limit = min(_STEPS * launch.options.max_instructions, 2**63)
        self._idle, self._idle_limit = 0, max(launch.options.max_instructions * _IDLE_MESSAGES, 1000)
        self._last: object = None  # the core's last instruction, when the idle count last changed
        self._loaded = b""
        if self._lock_step:
            inspector = Inspector(self._program, child, self._decoder, self._core, self._functions)
            self._core.front_end[COMPILED_CALLS] = inspector.calls

    def abort(self, fault: Fault) -> BaseException:
        """The child is not waiting for an answer, so nothing may ask it for its variables."""
        self._core.front_end.pop(COMPILED_CALLS, None)
        return current.abort(fault, self._core.launch.name)

    def serve(self) -> None:
        core, unit, slots, gm = self._core, self._unit, self._slots, self._decoder.gm
        start = self._runner.number, core.block, core.launch.blocks, self._step_limit, not core.launch.stepping
        self._child.send(wire.START.pack(*start, self._lock_step, len(self._runner.packed)) + self._runner.packed)
        call, frame, limit = unit.call, sys._getframe(1), wire.CALL_SLOTS
        named: dict[str, Any] = {}
        while True:
            batch = self._child.receive()
            words, at = memoryview(batch).cast("Q").tolist(), 0
            end = len(words)
            while at < end:
                word = words[at]
                at += 1
                if word < limit:
                    name, arguments, in_gm, unit.foreign, unit.auto_sync, unusual = slots[word]
                    if in_gm:
                        bound = list(arguments)
                        for position, dtype in in_gm:
                            bound[position] = gm(dtype, words[at])
                            at += 1
                        arguments = tuple(bound)
                    if unusual is None:
                        call(name, arguments, named, frame)
                    else:
                        unusual(self, arguments)
                elif word >> 56 == Message.done:
                    return
                else:
                    size, payload = word & 0xFFFFFF, 8 * at + 8
                    self._handle(word >> 56, word >> 24 & 0xFFFFFFFF, words[at], batch[payload : payload + size])
                    at += 1 + (size + 7) // 8

    def _handle(self, message: int, code: int, stack: int, payload: bytes) -> None:
        if message == Message.stack:
            return self._remember(stack, payload[: code * wire.TENSOR.size], payload[code * wire.TENSOR.size :])
        where = self._contexts[stack]
        if message == Message.define:
            return self._define(code, where, payload)
        self._unit.foreign, self._unit.auto_sync, child = where.stack, where.automatic, self._child
        if message == Message.load:
            child.send(_GO_ON + self._scalars.load(code, *memoryview(payload).cast("Q")))
            self._count_idle(
                code & 255 not in (GM, ssbuffer.SPACE) and payload == self._loaded
            )  # those polls are the machine's
            self._loaded = payload
        elif message == Message.store:
            self._scalars.store(code, wire.WORD.unpack_from(payload)[0], payload[16:])
            self._loaded = b""
            if self._lock_step:
                child.send(_GO_ON)
        elif message in MESSAGES:
            result = self._functions.handle(message, code, payload)
            if result is not None or (self._lock_step and message == Message.function):
                child.send(ANSWER.pack(Answer.value, result or 0, 0))
        elif message == Message.page:
            child.send(self._scalars.page(code, *memoryview(payload).cast("Q")))
        elif message == Message.constant:
            child.send(self._scalars.constant(*memoryview(payload).cast("Q")))
        elif message in (Message.loads, Message.stores):
            self._scalars.run(code, payload, message == Message.stores)
        elif message == Message.repeats:
            self._unit.count(wire.WORD.unpack(payload)[0], sys._getframe(1))
        elif message == Message.marked:
            marks.report(self._core, self._decoder, where.stack, lambda key: self._contexts[key].stack, code, payload)
        elif message == Message.nonfinite:
            marks.scalar_result(self._core, where.stack, code, payload)
        elif message >= Message.threads:
            child.send(self._threads.answer(message, code, stack, payload))
        elif message == Message.print:
            sys.stdout.write(self._text.decode(payload))
            self._count_idle()
        elif message == Message.special:
            value = services.special(self._core, *self._program.specials[code], *wire.WORD.unpack(payload))
            child.send(ANSWER.pack(Answer.value, value % 2**64, 0))
        else:
            raise self.abort(failures.failure(message, code, payload, self._step_limit))

    def _remember(self, key: int, tensors: bytes, sites: bytes) -> None:
        if (context := self._stacks.get(known := (self._runner.number, sites))) is None:
            context = self._stacks[known] = context_of(self._program, sites, self._runner.entry.where)
        if self._auto_sync is not None:
            context = context._replace(automatic=self._auto_sync)
        self._contexts[key] = with_tensors(context, tensors, spaces(self._core), self._queues) if tensors else context

    def _define(self, slot: int, where: Context, payload: bytes) -> None:
        if (call := self._decoded.get(payload)) is None:
            call = self._decoder.call(payload)
            if len(self._decoded) > _CALLS_KEPT:
                self._decoded.clear()
            if call.portable:
                self._decoded[payload] = call
        if call.narrowed and deliberate.cuts_packed_words(where.stack):
            call = call._replace(narrowed=())
        unusual: Callable[..., None] | None = None
        if call.name == "note":
            event, names, facts = self._program.notes[call.arguments[0]]
            note = SimpleNamespace(**facts, **dict(zip(names, call.arguments[1:], strict=True)))
            unusual = partial(Server._note, check=getattr(self._queues, event), note=note)
        elif call.result or call.narrowed or call.name in services.SERVICES or self._lock_step:
            unusual = partial(Server._call, call=call)
        self._slots[slot] = call.name, call.arguments, call.in_gm, where.stack, where.automatic, unusual

    def _note(self, _: object, check: Callable[..., None], note: SimpleNamespace) -> None:
        check(self._core, self._unit.foreign, note)
        if self._lock_step:
            self._child.send(_GO_ON)

    def _call(self, arguments: tuple[Any, ...], call: DecodedCall) -> None:
        name, core = call.name, self._core
        if name in services.SERVICES:
            result = services.SERVICES[name](core, *arguments)
        else:
            conversions.warn(core, name, arguments, call.narrowed)
            result = self._unit.call(name, arguments, {}, sys._getframe(1))
        self._loaded = b""
        if call.result:
            intrinsic = core.launch.target.intrinsics.get(name)
            lasting = name in _LASTING and intrinsic and intrinsic.core == "both" and not self._lock_step
            bits = int.from_bytes(call.result.to_storage(0 if result is None else result).tobytes(), sys.byteorder)
            self._child.send(ANSWER.pack(Answer.lasting if lasting else Answer.value, bits, 0))
            self._count_idle()
        elif self._lock_step:
            self._child.send(_GO_ON)

    def _count_idle(self, repeated: bool = False) -> None:
        self._idle = self._idle + 1 if repeated or self._core.last is self._last else 0
        self._last = self._core.last
        if self._idle > self._idle_limit:
            text = f"the kernel has made {self._idle - 1:,} calls or loads in a row that change nothing"
            fault = Fault("limit", f"{text}, which is the limit", f"check the loop's condition; {failures.RAISE_LIMIT}")
            raise self.abort(fault)
