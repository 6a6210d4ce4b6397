"""Gives each number and device pointer a mark, which is 0 unless it wrapped, was cut or was never set.

Marks pass through arithmetic, variables, memory, arguments and results; run/native/marks.c computes them, and reports
one that reaches an intrinsic, an access or the test of a loop. Only values that can get that far are followed.
"""

from __future__ import annotations

from collections.abc import Iterator

from cceinterp._cxx import wire
from cceinterp._cxx.instrument import ir
from cceinterp._cxx.instrument.divisions import Body
from cceinterp._cxx.instrument.instructions import IrInstruction
from cceinterp._cxx.instrument.mark_plan import (
    BYTES,
    FLOATS,
    INCOMING,
    ON_FLOATS,
    OTHER_CASTS,
    SAME_BITS,
    Arithmetic,
    MarkPlan,
    arithmetic_of,
    is_followed,
    is_marked,
)

RUNTIME = f"""
@__cce_passed = external dso_local global [{wire.MARKED_ARGUMENTS} x i64]
@__cce_returned = external dso_local global i64
declare dso_local i64 @__cce_mark(i32, i64, i64, i64, i64, i64)
declare dso_local i64 @__cce_marks_at(ptr, i64)
declare dso_local void @__cce_set_marks(ptr, i64, i64)
declare dso_local void @__cce_copy_marks(ptr, ptr, i64)
declare dso_local void @__cce_access_marked(i64, i64, i64)
declare dso_local void @__cce_float_result(float, float, float, i32)
"""
CHECK = "check"  # the opcode of an added line that needs to know where it is; the others have "mark" or "phi"

_WRAPPING = frozenset(("add", "sub", "mul", "shl"))
_SMALLEST_FIELD = 8  # bits; a shorter shift to the right is a division


def _line(text: str, opcode: str = "mark") -> IrInstruction:
    return IrInstruction(f"  {text}", "", opcode)


def _slot(position: int) -> str:
    return f"ptr getelementptr (i64, ptr @__cce_passed, i64 {position}), align 8"


def _bits(kind: str, value: str) -> str:
    """As an argument of the runtime. A constant pointer has no mark, so its bits do not matter."""
    return f"{kind} {value}" if kind in BYTES or (value[0] == "%" and kind not in FLOATS) else "i64 0"


class Marker:
    """For one function. In the library, only cuts to 8 and 16 bits make new marks."""

    def __init__(self, unit: ir.Unit, function: ir.IrFunction, body: Body, users: bool) -> None:
        self._unit, self._function, self._body, self._users = unit, function, body, users
        self._marks: dict[str, str] = {}  # of values, and of the variables that are stored to just once
        self._count = 0
        self._plan = MarkPlan(unit, body, users)
        self._made = {each.result: each for each, _ in body if each.result}

    def _mark(self, value: str) -> str:
        return self._marks.get(value, "0")

    def _define(self, value: str, text: str, opcode: str = "mark") -> IrInstruction:
        self._count += 1
        self._marks[value] = name = f"%cce.mark{self._count}"
        return _line(f"{name} = {text}", opcode)

    def marked(self) -> Iterator[tuple[IrInstruction, str]]:
        """The body, with the lines that carry its marks."""
        body = self._body
        if body[0][0].opcode == "label":
            yield body[0]
            body = body[1:]
        yield from ((line, "") for line in self._parameters())
        for instruction, node in body:
            opcode = instruction.opcode
            if opcode in ("store", "load", "call", "ret"):
                for line in self._before(instruction):
                    yield line, node
            if opcode in _WRAPPING:  # so that it wraps, whatever the compiler would assume
                yield instruction._replace(text=instruction.text.replace(" nsw ", " ", 1)), node
            else:
                yield instruction, node
            if instruction.result in self._plan.wanted:
                for line in self._after(instruction):
                    yield line, node
            if self._users and (opcode in ON_FLOATS or opcode in ("fptrunc", "call")):
                for line in _float_result(instruction):
                    yield line, node

    def _parameters(self) -> Iterator[IrInstruction]:
        for n, parameter in enumerate(self._function.parameters[: wire.MARKED_ARGUMENTS]):
            if "byval" in parameter.attributes:
                size = self._unit.size_of(parameter.attributes[parameter.attributes.index("byval") + 1][1:-1])
                yield _line(f"%cce.original{n} = load ptr, {_slot(n)}")
                yield _line(f"call void @__cce_copy_marks({parameter}, ptr %cce.original{n}, i64 {size})")
            elif parameter.value in self._plan.wanted and is_marked(parameter.type):
                yield self._define(parameter.value, f"load i64, {_slot(n)}")

    def _before(self, instruction: IrInstruction) -> Iterator[IrInstruction]:
        if instruction.opcode == "call":
            for n, argument in self._plan.passed(instruction):
                if "byval" not in argument.attributes:
                    yield _line(f"store i64 {self._mark(argument.value)}, {_slot(n)}")
                elif argument.value[0] == "%":
                    yield _line(f"store {argument}, {_slot(n)}")
        elif instruction.opcode == "ret":
            kind, _, value = instruction.text.removeprefix("  ret ").rpartition(" ")
            if kind:
                yield _line(f"store i64 {self._mark(value)}, ptr @__cce_returned, align 8")
        else:
            address, *stored = instruction.operands
            mark = self._mark(stored[0].value) if stored else "0"
            if address.space:
                if (own := self._mark(address.value)) != "0" or mark != "0":
                    bits = _bits(address.type, address.value)
                    yield _line(f"call void @__cce_access_marked({bits}, i64 {own}, i64 {mark})", CHECK)
            elif stored and address.value in self._plan.variables:
                mark = str(wire.UNSET_MARK) if instruction.fills and self._users else mark
                if self._plan.variables[address.value]:
                    self._marks[address.value] = mark
                elif address.value in self._plan.wanted:
                    yield _line(f"store i64 {mark}, ptr {self._marks[address.value]}, align 8")
            elif stored and (size := _size_in_memory(instruction)):
                yield _line(f"call void @__cce_set_marks({address}, i64 {size}, i64 {mark})")

    def _after(self, instruction: IrInstruction) -> Iterator[IrInstruction]:
        opcode, result = instruction.opcode, instruction.result
        if opcode == "alloca":
            if not self._plan.variables.get(result, True):
                yield self._define(result, "alloca i64, align 8")
                yield _line(f"store i64 0, ptr {self._marks[result]}, align 8")
        elif opcode == "load":
            if self._plan.variables.get(address := instruction.operands[0].value):
                self._marks[result] = self._mark(address)
            elif address in self._plan.variables:
                yield self._define(result, f"load i64, ptr {self._marks[address]}, align 8")
            elif size := _size_in_memory(instruction):
                yield self._define(result, f"call i64 @__cce_marks_at({instruction.operands[0]}, i64 {size})")
        elif opcode == "call":
            callee = self._unit.function(instruction.callee)
            if callee and is_marked(instruction.type) and is_followed(callee):
                yield self._define(result, "load i64, ptr @__cce_returned, align 8")
        elif result in self._plan.loop_tests:
            if call := self._compared("loop", instruction, "i64 0"):
                yield self._define(result, call, CHECK)
        elif operation := arithmetic_of(instruction):
            yield from self._computed(instruction, operation)
            if (test := self._plan.choices.get(result)) and test.operands[0].type == operation.type:
                if call := self._compared("chosen", test, _bits(operation.type, result)):
                    own = self._mark(result)
                    yield self._define(result, call)
                    yield _line(f"{(other := self._marks[result])}.own = icmp ne i64 {own}, 0")
                    yield self._define(result, f"select i1 {other}.own, i64 {own}, i64 {other}")

    def _compared(self, name: str, test: IrInstruction, result: str) -> str:
        """The call for a comparison, as one of whether its first operand is the less; none if neither has a mark."""
        sign, order, size = test.words[-1][0], test.words[-1][1:], BYTES[test.operands[0].type]
        operands = test.operands[:: 1 if order in ("lt", "ge") else -1]
        if all(self._mark(each.value) == "0" for each in operands):
            return ""
        given = ", ".join(f"{each}, i64 {self._mark(each.value)}" for each in operands)
        how = wire.marked_operation(name, size, size, makes=False, signed=sign == "s")
        return f"call i64 @__cce_mark(i32 {how}, {given}, {result})"

    def _computed(self, instruction: IrInstruction, operation: Arithmetic) -> Iterator[IrInstruction]:
        opcode, result, marks = instruction.opcode, instruction.result, list(map(self._mark, operation.operands))
        makes = self._makes_marks(instruction, operation)
        if not makes and set(marks) == {"0"}:
            return
        if opcode == "phi":
            blocks = [block for _, block in INCOMING.findall(instruction.text)]
            yield self._define(
                result, f"phi i64 {', '.join(f'[ {m}, {b} ]' for m, b in zip(marks, blocks, strict=True))}", "phi"
            )
        elif opcode == "select":
            yield self._define(result, f"select i1 {operation.condition}, i64 {marks[0]}, i64 {marks[1]}")
        elif opcode in ON_FLOATS:
            yield self._define(result, f"or i64 {marks[0]}, {marks[1]}")
        elif opcode in SAME_BITS or (opcode == "ptrtoint" and operation.result_type == "i64"):
            self._marks[result] = marks[0]
        else:
            sizes = (BYTES.get(kind, 8) for kind in (operation.type, operation.result_type))
            name = "trunc" if opcode == "ptrtoint" else "other" if opcode in OTHER_CASTS else opcode
            how = wire.marked_operation(name, *sizes, makes=makes, signed=" nsw " in instruction.text)
            types = operation.type, "i64" if opcode == "getelementptr" else operation.type
            operands = [f"{_bits(t, v)}, i64 {m}" for t, v, m in zip(types, operation.operands, marks, strict=False)]
            if opcode == "getelementptr" and f"i64 {operation.operands[-1]}" not in instruction.text:
                del operands[1:]  # clang widens every index but those of a struct or a vector
            given = ", ".join([*operands, "i64 0, i64 0"][:2])
            call = f"call i64 @__cce_mark(i32 {how}, {given}, {_bits(operation.result_type, result)})"
            yield self._define(result, call, CHECK if makes else "mark")

    def _makes_marks(self, instruction: IrInstruction, operation: Arithmetic) -> bool:
        if instruction.opcode == "trunc":
            return (self._users or operation.result_type != "i32") and not self._takes_field(operation.operands[0])
        return self._users and instruction.opcode in _WRAPPING and operation.type != "i64"

    def _takes_field(self, value: str) -> bool:
        """Whether a cut is meant: it follows a shift or a mask, or the function shifts out the rest of the variable."""
        if (made := self._made.get(value)) is None:
            return False
        if made.opcode in ("and", "or", "xor") or _shifts_out_field(made):
            return True
        shifted = (
            self._made.get(operation.operands[0]) for each, _ in self._body if (operation := _shifts_out_field(each))
        )
        return made.opcode == "load" and any(each and each.operands == made.operands for each in shifted)


def _shifts_out_field(instruction: IrInstruction) -> Arithmetic | None:
    if instruction.opcode not in ("lshr", "ashr") or (operation := arithmetic_of(instruction)) is None:
        return None
    return None if (bits := operation.operands[1]).isdigit() and int(bits) < _SMALLEST_FIELD else operation


def _size_in_memory(access: IrInstruction) -> int:
    """0 if the marks of memory do not cover it: they leave out floats, device memory and variables of the program."""
    address = access.operands[0]
    if address.space or address.value[0] != "%":
        return 0
    return 8 if access.type.startswith("ptr a") else BYTES.get(access.type, 0)


def _float_result(instruction: IrInstruction) -> Iterator[IrInstruction]:
    """Lets the runtime see whether an operation on floats has made an infinity or a NaN."""
    if instruction.opcode == "call":
        if not instruction.callee.startswith("@_Z4sqrtIJfE"):
            return
        operands, result, to_half = [instruction.operands[0].value], instruction.result, False
    elif (operation := arithmetic_of(instruction)) and operation.type == "float" and operation.result_type != "bfloat":
        operands, to_half = [*operation.operands], operation.result_type == "half"
        result = operands[0] if to_half else instruction.result
    else:
        return
    values = ", ".join(f"float {value}" for value in (operands[0], operands[-1], result))
    yield _line(f"call void @__cce_float_result({values}, i32 {0 if to_half else len(operands)})", CHECK)
