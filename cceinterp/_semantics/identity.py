"""Which core the code runs on."""

from __future__ import annotations

from collections.abc import Callable

from cceinterp._decode.op import Op
from cceinterp._machine.actions import Query
from cceinterp._machine.state import Action, Core


def _shares_block(core: Core) -> bool:
    return core.kind == "vector" and len(core.peers) > 1


def _core_id(core: Core) -> int:
    """Cube cores are numbered first, then vector cores."""
    if core.kind != "vector":
        return core.slot
    launch = core.launch
    return (launch.options.cores or launch.target.cores) + (
        2 * core.slot + core.subblock if _shares_block(core) else core.slot
    )


_ANSWERS: dict[str, Callable[[Core], int]] = {
    "get_block_idx": lambda core: core.block,
    "get_block_num": lambda core: core.launch.blocks,
    "get_subblockid": lambda core: core.subblock,
    "get_subblockdim": lambda core: len(core.peers) - 1 if _shares_block(core) else 1,
    "get_coreid": _core_id,
}


def identity(op: Op) -> Action:
    return Query(_ANSWERS[op.name])
