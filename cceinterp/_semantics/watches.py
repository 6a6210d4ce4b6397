"""The registers with which a kernel asks for an exception on certain accesses to a range of UB."""

from __future__ import annotations

from bisect import bisect
from dataclasses import dataclass

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Diagnostic, Fault
from cceinterp._machine.state import Action, Instruction, SyncState
from cceinterp._machine.watcher import Watcher, subscribe
from cceinterp._memory import footprint
from cceinterp._memory.buffers import Access
from cceinterp._memory.region import span_text
from cceinterp._semantics.copies import BLOCK

_UNITS = {"PIPE_S": "scalar", "PIPE_V": "vector"}  # every other pipe that reaches UB is an MTE


@dataclass(frozen=True)
class _Watch(Action):
    """Bytes [start, end) of UB, and the accesses that must not reach them, named as the register's fields are."""

    register: int
    start: int
    end: int
    forbidden: frozenset[str]

    def execute(self, instruction: Instruction) -> bool:
        core, launch = instruction.core, instruction.core.launch
        if "watches" not in launch.sync:
            launch.sync["watches"] = _Guard()
            subscribe(launch, launch.sync["watches"])
        history = core.sync.setdefault("watches", _Settings()).histories.setdefault(self.register, [])
        if core.queued == len(instruction.pipe.queue):
            history.clear()
        history.append((instruction, self))
        return True

    def hit(self, access: Access, unit: str) -> bool:
        if f"{unit}_{'read' if access.kind == 'read' else 'write'}" not in self.forbidden:
            return False
        watched = footprint.strided((self.end - self.start,), (1,), 1)
        return bool(footprint.common_bytes(access.region.footprint, watched, self.start - access.start))


class _Settings(SyncState):
    """By register, in issue order: the settings under which some instruction may still run."""

    def __init__(self) -> None:
        self.histories: dict[int, list[tuple[Instruction, _Watch]]] = {}


class _Guard(Watcher):
    """Holds each access against the registers as they were when its instruction was issued."""

    def committing(self, instruction: Instruction) -> None:
        unit, settings = _UNITS.get(instruction.pipe.name, "mte"), instruction.core.sync.get("watches")
        for history in settings.histories.values() if settings else ():
            if count := bisect(history, instruction.number, key=lambda setting: setting[0].number):
                setter, watch = history[count - 1]
                for access in instruction.accesses:
                    if access.memory.space == "ubuf" and watch.hit(access, unit):
                        _raise(instruction, access, setter, watch)


def _raise(instruction: Instruction, access: Access, setter: Instruction, watch: _Watch) -> None:
    def build() -> Diagnostic:
        verb, watched = "reads" if access.kind == "read" else "writes", span_text("UB", watch.start, watch.end)
        message = f"{instruction.plan.name} {verb} {access}, and {setter.plan.name} watches {watched}"
        fault = Fault("trap", message, "move the access, or clear bit 0 of that register before it")
        return fault.at(instruction.site(), setter.site("the watch is set here"))

    instruction.core.launch.findings.add("trap", "error", (instruction.stack, setter.stack), build, fatal=True)


def set_watch(op: Op, *, register: int, enable: int, start_addr: int, end_addr: int, **accesses: int) -> Action:
    forbidden = frozenset(name for name, wanted in accesses.items() if wanted and enable and start_addr < end_addr)
    return _Watch(register, (start_addr + 1) * BLOCK, (end_addr + 1) * BLOCK, forbidden)
