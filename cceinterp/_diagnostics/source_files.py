"""The bytes of the user's source files, and their encoding."""

from __future__ import annotations

import os
import tokenize
from io import BytesIO
from pathlib import Path

# By real path: what to read in place of a file. Only the process of a rerun by `cceinterp fix` has any.
UNSAVED: dict[str, bytes] = {}


def is_unsaved(path: str) -> bool:
    return bool(UNSAVED) and os.path.realpath(path) in UNSAVED


def read_source(path: str) -> bytes:
    return UNSAVED[os.path.realpath(path)] if is_unsaved(path) else Path(path).read_bytes()


def encoding_of(source: bytes) -> str:
    """Python's rules, and then the encodings that editors in China and on Windows save without saying so.

    Decoded with it, a byte-order mark stays in the text.
    """
    if source[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return "utf-16-le" if source[0] == 0xFF else "utf-16-be"
    try:
        source.decode(declared := tokenize.detect_encoding(BytesIO(source).readline)[0].removesuffix("-sig"))
    except (SyntaxError, UnicodeError):
        return "gb18030"
    return declared


def plain_text(source: bytes) -> str:
    """Without a byte-order mark, and with newlines for line ends."""
    text = source.decode(encoding_of(source), "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
