"""What the numbers of a refused call suggest was meant. It names a mistaken unit only if the mended call would pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._machine.effect import Effect
from cceinterp._machine.issue.planner import planner_for
from cceinterp._machine.state import Core, Instruction
from cceinterp._memory.buffers import Access
from cceinterp._memory.dtypes import DType, void
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.model import Operand

_BLOCK, _REPEAT = 32, 256
_UNIT_BYTES = {"bytes": 1, "32 bytes": _BLOCK, "repeats": _REPEAT}
_SCALES = (2, 4, 8, 16, 32)  # by which a count may have been multiplied or divided since it wrapped


def likely_cause(fault: Fault, core: Core, name: str, args: Sequence[Any]) -> str | None:
    """For an `out-of-bounds` or `operand` fault. `args` are in C order."""
    intrinsic = core.launch.target.intrinsics.get(name)
    forms = [form for form in intrinsic.forms if len(form) == len(args)] if intrinsic else [()]
    call = _RefusedCall(fault, core, name, args, forms[0] if forms else ())
    return next((text for find in (call.underflows, call.units, call.tails) for text in find()), None)


def whole_tile(taken: int, left: int, dtype: DType) -> str:
    """From two numbers of bytes."""
    return f"a whole tile of {_amount(taken, dtype)} is taken for a tail of {left // dtype.size:,}"


def _amount(size: int, dtype: DType) -> str:
    return plural(size // dtype.size, "byte" if dtype is void else "element")


def _below_zero(value: int) -> str:
    """In words, if `value` is just short of a power of 256."""
    candidates = [(bits, value, "is") for bits in (16, 32, 64)]
    candidates += [(32, value * scale, f"is 1/{scale} of") for scale in _SCALES]
    candidates += [(32, value // scale, f"is {scale} times") for scale in _SCALES if value % scale == 0]
    for bits, whole, verb in candidates:
        if 0 < (1 << bits) - whole <= 1 << bits * 5 // 8:
            return f"{verb} {whole - (1 << bits):,} as a uint{bits}_t: an unsigned subtraction went below 0"
    return ""


class _RefusedCall:
    def __init__(self, fault: Fault, core: Core, name: str, args: Sequence[Any], form: Sequence[Operand]) -> None:
        self._fault, self._core, self._name, self._args = fault, core, name, args
        self._span = fault.span
        if fault.span and (allocation := core.launch.memory.device.find(fault.details.get("gm_address", 0))):
            self._span = *fault.span[:2], fault.span[2] - allocation.padding
        pointers = {n: value for n, value in enumerate(args) if type(value) is Pointer}
        blamed = next((n for n in pointers if n < len(form) and form[n].name == fault.operand), None)
        self._pointer = pointers.get(blamed) if blamed is not None else next(iter(pointers.values()), None)
        self._size = self._pointer.dtype.size if self._pointer else 1
        self._counts = [(n, o, args[n]) for n, o in enumerate(form) if o.unit and type(args[n]) is int]
        self._counting = bool(core.registers.get("mask_count_mode")) and any(o.unit == "repeats" for o in form)
        if fault.code == "operand":
            self._counts = [each for each in self._counts if each[1].name == fault.operand]

    def underflows(self) -> Iterator[str]:
        numbers = [(operand.name, value) for _, operand, value in self._counts]
        numbers += [("the count in the mask", self._core.registers["mask0"])] if self._counting else []
        numbers += [("the offset", self._span[0] // self._size)] if self._span else []
        for name, value in numbers:
            if (text := _below_zero(value)) and (name != "the offset" or value >> 16):
                yield f"{name}, {value:,}, {text}"

    def units(self) -> Iterator[str]:
        sizes = (4, 2) if self._pointer and self._pointer.dtype is void else (self._size,)
        for slot, operand, value in self._counts:
            if (unit := _UNIT_BYTES.get(operand.unit)) is None or value < 2 or (self._counting and unit == _REPEAT):
                continue
            counts = f"{operand.name} counts {'blocks of 32 bytes' if unit == _BLOCK else operand.unit}"
            for given, size in (*(("elements", size) for size in sizes), ("bytes", 1)):
                if size < unit and value * size % unit == 0 and self._fits(slot, meant := value * size // unit):
                    yield f"{counts}, and {value:,} looks like a number of {given}; {meant:,} would fit"
            if (
                unit == 1
                and value % self._size == 0 < self._size - 1
                and self._fits(slot, meant := value // self._size)
            ):
                yield f"{counts}, and {value:,} looks multiplied by the element's size twice; {meant:,} would fit"
            length = next((v for _, o, v in self._counts if o.key == "len_burst" and o.unit == operand.unit), 0)
            if operand.key.endswith("_gap") and 0 < length <= value and self._fits(slot, value - length):
                gap = f"{operand.name} starts where a burst ends"
                yield f"{gap}, and {value:,} looks like a stride; {value - length:,} would fit"

    def _fits(self, slot: int, value: int) -> bool:
        """Whether the call passes with this value, and the sizes speak for it: any smaller count would pass too."""
        accesses = self._tried((*self._args[:slot], value, *self._args[slot + 1 :]))
        if accesses is None:
            return False
        if self._span is None:
            return bool(self._args[slot] > _REPEAT)  # one more than the most repeats is a mistake of its own
        start, end, size = self._span
        access = next((each for each in accesses if each.region.place.name == self._fault.operand), None)
        if access is None or access.memory.space != "gm":
            in_gm = [each.memory.size - each.start for each in accesses if each.memory.space == "gm"]
            return end - start > max([size, *in_gm])  # what GM does hold is more likely just too large a tile
        length, pitch = access.end - access.start, max(access.region.strides, default=0)
        if not access.region.footprint.dense:  # rows of a matrix, of which this is the last strip or the only one
            return pitch > 0 and size % pitch == 0 and size - access.end < pitch
        if start:
            return start % length == 0 and start % (end - start) != 0
        return size in (length, length * self._core.launch.blocks) or (size % length == 0 and end > 4 * size)

    def _tried(self, args: tuple[Any, ...]) -> Sequence[Access] | None:
        core, trial = self._core, Instruction()
        try:
            plan, _ = planner_for(core)[self._name].plan(args, {}, core.registers)
            if not isinstance(plan.action, Effect):
                return None
            trial.plan, trial.args, trial.core, trial.accesses = plan, args, core, plan.action.bind(core.bank)
            plan.action.issue(trial)
        except Fault:
            return None
        return trial.accesses

    def tails(self) -> Iterator[str]:
        if self._span is None or self._pointer is None or self._pointer.space != "gm":
            return
        start, end, size = self._span
        dtype = self._pointer.dtype
        single = [value for _, operand, value in self._counts if operand.unit == "bursts"] == [1]
        if start == size > 0:
            yield "it starts just where the array ends: a loop or the number of blocks goes one too far"
        elif not single or not 0 <= start < size:
            return
        elif end - size < _BLOCK and (size - start) % _BLOCK and (end - start) % _BLOCK == 0:
            yield f"a tail of {_amount(size - start, dtype)} is rounded up to whole blocks; copy it by bytes"
        elif start % (end - start) == 0:
            yield whole_tile(end - start, size - start, dtype)
