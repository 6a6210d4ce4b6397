"""The words of LLVM's text format, and its grammar for types and operands."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

# A token, or a bracketed group: its opening bracket, its contents and its closing bracket.
Tree: TypeAlias = "str | list[Tree]"

_TOKEN = re.compile(r'addrspace\(\d+\)|[-+]s?nan\(0x\w+\)|[%@$!c]?"[^"]*"|[%@!#]?[-+\w$.]+|\S')
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_BRACKETS = frozenset("()[]{}<>")
_NAMED_TYPES = frozenset(("void", "half", "bfloat", "float", "double", "x86_fp80", "fp128", "label", "metadata"))
_EXPRESSIONS = frozenset(
    ("getelementptr", "inttoptr", "ptrtoint", "ptrtoaddr", "addrspacecast", "bitcast", "trunc", "splat")
) | {"add", "sub", "mul", "xor", "shl", "lshr", "ashr", "and", "or", "zext", "sext", "icmp", "blockaddress"}


class Unreadable(Exception):
    """Text that the grammar does not cover."""


class IrOperand(NamedTuple):
    type: str
    value: str
    attributes: tuple[str, ...] = ()

    @property
    def space(self) -> int:
        """The address space of a pointer, and 0 for anything else."""
        return int(self.type[14:-1]) if self.type.startswith("ptr a") else 0

    def __str__(self) -> str:
        return f"{self.type} {self.value}"


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def nested(flat: list[str]) -> list[Tree]:
    top: list[Tree] = []
    if _BRACKETS.isdisjoint(flat):
        top += flat
        return top
    outer: list[list[Tree]] = []
    for token in flat:
        if token not in _BRACKETS:
            top.append(token)
        elif token in _CLOSING:
            outer.append(top)
            group: list[Tree] = [token]
            top.append(top := group)
        elif outer and _CLOSING[str(top[0])] == token:
            top.append(token)
            top = outer.pop()
        else:
            raise Unreadable
    if outer:
        raise Unreadable
    return top


def spell(trees: list[Tree]) -> str:
    return " ".join([tree if isinstance(tree, str) else spell(tree) for tree in trees])


def items(trees: list[Tree]) -> list[list[Tree]]:
    """What stands between the commas."""
    found, start = [], 0
    for _ in range(trees.count(",")):
        end = trees.index(",", start)
        found.append(trees[start:end])
        start = end + 1
    return [*found, trees[start:]] if trees else []


def contents(group: Tree, bracket: str = "(") -> list[list[Tree]]:
    if isinstance(group, str) or group[0] != bracket:
        raise Unreadable
    return items(group[1:-1])


def is_type(tree: Tree) -> bool:
    if not isinstance(tree, str):
        return tree[0] != "("
    return tree == "ptr" or tree[0] == "%" or (tree[0] == "i" and tree[1:].isdigit()) or tree in _NAMED_TYPES


def leading_type(trees: list[Tree]) -> tuple[str, list[Tree]]:
    """The type with which `trees` start, and what follows it."""
    if not trees or not is_type(first := trees[0]):
        raise Unreadable
    if first == "ptr" and len(trees) > 1 and isinstance(space := trees[1], str) and space.startswith("addrspace("):
        return f"ptr {space}", trees[2:]
    return first if isinstance(first, str) else spell(first), trees[1:]


def operand(trees: list[Tree]) -> IrOperand:
    """A type, any attributes, and a value."""
    kind, rest = leading_type(trees)
    if not rest:
        raise Unreadable
    if len(rest) == 1 and isinstance(rest[0], str):
        return IrOperand(kind, rest[0])
    start = len(rest) - 1
    if isinstance(rest[-1], list) and rest[-1][0] == "(":
        starts = [n for n, word in enumerate(rest) if isinstance(word, str) and word in _EXPRESSIONS]
        if not starts:
            raise Unreadable
        start = starts[0]
    return IrOperand(kind, spell(rest[start:]), tuple([spell([attribute]) for attribute in rest[:start]]))


def symbols(flat: list[str]) -> tuple[str, ...]:
    return tuple([token for token in flat if token[0] == "@"])


def first_symbol(text: str) -> str:
    return next(match[0] for match in _TOKEN.finditer(text) if match[0][0] == "@")


def substitute(text: str, replacements: Mapping[str, str]) -> str:
    return " ".join([replacements.get(token, token) for token in tokens(text)])


def attachments(line: str) -> tuple[str, str]:
    """`line` without its metadata, and the number of the debug node among that."""
    start = line.find(", !", line.rfind('"') + 1)
    if start < 0:
        return line, ""
    return line[:start], line[start:].partition("!dbg !")[2].partition(",")[0]


def string(token: str) -> str:
    """The text of a quoted token."""
    first, *escaped = token[token.index('"') + 1 : -1].replace("\\\\", "\\5C").split("\\")
    return os.fsdecode(b"".join([first.encode(), *(bytes.fromhex(part[:2]) + part[2:].encode() for part in escaped)]))
