"""Unoptimised LLVM IR as clang prints it, read as far as the build needs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

SYMBOL = re.compile(r'@(?:[\w$.-]+|"[^"]*")')
INSTRUCTION = re.compile(r'  (?:(%[\w$.-]+|%"[^"]*") = )?(?:(?:tail|musttail|notail) )?(\w+) ?(.*)')
LABEL = re.compile(r'([\w$.-]+|"[^"]*"):')
TARGET = re.compile(r'label %([\w$.-]+|"[^"]*")')
_ENTITY = re.compile(r"^(?:define .*?\{$.*?^\}$|[^\n;!][^\n]*)", re.MULTILINE | re.DOTALL)
_BYTES = re.compile(r'\bc"[^"]*"')
_ATTACHMENT = re.compile(r",? ![\w.]+ !\d+")
_DEBUG = re.compile(r" !dbg !(\d+)")
_PUNCTUATION = re.compile(r'"[^"]*"|[()\[\]{}<>,]')


class Unit:
    """A translation unit."""

    def __init__(self, text: str) -> None:
        self.preamble: list[str] = []  # the target, types, comdats and attributes
        self.symbols: dict[str, str] = {}  # functions and variables, defined or declared
        split = text.find("\n!") + 1 or len(text)
        self.metadata = text[split:]
        for entity in _ENTITY.findall(text, 0, split):
            if entity.startswith(("define ", "declare ", "@")):
                self.symbols[symbols_in(entity.partition("\n")[0])[0]] = entity
            elif not entity.startswith("module asm"):
                self.preamble.append(entity)

    def kernels(self) -> list[str]:
        """The functions that are marked __global__."""
        marked = re.findall(
            rf"\{{ ptr ({SYMBOL.pattern}), ptr ({SYMBOL.pattern}),", self.symbols.get("@llvm.global.annotations", "")
        )
        found = [name for name, mark in marked if 'c"cce.kernel\\00"' in self.symbols[mark]]
        return [name for name in dict.fromkeys(found) if self.symbols[name].startswith("define ")]

    def reachable(self, roots: Iterable[str]) -> list[str]:
        """What `roots` need, in the unit's order. This leaves the host code behind."""
        seen, pending = set(), list(roots)
        while pending:
            if (name := pending.pop()) not in seen and name in self.symbols:
                seen.add(name)
                pending += symbols_in(self.symbols[name])
        return [name for name in self.symbols if name in seen]

    def initializers(self, roots: list[str]) -> list[str]:
        """The functions that give run-time values to the variables that `roots` need."""
        candidates = [name for name in self.symbols if name.startswith("@__cxx_global_var_init")]
        chosen: list[str] = []
        while True:
            variables = {name for name in self.reachable([*roots, *chosen]) if is_mutable(self.symbols[name])}
            needed = [name for name in candidates if variables.intersection(symbols_in(self.symbols[name]))]
            if needed == chosen:
                return chosen
            chosen = needed


def symbols_in(text: str) -> list[str]:
    return SYMBOL.findall(_BYTES.sub("", text))


def substitute(text: str, replacements: Mapping[str, str]) -> str:
    """Replaces symbols, though not their names within strings."""
    return re.sub(f"{_BYTES.pattern}|{SYMBOL.pattern}", lambda match: replacements.get(match[0], match[0]), text)


def size_of(kind: str) -> str:
    return f"i64 ptrtoint (ptr getelementptr ({kind}, ptr null, i32 1) to i64)"


def is_mutable(entity: str) -> bool:
    return bool(re.match(r"@\S+ = (?!extern)(?:[\w()]+ )*?global ", entity))


def debug_id(line: str) -> str | None:
    return match[1] if (match := _DEBUG.search(line)) else None


def without_metadata(line: str) -> str:
    if " !" not in line:
        return line
    text, quote, rest = line.rpartition('"')
    return text + quote + _ATTACHMENT.sub("", rest)


def split_list(text: str) -> tuple[list[str], str]:
    """The comma-separated items of `text` up to any bracket that it did not open, and what follows that."""
    items, depth, start, end = [], 0, 0, len(text)
    for match in _PUNCTUATION.finditer(text):
        depth += (match[0] in "([{<") - (match[0] in ")]}>")
        if depth < 0:
            end = match.start()
            break
        if match[0] == "," and not depth:
            items.append(text[start : match.start()].strip())
            start = match.end()
    last = text[start:end].strip()
    return [*items, last] if last else items, text[end + 1 :]


def leading_type(text: str) -> str:
    """The type with which an operand such as `ptr addrspace(1) noundef %x` starts."""
    if text[0] in "([{<":
        return text[: len(text) - len(split_list(text[1:])[1])]
    return re.match(r'ptr addrspace\(\d+\)|%"[^"]*"|\S+', text)[0]  # type: ignore[index]


def address_space(operand: str) -> int:
    return int(match[1]) if (match := re.match(r"ptr addrspace\((\d+)\)", operand)) else 0


def parameters(function: str) -> list[str]:
    heading = function.partition("\n")[0]
    return split_list(heading[SYMBOL.search(heading).end() + 1 :])[0]  # type: ignore[union-attr]
