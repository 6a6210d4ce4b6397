"""Transposes of 16 blocks, and the VA registers that hold their addresses."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._decode.operands import misaligned
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.actions import Assign
from cceinterp._machine.deferred import Deferred
from cceinterp._machine.effect import Effect
from cceinterp._machine.state import Action, Instruction
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place, Region
from cceinterp._semantics.vector.lanes import BLOCK, BLOCKS
from cceinterp._spec.pipes import S

_SIDE = 16  # blocks in one transpose
_POINTER = np.dtype(np.uint16)  # as vld_va_reg loads them: an address in blocks
_POINTER_BITS = 0x1FFF
_LOADED = "loaded from UB"  # stands in a VA register whose pointers are in the vector pipe's state


def transpose(op: Op, *, dst: Place, src: Place) -> Effect:
    source, target = src.region((_SIDE, _SIDE)), dst.region((_SIDE, _SIDE))
    aliasing = overlap.anything if dst.address == src.address else _partly
    return Effect([source], [target], np.transpose, np.transpose, aliasing=aliasing)


def _partly(reads: Sequence[Region], writes: Sequence[Region]) -> list[Fault]:
    hint = "make them coincide exactly, or move them 512 bytes apart"
    return [Fault(found.code, found.message, hint, operand="dst") for found in overlap.disjoint(reads, writes)]


def set_addresses(op: Op, *, addr: int, array: tuple[int, ...]) -> Action:
    action = Assign(**{f"va{addr}": array[:BLOCKS]})
    action.pipe = S  # a transpose takes the registers when it is issued, even while the vector pipe waits
    return action


class _LoadAddresses(Effect):
    """The pointers arrive when the vector pipe gets here, but later instructions refer to them from issue on."""

    def __init__(self, source: Region, target: Region, register: str) -> None:
        super().__init__([source], [target])
        self._register = register

    def issue(self, instruction: Instruction) -> None:
        super().issue(instruction)
        instruction.core.registers[self._register] = _LOADED


def _loaded(op: Op, number: int) -> Region:
    return op.place("va", number * BLOCKS * _POINTER.itemsize, f"VA{number}").region((BLOCKS,), dtype=_POINTER)


def load_addresses(op: Op, *, dst: int, src: Place, config: int) -> Action:
    source = src.region((BLOCKS,), dtype=_POINTER, offset=config * BLOCK // 2)
    return _LoadAddresses(source, _loaded(op, dst), f"va{dst}")


def scatter(
    op: Op,
    *,
    size: int,
    dst: int,
    src: int,
    repeat: int,
    dst_stride: int,
    src_stride: int,
    dst_high_half: int = 0,
    src_high_half: int = 0,
) -> Action | None:
    if repeat == 0:
        return None
    registers = {number: op.register(f"va{number}") for number in (dst, dst + 1, src, src + 1)}
    loaded = {number: _loaded(op, number) for number, value in registers.items() if value == _LOADED}
    steps = np.arange(repeat) if repeat > 1 else np.array([1])  # a single repeat takes its stride first
    columns = np.arange(min(_SIDE, BLOCK // size)) * size
    name = op.name

    def move(blocks: Array, *_: Array) -> Array:
        return blocks.transpose(0, 2, 1).reshape(blocks.shape)

    def flow(blocks: Array, *pointers: Array) -> Array:
        return np.maximum(move(blocks), max((tags.max() for tags in pointers), default=np.uint32(0)))

    def resolve(*pointers: Array) -> Effect:
        known = registers | {
            n: ((p & _POINTER_BITS).astype(int) * BLOCK).tolist() for n, p in zip(loaded, pointers, strict=True)
        }

        def region(operand: str, first: int, stride: int, high_half: int) -> Region:
            place, starts = op.place("ubuf", name=operand), [*known[first], *known[first + 1]]
            place.check_bounds(min(starts), max(starts) + BLOCK)
            for n, start in enumerate(starts):
                if start % BLOCK:
                    raise misaligned(name, f"{operand}[{n}]", "UB", start, BLOCK, size)
            blocks = steps[:, None] * (stride * BLOCK) + np.array(starts) + high_half * BLOCK // 2
            return place.scattered(blocks[..., None] + columns, dtype=f"u{size}")

        source, target = region("src", src, src_stride, src_high_half), region("dst", dst, dst_stride, dst_high_half)
        return Effect([source, *loaded.values()], [target], move, flow, aliasing=_across_repeats)

    return Deferred(list(loaded.values()), resolve) if loaded else resolve()


def _across_repeats(reads: Sequence[Region], writes: Sequence[Region]) -> list[Fault]:
    """A repeat reads all its blocks before it writes any, so only a later repeat can lose its source."""
    if not overlap.disjoint(reads[:1], writes):
        return []
    read, written = reads[0].addresses()[..., 0], writes[0].addresses()[..., 0]
    addresses, first = np.unique(written, return_index=True)
    nearest = np.searchsorted(addresses, read).clip(max=addresses.size - 1)
    writers = first[nearest] // _SIDE
    late = np.argwhere((addresses[nearest] == read) & (writers < np.arange(len(read))[:, None]))
    if not late.size:
        return []
    block = tuple(late[0])
    message = (
        f"dst overlaps src at UB[{read[block]:#x}]: repeat {writers[block]} overwrites what repeat {block[0]} reads"
    )
    return [Fault("overlap", message, "give the destination blocks of its own", operand="dst")]
