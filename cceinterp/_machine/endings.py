"""The findings that only the end of a core, or of all progress, can show."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from cceinterp._diagnostics.finding import Diagnostic, Fault, listing, plural
from cceinterp._diagnostics.sources import identity
from cceinterp._machine.state import Awaited, Instruction
from cceinterp._spec.pipes import PIPES

if TYPE_CHECKING:
    from cceinterp._machine.state import Core, Launch

_NOTES_SHOWN, _NAMED_ONE_BY_ONE = 12, 3


def flag_arguments(key: tuple[int, int, int]) -> str:
    return f"PIPE_{PIPES[key[0]]}, PIPE_{PIPES[key[1]]}, EVENT_ID{key[2] % 8}"


def leftovers(core: Core) -> None:
    """Reports the flags that are still set, and whatever else a finished core holds."""
    for key, flag in core.flags.items():
        if flag.balance > 0 and flag.last_set is not None:
            wait = f"{'h' * (key[2] > 7)}wait_flag({flag_arguments(key)})"
            message = f"flag ({flag_arguments(key)}) is still set when the kernel ends"
            hint = f"add {wait} before the kernel ends; left set, the flag releases a wait of the next kernel too early"
            core.launch.fault(Fault("unconsumed-flag", message, hint), flag.last_set, label="no wait takes this set")
    for state in core.sync.values():
        state.at_exit()


def _age(wait: Instruction) -> int:
    """A poll has made its read many times, so its core stands for its age."""
    return wait.core.block if wait.core.paused else wait.number


def _blocked(launch: Launch) -> list[tuple[Instruction, Awaited]]:
    found = []
    for core in launch.resident:
        heads = [pipe.queue[0] for pipe in core.pipes if pipe.queue]
        found += [(head, head.plan.action.awaited(head)) for head in heads]
        found += [core.paused] if core.paused else []
    # Root causes, which have a hint of their own, come before the waits that merely follow from them.
    return sorted(found, key=lambda item: (not item[1].hint, not item[1].near, _age(item[0])))


def _names(cores: list[Core]) -> str:
    """Every one of them; many as ranges of blocks."""
    if len(cores) <= _NAMED_ONE_BY_ONE:
        return listing(f"({core.name})" for core in cores)
    runs: dict[str, list[list[int]]] = defaultdict(list)  # by what follows the block in a name
    for core in sorted(cores, key=lambda core: core.block):
        own = runs[core.name.removeprefix(f"block {core.block}")]
        if own and own[-1][1] == core.block - 1:
            own[-1][1] = core.block
        else:
            own.append([core.block, core.block])
    spans = {kind: ", ".join(f"{a} to {b}" if a < b else str(a) for a, b in own) for kind, own in runs.items()}
    return listing(f"(blocks {blocks}{kind})" for kind, blocks in spans.items())


def deadlock(launch: Launch) -> None:
    blocked = _blocked(launch)
    first, cause = blocked[0]
    groups: dict[object, list[tuple[Instruction, Awaited]]] = defaultdict(list)
    for head, awaited in blocked:
        groups[identity(head.stack), head.pipe.index].append((head, awaited))
    sites, notes = [], []
    for (head, awaited), *rest in groups.values():
        sites.append(head.site(f"{head.pipe.name} waits for {awaited.what}"))
        for what in dict.fromkeys(other.what for _, other in rest):
            cores = _names([other.core for other, each in rest if each.what == what])
            notes.append(f"line {sites[-1].line} also blocks {head.pipe.name} of {cores}")
            notes[-1] += "" if what == awaited.what else f", waiting for {what}"
    for (_, awaited), *_ in groups.values():
        sites += [near.site(label) for near, label in awaited.near]
    if launch.unstarted:
        notes.insert(0, f"{plural(launch.unstarted, 'block')} cannot start: the chip holds {launch.capacity} at a time")
    if left_out := launch.blocks - len(launch.chosen):
        notes.insert(0, f"the option `blocks` leaves out {plural(left_out, 'block')}, which these may be waiting for")
    cycle = "each of these waits stands ahead of the set that another needs: move one set before its pipe's wait"
    details = {
        "blocked": [
            {"core": head.core.name, "pipe": head.pipe.name, "instruction": head.number, "waits_for": awaited.what}
            | {"file": (site := head.site()).file, "line": site.line}
            for head, awaited in blocked
        ]
    }
    message = f"{first.pipe.name} waits for ever at {first.plan.name}"
    message += f", and {plural(len(blocked) - 1, 'other pipe')} with it" if len(blocked) > 1 else ""
    more = [f"and {len(notes) - _NOTES_SHOWN} more such waits, which --json lists"] * (len(notes) > _NOTES_SHOWN)
    diagnostic = Diagnostic(
        "deadlock", "error", message, cause.hint or cycle, sites, notes[:_NOTES_SHOWN] + more, [], details
    )
    launch.findings.add("deadlock", "error", (first.stack,), lambda: diagnostic, fatal=True)
