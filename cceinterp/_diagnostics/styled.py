"""Writes styled text, with colour only on a terminal that wants it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TextIO

from cceinterp._diagnostics.render import Span, printable


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def write_styled(lines: Iterable[list[Span]], stream: TextIO) -> None:
    if not wants_colour(stream):
        stream.write("".join(printable("".join(text for text, _ in line)) + "\n" for line in lines))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, soft_wrap=True)
    for line in lines:
        console.print(Text.assemble(*((printable(text), style) for text, style in line)))
