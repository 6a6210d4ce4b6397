"""How a command fails, and how one leaves the program."""

from __future__ import annotations

from cceinterp._diagnostics.finding import KernelError

_LONGEST = 400


class CommandError(Exception):
    """One line for the user; nothing has changed."""


class Quit(SystemExit):
    """Unwinds the program. Not an Exception, so that the program's own handlers let it pass."""


class Restart(SystemExit):
    """Unwinds the program so that it can run again."""

    def __init__(self, stop_first: bool) -> None:
        super().__init__()
        self.stop_first = stop_first


def one_line(error: BaseException) -> str:
    try:
        if isinstance(error, KernelError) and error.diagnostics:
            text = error.diagnostics[-1].message
        elif isinstance(error, CommandError):
            text = str(error)
        else:
            text = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    except Exception:  # the user's own exception class can fail to print
        text = type(error).__name__
    text = " ".join(text.split()).removesuffix(":")
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."
