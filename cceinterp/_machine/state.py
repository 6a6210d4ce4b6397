"""The machine's state: a launch has cores, a core has pipes, and a pipe queues instructions.

These types refer to one another, so they stand together. What changes them is in the other modules of this package.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

from cceinterp._diagnostics.collector import Collector
from cceinterp._diagnostics.finding import Diagnostic, Fault
from cceinterp._diagnostics.sites import Site
from cceinterp._diagnostics.sources import Stack, resolve
from cceinterp._machine.device import Device, GlobalMemory
from cceinterp._machine.options import Options
from cceinterp._memory.buffers import Access, Bank, Memory
from cceinterp._spec.model import Intrinsic, Operand, Target
from cceinterp._spec.pipes import PIPES


class Launch:
    """One run of a kernel. In a "mix" launch each block has a cube core and `vectors` vector cores."""

    def __init__(
        self, name: str, target: Target, kind: str, blocks: int, options: Options, device: Device, vectors: int = 2
    ) -> None:
        self.name, self.target, self.blocks, self.options = name, target, blocks, options
        self.kind = "coupled" if target.coupled else kind  # or "cube", "vector", "mix"
        self.block_cores = ("cube", *["vector"] * vectors) if self.kind == "mix" else (self.kind,)
        self.capacity = (options.cores or target.cores) * (2 if self.kind == "vector" else 1)  # blocks at a time
        self.chosen: Sequence[int] = range(blocks)  # the blocks that run
        if options.blocks is not None:
            self.chosen = sorted({block % blocks for block in options.blocks if -blocks <= block < blocks})
        self.reset_registers = {key: register.reset for key, register in target.registers.items()}
        self.memory = GlobalMemory(device)
        self.findings = Collector(
            keep_going=options.keep_going, strict=options.strict, ignore=options.ignore, limit=options.max_findings
        )
        self.watchers: list[Any] = []  # watcher.py subscribes them
        self.hooks = SimpleNamespace()  # for each hook of a Watcher, the methods to call
        self.stepping = False  # whether a watcher follows each instruction through its queue
        self.direct = options.schedule == "eager"  # whether an instruction may skip an empty queue
        self.planners: dict[str, Any] = {}  # by kind of core (planner.py)
        self.resident: list[Core] = []  # the cores of the blocks that have started and not ended
        self.unstarted = len(self.chosen)
        self.sync: dict[str, Any] = {}  # as Core.sync, for what spans blocks
        self.at_end: list[Callable[[], None]] = []  # checks for when every block has ended
        self.skips: Callable[[Instruction], bool] | None = None  # whether to leave out an instruction's values
        self.again: Callable[..., Any] | None = None  # launches the same kernel and arguments with other Settings
        self.issued = 0
        self.threads = 0  # how many SIMT threads have started
        self.parameters: dict[str, Any] = {}  # of a SIMT kernel, by name: its frames show a debugger none
        self.flagged = False  # whether NumPy has raised a floating-point flag since the last commit
        self.instruction_limit = options.max_instructions
        self.stopped = self.completed = False

    def fault(
        self,
        fault: Fault,
        instruction: Instruction,
        *others: tuple[Instruction, str],
        label: str = "",
        variant: str = "",
    ) -> None:
        """Reports a fault of an issued instruction, with any `others` that have a part in it and their labels."""

        def build() -> Diagnostic:
            return fault.at(instruction.site(label), *(other.site(text) for other, text in others))

        stacks = (instruction.stack, *(other.stack for other, _ in others))
        self.findings.add(fault.code, fault.severity, stacks, build, variant=variant)

    def stop(self) -> None:
        """Makes any further call from a kernel, such as one in a `finally`, unwind it again."""
        self.stopped, self.instruction_limit = True, 0


class Core:
    """One core for the length of one block."""

    def __init__(self, launch: Launch, kind: str, block: int, subblock: int, slot: int, bank: Bank) -> None:
        self.launch, self.kind, self.block, self.subblock, self.bank = launch, kind, block, subblock, bank
        self.hooks = launch.hooks
        self.slot = slot  # the physical core, or for a mix kernel the group of them, that it runs on
        self.peers: tuple[Core, ...] = (self,)  # the cores of its block: cube, vector 0, vector 1
        self.pipes = tuple([Pipe(self, index) for index in range(len(PIPES))])
        self.queued = 0
        self.registers: dict[str, Any] = dict(launch.reset_registers)
        self.setters: dict[str, Instruction] = {}  # by intrinsic: the latest call of each that sets a register
        self.flags: dict[tuple[int, int, int], Flag] = {}  # by (source pipe, waiting pipe, id); hset ids count from 8
        self.sync: dict[str, Any] = {}  # the SyncStates of the other mechanisms, by name (_semantics/sync/)
        self.fences: list[int] = []  # the numbers of its dsb instructions
        self.uncached: set[Memory] = set()  # the GM arrays for which it has asked to bypass L2
        self.front_end: dict[str, Any] = {}  # for layers above the intrinsics
        self.at_exit: list[Callable[[], None]] = []  # called on the scalar unit when the kernel function returns
        self.returned = False  # whether the kernel function has returned; the pipes may still hold work
        self.done = False
        # Set by a watcher to hold the scalar unit after this instruction, until a watcher clears it again.
        self.paused: tuple[Instruction, Awaited] | None = None
        self.last: Instruction | None = None  # the latest that it issued

    @property
    def name(self) -> str:
        if self.kind == "coupled":
            return f"block {self.block}"
        number = f" {self.subblock}" if self.kind == "vector" and self.launch.kind == "mix" else ""
        return f"block {self.block}, {self.kind} core{number}"


class Pipe:
    __slots__ = ("armed", "barrier", "core", "index", "latest", "name", "queue")

    def __init__(self, core: Core, index: int) -> None:
        self.core, self.index, self.name = core, index, _PIPE_NAMES[index]
        self.queue: deque[Instruction] = deque()
        self.latest = 0  # the number of its latest memory instruction
        self.barrier: Instruction | None = None  # the latest barrier on this pipe
        self.armed: tuple[Instruction, ...] = ()  # hset_flags that wait for its next access to some memory


_PIPE_NAMES = [f"PIPE_{name}" for name in PIPES]


class Flag:
    """One event id from one pipe to another."""

    __slots__ = ("balance", "fired", "last_set", "last_wait")

    def __init__(self) -> None:
        self.balance = 0  # the number of sets issued, minus the number of waits
        self.fired: deque[Instruction] = deque()  # sets that have executed and that no wait has taken
        self.last_set: Instruction | None = None  # the latest set in issue order
        self.last_wait: Instruction | None = None


class SyncState:
    """The state of one synchronisation mechanism on one core, kept in `Core.sync`."""

    def rows(self) -> tuple[str, ...]:
        """What is pending now, for the debugger."""
        return ()

    def at_exit(self) -> None:
        """Reports what the core has left behind."""


class Action:
    """What a call does. Semantics return one; calls with the same operands share it, so it keeps no state."""

    pipe: int | None = None  # where it queues, if not on the pipe that isa/ names
    weight = 0  # bytes of arrays that it keeps alive
    folded = 0  # how many instructions it stands for besides its own; they have the numbers just before that

    def bind(self, bank: Bank) -> Any:
        """Its Accesses to a core's own buffers, which each of its instructions starts with."""
        return ()

    def issue(self, instruction: Instruction) -> None:
        """Runs on the scalar unit, in program order. A Fault refuses the instruction."""

    def execute(self, instruction: Instruction) -> bool:
        """Runs at the head of the queue. It returns False, having changed nothing, while it has to wait."""
        return True

    def awaited(self, instruction: Instruction) -> Awaited:
        """Why `execute` returns False."""
        raise NotImplementedError


class Awaited:
    """What a blocked instruction waits for, and the instructions that came closest to providing it."""

    def __init__(self, what: str, hint: str = "", near: Sequence[tuple[Instruction, str]] = ()) -> None:
        self.what, self.hint, self.near = what, hint, near


@dataclass(slots=True, eq=False)
class Plan:
    """A call, decoded and checked. Instructions add what it leaves open: addresses and scalars."""

    name: str
    pipe: int
    action: Action
    intrinsic: Intrinsic | None = None  # None for "load" and "store" through a pointer
    form: Sequence[Operand] = ()  # the overload: one Operand per argument
    operands: Mapping[str, Any] = field(default_factory=dict)  # by key, with packed words spread out
    # The registers that it depends on, with their values at issue.
    registers: Mapping[str, Any] = field(default_factory=dict)
    aligned: Sequence[tuple[int, int]] = ()  # (position, bytes) of the GM pointers whose alignment is checked at issue
    warnings: Sequence[Fault] = ()
    automatic: bool = False  # a flag or a barrier that the vendor's compiler adds, and not the kernel's own


class Instruction:
    """The scalar unit sets the fields down to `result` when it issues one."""

    __slots__ = (
        *("accesses", "after", "args", "carried", "core", "effect", "number"),
        *("pipe", "plan", "result", "scalar", "stack", "step"),
    )

    plan: Plan
    args: tuple[Any, ...]
    core: Core
    pipe: Pipe
    stack: Stack
    number: int  # in issue order across the launch, from 1
    accesses: Sequence[Access]  # reads, then writes
    after: Sequence[Instruction]  # of a wait or a poll: the instructions that released it
    result: Any  # what the call returns
    scalar: Any  # the value of its scalar operand, or what it stores
    effect: Any  # a memory instruction's Effect, once it has committed
    carried: Any  # what each watcher, by name, passes on to the instructions that this one has released
    step: Any  # the timeline's record of it, when timing is on

    def site(self, label: str = "") -> Site:
        plan = self.plan
        label = f"{label} (added by the compiler)".lstrip() if plan.automatic else label
        found = site(self.stack, plan.name, self.pipe.name, self.core, label, self.number)
        return replace(found, call=f"{plan.name}({', '.join(map(repr, self.args))})")

    def __repr__(self) -> str:
        return f"<#{self.number} {self.plan.name} on {self.pipe.name} of {self.core.name}>"


def site(stack: Stack, name: str, pipe: str, core: Core, label: str = "", number: int = 0) -> Site:
    chain = resolve(stack)
    return Site(chain[0].file, chain[0].line, name, pipe, core.name, label, number, chain)
