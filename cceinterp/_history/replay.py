"""A vector function run again one step at a time, on a copy of UB, so that each step can be looked at."""

from __future__ import annotations

from bisect import bisect_left

import numpy as np

from cceinterp._history.storage import Contents, Overlay
from cceinterp._machine.flows import Tag
from cceinterp._machine.functions.body import FunctionBody
from cceinterp._machine.functions.schedule import FIRST_AR, UNSET_DATA, UNSET_PREDICATE
from cceinterp._machine.functions.transfers import Transfers
from cceinterp._memory.buffers import UNWRITTEN
from cceinterp._memory.dtypes import Array


class Replay:
    """`file` and `undefined` have a row for each value in `rows`. Of a refused function, it runs what comes first."""

    def __init__(self, whole: FunctionBody, ub: Contents, ar: int) -> None:
        self.steps, self._whole = whole.steps, whole
        refused = [step for step, fault in whole.faults if whole.refused and fault.severity == "error"]
        self.length = min(refused, default=len(whole.steps))  # how many steps run
        body = FunctionBody(whole.target, whole.registers, whole.steps[: self.length], batched=False)
        self.operations = {operation.call: operation for operation in whole.operations}
        self.file, self.rows = body.file, body.rows
        self.touched: dict[int, tuple[Array, bool]] = {}  # by step: its addresses in UB, and whether it writes them
        self._stores: list[int] = []
        self._ends = [0]  # of each store's bytes in the overlay
        self._run(body, ub, ar)

    def _run(self, body: FunctionBody, ub: Contents, ar: int) -> None:
        file, memory, memory_tags = self.file, ub.data, ub.undefined * Tag(UNWRITTEN)
        tags, live = np.zeros(file.shape, Tag), np.ones(file.shape, bool)
        tags[[self.rows[UNSET_DATA], self.rows[UNSET_PREDICATE]]] = UNWRITTEN
        file[self.rows[FIRST_AR]].view(np.uint32)[0] = ar
        written = [(np.empty(0, np.int32), memory[:0], ub.undefined[:0])]
        for batch in body.batches:
            batch.run(file, memory)
            batch.follow(file, tags, memory_tags)
            if isinstance(batch, Transfers):
                _, addresses, moving = batch.touch(file, live)
                addresses = np.unique(addresses[moving & (addresses >= 0) & (addresses < len(memory))]).astype(np.int32)
                self.touched[batch.steps[0]] = addresses, bool(batch.action.stored)
                if batch.action.stored:
                    written.append((addresses, memory[addresses], memory_tags[addresses] != 0))
                    self._stores.append(batch.steps[0])
                    self._ends.append(self._ends[-1] + len(addresses))
        self.undefined = tags != 0
        self._written = Overlay(*map(np.concatenate, zip(*written, strict=True)))

    def overlay(self, step: int) -> Overlay:
        """What the steps before this one have stored."""
        end = self._ends[bisect_left(self._stores, step)]
        return Overlay(*(part[:end] for part in self._written))

    def first_steps(self, count: int) -> tuple[FunctionBody, Array]:
        """Those steps as a function of their own, and its file after a run."""
        body = FunctionBody(self._whole.target, self._whole.registers, self.steps[: min(count, self.length)])
        return body, self.file[[self.rows[value] for value in body.rows]]
