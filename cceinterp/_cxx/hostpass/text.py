"""Makes plain C++ of a preprocessed source, as the host sees it. Lines never move.

Device functions lose their bodies, which use what only a device pass declares. A kernel's body becomes a stub that
sends its arguments, and `__gm__` goes wherever host code could meet it. cce_host.h expands the qualifiers to markers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from cceinterp._cxx.build.dialect.syntax import Splice, spliced

_NOT_CODE = re.compile(
    r'^#.*|R"(?P<tag>[^\s()\\]{0,16})\((?s:.*?)\)(?P=tag)"|"(?:\\.|[^"\\\n])*"'
    r"|\b\d[\w.]*'[\w.']*|'(?:\\.|[^'\\\n])*'",
    re.MULTILINE,
)
_LINES = re.compile(r'(?<=\n)# \d+ ".*|\n')
_MARKER = re.compile(r"\b__cce_(kernel|device|host)__\b|\[\s*(?:host\s*,\s*)?aicore(?:\s*,\s*host)?\s*\](?=\s*[\w~:])")
_GM = re.compile(r"__attribute__\(\(address_space\(1\)\)\)")
_GM_STRING = re.compile(rf"const\s+({_GM.pattern})\s+char\b|({_GM.pattern})\s+(?:const\s+char|char\s+const)\b")
_SPECIALISATION = re.compile(r"\b(?:struct|class)\s+\w+\s*<[^{;]*")
_LAUNCH = re.compile(r"(?<!operator)<<\s*<(?!<)([^;{}]*?)>>\s*>\s*(?=\()")
_CALLEE = re.compile(r"(?:::\s*)?(?:\w+\s*::\s*)*\w+\s*$")
_NAMED = re.compile(r"\s*(?!__null\b)(?=[A-Za-z_(*])")
_BRACKET = re.compile(r"[(){}\[\]]")
_IN_HEADING = re.compile(r"[(){}\[\];?]|(?<!:):(?!:)")
_NEXT = re.compile(r"\s*(\S?)")
_INNERMOST = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>(){}]*>")
_ATTRIBUTE = re.compile(r"\b(?:__attribute__|alignas)\s*\$+|\b(?:const|volatile|struct|class|typename|__restrict\w*)\b")
# The device's overloads of these would win over the host's, where the vendor's compiler looks only at the latter.
_STANDARD = re.compile(
    r"\b(?:[a-z][a-z\d]+f|l*abs|min|max|sqrt|exp|log|pow|ceil|floor|round|isnan|isinf|isfinite|signbit|memcpy|memset|swap)"
    r"\s*\$+\s*$"
)
_TYPE_WORDS = frozenset(("void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"))


def code_of(text: str) -> str:
    """`text` with spaces for its literals and directives."""
    return _NOT_CODE.sub(lambda match: " " * len(match[0]), text)


def has_device_code(text: str) -> bool:
    return bool(_MARKER.search(code := code_of(text)) or _LAUNCH.search(code))


def for_host(text: str, *, library: bool = False) -> str:
    """A `library` keeps its address spaces, by which it overloads."""
    code = code_of(text)
    edits = [(*match.span(), "") for match in _MARKER.finditer(code)]
    device = [match.span() for match in _SPECIALISATION.finditer(code)]
    in_types = {word for inside in re.findall(r"decltype\s*\(([^;{]*)", code) for word in re.findall(r"\w+", inside)}
    done = 0
    for match in _MARKER.finditer(code):
        if match.start() < done:
            continue
        start = _declaration_start(code, match.start())
        heading_end, body, done = _function(code, match.end())
        heading = code[start:heading_end]
        if "__cce_kernel__" in heading:
            edits += _stub(text, code, start, body, done) if body < done else []
        elif not re.search(r"__cce_host__|\[\s*host\s*,|,\s*host\s*\]", heading):
            device.append((start, done))
            if "(" not in code[match.end() : body]:  # a variable, or the body of a lambda
                continue
            flat = _flat(heading)
            if body == done or not _is_needed(flat, code[body:done], in_types):
                edits += _without_body(text, flat, start, heading_end, done, body < done)
    edits += [(*match.span(match.lastindex or 0), "") for match in _GM_STRING.finditer(code)]
    if not library:
        gm = (match.span() for match in _GM.finditer(code))
        edits += [(start, end, "") for start, end in gm if not any(low <= start < high for low, high in device)]
    for match in _LAUNCH.finditer(code) if "<<" in code else ():
        edits += _launch(text, code, match)
    return spliced(text, edits, order=lambda edit: (edit[0], edit[0] < edit[1], -edit[1]))


def _declaration_start(code: str, position: int) -> int:
    while True:
        window = max(position - 4000, 0)
        position = max(window - 1, *(code.rfind(mark, window, position) for mark in ";{}"))
        if position < 0 or _following(code, position + 1) not in ",>)":  # not the braces of a template argument
            return position + 1
        position = max(code.rfind("{", 0, position), 0)


def _following(code: str, position: int) -> str:
    match = _NEXT.match(code, position)
    return match[1] if match and match[1] else ";"


def _after_group(code: str, position: int) -> int:
    """The end of the brackets that open at `position`."""
    depth = 0
    for match in _BRACKET.finditer(code, position):
        depth += 1 if match[0] in "({[" else -1
        if not depth:
            return match.end()
    return len(code)


def _function(code: str, position: int) -> tuple[int, int, int]:
    """From within a heading: where any initialisers of members start, where the body does, and where it ends."""
    colon, conditions = None, 0  # each `?`, as in a template's argument, owns a later colon
    while (match := _IN_HEADING.search(code, position)) and match[0] in "([{?:":
        if match[0] in "?:":
            position = match.end()
            conditions += 1 if match[0] == "?" else -1
            colon = colon or (match.start() if conditions < 0 else None)
            continue
        position = _after_group(code, match.start())
        if match[0] == "{" and _following(code, position) not in ",>{.(":
            return colon or match.start(), match.start(), position
    end = match.start() if match else len(code)
    return end, end, end


def _flat(code: str) -> str:
    """`code` with a $ for each character in brackets, but for those of a template, which leave spaces."""
    while (flat := _INNERMOST.sub(lambda match: (" " if match[0][0] == "<" else "$") * len(match[0]), code)) != code:
        code = flat
    return code


def _lines(text: str, start: int, end: int) -> str:
    """What keeps the later lines where they are, of text that goes."""
    return "".join(_LINES.findall(text, start, end))


def _is_needed(heading: str, body: str, in_types: set[str]) -> bool:
    """Whether a constant or a type may depend on the body of a device function."""
    if re.search(r"\b(?:constexpr|consteval)\b", heading):
        return True
    deduced = re.search(r"\bauto\b|decltype", heading) and "->" not in heading
    return bool(deduced) and (body.count(";") == 1 or not in_types.isdisjoint(re.findall(r"(\w+)\s*\$", heading)[-1:]))


def _without_body(text: str, heading: str, start: int, heading_end: int, end: int, defined: bool) -> Iterator[Splice]:
    if re.search(r"::\s*(?:~?\w+\s*\$|operator)", heading.partition("->")[0]):
        if defined:  # a member, outside its class, cannot be declared again
            yield start, end, _lines(text, start, end)
        return
    hidden = ' __attribute__((enable_if(0, "")))' if _STANDARD.search(heading) and "constexpr" not in heading else ""
    yield heading_end, end, hidden + ";" * defined + _lines(text, heading_end, end)


def _stub(text: str, code: str, start: int, body: int, end: int) -> Iterator[Splice]:
    heading = code[start:body]
    calls = re.finditer(r"\b(?!__attribute__|decltype|noexcept|alignas)\w+\s*(?=\$)", _flat(heading))
    if (name := next((call for call in calls if heading[call.end()] == "("), None)) is None:
        return
    position = start + name.end() + 1
    names = []
    for number, piece in enumerate(_flat(code[position : _after_group(code, position - 1) - 1]).split(",")):
        declared = piece.partition("=")[0]
        words = re.findall(r"\w+|::|[*&]|\.\.\.", _ATTRIBUTE.sub("", declared))
        pack = "..." * ("..." in words)
        if len(words) > 1 and words[-1].isidentifier() and words[-1] not in _TYPE_WORDS and words[-2] != "::":
            names.append(words[-1] + pack)
        elif words not in ([], ["void"]):
            names.append(f"__cce_argument{number}{pack}")
            yield position + len(declared), position + len(declared), f" __cce_argument{number} "
        position += len(piece) + 1
    yield body, end, f"{{ ::__cce_host::launched({', '.join(names)}); }}{_lines(text, body, end)}"


def _launch(text: str, code: str, match: re.Match[str]) -> Iterator[Splice]:
    window = max(match.start() - 4000, 0)
    before = code[window : match.start()].rstrip()
    named, angles, parentheses = not before.endswith(")"), 0, 0
    while before.endswith((">", ")")) or (before and (angles or parentheses)):  # template arguments, or (*pointer)
        before, last = before[:-1], before[-1]
        parentheses += (last == ")") - (last == "(")
        angles += 0 if parentheses else (last == ">") - (last == "<")
        if not angles and not parentheses:
            break
    callee = _CALLEE.search(before[-300:]) if named else None
    start = window + len(before) - (len(callee[0]) if callee else 0)
    configuration = " ".join(_LINES.split(_GM.sub("", text[match.start(1) : match.end(1)])))
    end = _after_group(code, match.end())
    yield start, start, f"(::__cce_host::Launch({configuration}), "
    yield match.start(), match.end(), _lines(text, *match.span())
    position = match.end() + 1
    for piece in _flat(code[position : end - 1]).split(","):  # a name may stand for a void pointer, and no literal does
        argument = code[position : position + len(piece)]
        if (name := _NAMED.match(argument)) and "," not in argument:
            yield position + name.end(), position + name.end(), "::__cce_host::passed("
            yield (close := position + len(re.sub(r"\.\.\.\s*$", "", argument))), close, ")"
        position += len(piece) + 1
    yield end, end, ")"
