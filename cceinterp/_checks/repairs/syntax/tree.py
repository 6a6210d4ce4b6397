"""Statements and blocks, alike for both languages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

Position = tuple[int, int]  # a line from 1, and a column in characters from 0


@dataclass(eq=False)
class Body:
    """Statements that run one after another. The body of a function has no owner."""

    file: str
    owner: CodeStatement | None = field(repr=False)
    statements: list[CodeStatement] = field(default_factory=list, repr=False)
    header_end: Position | None = None  # of a C++ body without braces: where its opening brace would stand
    sealed: bool = False  # whether it is the body of a vector function, where no flag or barrier may stand

    @property
    def repeats(self) -> bool:
        return self.owner is not None and self.owner.kind == "loop" and self.owner.blocks[0] is self

    def add(self, kind: str, start: Position, end: Position, text: str) -> CodeStatement:
        self.statements.append(CodeStatement(self, len(self.statements), kind, start, end, text))
        return self.statements[-1]

    def walk(self) -> Iterator[CodeStatement]:
        for statement in self.statements:
            yield from statement.walk()


@dataclass(eq=False)
class CodeStatement:
    block: Body = field(repr=False)
    index: int
    kind: str  # "simple", "empty", "return", "break" (or continue), "loop", "branch" or "group"
    start: Position
    end: Position
    text: str
    blocks: list[Body] = field(default_factory=list, repr=False)
    conditional: bool = False  # whether it stands under an #if inside its function

    @property
    def file(self) -> str:
        return self.block.file

    @property
    def depth(self) -> int:
        return self.block.owner.depth + 1 if self.block.owner else 0

    @property
    def escapes(self) -> bool:
        """Whether it may skip the rest of its block."""
        if self.kind == "loop":
            return any(inner.kind == "return" for inner in self.walk())
        return self.kind in ("return", "break") or any(s.escapes for block in self.blocks for s in block.statements)

    def walk(self) -> Iterator[CodeStatement]:
        yield self
        for block in self.blocks:
            yield from block.walk()


Function = tuple[Position, Position, Body]  # the extent of its body
