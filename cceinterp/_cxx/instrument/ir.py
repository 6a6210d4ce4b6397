"""A translation unit of unoptimised LLVM IR. Only the functions and variables that are asked for are parsed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from cceinterp._cxx.errors import refusal
from cceinterp._cxx.instrument import instructions, syntax
from cceinterp._cxx.instrument.instructions import IrInstruction
from cceinterp._cxx.instrument.syntax import IrOperand, Tree, Unreadable

_LINKAGE = frozenset(
    (
        *("private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "common"),
        *("external", "extern_weak", "dso_local", "dso_preemptable", "hidden", "protected", "default"),
    )
)
_SIZES = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "ptr": 8, "x86_fp80": 16, "fp128": 16}


@dataclass(eq=False)
class IrFunction:
    heading: str  # from its result type to its attributes: without linkage and metadata
    parameters: list[IrOperand]
    debug: str  # the number of its node, if it has one
    body: list[tuple[IrInstruction, str]]  # each with its node; empty if the function is only declared
    symbols: tuple[str, ...]


@dataclass(eq=False)
class IrVariable:
    kind: str  # "global", "constant" or "alias"
    space: int
    type: str
    value: str  # empty if it is only declared
    alignment: int
    thread_local: bool
    debug: str
    symbols: tuple[str, ...]


class Unit:
    def __init__(self, text: str) -> None:
        self.preamble: list[str] = []  # the target, types and attributes
        self.texts: dict[str, str] = {}  # of the functions and variables, by symbol
        self._entities: dict[str, IrFunction | IrVariable] = {}
        self._lines: dict[str, IrInstruction] = {}  # most lines stand in many functions
        self._types: dict[str, str] = {}
        split = text.find("\n!") + 1 or len(text)
        self.metadata = text[split:]
        for entity in _entities(text, split):
            if entity.startswith(("define ", "declare ", "@")):
                self.texts[syntax.first_symbol(entity)] = entity
            elif not entity.lstrip().startswith(("module asm", '"', "$", ";")):  # the text of asm may be on later lines
                self.preamble.append(entity)
                if entity[0] == "%":
                    name, _, definition = entity.rpartition(" = type ")
                    self._types[name] = definition

    def __getitem__(self, symbol: str) -> IrFunction | IrVariable:
        if symbol not in self._entities:
            text = self.texts[symbol]
            try:
                self._entities[symbol] = _variable(text) if text[0] == "@" else self._function(text)
            except (Unreadable, ValueError, IndexError, StopIteration):
                first = text.partition("\n")[0]
                hint = "this is a gap in cceinterp: name an older clang in CCEINTERP_CLANG"
                raise refusal(f"the compiler's output has a form that is not understood: {first[:200]}", hint) from None
        return self._entities[symbol]

    def function(self, symbol: str) -> IrFunction | None:
        """If the unit defines one of that name."""
        entity = self[symbol] if symbol in self.texts else None
        return entity if isinstance(entity, IrFunction) and entity.body else None

    def _function(self, text: str) -> IrFunction:
        heading, *lines = text.replace("\n  ]", " ]").split("\n")
        flat = syntax.tokens(heading.removesuffix("{"))
        trees = syntax.nested(flat)[1:]
        at = trees.index(syntax.symbols(flat)[0])
        debug = str(trees[trees.index("!dbg") + 1])[1:] if "!dbg" in trees else ""
        kept = [word for word in trees[: at + 2] if isinstance(word, list) or not (word in _LINKAGE or word[0] == "!")]
        kept += [word for word in trees[at + 2 :] if isinstance(word, str) and word[0] == "#"]
        declared = [item for item in syntax.contents(trees[at + 1]) if item != ["..."]] if lines else []
        body = list(self._body(lines[:-1]))
        symbols = tuple(dict.fromkeys(chain.from_iterable([instruction.symbols for instruction, _ in body])))
        return IrFunction(syntax.spell(kept), list(map(syntax.operand, declared)), debug, body, symbols)

    def _body(self, lines: list[str]) -> Iterator[tuple[IrInstruction, str]]:
        known, attachments = self._lines, syntax.attachments
        statements: list[str] = []
        for line in lines:
            if line.startswith("    ") and line[4] != "#":  # the cases of a switch
                statements[-1] += line
            elif line:
                statements.append(line)
        for line in statements:
            if line.startswith(("    #dbg_", "  call void @llvm.dbg.", "  tail call void @llvm.dbg.")):
                if declared := instructions.declaration(line):
                    yield declared
                continue
            text, debug = attachments(line)
            instruction = known.get(text) or known.setdefault(text, instructions.parse(text))
            yield instruction._replace(fills=True) if ", !annotation " in line else instruction, debug

    def string(self, symbol: str) -> str:
        """The text of a constant C string."""
        entity = self[symbol]
        return syntax.string(entity.value)[:-1] if isinstance(entity, IrVariable) and entity.value[:2] == 'c"' else ""

    @cached_property
    def annotations(self) -> dict[str, list[str]]:
        """The texts of the `annotate` attributes of each function and global variable."""
        found = defaultdict(list)
        for marked, mark, *_ in self.annotation_rows:
            found[marked].append(self.string(mark))
        return dict(found)

    @cached_property
    def annotation_rows(self) -> list[tuple[str, ...]]:
        """The symbols of each: what is marked, the text, the file, and the attribute's other arguments if any."""
        rows = []
        if "@llvm.global.annotations" in self.texts:
            table = self["@llvm.global.annotations"]
            assert isinstance(table, IrVariable)
            for row in syntax.contents(syntax.nested(syntax.tokens(table.value))[0], "["):
                rows.append(syntax.symbols(syntax.tokens(syntax.spell(row))))
        return rows

    def marked(self, mark: str) -> list[str]:
        """The functions that are defined with that annotation."""
        return [symbol for symbol, marks in self.annotations.items() if mark in marks and self.function(symbol)]

    def reachable(self, roots: Iterable[str]) -> list[str]:
        """What `roots` need. This leaves the host code behind."""
        seen: dict[str, None] = {}
        pending = list(roots)
        while pending:
            if (symbol := pending.pop()) not in seen:
                seen[symbol] = None
                pending += self[symbol].symbols
        return list(seen)

    def mutable(self, symbols: Iterable[str]) -> dict[str, IrVariable]:
        found = {symbol: entity for symbol in symbols if isinstance(entity := self[symbol], IrVariable)}
        return {symbol: variable for symbol, variable in found.items() if variable.kind == "global" and variable.value}

    def initializers(self, roots: list[str]) -> list[str]:
        """The functions that give run-time values to the variables that `roots` need."""
        candidates = [symbol for symbol in self.texts if symbol.startswith("@__cxx_global_var_init")]
        chosen: list[str] = []
        while candidates:
            variables = self.mutable(self.reachable([*roots, *chosen])).keys()
            needed = [symbol for symbol in candidates if not variables.isdisjoint(self[symbol].symbols)]
            if needed == chosen:
                break
            chosen = needed
        return chosen

    def size_of(self, kind: str) -> int:
        return self._layout(syntax.nested(syntax.tokens(kind)))[0]

    def _layout(self, kind: list[Tree], packed: bool = False) -> tuple[int, int]:
        """The size and the alignment of a type, on a 64-bit host."""
        if isinstance(first := kind[0], str):
            if first[0] == "%":
                return self._layout(syntax.nested(syntax.tokens(self._types[first])))
            size = _SIZES.get(first) or 1 << max((int(first[1:]) - 1).bit_length() - 3, 0)
            return size, size
        if first[0] == "{":
            size, alignment = 0, 1
            for length, align in map(self._layout, syntax.contents(first, "{")):
                align = 1 if packed else align
                size, alignment = size + -size % align + length, max(alignment, align)
            return size + -size % alignment, alignment
        if isinstance(first[1], list):
            return self._layout([first[1]], packed=True)
        size, alignment = self._layout(first[3:-1])
        size *= int(first[1])
        return (size, alignment) if first[0] == "[" else (whole := 1 << (size - 1).bit_length(), whole)


def _entities(text: str, end: int) -> Iterator[str]:
    """LLVM prints each on a line of its own, and ends a function's body with a brace in the first column."""
    start = 0
    while start < end:
        stop = text.index("\n}\n", start) + 2 if text.startswith("define ", start) else text.index("\n", start)
        if stop > start:
            yield text[start:stop]
        start = stop + 1


def _variable(line: str) -> IrVariable:
    text, debug = syntax.attachments(line)
    flat = syntax.tokens(text)
    definition, *notes = syntax.items(syntax.nested(flat)[2:])
    at = next(n for n, word in enumerate(definition) if word in ("global", "constant", "alias"))
    words, (kind, value) = list(map(str, definition[:at])), syntax.leading_type(definition[at + 1 :])
    if definition[at] == "alias":
        kind, value = syntax.spell(definition[at + 1 :]), notes[0]
    space = next((int(word[10:-1]) for word in words if word.startswith("addrspace(")), 0)
    alignment = next((int(str(note[1])) for note in notes if note[0] == "align"), 1)
    described = str(definition[at]), space, kind, syntax.spell(value), alignment, "thread_local" in words
    return IrVariable(*described, debug, syntax.symbols(flat)[1:])
