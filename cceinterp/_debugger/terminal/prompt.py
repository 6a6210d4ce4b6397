"""The interactive prompt."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.output import ColorDepth


class _ForgivingHistory(FileHistory):
    """A history file that cannot be read or written costs only the history."""

    def load_history_strings(self) -> Iterable[str]:
        with suppress(OSError):
            return super().load_history_strings()
        return ()

    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):
            Path(os.fsdecode(self.filename)).parent.mkdir(parents=True, exist_ok=True)
            super().store_string(string)


def _history() -> History:
    try:
        state = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".local/state"
    except RuntimeError:  # there is no home directory
        return InMemoryHistory()
    return _ForgivingHistory(str(Path(state, "cceinterp", "history")))


class _Completer(Completer):
    def __init__(self, complete: Callable[[str], tuple[str, list[str]]]) -> None:
        self._complete = complete

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        word, found = self._complete(document.text_before_cursor)
        return (Completion(name, -len(word)) for name in found)


def _inside_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


class Prompt:
    def __init__(self, text: str, complete: Callable[[str], tuple[str, list[str]]]) -> None:
        self._prompt: PromptSession[str] = PromptSession(
            text,
            history=_history(),
            completer=_Completer(complete),
            complete_while_typing=False,
            reserve_space_for_menu=4,
            color_depth=ColorDepth.MONOCHROME if os.environ.get("NO_COLOR") else None,
        )

    def ask(self, status: str) -> str:
        """Ctrl-C drops the line being typed, and Ctrl-D is `quit`."""
        while True:
            try:
                return self._prompt.prompt(bottom_toolbar=status, in_thread=_inside_event_loop())
            except KeyboardInterrupt:
                continue
            except EOFError:
                return "quit"
