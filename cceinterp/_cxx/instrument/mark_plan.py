"""Which values of a function need a mark (marks.py), and how each is computed from the others."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from cceinterp._cxx import wire
from cceinterp._cxx.instrument import ir, syntax
from cceinterp._cxx.instrument.divisions import Body
from cceinterp._cxx.instrument.instructions import IrInstruction
from cceinterp._cxx.instrument.syntax import IrOperand

_NAME = r'%(?:[-\w$.]+|"[^"]*")'
_VALUE = rf"(?:{_NAME}|[-+\w.]+)"
_TYPE = r"(?:i\d+|half|bfloat|float|double|ptr(?: addrspace\(\d+\))?)"
_FLAGS = r"(?:[a-z]+ )*?"
_FORMS = [  # each has the type of its operands, the operands, and for a cast the type of its result
    re.compile(rf"{_FLAGS}(?P<type>{_TYPE}) (?P<a>{_VALUE})(?:, (?P<b>{_VALUE})| to (?P<to>{_TYPE}))?"),
    re.compile(rf"{_FLAGS}i1 (?P<if>{_VALUE}), (?P<type>{_TYPE}) (?P<a>{_VALUE}), {_TYPE} (?P<b>{_VALUE})"),
]
INCOMING = re.compile(rf"\[ ({_VALUE}), ({_NAME}) \]")
_INDEX = re.compile(rf", i(?:32|64) ({_NAME})")
BYTES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8}
FLOATS = frozenset(("half", "bfloat", "float", "double"))
SAME_BITS = frozenset(("inttoptr", "addrspacecast", "freeze", "fneg", "fpext", "fptrunc"))
ON_FLOATS = frozenset(("fadd", "fsub", "fmul", "fdiv"))
OTHER_CASTS = frozenset(("bitcast", "fptoui", "fptosi", "uitofp", "sitofp"))
_COMPUTING = frozenset((*wire.MARKED_OPERATIONS, "select", "ptrtoint", *SAME_BITS, *ON_FLOATS, *OTHER_CASTS))
_OUR_ARITHMETIC = (
    "@_Z7get_imm",
    "@_Z3min",
    "@_Z3max",
    "@_Z3abs",
    "@_ZN5__cce7smaller",
    "@_ZN5__cce6larger",
    "@_ZN5__cce9magnitude",
)
_ORDERS = ("lt", "le", "gt", "ge")


class Arithmetic(NamedTuple):
    type: str
    result_type: str
    operands: tuple[str, ...]
    condition: str = ""


def is_marked(kind: str) -> bool:
    return kind in BYTES or kind in FLOATS or kind.startswith("ptr a")


def is_followed(function: ir.IrFunction) -> bool:
    """The intrinsics of our own header are not, so the marks of their arguments stay where the runtime finds them."""
    return bool(function.debug) or syntax.first_symbol(function.heading).startswith(_OUR_ARITHMETIC)


@lru_cache(maxsize=1 << 14)
def arithmetic_of(instruction: IrInstruction) -> Arithmetic | None:
    """None for one whose result has no mark, or whose form is not known."""
    opcode, text = instruction.opcode, instruction.text.partition(f" = {instruction.opcode} ")[2]
    if opcode == "getelementptr" and (base := instruction.operands[0]).space:
        return Arithmetic(base.type, base.type, (base.value, *_INDEX.findall(text)[-1:]))
    if opcode == "phi" and is_marked(kind := text.partition(" [")[0]):
        incoming = INCOMING.findall(text)
        return (
            Arithmetic(kind, kind, tuple(value for value, _ in incoming)) if len(incoming) == text.count("[") else None
        )
    if opcode in _COMPUTING and (match := _FORMS[opcode == "select"].fullmatch(text)):
        parts = match.groupdict()
        result, operands = parts.get("to") or parts["type"], tuple(filter(None, (parts["a"], parts["b"])))
        if is_marked(parts["type"]) and is_marked(result):
            return Arithmetic(parts["type"], result, operands, parts.get("if", ""))
    return None


class MarkPlan:
    def __init__(self, unit: ir.Unit, body: Body, users: bool) -> None:
        self._unit, self._body, self._users = unit, body, users
        self.variables = self._plain_variables()
        self.loop_tests, self.choices = self._comparisons()
        self.wanted = self._followed_values()

    def _plain_variables(self) -> dict[str, bool]:
        """Those that are only loaded and stored whole, and whether the first block has their only store."""
        types = {
            each.result: kind
            for each, _ in self._body
            if each.opcode == "alloca" and is_marked(kind := each.text.partition("alloca ")[2].partition(",")[0])
        }
        stores: dict[str, list[int]] = defaultdict(list)
        block = 0
        for each, _ in self._body if types else ():
            if each.opcode in ("load", "store"):
                if types.get(address := each.operands[0].value, each.type) != each.type:
                    del types[address]
                if each.opcode == "store":
                    stores[address].append(block)
                    types.pop(each.operands[1].value, None)
            elif each.opcode in ("br", "switch"):
                block += 1
            elif each.opcode != "alloca" and "ptr" in each.text and not each.callee.startswith("@llvm.lifetime"):
                for name in re.findall(_NAME, each.text):
                    types.pop(name, None)
        return {name: stores[name] == [0] for name in types}

    def _comparisons(self) -> tuple[set[str], dict[str, IrInstruction]]:
        """Those of order that end a loop, and by its result the one of each `?:`. clang names their blocks so."""
        loops, arms, choices = set(), {}, {}
        for (each, _), (following, _) in pairwise(self._body):
            if each.opcode == "icmp" and each.words[-1][1:] in _ORDERS and each.operands[0].type in BYTES:
                if following.opcode == "br" and f"i1 {each.result}," in following.text:
                    if following.words[0].startswith(("for.body", "while.body", "do.body")) and self._users:
                        loops.add(each.result)
                    arms[f"%{following.words[0]}"] = each
            elif each.opcode == "phi" and following.opcode != "phi" and (incoming := INCOMING.search(each.text)):
                if incoming[2].startswith("%cond.true") and (test := arms.get(incoming[2])):
                    choices[each.result] = test
        return loops, choices

    def _followed_values(self) -> set[str]:
        sources: dict[str, list[str]] = defaultdict(list)
        pending: list[str] = []
        for each, _ in self._body:
            if each.opcode in ("load", "store"):
                address, *stored = each.operands
                if address.value not in self.variables:
                    pending += [operand.value for operand in each.operands if is_marked(operand.type)]
                elif stored:
                    sources[address.value].append(stored[0].value)
                else:
                    sources[each.result].append(address.value)
            elif each.opcode == "call":
                pending += [argument.value for _, argument in self.passed(each)]
            elif each.opcode == "ret":
                pending.append(each.text.rpartition(" ")[2])
            elif each.result in self.loop_tests:
                pending += [each.result, *(operand.value for operand in each.operands)]
            elif each.result and (operation := arithmetic_of(each)):
                if test := self.choices.get(each.result):
                    sources[each.result] += [operand.value for operand in test.operands]
                sources[each.result] += operation.operands
        wanted: set[str] = set()
        while pending:
            if (name := pending.pop()) not in wanted:
                wanted.add(name)
                pending += sources.get(name, ())
        return wanted

    def passed(self, call: IrInstruction) -> list[tuple[int, IrOperand]]:
        if call.callee[0] != "%" and not self._unit.function(call.callee):
            return []
        arguments = enumerate(call.operands[: wire.MARKED_ARGUMENTS])
        return [(n, each) for n, each in arguments if is_marked(each.type) or "byval" in each.attributes]
