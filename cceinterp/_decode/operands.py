"""From the arguments of a call to named operands, by the overloads and ranges of isa/."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from types import CodeType
from typing import Any

import numpy as np

from cceinterp._decode.forms import Form
from cceinterp._decode.values import Scalar, checked_integer, operand_fault, range_hint, unusable_scalar
from cceinterp._diagnostics.finding import Fault, brief, listing
from cceinterp._memory.dtypes import DTYPES, DType, as_integer, as_number
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import PINNED, Place
from cceinterp._spec.enums import enumerator_name
from cceinterp._spec.layout import ConfigLayout
from cceinterp._spec.model import INTEGER_TYPES, VALUE_TYPES, Intrinsic, Operand, Target

_new = object.__new__


class Decoder:
    """Decodes one call by one overload, and then others whose arguments have the same types."""

    def __init__(self, target: Target, intrinsic: Intrinsic, form: Form, args: Sequence[Any]) -> None:
        self._target, self._intrinsic, self.form = target, intrinsic, form
        self.needs: dict[int, int] = {}  # as Place.needs
        self._excused: list[Operand] = []  # out of range, where that cannot matter
        self.operands: dict[str, Any] = {key: operand.default for key, operand in intrinsic.operands.items()}
        self.aligned: list[tuple[int, int]] = []
        self.warnings: list[Fault] = []
        given = list(enumerate(zip(form, args, strict=True)))
        for slot, (operand, value) in given:
            if operand.type == "pointer":
                self.operands[operand.key] = self._place(operand, value, slot)
            elif operand.type == "pointers":
                self.operands[operand.key] = tuple(self._place(operand, v, slot) for v in self._items(operand, value))
        self._check_dtypes()
        self._check_doubles()
        for slot, (operand, value) in given:
            if operand.late:
                scalar = Scalar(intrinsic, operand, slot, self.operands[operand.like].dtype if operand.like else None)
                scalar.of(args)
                self.operands[operand.key] = scalar
            elif operand.layout:
                self._unpack(operand, operand.layout, checked_integer(intrinsic, operand, value))
            elif operand.type in INTEGER_TYPES:
                self.operands[operand.key] = checked_integer(intrinsic, operand, value)
            elif operand.type == "integers":
                self.operands[operand.key] = tuple(
                    checked_integer(intrinsic, operand, v) for v in self._items(operand, value)
                )
            elif not operand.type.startswith("pointer"):
                self.operands[operand.key] = self._scalar(operand, value)
        for operand in intrinsic.operands.values():
            if operand.range or operand.values:
                self._check_range(operand)
        self._check_rules()
        # For `again`: the places on chip, and the other arguments on which a plan depends.
        self._on_chip = [(slot, form[slot], align) for slot, align in self.needs.items()]
        self._values = [(slot, o, v) for slot, (o, v) in given if o.type != "pointer" and not o.late]

    @property
    def reusable(self) -> bool:
        """Whether `again` can follow it."""
        return not self.warnings and not any(operand.integer for operand in self.form if operand.type == "pointer")

    def again(self, args: Sequence[Any]) -> Decoder:
        """Decodes a call whose arguments have the types of this one's, checking only what can differ."""
        new = _new(Decoder)
        new._target, new._intrinsic, new.form, new.aligned = self._target, self._intrinsic, self.form, self.aligned
        new.operands = operands = self.operands.copy()
        new.needs = needs = {}
        new.warnings, new._excused = [], []
        for slot, operand, align in self._on_chip:
            pointer, known = args[slot], operands[operand.key]
            if not align or pointer.address % align:
                operands[operand.key] = new._place(operand, pointer, slot)
            else:
                needs[slot] = align
                place = Place(known.name, known.dtype, known.buffer, pointer.address, slot, 0, pointer._extent, needs)
                operands[operand.key] = place
        changed = self._excused.copy()
        for slot, operand, before in self._values:
            value = args[slot]
            if operand.type in VALUE_TYPES:
                operands[operand.key] = new._scalar(operand, value)
            elif value == before:
                continue
            elif operand.layout:
                new._unpack(operand, operand.layout, checked_integer(self._intrinsic, operand, value))
                changed += self._intrinsic.operands.values()
            else:
                operands[operand.key] = checked_integer(self._intrinsic, operand, value)
                changed.append(self._intrinsic.operands[operand.key])
        for operand in changed:
            if operand.range or operand.values:
                new._check_range(operand)
        if self._intrinsic.rules:
            new._check_rules()
        return new

    def _fault(self, code: str, operand: Operand, problem: str, hint: str) -> Fault:
        return operand_fault(self._intrinsic, code, operand, problem, hint)

    def _unpack(self, operand: Operand, layout: ConfigLayout, word: int) -> None:
        self.operands.update(layout.decode(word))
        if layout.constant and not word & ~layout.used & 0xF:
            problem = f"is {word:#x}, which lacks the fixed bits {layout.constant:#x}"
            hint = f'build it with ci.encode("{self._intrinsic.name}", ...); in Python, << binds less tightly than +'
            self._warn(self._fault("operand", operand, problem, hint))

    def _warn(self, fault: Fault) -> None:
        fault.severity = "warning"
        self.warnings.append(fault)

    def _items(self, operand: Operand, value: Any) -> Sequence[Any]:
        if isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim == 1):
            if 0 < len(value) <= 64:
                return list(value)
        raise self._fault("operand", operand, f"is {brief(value)}, not a short list", f"pass a list: {operand.doc}")

    def _place(self, operand: Operand, value: Any, slot: int) -> Place:
        buffers = self._target.buffers
        if type(value) is not Pointer:
            if not operand.integer or (address := as_integer(value)) is None:
                raise self._not_a_pointer(operand, value)
            value = Pointer(operand.spaces[0], DTYPES["void"], address)
        if value.space not in operand.spaces:
            wanted = listing((self._label(space) for space in operand.spaces), "or")
            problem = f"points into {self._label(value.space)}, but must point into {wanted}"
            maker = "a GM argument" if operand.spaces == ("gm",) else f"{operand.spaces[0]}(dtype, address)"
            hint = f"pass {maker}, copying the data there first if need be; the destination comes before the sources"
            raise self._fault("address-space", operand, problem, hint)
        buffer = buffers.get(value.space)
        align = (buffer.align if buffer else 1) if operand.align is None else operand.align or value.dtype.size
        if buffer is None:
            self.aligned += [(slot, align)] if align > 1 else []
            return Place(operand.name, value.dtype, None, slot=slot)
        high, address = divmod(value.address, 1 << operand.address_bits) if operand.address_bits else (0, value.address)
        if value.address < 0:
            high, address = 0, value.address
        if address % align:
            raise misaligned(self._intrinsic.name, operand.name, buffer.label, address, align, value.dtype.size)
        movable = operand.type == "pointer" and not (operand.address_bits or operand.integer)
        self.needs[slot] = align if movable else PINNED
        return Place(operand.name, value.dtype, buffer, address, slot, high, value._extent, self.needs)

    def _label(self, space: str) -> str:
        return self._target.buffers[space].label if space in self._target.buffers else space.upper()

    def _not_a_pointer(self, operand: Operand, value: Any) -> Fault:
        if operand.spaces[0] != "gm":
            hint = f"make one with {operand.spaces[0]}(dtype, address)"
        elif as_integer(value) is None:
            hint = "pass the data to the launch as a C-contiguous NumPy array: the kernel receives a pointer to it"
        else:
            hint = "turn an address into a pointer with gm(dtype, address)"
        return self._fault("operand", operand, f"is {brief(value)}, not a pointer", hint)

    def _check_dtypes(self) -> None:
        intrinsic = self._intrinsic
        for operand in intrinsic.operands.values():
            place = self.operands[operand.key]
            if operand.dtype and isinstance(place, Place) and not takes_dtype(operand.dtype, place.dtype):
                choices = listing(operand.dtype.split("|"), "or")
                raise self._fault("dtype", operand, f"points to {place.dtype}, not {choices}", "use .cast(dtype)")
        groups = [self.operands[key] for key in intrinsic.typed]
        groups = [group if isinstance(group, tuple) else () if group is None else (group,) for group in groups]
        for row in intrinsic.dtypes:
            if all(takes_dtype(token, p.dtype) for token, group in zip(row, groups, strict=True) for p in group):
                return
        if intrinsic.dtypes:
            given = ", ".join(f"{place.name}: {place.dtype}" for group in groups for place in group)
            rows = [row[0] if len(set(row)) == 1 else f"({', '.join(row)})" for row in intrinsic.dtypes]
            hint = f"it takes {listing(rows, 'or')}; convert the data, or use .cast(dtype) if only the type is wrong"
            raise Fault("dtype", f"{intrinsic.name} has no overload for {given}", hint)

    def _check_doubles(self) -> None:
        """Copies take any type, which would let NumPy's default dtype through unnoticed."""
        floats = [place for place in self.operands.values() if isinstance(place, Place) and place.dtype.kind == "f"]
        if len(floats) == 2 and sum(place.dtype.size == 8 for place in floats) == 1:
            narrow, wide = sorted(floats, key=lambda place: place.dtype.size)
            types = f"{wide.name} is float64 and {narrow.name} {narrow.dtype}"
            message = f"{self._intrinsic.name} moves bytes unconverted, but {types}"
            self._warn(Fault("dtype", message, f"make the array with dtype={narrow.dtype}; NumPy's default is float64"))

    def _scalar(self, operand: Operand, value: Any) -> Any:
        try:
            if operand.type == "bits":
                number = as_number(value)
                return number % 2**64 if isinstance(number, int) else value
            return DTYPES[operand.type].to_storage(value)
        except Fault as fault:
            raise unusable_scalar(self._intrinsic, operand, fault) from None

    def _check_range(self, operand: Operand) -> None:
        value = self.operands[operand.key]
        if value is None or value == operand.default:
            return
        if operand.range and not operand.range[0] <= value <= operand.range[1]:
            problem = f"is {value}, outside {operand.range[0]} to {operand.range[1]}"
        elif operand.values and value not in operand.values:
            shown = enumerator_name(operand.enum, value) if operand.enum else value
            problem = f"is {shown}, which it does not take"
        else:
            return
        if not (operand.moot and self._holds(operand.moot)):
            raise self._fault("operand", operand, problem, range_hint(operand, value))
        self._excused.append(operand)

    def _holds(self, condition: str) -> bool:
        return bool(eval(_compiled(condition), {"__builtins__": {"len": len, "min": min, "max": max}}, self.operands))

    def _check_rules(self) -> None:
        for rule in self._intrinsic.rules:
            if not self._holds(rule.holds):
                message = f"{self._intrinsic.name}: {rule.message.format(**self.operands)}"
                fault = Fault(rule.code, message, rule.hint.format(**self.operands), severity=rule.severity)
                if rule.severity == "error":
                    raise fault
                self.warnings.append(fault)


@cache
def _compiled(condition: str) -> CodeType:
    return compile(condition, "<isa>", "eval")


def takes_dtype(token: str, dtype: DType) -> bool:
    """`token` lists alternatives: dtype names, "any", or a width such as "b16"."""
    names = token.split("|")
    return "any" in names or dtype.name in names or f"b{8 * dtype.size}" in names


def misaligned(name: str, operand: str, label: str, address: int, align: int, size: int) -> Fault:
    below = address - address % align
    elements = f" (every {align // size} elements)" if align > size and align % size == 0 else ""
    return Fault(
        "alignment",
        f"{operand} of {name} is {label}[{address:#x}], which is not a multiple of {align} bytes",
        f"start it on a {align}-byte boundary{elements}, such as {below:#x} or {below + align:#x}",
        operand=operand,
    )
