"""The statements of a C++ source, told by its brackets and keywords alone: no macro is expanded and no name known."""

from __future__ import annotations

import re
from bisect import bisect
from typing import NamedTuple

from cceinterp._checks.repairs.syntax.tree import Body, CodeStatement, Function, Position

_TOKEN = re.compile(
    r"""(?P<comment>//(?:\\\n|[^\n])*|/\*.*?\*/)
    | ^[ \t]*\#[ \t]*(?P<directive>\w*)(?:\\\n|/\*.*?\*/|[^\n])*
    | R"(?P<fence>\w*)\(.*?\)(?P=fence)" | "(?:\\.|[^"\\\n])*" | \d[\w'.]* | '(?:\\.|[^'\\\n])*' | \w+ | :: | \S""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_COMPOUND = {"for": "loop", "while": "loop", "do": "loop", "if": "branch", "switch": "branch"}
_VECTOR_FUNCTION = re.compile(r"__sim[dt]_(vf|callee)__")
_SIMPLE = {"return": "return", "goto": "return", "break": "break", "continue": "break", ";": "empty"}


class _Token(NamedTuple):
    text: str
    start: int  # with any #pragma before it, which must stay with its loop
    end: int
    conditions: int  # the #ifs around it


def _tokens(text: str) -> list[_Token]:
    """Where the branches of an #if each open or close a bracket, only the first is read."""
    tokens: list[_Token] = []
    depths: list[int] = []  # how many brackets were open at each #if
    depth, skipping, pragma = 0, 0, None
    for match in _TOKEN.finditer(text):
        if (directive := match["directive"]) is not None:
            pragma = (pragma or match.start() + match[0].index("#")) if directive == "pragma" else None
            if directive.startswith("if"):
                depths.append(depth)
            elif directive.startswith("el") and depths and depths[-1] != depth:
                skipping = skipping or len(depths)
            elif directive == "endif" and depths:
                skipping *= skipping != len(depths)
                depths.pop()
        elif not match["comment"] and not skipping:
            depth += (match[0] in _OPENING) - (match[0] in _CLOSING)
            tokens.append(_Token(match[0], pragma or match.start(), match.end(), len(depths)))
            pragma = None
    return tokens


class _Parser:
    def __init__(self, file: str, text: str) -> None:
        self.functions: list[Function] = []
        self._file, self._text, self._tokens = file, text, _tokens(text)
        self._lines = [0, *(match.end() for match in re.finditer("\n", text))]
        self._closing: dict[int, int] = {}
        self._conditions = 0  # how many #ifs are around the function that is being read
        opened = []
        for n, token in enumerate(self._tokens):
            if token.text in _OPENING:
                opened.append(n)
            elif token.text in _CLOSING and opened:
                self._closing[opened.pop()] = n
        self._find_functions(0, len(self._tokens))

    def _word(self, n: int) -> str:
        return self._tokens[n].text if 0 <= n < len(self._tokens) else ""

    def _position(self, offset: int) -> Position:
        line = bisect(self._lines, offset)
        return line, offset - self._lines[line - 1]

    def _past(self, n: int) -> int:
        """The token after this one, or after the bracket that it opens."""
        return self._closing.get(n, n) + 1

    def _find_functions(self, n: int, end: int) -> None:
        """Braces that follow parameters are a body. Others hold a namespace, a class or an initialiser."""
        parameters = sealed = False
        while n < end:
            word, past, previous = self._word(n), self._past(n), self._word(n - 1)
            if word == "{" and (parameters or previous == "]") and previous not in ("=", ",") and past > n + 1:
                outer, self._conditions = self._conditions, self._tokens[n].conditions
                body = self._braces(n, None)
                self._conditions, body.sealed = outer, sealed
                self.functions.append((self._position(self._tokens[n].end), self._end(past), body))
            elif word in _OPENING:
                self._find_functions(n + 1, past - 1)
            ends = word in (";", "class", "struct", "namespace") or (word == "{" and self._word(past) not in ",{")
            sealed = bool(_VECTOR_FUNCTION.fullmatch(word)) or (sealed and word not in (";", "{"))
            parameters, n = word == "(" or (parameters and not ends), past

    def _end(self, past: int) -> Position:
        return self._position(self._tokens[min(past, len(self._tokens)) - 1].end)

    def _braces(self, opening: int, owner: CodeStatement | None) -> Body:
        block, n, end = Body(self._file, owner), opening + 1, self._past(opening) - 1
        while n < end:
            n = self._statement(block, n, end)
        if not block.statements:
            block.add("empty", self._end(opening + 1), self._end(opening + 1), "")
        return block

    def _body(self, owner: CodeStatement, n: int, end: int) -> int:
        if self._word(n) == "{":
            owner.blocks.append(self._braces(n, owner))
            return self._past(n)
        owner.blocks.append(Body(self._file, owner, header_end=self._end(n)))
        return self._statement(owner.blocks[-1], n, end) if n < end else n

    def _header(self, n: int) -> int:
        """Past a keyword and its condition, which may be a macro, as in `if ASCEND_IS_AIV`."""
        return self._past(n + 1 + (self._word(n + 1) == "constexpr"))

    def _until(self, word: str, n: int, end: int) -> int:
        while n < end and self._word(n) != word:
            n = self._past(n)
        return min(n + 1, end)

    def _statement(self, block: Body, first: int, end: int) -> int:
        word, token = self._word(first), self._tokens[first]
        if word == "case" or self._word(first + 1) == ":":
            return self._until(":", first, end)
        scope = word.isidentifier() and self._word(first + 1) == "{" and self._word(self._past(first + 1)) != ";"
        kind = _COMPOUND.get(word) or _SIMPLE.get(word) or ("group" if word == "{" or scope else "simple")
        statement = block.add(kind, self._position(token.start), (0, 0), "")
        if kind == "group":
            n = self._body(statement, first + scope, end)
            statement.blocks[0].sealed = word == "__VEC_SCOPE__"
        elif word == "do":
            n = self._until(";", self._body(statement, first + 1, end), end)
        elif word in _COMPOUND:
            n = self._body(statement, self._header(first), end)
            while word == "if" and self._word(n) == "else":
                word = self._word(n + 1)
                n = self._body(statement, self._header(n + 1) if word == "if" else n + 1, end)
        else:
            n = self._until(";", first, end)
            self._find_functions(first, n)
        last = self._tokens[min(n, len(self._tokens)) - 1]
        statement.end, statement.text = self._end(n), self._text[token.start : last.end]
        statement.conditional = token.conditions > self._conditions
        return n


def functions(file: str, text: str) -> list[Function]:
    try:
        return _Parser(file, text).functions
    except RecursionError:
        return []
