"""Parts a preprocessed source into the libraries' headers, which are precompiled, and its author's text."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from cceinterp._cxx.hostpass.text import code_of

_ESCAPED_MARKER = re.compile(rb'\n# \d+ "[^\n]*\\[23][^\n]*')
_MARKER = re.compile(rb'\n# (\d+) "(.*)"( [12])?( 3)?(?: 4)?(?=\r?\n)')
_RAW_STRING = re.compile(r'(R"([^\s()\\]{0,16})\((?s:.*?)\)\2".*\n)(\n*)')


class Parts(NamedTuple):
    preamble: bytes
    own: str  # its bytes, one to a character, whatever their encoding
    files: frozenset[str]  # the author's own files


def split(source: bytes, is_library: Callable[[str], bool]) -> Parts:
    """Libraries move to the front, in order, until one is included within braces. Macros have done their work."""
    preamble: list[bytes] = []
    own: list[str] = []
    files: set[str] = set()
    nested = 0  # how many includes deep within a library
    braces, moving = 0, True
    pieces = _MARKER.split(_ESCAPED_MARKER.sub(_unescaped, b"\n" + source))
    for line, file, step, system, body in zip(*(pieces[n::5] for n in range(1, 6)), strict=True):
        if nested:
            nested += (step == b" 1") - (step == b" 2")
        elif step == b" 1" and not file.startswith(b"<") and (system or is_library(_path(file))):
            nested, moving = 1, moving and not braces
        if not body.strip():
            continue
        piece = b'\n# %s "%s"%s%s' % (line, file, system or b"", body)
        if nested and moving:
            preamble.append(piece)
            continue
        own.append(_RAW_STRING.sub(_counted_once, piece.decode("latin-1")))
        code = code_of(own[-1])
        braces += code.count("{") - code.count("}")
        files.update(() if nested else (_path(file),))
    return Parts(b"".join(preamble) + b"\n", "".join(own) + "\n", frozenset(files))


def _counted_once(match: re.Match[str]) -> str:
    """The preprocessor repeats the line ends within a raw string after it."""
    return match[1] + match[3][match[1].count("\n") - 1 :]


def _path(quoted: bytes) -> str:
    return os.fsdecode(quoted.decode("unicode_escape").encode("latin-1"))


def _unescaped(marker: re.Match[bytes]) -> bytes:
    """clang writes a name that is not ASCII with octal escapes, which from version 23 it refuses to read."""
    plain = re.sub(rb"\\\\|\\([23][0-7]{2})", lambda m: bytes([int(m[1], 8)]) if m[1] else m[0], marker[0])
    return plain if plain.decode(errors="replace").encode() == plain else marker[0]
