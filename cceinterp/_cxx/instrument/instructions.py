"""The grammar of instructions. One that it does not cover has the opcode UNKNOWN, and is refused if it runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cceinterp._cxx.instrument import syntax
from cceinterp._cxx.instrument.syntax import IrOperand, Tree, Unreadable

UNKNOWN = "unknown"
# These neither touch memory nor show the bits of a pointer, whatever their flags and operands.
_HARMLESS = frozenset(
    (
        *("add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"),
        *("fneg", "fadd", "fsub", "fmul", "fdiv", "frem", "fcmp", "select", "phi", "freeze"),
        *("trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "inttoptr", "bitcast"),
        *("extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue"),
        *("alloca", "fence", "ret", "unreachable"),
    )
)
_ORDERINGS = ("unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")
_PREFIXES = ("tail", "musttail", "notail")


class IrInstruction(NamedTuple):
    text: str  # without its metadata
    result: str
    opcode: str  # also "label", and "declare" for the record that gives a variable's address
    symbols: tuple[str, ...] = ()
    type: str = ""  # of what is loaded, returned or cast to
    operands: tuple[IrOperand, ...] = ()
    words: tuple[str, ...] = ()  # flags; of a branch, its targets; of a call, what stands before the callee
    callee: str = ""  # a symbol, a local value, or `asm` and its text
    fills: bool = False  # whether it gives a variable clang's pattern for an unset one


Parts = tuple[str, tuple[IrOperand, ...], tuple[str, ...], str]


def _flags(trees: list[Tree]) -> tuple[tuple[str, ...], list[Tree]]:
    """The words before the first type, and the rest."""
    for count, tree in enumerate(trees):
        if syntax.is_type(tree):
            return tuple([syntax.spell([flag]) for flag in trees[:count]]), trees[count:]
    raise Unreadable


def _access(trees: list[Tree]) -> tuple[tuple[str, ...], list[Tree], IrOperand]:
    """Of a load or a store: the flags with the alignment last, the first operand, and the pointer."""
    flags, rest = _flags(trees)
    first, pointer, (keyword, alignment) = syntax.items(rest)
    if keyword != "align" or not {"atomic", "volatile"}.issuperset(flags):
        raise Unreadable
    if "atomic" in flags and pointer[-1] in _ORDERINGS:
        pointer = pointer[: pointer.index("syncscope") if "syncscope" in pointer else -1]
    address = syntax.operand(pointer)
    if address.attributes or not address.type.startswith("ptr"):
        raise Unreadable
    return (*flags, str(alignment)), first, address


def _load(trees: list[Tree]) -> Parts:
    flags, first, pointer = _access(trees)
    return syntax.leading_type(first)[0], (pointer,), flags, ""


def _store(trees: list[Tree]) -> Parts:
    flags, first, pointer = _access(trees)
    value = syntax.operand(first)
    return value.type, (pointer, value), flags, ""


def _element(trees: list[Tree]) -> Parts:
    return "", (syntax.operand(syntax.items(_flags(trees)[1])[1]),), (), ""


def _cast(trees: list[Tree]) -> Parts:
    split = trees.index("to")
    return syntax.leading_type(trees[split + 1 :])[0], (syntax.operand(trees[:split]),), (), ""


def _comparison(trees: list[Tree]) -> Parts:
    flags, rest = _flags(trees)
    first, second = syntax.items(rest)
    left = syntax.operand(first)
    return "i1", (left, IrOperand(left.type, syntax.spell(second))), flags, ""


def _first_operand(trees: list[Tree]) -> Parts:
    return "", (syntax.operand(syntax.items(_flags(trees)[1])[0]),), (), ""


def _branch(trees: list[Tree]) -> Parts:
    flat = syntax.tokens(syntax.spell(trees))
    return "", (), tuple([flat[n + 1][1:] for n, token in enumerate(flat) if token == "label"]), ""


def _call(trees: list[Tree]) -> Parts:
    end = max(n for n, tree in enumerate(trees) if isinstance(tree, list) and tree[0] == "(")
    if not all(isinstance(word, str) and word[0] == "#" for word in trees[end + 1 :]):  # such as an operand bundle
        raise Unreadable
    if "asm" in trees:
        start, callee = trees.index("asm"), f"asm {trees[end - 3]}"
    elif not isinstance(callee_tree := trees[start := end - 1], str) or callee_tree[0] not in "@%":
        raise Unreadable
    else:
        callee = callee_tree
    arguments = tuple([syntax.operand(item) for item in syntax.contents(trees[end])])
    return syntax.leading_type(_flags(trees)[1])[0], arguments, (syntax.spell(trees[:start]),), callee


_GRAMMAR: dict[str, Callable[[list[Tree]], Parts]] = {
    "load": _load,
    "store": _store,
    "getelementptr": _element,
    "icmp": _comparison,
    "call": _call,
    **dict.fromkeys(("ptrtoint", "ptrtoaddr", "addrspacecast"), _cast),
    **dict.fromkeys(("atomicrmw", "cmpxchg", "va_arg"), _first_operand),
    **dict.fromkeys(("br", "switch", "indirectbr"), _branch),
}


def parse(text: str) -> IrInstruction:
    flat = syntax.tokens(text)
    if text[0] != " ":
        return IrInstruction(text, flat[0], "label" if flat[1:2] == [":"] else UNKNOWN)
    result, start = (flat[0], 2) if flat[1:2] == ["="] else ("", 0)
    start += flat[start] in _PREFIXES
    opcode, symbols = flat[start], syntax.symbols(flat) if "@" in text else ()
    if opcode in _HARMLESS:
        return IrInstruction(text, result, opcode, symbols)
    try:
        return IrInstruction(text, result, opcode, symbols, *_GRAMMAR[opcode](syntax.nested(flat[start + 1 :])))
    except (Unreadable, KeyError, ValueError, IndexError):
        return IrInstruction(text, result, UNKNOWN, symbols)


def declaration(line: str) -> tuple[IrInstruction, str] | None:
    """For a debug record, or the call that older compilers make of it: a variable's address, and its node."""
    trees = syntax.nested(syntax.tokens(syntax.attachments(line)[0] if "@llvm.dbg." in line else line))
    if "#dbg_declare" not in trees and "@llvm.dbg.declare" not in trees:
        return None
    address, variable, expression, *_ = (item[item[0] == "metadata" :] for item in syntax.contents(trees[-1]))
    if address[0] != "ptr" or len(address) != 2 or expression[-1] != ["(", ")"]:
        return None
    return IrInstruction("", "", "declare", operands=(syntax.operand(address),)), str(variable[0])[1:]
