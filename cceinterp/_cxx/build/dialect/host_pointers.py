"""Host code may mix `uint8_t *` and GM_ADDR, since the vendor's compiler ignores __gm__ there. Stock clang cannot.

Such code never runs in a device build, but it instantiates the kernels that it launches. So where clang refuses a
conversion, the operand is wrapped in a call that allows it. Lines never move.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from cceinterp._cxx.build.dialect import syntax
from cceinterp._cxx.build.dialect.syntax import Splice
from cceinterp._cxx.errors import tidy

OPTIONS = ("-fdiagnostics-print-source-range-info", "-ferror-limit=100")
_ERROR = re.compile(
    r"^(?P<file>.+?):(?P<at>\d+:\d+):(?:\{[\d:-]+\})*?\{(?P<start>\d+:\d+)-(?P<end>\d+:\d+)\}: error: (?P<text>.*)"
    r"(?P<notes>(?:\n(?!.*: error: ).*)*)",
    re.MULTILINE,
)
_POINTER_TO_GM = re.compile(r"__gm__|\bGM_ADDR\b|address_space\(1\)")
_REFUSED_ARGUMENT = re.compile(r"not viable: .*(?:address space '1'|no known conversion .*(?:__gm__|GM_ADDR))")
_LITERAL = re.compile(r"[\s-]*(?:\d[\w.]*|nullptr|NULL|\{.*|.*\.\.\.|)\s*", re.DOTALL)
_WRAPPER = "::__cce::in_either_space("


def without_ranges(output: str) -> str:
    return re.sub(r"(?<=\d:)(?:\{[\d:-]+\})+:", "", output)


def mended(texts: Mapping[str, str], output: str) -> dict[str, str]:
    """Those of `texts`, by path, in which the errors in clang's `output` call for a change."""
    splices: dict[str, set[Splice]] = {}
    for error in _ERROR.finditer(output):
        if (text := texts.get(path := tidy(error["file"]))) is not None:
            splices.setdefault(path, set()).update(_remedy(error, text))
    return {path: syntax.spliced(texts[path], found) for path, found in splices.items() if found}


def _remedy(error: re.Match[str], text: str) -> Iterator[Splice]:
    at, start, end = (offset_of(text, error[name]) for name in ("at", "start", "end"))
    if error["text"].startswith("no matching") and _REFUSED_ARGUMENT.search(error["notes"]):
        operands = list(_arguments(syntax.code_of(text), at))
    elif not _POINTER_TO_GM.search(error["text"]):
        return
    elif re.match(r"(?:static|const)_cast from", error["text"]):
        yield from syntax.as_c_cast(syntax.code_of(text), at)
        return
    else:
        operands = [(start, end)] if re.match("cannot initialize|assigning", error["text"]) else []
    for start, end in operands:
        if not _LITERAL.fullmatch(text, start, end) and not text.startswith(_WRAPPER, start):
            yield from ((start, start, _WRAPPER), (end, end, ")"))


def offset_of(text: str, position: str) -> int:
    """Of clang's line and column, which counts bytes."""
    line, column = map(int, position.split(":"))
    *before, rest = text.split("\n", line - 1)
    return sum(map(len, before)) + len(before) + len(rest[:column].encode()[: column - 1].decode(errors="ignore"))


def _arguments(code: str, position: int) -> Iterator[tuple[int, int]]:
    """Of the call or the initialisation that starts there."""
    while position < len(code) and code[position] not in "({;":
        position = (code[position] == "<" and syntax.matching(code, position, 1)) or position + 1
    depth, start = 0, position + 1
    while position < len(code) and code[position] != ";":
        char = code[position]
        if char == "<" and code[position - 1].isalnum():  # template arguments, unless nothing closes them
            position = syntax.matching(code, position, 1) or position
        depth += (char in "([{") - (char in ")]}")
        if not depth or (depth == 1 and char == ","):
            yield start, position
            start = position + 1
        if not depth:
            return
        position += 1
