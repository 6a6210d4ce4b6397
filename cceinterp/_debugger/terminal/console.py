"""Commands from a script, standard input or the prompt, and text to standard output."""

from __future__ import annotations

import io
import shutil
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from cceinterp._debugger.engine.lines import is_python
from cceinterp._debugger.terminal.stops import Line
from cceinterp._diagnostics.render import Span
from cceinterp._diagnostics.styled import wants_colour, write_styled

if TYPE_CHECKING:
    from cceinterp._debugger.terminal.prompt import Prompt

Complete = Callable[[str], tuple[str, list[str]]]  # from a line to the word that it ends in and what that could become
PROMPT = "(cce) "
_COLOURS = {"Keyword": "magenta", "String": "yellow", "Number": "cyan", "Comment": "dim", "Function": "blue"}


class Console(Protocol):
    """Where commands come from and text goes."""

    @property
    def width(self) -> int: ...

    def read(self, complete: Complete, status: Callable[[], str]) -> str | None:
        """The next command, or None when there are no more."""

    def write(self, lines: Iterable[Line]) -> None: ...


@cache
def _lexer(python: bool) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name("python" if python else "cpp", stripnl=False, ensurenl=False)


def _highlighted(spans: list[Span]) -> Iterator[Span]:
    for text, style in spans:
        if not style.startswith("source:"):
            yield text, style
            continue
        for token, part in _lexer(is_python(style)).get_tokens(text):
            yield part, next((_COLOURS[name] for name in token if name in _COLOURS), "")


class StandardConsole:
    """Runs `script` first. With `batch` it never prompts, and reads standard input only if there is no script."""

    def __init__(self, script: Iterable[str] = (), batch: bool = False) -> None:
        self._script = deque(line for text in script for line in text.split("\n"))
        self._batch, self._scripted = batch, bool(self._script)
        self._prompt: Prompt | None = None

    @property
    def width(self) -> int:
        return shutil.get_terminal_size().columns if sys.stdout.isatty() else 120

    def write(self, lines: Iterable[Line]) -> None:
        stream = sys.stdout
        encoding, colour = getattr(stream, "encoding", None) or "utf-8", wants_colour(stream)
        for line in lines:
            spans = [(line, "")] if isinstance(line, str) else line
            spans = [(text.encode(encoding, "backslashreplace").decode(encoding), style) for text, style in spans]
            write_styled([list(_highlighted(spans)) if colour else spans], stream)
        stream.flush()

    def read(self, complete: Complete, status: Callable[[], str]) -> str | None:
        terminal = sys.stdin is not None and not getattr(sys.stdin, "closed", False) and sys.stdin.isatty()
        if self._script:
            line = self._script.popleft()
        elif self._batch and (self._scripted or terminal):
            return None
        elif terminal and sys.stdout.isatty():
            return self._ask(complete, status)
        elif terminal or "ipykernel" in sys.modules:  # the output is piped, or a notebook has its own input box
            try:
                return input(PROMPT)
            except (EOFError, NotImplementedError):
                return None
        elif (line := _piped_line()) == "":
            return None
        self.write([[(PROMPT.rstrip(), "bold"), (f" {line.strip()}".rstrip(), "")]])
        return line

    def _ask(self, complete: Complete, status: Callable[[], str]) -> str:
        if self._prompt is None:
            from cceinterp._debugger.terminal.prompt import Prompt  # prompt_toolkit is slow to import

            self._prompt = Prompt(PROMPT, complete)
        return self._prompt.ask(status())


def _piped_line() -> str:
    stream = sys.stdin
    try:
        if isinstance(stream, io.TextIOWrapper) and stream.errors == "strict":
            with suppress(io.UnsupportedOperation):  # the program has begun to read it
                stream.reconfigure(errors="replace")
        line = stream.readline() if stream else ""
        return line.removeprefix("\ufeff").encode(errors="replace").decode()
    except (OSError, ValueError):
        return ""
