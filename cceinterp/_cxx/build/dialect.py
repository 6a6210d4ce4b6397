"""Turns the few pieces of CCE syntax that no macro can reach into C++.

Lines never move. Columns do not either, except on a line that launches a kernel.
"""

from __future__ import annotations

import re

from cceinterp._cxx.errors import decode

_MARKER = re.compile(rb'^(# \d+ ".*"(?: \d)*)\r?$', re.MULTILINE)
_OPAQUE = (
    r"//(?:\\\n|[^\n])*|/\*.*?\*/"
    r'|\b(?:u8|[uUL])?R"(?P<tag>[^\s()\\]{0,16})\(.*?\)(?P=tag)"|"(?:\\.|[^"\\\n])*"'
    r"|\b\d[\w.]*'[\w.']*|'(?:\\.|[^'\\\n])*'"
)
_TEXT = re.compile(_OPAQUE, re.DOTALL)
_PLACEMENT = re.compile(r"\[\s*(?:host|aicore)(?:\s*,\s*(?:host|aicore))?\s*\]")
# String literals are in GM on the device, and on the host cannot be.
_GM_STRING = re.compile(r"\bconst\s+(__gm__)\s+char\b|\b(__gm__)\s+(?:const\s+char|char\s+const)\b")
_CAST = re.compile(r"\breinterpret_cast\s*<")
_LAUNCH = re.compile(r"(?<!operator)<<<(?!<)([^;{}]*?)>>>")
_ASM = re.compile(r"\b(?:asm|__asm|__asm__)\b[^;]*;")
_NAME_BEFORE = re.compile(r"(?:::)?(?:\w+(?:\s*##\s*|::))*\w+[\s\\]*$")
_SUSPECT = re.compile(r"aicore|host|__gm__|reinterpret_cast|<<<|asm")


def translate(source: bytes) -> str:
    """`source` is a whole translation unit with its headers pasted in, as -frewrite-includes gives it."""
    first, *rest = _MARKER.split(source)
    pieces = [decode(first)]
    for marker, body in zip(rest[::2], rest[1::2], strict=True):
        system = b"3" in marker.rpartition(b'"')[2] and b"aicore" not in body
        pieces += [marker.decode(errors="surrogateescape"), decode(body) if system else rewrite(decode(body))]
    return "".join(pieces)


def _blank(text: str) -> str:
    return re.sub(r"[^\n\\]", " ", text)


def rewrite(text: str) -> str:
    if not _SUSPECT.search(text):
        return text
    code = _TEXT.sub(lambda match: _blank(match[0]), text)  # without comments and literals
    edits = [(*match.span(), _blank(match[0])) for match in _PLACEMENT.finditer(code) if _is_attribute(code, match)]
    edits += [(*match.span(match.lastindex or 0), " " * 6) for match in _GM_STRING.finditer(code)]
    for match in _CAST.finditer(code):  # a C cast may change the address space, as CCE's reinterpret_cast may
        close = _matching(code, match.end() - 1, 1)
        if close is not None and code[close + 1 : close + 200].lstrip(" \t\n\\").startswith("("):
            start = match.start()
            edits += [(start, start + 16, "__cce_cast".ljust(16)), (match.end() - 1, match.end(), "(")]
            edits += [(close, close + 1, ")")]
    for match in _ASM.finditer(code):  # "l" is the device's register class
        for constraint in re.finditer(r'"[=+]?(l)"\s*\(', text[match.start() : match.end()]):
            edits += [(match.start() + constraint.start(1), match.start() + constraint.end(1), "r")]
    for match in _LAUNCH.finditer(code):
        edits += _launch(code, match)
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join(pieces) + text[done:]


def _is_attribute(code: str, match: re.Match[str]) -> bool:
    """Not a subscript by a variable of that name, nor a capture."""
    after = code[match.end() : match.end() + 200]
    before = code[code.rfind("\n", 0, match.start()) + 1 : match.start()]
    return bool(re.match(r"[\s\\]*(?:(?!mutable\b)[\w~#]|::|\[\[)", after)) or (
        before.lstrip().startswith("#") and before[-1].isspace()
    )


def _matching(code: str, position: int, step: int) -> int | None:
    """The angle bracket that pairs with the one at `position`, searching forwards (1) or backwards (-1)."""
    angles = parentheses = 0
    while 0 <= position < len(code) and code[position] != ";":
        char = code[position]
        parentheses += (char in "([{") - (char in ")]}")
        if not parentheses and char in "<>" and code[position - 1 : position + 1] != "->":
            angles += 1 if char == "<" else -1
            if not angles:
                return position
        position += step
    return None


def _launch(code: str, match: re.Match[str]) -> list[tuple[int, int, str]]:
    """Host code never runs here, but it has to compile, and it instantiates the kernel templates that it launches."""
    end = len(code[: match.start()].rstrip(" \t\n\\"))
    if code[end - 1 : end] == ">":
        end = _matching(code, end - 1, -1) or 0
    name = _NAME_BEFORE.search(code, max(end - 300, 0), end)
    if name is None:
        return []
    return [
        (name.start(), name.start(), "[&](auto... __cce_arguments) { ::__cce::launch([&] { "),
        (match.start(), match.start(1), "(::__cce::on_device(__cce_arguments)...); }, "),
        (match.end(1), match.end(), "); }"),
    ]
