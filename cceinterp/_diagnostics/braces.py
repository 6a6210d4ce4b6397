"""The blocks of a C++ source, as far as its brackets tell."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

_LOOPS = ("for", "while", "do")


@dataclass
class BraceBlock:
    start: int  # the line on which its header begins
    opening: int
    function: str  # the name of the one that it is in, or is
    is_loop: bool = False
    end: int = 0
    inner: list[BraceBlock] = field(default_factory=list)
    signature: str = ""  # of that function, with a space between tokens

    def loops(self) -> list[range]:
        """The lines of each loop inside it."""
        own = [range(block.start, block.end + 1) for block in self.inner if block.is_loop]
        return own + [loop for block in self.inner for loop in block.loops()]


def _tokens(source: str) -> list[tuple[int, str]]:
    """With their lines, and without comments, strings and directives."""
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, String

    lexer: Any = get_lexer_by_name("cpp", stripnl=False)
    found, line = [], 1
    for kind, text in lexer.get_tokens(source):
        if text.strip() and kind not in Comment and kind not in String:
            found.append((line, text))
        line += text.count("\n")
    return found


def brace_blocks(source: str) -> BraceBlock:
    """The file as a block. Braces inside parentheses, and those of an initialiser, make none."""
    stack = [BraceBlock(1, 0, "", end=source.count("\n") + 1)]
    header: list[tuple[int, str]] = []  # the tokens of the statement so far
    depth = 0
    for line, text in _tokens(source):
        outer, words = stack[-1], [word for _, word in header] if text == "{" else []
        if text == "{" and not depth and not (words and words[-1] in ("=", "return")):
            start, is_loop = (header[0][0], words[0] in _LOOPS) if header else (line, False)
            function = outer.function or (words[words.index("(") - 1] if "(" in words else "")
            signature = outer.signature if outer.function else " ".join(words)
            stack.append(BraceBlock(start, line, function, is_loop, signature=signature))
            outer.inner.append(stack[-1])
            header = []
        elif text in ("}", ";") and not depth:
            if text == "}" and len(stack) > 1:
                stack.pop().end = line
            elif header and header[0][1] in _LOOPS:  # one without braces
                outer.inner.append(BraceBlock(header[0][0], line, outer.function, True, line, [], outer.signature))
            header = []
        else:
            depth = max(depth + (text in ("(", "{")) - (text in (")", "}")), 0)
            header.append((line, text))
    return stack[0]


def block_from(file: BraceBlock, line: int) -> BraceBlock | None:
    """The innermost block of a function that has `line` among its statements; between functions, the next one."""
    for block in file.inner:
        inside = block.opening < line < block.end
        if inside or (not file.function and line <= block.end):
            if found := block_from(block, line):
                return found
    return file if file.function else None


def scope_end(file: BraceBlock, line: int) -> int | None:
    """The last line in the scope of a variable that `line` declares, if that is within a function."""
    for block in file.inner:
        if block.start <= line <= block.end and (line > block.opening or block.is_loop or not file.function):
            return scope_end(block, line)
    return file.end if file.function else None
