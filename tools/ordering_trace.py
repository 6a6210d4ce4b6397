"""Records real launches in the terms of the ordering oracle."""

from __future__ import annotations

from types import FrameType
from typing import Any

import numpy as np
from ordering_oracle import LINE, Core, Op, Touch

from cceinterp._diagnostics.sources import Stack, capture
from cceinterp._machine import state as machine
from cceinterp._machine.report import Report
from cceinterp._machine.state import Instruction, Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.buffers import Access
from cceinterp._memory.gm import GlobalArray
from cceinterp.cce import PIPE_ALL

PIPES = {0: "S", 1: "V", 2: "M", 3: "MTE1", 4: "MTE2", 5: "MTE3", int(PIPE_ALL): "ALL", 10: "FIX"}


class Trace(Watcher):
    """Takes the elements of each operand from the machine, and no ordering from it."""

    def __init__(self) -> None:
        self.launches: list[dict[Core, list[Op]]] = []
        self.calls: dict[Op, tuple[Stack, machine.Plan]] = {}
        self.sites: dict[Op, Stack] = {}  # as findings have them, which for C++ is not the interpreter's own stack

    def launch_started(self, launch: Launch) -> None:
        self._issued: dict[Core, list[tuple[Instruction, Stack]]] = {}
        self._touches: dict[Any, Touch] = {}

    def core_started(self, core: machine.Core) -> None:
        self._issued[_name(core)] = []

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        self._issued[_name(instruction.core)].append((instruction, capture(frame)))

    def launch_finished(self, launch: Launch, report: Report) -> None:
        program: dict[Core, list[Op]] = {}
        for core, instructions in self._issued.items():
            program[core] = []
            for instruction, stack in instructions:
                if op := self._op(instruction):
                    op.in_order = launch.target.name == "dav-3510" and (op.what, op.pipe) == ("work", "V")
                    program[core].append(op)
                    self.calls[op] = stack, instruction.plan
                    self.sites[op] = instruction.stack
        self.launches.append(program)

    def _op(self, instruction: Instruction) -> Op | None:
        name, operands = instruction.plan.name, instruction.plan.operands
        pipe = PIPES[operands.get("pipe", 0)]
        match name:
            case "set_flag" | "wait_flag":
                key = pipe, PIPES[operands["tpipe"]], int(operands["event"])
                return Op("set", key[0], key) if name == "set_flag" else Op("wait", key[1], key)
            case "pipe_barrier":
                return Op("barrier", pipe)
            case "get_buf" | "rls_buf":
                return Op("lock" if name == "get_buf" else "unlock", pipe, (operands["buf_id"], operands["mode"]))
            case "ffts_cross_core_sync":
                return Op("signal", pipe, (operands["mode"], operands["flag_id"]))
            case "wait_flag_dev":
                return Op("await", pipe, (operands["flag_id"],))
            case "set_intra_block" | "wait_intra_block":
                return Op("signal" if name == "set_intra_block" else "await", pipe, ("intra", operands["flag_id"]))
            case "dcci" if operands["entire"]:
                return Op("dcci", "S")
            case "dcci":
                pointer = instruction.args[0]
                array = pointer._array
                return array and Op("dcci", "S", (("gm", array.address), (pointer.address - array.address) // LINE))
            case "hset_flag" | "hwait_flag":
                raise NotImplementedError(f"the oracle does not know {name}")
        touches = [touch for access in instruction.accesses if (touch := self._touch(access, instruction.core))]
        if not touches:
            return None
        large = name.startswith("mad") and -(-operands["m"] // 16) * -(-operands["n"] // 16) >= 10
        unit_flag = operands.get("unit_flag", operands.get("unit_flag_mode", 0))
        return Op("work", instruction.pipe.name.removeprefix("PIPE_"), (), touches, large, unit_flag)

    def _touch(self, access: Access, core: machine.Core) -> Touch | None:
        region, memory = access.region, access.memory
        if region.place.buffer and region.place.buffer.state:  # a register, not memory
            return None
        owner = core if region.place.peer is None else core.peers[region.place.peer]
        where = (memory.space, memory.address if isinstance(memory, GlobalArray) else _name(owner))
        if region not in self._touches:
            elements = region.addresses() if region.mask is None else region.addresses()[region.mask]
            self._touches[region] = Touch.of((), "", elements.reshape(-1, 1) + np.arange(region.dtype.itemsize))
        kind = "atomic" if access.kind.startswith("atomic") else "read" if access.kind == "read" else "write"
        return Touch(where, kind, access.start, self._touches[region].bits)


def _name(core: machine.Core) -> Core:
    return Core(core.block, core.kind, core.subblock)
