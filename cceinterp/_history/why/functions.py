"""Opens a vector function, which the machine commits as one instruction, into a tape of its own.

The function runs again on its recorded reads. Each batch of its calls then becomes a step between UB and one memory
that holds every value of a register, so the rest of this package follows its lanes as it follows any others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cceinterp._history.why.tape import REGISTERS, Space, Tape, TapeOperand, TapeStep
from cceinterp._machine.effect import Effect
from cceinterp._machine.flows import Flow, Tag, lanes, pack_bits
from cceinterp._machine.functions.actions import BYTES, Moved
from cceinterp._machine.functions.batches import Batch, Rows
from cceinterp._machine.functions.body import FunctionBody
from cceinterp._machine.functions.footprints import FunctionEffect
from cceinterp._machine.functions.operations import Operation, Port
from cceinterp._machine.functions.transfers import Transfers
from cceinterp._machine.state import Plan
from cceinterp._memory.dtypes import Array, uint8
from cceinterp._memory.region import Place, Region


class _BatchEffect(Effect):
    """What a tape asks of an Effect. It is never committed."""

    def __init__(self, writes: Sequence[Region], compute: Callable[..., Any] | None = None, flow: Flow = lanes) -> None:
        self.writes, self.compute, self.flow = writes, compute, flow


class FunctionOpener:
    """`file` has the values of the registers after a run of `body`. `step` gives its core and its last number."""

    def __init__(self, step: TapeStep, body: FunctionBody, file: Array, ub: Space) -> None:
        self._step, self._body, self._file, self._ub = step, body, file, ub
        self.registers = Space(REGISTERS)
        self._buffer = body.target.buffers["ubuf"]
        self._file_buffer = replace(self._buffer, name="registers", label=REGISTERS, bytes=self._file.size)

    def _port(self, operation: Operation, port: Port, rows: Rows) -> Region:
        """Its lanes, with a row for each call. A predicate's lane is a byte, which is 0 or 1."""
        dtype = operation.call.dtypes.get(port.key.removeprefix("old "), uint8)
        dtype = uint8 if port.dtype is None else dtype if dtype.size == port.size else port.dtype
        offsets = np.arange(len(self._file))[rows][:, None] * BYTES + np.arange(0, BYTES, port.size)
        return Place(port.key, dtype, self._file_buffer).scattered(offsets)

    def _values(self, region: Region) -> Array:
        return self._file.reshape(-1).view(region.dtype)[region.addresses() // region.dtype.itemsize]

    def _made(
        self, batch: Batch, reads: Sequence[tuple[Region, Array]], writes: Sequence[Region], **effect: Any
    ) -> TapeStep:
        regions = [*(region for region, _ in reads), *writes]
        spaces = [self._ub if region.place.buffer is self._buffer else self.registers for region in regions]
        call, outer = batch.operation.call, self._step
        return replace(
            outer,
            effect=_BatchEffect(writes=writes, **effect),
            plan=Plan(call.name, outer.plan.pipe, outer.plan.action, call.intrinsic),
            stack=call.stack,
            number=outer.number - len(self._body.steps) + 1 + batch.steps[0],
            operands=[TapeOperand(space, region, region.start) for space, region in zip(spaces, regions, strict=True)],
            values=[values for _, values in reads],
        )

    def _computed(self, batch: Batch) -> TapeStep:
        operation = batch.operation
        writes = [self._port(operation, *pair) for pair in zip(operation.results, batch.results, strict=True)]
        made = tuple(map(self._values, writes))
        links = list(batch.links(self._file))
        # A predicate that depends on no data is left out, as a mask is for other vector instructions.
        ports = [p for p in operation.sources if p.position is not None and (p.dtype or p.key in batch.varying)]
        reads = [self._port(operation, port, batch.sources[port.key]) for port in ports]

        def flow(*tags: Array) -> Any:
            found = [np.zeros((len(each), BYTES), Tag) for each in made]
            for port, given in zip(ports, tags, strict=True):
                for link in (link for link in links if link.source.key == port.key and given.any()):
                    np.maximum(
                        found[link.result], link.forward(given.repeat(port.size, axis=1)), out=found[link.result]
                    )
            return tuple(each[:, :: port.size] for each, port in zip(found, operation.results, strict=True))

        step = self._made(
            batch,
            [(region, self._values(region)) for region in reads],
            writes,
            compute=lambda *_: made if len(made) > 1 else made[0],
            flow=flow,
        )
        scalars = batch.numbers.get("scalar")
        if scalars is not None and (scalars == scalars[0]).all() and not isinstance(operation.action, Moved):
            step.scalar = scalars[0, 0]
        return step

    def _transferred(self, batch: Transfers) -> Iterator[TapeStep]:
        operation, stored = batch.operation, batch.action.stored
        addresses, moving, bits = batch.locate(self._file)
        moving = moving & (addresses >= 0) & (addresses < self._buffer.bytes)
        in_ub = Place("src", uint8, self._buffer)
        if batch.action.scalar:
            if stored:
                values = np.ascontiguousarray(batch.numbers["value"]).view(np.uint8)
                yield self._made(batch, [], [in_ub.scattered(addresses, mask=moving)], compute=lambda: values)
            return
        ports = [each for each in operation.results if each.position is not None]
        sides = [batch.sources[key] for key in stored] or batch.results[: len(ports)]
        rows = np.stack([np.arange(len(self._file))[side] for side in sides], axis=1)
        offsets = (rows[..., None] * BYTES + np.arange(BYTES)).reshape(batch.count, -1)
        registers = Place("src", uint8, self._file_buffer).scattered(offsets)
        values = self._values(registers)
        if not stored:
            yield self._made(batch, [(in_ub.scattered(addresses, mask=moving), values)], [registers])
        elif bits is None:
            yield self._made(batch, [(registers, values)], [in_ub.scattered(addresses, mask=moving)])
        else:
            packed = np.packbits(values, axis=1, bitorder="little")
            target = in_ub.scattered(addresses[:, ::8], mask=moving[:, ::8])
            yield self._made(batch, [(registers, values)], [target], compute=lambda _: packed, flow=pack_bits)

    def _steps(self) -> Iterator[TapeStep]:
        for batch in (*self._body.constants, *self._body.batches):
            if isinstance(batch, Transfers):
                yield from (step for step in self._transferred(batch) if not step.operands[-1].region.empty)
            else:
                yield self._computed(batch)

    def tape(self, outer: Tape, position: int) -> Tape:
        """What came before the function is sought in `outer`, before that position."""
        with np.errstate(all="ignore"):
            steps = list(self._steps())
        launch = outer.kernel, outer.target, outer.blocks, outer.cap
        return Tape(*launch, True, outer.serial, steps, inside=(outer, position))


def opened(tape: Tape, position: int, ub: Space) -> Tape:
    step = tape.steps[position - tape.forgotten]
    assert isinstance(step.effect, FunctionEffect)
    return FunctionOpener(step, step.effect.body, step.effect.rerun(step.values)[0], ub).tape(tape, position)
