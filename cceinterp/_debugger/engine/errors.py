"""How a request fails, and how one leaves the program."""

from __future__ import annotations


class CommandError(Exception):
    """One line for the user; nothing has changed."""


class Quit(SystemExit):
    """Unwinds the program. Not an Exception, so that the program's own handlers let it pass."""


class Restart(SystemExit):
    """Unwinds the program so that it can run again."""

    def __init__(self, stop_first: bool) -> None:
        super().__init__()
        self.stop_first = stop_first
