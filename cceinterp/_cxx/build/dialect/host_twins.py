"""The vendor's compiler lets a host function and a device function share a signature. Stock clang does not.

Host code never runs in a device build, so where clang refuses such a pair, the host's function gets another name.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from cceinterp._cxx.build.dialect import host_pointers, syntax
from cceinterp._cxx.errors import tidy

_CLASH = re.compile(
    r"^(.+?):(\d+:\d+): error: (?:functions that differ only in their return type|redefinition of|conflicting types for"
    r"|declaration of '\w+' has a different language linkage|(?:static|inline) declaration of).*\n"
    r"(?:(?!.*: error: ).*\n)*?(.+?):(\d+:\d+): note: previous (?:definition|declaration) is here",
    re.MULTILINE,
)
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)((?:.*\\\r?\n)*.*)", re.MULTILINE)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\r?\n)*.*", re.MULTILINE)


def _device_words(originals: Mapping[str, str]) -> set[str]:
    """The qualifier, and the macros that stand for it."""
    macros = [(name, set(re.findall(r"\w+", body))) for t in originals.values() for name, body in _DEFINE.findall(t)]
    words = {"__aicore__", "aicore"}
    while new := {name for name, body in macros if body & words} - words:
        words |= new
    return words


def mended(texts: Mapping[str, str], originals: Mapping[str, str], output: str) -> dict[str, str]:
    """As host_pointers.mended. `originals` are the texts before their dialect was rewritten."""
    clashes = _CLASH.findall(host_pointers.without_ranges(output))
    device = _device_words(originals) if clashes else set()
    splices: dict[str, set[syntax.Splice]] = {}
    for file, at, other_file, other_at in clashes:
        pair = [(tidy(file), at), (tidy(other_file), other_at)]
        if all(path in originals for path, _ in pair):
            hosts = [(path, at) for path, at in pair if not device & _specifiers(originals[path], at)]
            for path, at in hosts if len(hosts) == 1 else ():
                start = host_pointers.offset_of(texts[path], at)
                splices.setdefault(path, set()).add((start, start, "__host_"))
    return {path: syntax.spliced(texts[path], found) for path, found in splices.items()}


def _specifiers(text: str, name_at: str) -> set[str]:
    before = _DIRECTIVE.sub(";", syntax.code_of(text[: host_pointers.offset_of(text, name_at)]))
    return set(re.findall(r"\w+", before[max(map(before.rfind, ";{}")) + 1 :]))
