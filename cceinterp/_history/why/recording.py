"""The watcher that makes a launch's tape."""

from __future__ import annotations

import weakref

from cceinterp._history.why.tape import TAPES, GmSpace, Space, Tape, TapeOperand, TapeStep
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._machine.watcher import Watcher, subscribe
from cceinterp._memory.buffers import Memory, OnChipMemory
from cceinterp._memory.gm import GlobalArray
from cceinterp._memory.pointer import Pointer

# Bytes that Python spends on each, as measured with tracemalloc.
_STEP_COST = 500
_OPERAND_COST = 300
_EFFECT_COST = 3000
_new = tuple.__new__


class Recording(Watcher):
    def __init__(self, launch: Launch, cap: int) -> None:
        self.tape = Tape(launch.name, launch.target.name, launch.blocks, cap, complete=not launch.issued)
        TAPES.add(self.tape)
        self._spaces: dict[Memory, Space] = {}
        self._written: set[Memory] = set()
        self._names: dict[Core, str] = {}
        self._effects: set[int] = set()  # whose memory has been counted
        self.buffers: dict[tuple[str, str], Space] = {}  # by the names of the core and the buffer

    def core_started(self, core: Core) -> None:
        for memory in core.bank.memories.values():  # they were an earlier block's
            self._spaces.pop(memory, None)

    def core_finished(self, core: Core) -> None:
        self._names.pop(core, None)

    def space(self, memory: Memory, core: Core | None) -> Space:
        """`core` is any of the block that has the memory, unless that is GM."""
        if (known := self._spaces.get(memory)) is not None:
            return known
        if isinstance(memory, GlobalArray):
            self.tape.arrays.append(array := self._array(memory))
            space: Space = array
        else:
            assert isinstance(memory, OnChipMemory) and core is not None
            owner = next(peer for peer in core.peers if memory in peer.bank.memories.values())
            space = self.buffers[owner.name, memory.space] = Space(memory.label, memory.zeroed)
        self._spaces[memory] = space
        return space

    def _array(self, memory: GlobalArray) -> GmSpace:
        host, location = memory.array, memory.location
        try:
            owner = weakref.ref(host.owner)
        except TypeError:  # such as a bytearray, whose end cannot be noticed
            owner = None
        writers = TAPES.writers(location, location + memory.size)
        own = [each.array.earlier for each in writers if each.tape is self.tape]
        return GmSpace(
            memory.label,
            location=location,
            size=memory.size,
            address=memory.address,
            dtype=host.dtype,
            shape=host.shape or (memory.size // host.dtype.size,),
            blank=memory.unwritten is not None,
            owner=owner,
            earlier=sum(own, tuple(each for each in writers if each.tape is not self.tape)),
        )

    def committing(self, instruction: Instruction) -> None:
        tape, core, effect, args = self.tape, instruction.core, instruction.effect, instruction.args
        operands, values, cost = [], [], _STEP_COST
        for access in instruction.accesses:
            memory, start = access.memory, access.start
            space = self._spaces.get(memory) or self.space(memory, core)
            if type(memory) is GlobalArray:
                start += memory.location
                args = _without_arrays(instruction.args)
                if access.kind != "read" and memory not in self._written:
                    assert isinstance(space, GmSpace)
                    self._written.add(memory)
                    TAPES.note_write(tape, space, memory.array.owner)
            operands.append(_new(TapeOperand, (space, access.region, start)))
            cost += _OPERAND_COST
            if access.kind == "read":
                values.append(copy := access.load().copy("K"))
                cost += copy.nbytes
        if id(effect) not in self._effects:
            self._effects.add(id(effect))
            cost += _EFFECT_COST + effect.weight
        if (name := self._names.get(core)) is None:
            name = self._names[core] = core.name
            tape.kinds[name] = core.kind
        scalar = None if effect.scalar is None else instruction.scalar
        where = instruction.stack, name, instruction.pipe.name, instruction.number
        tape.steps.append(TapeStep(effect, instruction.plan, args, *where, scalar, operands, values, cost))
        tape.cost += cost
        TAPES.cost += cost
        if TAPES.cost > tape.cap:
            TAPES.make_room(tape.cap)
            self._effects.clear()


def _without_arrays(args: tuple[object, ...]) -> tuple[object, ...]:
    return tuple([Pointer("gm", a.dtype, a.address) if type(a) is Pointer and a._array else a for a in args])


def recording_of(launch: Launch, cap: int | None = None) -> Recording:
    """Starts one if the launch has none."""
    if (found := next((each for each in launch.watchers if isinstance(each, Recording)), None)) is None:
        subscribe(launch, found := Recording(launch, launch.options.max_history_bytes if cap is None else cap))
    return found
