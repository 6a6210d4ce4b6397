"""What would order a race between two cores."""

from __future__ import annotations

import re

from cceinterp._checks.conflict import Conflict
from cceinterp._checks.repairs.placement import Remedy, line_of, path_to, spelling_beside
from cceinterp._checks.repairs.rewriting import Gap, rewrite
from cceinterp._checks.repairs.spelling import SIGNAL_IDS, Sync
from cceinterp._checks.repairs.syntax.lookup import Path
from cceinterp._diagnostics.edits import Edit
from cceinterp._diagnostics.sources import identity
from cceinterp._machine.state import Core, Instruction
from cceinterp._spec.pipes import S

_BY_KIND = re.compile(r"if\W*(?:not )?(?:is_cube\(\)|is_vector\(\)|ASCEND_IS_AI[CV])[\s)]*[:{]")


def _signals(core: Core) -> dict[tuple[int, int], Instruction]:
    """Its latest signal of each (mode, id)."""
    return getattr(core.sync.get("cross-core"), "sent", {})


def across_cores(conflict: Conflict) -> Remedy:
    first, second = conflict.in_program_order
    one, two = first.instruction, second.instruction
    same_block = one.core.peers is two.core.peers
    if not (first.reads or second.reads) and identity(one.stack) == identity(two.stack):
        offset = "get_subblockid()" if same_block else "get_block_idx()"
        hint = f"both cores write the same bytes: offset the address by {offset}, or accumulate with set_atomic_add()"
        return Remedy(hint, [], [])
    lead = "" if same_block else "if each block should have its own bytes, offset them by get_block_idx(); otherwise, "
    if "ffts_cross_core_sync" not in one.core.launch.target.intrinsics:
        return Remedy(f"{lead}let the second core poll a word that the first writes when it is done", [], [])
    if first.reads != second.reads:
        read, write = (one, two) if first.reads else (two, one)
        if same_block and _handed_over_before(write, read):
            lead = "these bytes are written again before their reader has given them back: use another slot, or "
            return Remedy(lead + _new_signal(read, write)[0], [], [])
        one, two = write, read  # the write is meant to come first, whichever happened to
    hint, edits = _mend_signal(one, two) or _new_signal(one, two)
    return Remedy(lead + hint, edits, [])


def _handed_over_before(write: Instruction, read: Instruction) -> bool:
    """Whether the reader has taken each kind of signal of the writer's pipe, so that this write is of a later round."""
    counters = getattr(read.core.sync.get("cross-core"), "by_id", {})
    flags = {flag for (_, flag), signal in _signals(write.core).items() if signal.pipe is write.pipe}
    taken = [counter.taken for (_, flag), counter in counters.items() if flag in flags and counter.received]
    return bool(taken) and all(taken)


def _mode(sender: Core, receiver: Core) -> int:
    return 0 if sender.peers is not receiver.peers else 1 if sender.kind == receiver.kind else 2


def _wait(core: Core, flag: int) -> str:
    takes_pipe = "pipe" in core.launch.target.intrinsics["wait_flag_dev"].operands
    return f"wait_flag_dev({'PIPE_S, ' * takes_pipe}{flag})"


def _mend_signal(one: Instruction, two: Instruction) -> tuple[str, list[Edit]] | None:
    """If the first access is followed by a signal that seems meant for the second: what is wrong with it."""
    wanted = _mode(one.core, two.core)
    sent = sorted(_signals(one.core).items(), key=lambda item: item[1].number)
    later = [(flag, signal) for (mode, flag), signal in sent if mode == wanted and signal.number > one.number]
    if not later:
        return None
    nearest = later[0][1]
    if one.pipe.index == S:
        hint = f"the signal on {line_of(nearest)} covers only its pipe: before it, add a flag from PIPE_S to that pipe"
        return hint, []
    for flag, signal in later:
        if signal.pipe is one.pipe:
            wait = _wait(two.core, flag)
            return f"the signal on {line_of(signal)} would order them: put its {wait} before {line_of(two)}", []
    hint = f"the signal on {line_of(nearest)} waits only for {nearest.pipe.name}: send it on {one.pipe.name}"
    named = [statement for statement in path_to(nearest) if statement.kind == "simple"]
    named = [statement for statement in named if statement.text.count(nearest.pipe.name) == 1][-1:]
    return hint, rewrite([(Gap(s), s.text.replace(nearest.pipe.name, one.pipe.name)) for s in named], named)


def _new_signal(one: Instruction, two: Instruction) -> tuple[str, list[Edit]]:
    a, b = one.core, two.core
    mode, taken = _mode(a, b), {flag for core in (*a.peers, *b.peers) for _, flag in _signals(core)}
    flag = next((n for n in SIGNAL_IDS if n not in taken), 15)
    pipe = one.pipe.name if one.pipe.index != S else "PIPE_FIX" if a.kind == "cube" else "PIPE_MTE3"
    call = f"a flag from PIPE_S to {pipe} and " * (one.pipe.index == S)
    call += f"ffts_cross_core_sync({pipe}, {1 | mode << 4 | flag << 8:#x})"
    senders = f"every {a.kind} core" if mode == 0 else "the cube core" if a.kind == "cube" else "both vector cores"
    hint = f"on {senders} add {call} (mode {mode}, id {flag}) after {line_of(one)}, and {_wait(b, flag)}"
    if mode == 0 and a.kind != b.kind:
        return f"{hint}; then pass it on to the {b.kind} cores in mode 2 before {line_of(two)}", []
    hint, paths = f"{hint} before {line_of(two)}", (path_to(one), path_to(two))
    if mode != 2 or one.pipe.index == S or not all(map(_runs_once, paths)):
        return f"{hint}; `cceinterp fix` finds where each core passes them equally often", []
    gives, takes = (path[-1] for path in paths)
    signal = spelling_beside(one, gives.file).call(Sync("signal", one.pipe.index, mode, flag))
    wait = spelling_beside(two, takes.file).call(Sync("await", S, 0, flag))
    return hint, rewrite([(Gap(gives, after=True), signal), (Gap(takes), wait)])


def _runs_once(path: Path) -> bool:
    """Whether every core of one kind, and no other, comes this way, and in no loop."""
    by_kind = [bool(_BY_KIND.match(statement.text)) for statement in path]
    straight = all(chosen or each.kind in ("simple", "group") for each, chosen in zip(path, by_kind, strict=True))
    return straight and (any(by_kind) or any(statement.conditional for statement in path))
