"""Turns the few pieces of CCE syntax that no macro can reach into C++.

Lines never move. Columns do not either, except on a line that launches a kernel.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from cceinterp._spec.index import INTRINSICS

Splice = tuple[int, int, str]  # a start, an end, and the text that replaces that range
_OPAQUE = (
    r"//(?:\\\n|[^\n])*|/\*.*?\*/"
    r'|\b(?:u8|[uUL])?R"(?P<tag>[^\s()\\]{0,16})\(.*?\)(?P=tag)"|"(?:\\.|[^"\\\n])*"'
    r"|\b\d[\w.]*'[\w.']*|'(?:\\.|[^'\\\n])*'"
)
_TEXT = re.compile(_OPAQUE, re.DOTALL)
_PLACEMENT = re.compile(r"\[\s*(?:host|aicore)(?:\s*,\s*(?:host|aicore))?\s*\]")
# String literals are in GM on the device, and on the host cannot be.
_GM_STRING = re.compile(r"\bconst\s+(__(?:simt_)?gm__)\s+char\b|\b(__(?:simt_)?gm__)\s+(?:const\s+char|char\s+const)\b")
_UB_STRING = re.compile(r'\b(__ubuf__)\s+const\s+char\s*\*\s*\w+\s*=\s*"')
_CAST = re.compile(r"\b(?:reinterpret_cast|const_cast\s*<\s*__gm__\s+char)\b")
_NAMED_CAST = re.compile(r"(\w+_cast)\s*<")
_LAUNCH = re.compile(r"(?<!operator)<<<(?!<)([^;{}]*?)>>>")
_ASM = re.compile(r"\b(?:asm|__asm|__asm__)\b[^;]*;")
_NAME_BEFORE = re.compile(r"(?:::)?(?:\w+(?:\s*##\s*|::))*\w+(?:\([^();]*\))?[\s\\]*$")  # or a macro's call
_CORE_ATTRIBUTE = re.compile(r"\b__attribute__ *\(\( *ai([cv]) *\)\)")
_ON_CHIP = re.compile(
    r"(?:\A|[;{}]|^[ \t]*#.*$)[\s\\]*(?:(?:alignas|__align__)\(\w+\)\s*)?(__(ubuf|cbuf|ca|cb|cc|fbuf|biasbuf)__)"
    r"\s+[\w:]+(?:<[^;=()]*>)?(?:\s+\w+)+\s*(?=[\[{;])",
    re.MULTILINE,
)
_STATIC_IN_UB = re.compile(r"\bstatic +__ubuf__(?=\s[\w:\s]+[\[;])")
_DECLARATION = re.compile(
    r"^[ \t]*(?:\w+[ \t]+)*(?:void|u?int\d+_t|int|long|unsigned)[ \t]+(\w+)\([^();{}]*\);", re.MULTILINE
)


def _blank(text: str) -> str:
    return re.sub(r"[^\n\\]", " ", text)


def code_of(text: str) -> str:
    """With blanks for its comments and literals."""
    return _TEXT.sub(lambda match: _blank(match[0]), text)


def rewrite(text: str) -> str:
    rules = [rule for rule, sign in _RULES if sign.search(text)]
    code = code_of(text) if rules else text
    return spliced(text, (splice for rule in rules for splice in rule(code, text)))


def spliced(text: str, splices: Iterable[Splice], order: Callable[[Splice], tuple[int, ...]] | None = None) -> str:
    """Of splices that overlap, only the first in `order` is made."""
    pieces, done = [], 0
    for start, end, replacement in sorted(splices, key=order):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join(pieces) + text[done:]


def _placements(code: str, text: str) -> Iterator[Splice]:
    return ((*match.span(), _blank(match[0])) for match in _PLACEMENT.finditer(code) if _is_attribute(code, match))


def _strings(code: str, text: str) -> Iterator[Splice]:
    return ((*match.span(match.lastindex or 0), _blank(match[1] or match[2])) for match in _GM_STRING.finditer(code))


def _strings_in_ub(code: str, text: str) -> Iterator[Splice]:
    """The format of a vector function's printf."""
    return ((*match.span(1), _blank(match[1])) for match in _UB_STRING.finditer(text))


def _casts(code: str, text: str) -> Iterator[Splice]:
    """A C cast may change the address space, as CCE's reinterpret_cast may, and its const_cast of a literal."""
    return (splice for match in _CAST.finditer(code) for splice in as_c_cast(code, match.start()))


def as_c_cast(code: str, start: int) -> Iterator[Splice]:
    """For the C++ cast that starts there."""
    if match := _NAMED_CAST.match(code, start):
        close = matching(code, match.end() - 1, 1)
        if close is not None and code[close + 1 : close + 200].lstrip(" \t\n\\").startswith("("):
            yield *match.span(1), "__cce_cast".ljust(len(match[1]))
            yield from ((match.end() - 1, match.end(), "("), (close, close + 1, ")"))


def _assembly(code: str, text: str) -> Iterator[Splice]:
    """The constraint "l" is the device's register class."""
    for match in _ASM.finditer(code):
        for constraint in re.finditer(r'"[=+]?(l)"\s*\(', text[match.start() : match.end()]):
            yield match.start() + constraint.start(1), match.start() + constraint.end(1), "r"


def _core_attributes(code: str, text: str) -> Iterator[Splice]:
    for match in _CORE_ATTRIBUTE.finditer(code):
        yield *match.span(), ("__cube__" if match[1] == "c" else "__vector__").ljust(len(match[0]))


def _on_chip_variables(code: str, text: str) -> Iterator[Splice]:
    return ((*match.span(1), f"_S_{match[2]}_") for match in _ON_CHIP.finditer(code))


def _static_variables(code: str, text: str) -> Iterator[Splice]:
    """One that is static already is spelt as the others are, so that a SIMT kernel's macro reaches it."""
    return ((*match.span(), "_S_ubuf_".ljust(len(match[0]))) for match in _STATIC_IN_UB.finditer(code))


def _declared_again(code: str, text: str) -> Iterator[Splice]:
    """A second declaration of a built-in would hide ours, which is a template."""
    for match in _DECLARATION.finditer(code):
        if match[1] in INTRINSICS:
            before = code[: match.start()]
            if before.count("{") - before.count("}") <= len(re.findall(r"\bextern\s*\{[^{}]*\Z", before)):
                yield *match.span(), _blank(match[0])


def _launches(code: str, text: str) -> Iterator[Splice]:
    return (edit for match in _LAUNCH.finditer(code) for edit in _launch(code, match))


# Each rule, and what a text must have for it to be worth applying.
_RULES = [
    (_placements, _PLACEMENT),
    (_strings, re.compile(r"_gm__\s+(?:const\s+)?char")),
    (_strings_in_ub, _UB_STRING),
    (_casts, re.compile(r"reinterpret_cast|const_cast")),
    (_assembly, re.compile(r'l"\s*\(')),
    (_core_attributes, re.compile(r"ai[cv] *\)\)")),
    (_on_chip_variables, re.compile(r"__(?:ubuf|cbuf|ca|cb|cc|fbuf|biasbuf)__\s[^*&;\[{]*[;\[{]")),
    (_static_variables, _STATIC_IN_UB),
    (_declared_again, re.compile(r"(?:void|_t|int|long|unsigned)[ \t]+[a-z]\w*\([^();{}]*\);")),
    (_launches, re.compile("<<<")),
]


def _is_attribute(code: str, match: re.Match[str]) -> bool:
    """Not a subscript by a variable of that name, nor a capture."""
    after = code[match.end() : match.end() + 200]
    before = code[code.rfind("\n", 0, match.start()) + 1 : match.start()]
    return bool(re.match(r"[\s\\]*(?:(?!mutable\b)[\w~#]|::|\[\[)", after)) or (
        before.lstrip().startswith("#") and before[-1].isspace()
    )


def matching(code: str, position: int, step: int) -> int | None:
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


def _launch(code: str, match: re.Match[str]) -> list[Splice]:
    """Host code never runs here, but it has to compile, and it instantiates the kernel templates that it launches."""
    end = len(code[: match.start()].rstrip(" \t\n\\"))
    if code[end - 1 : end] == ">":
        end = matching(code, end - 1, -1) or 0
    name = _NAME_BEFORE.search(code, max(end - 300, 0), end)
    if name is None:
        return []
    return [
        (name.start(), name.start(), "[&](auto... __cce_arguments) { ::__cce::launch([&] { "),
        (match.start(), match.start(1), "(::__cce::on_device(__cce_arguments)...); }, "),
        (match.end(1), match.end(), "); }"),
    ]
