"""What the commands share: the session, the console, and their own memory."""

from __future__ import annotations

from cceinterp._debugger.engine.session import Session, StopReason
from cceinterp._debugger.engine.windows import positive
from cceinterp._debugger.terminal.console import Console
from cceinterp._debugger.terminal.stops import Line, display_line, stop_lines


class Shell:
    def __init__(self, session: Session, console: Console) -> None:
        self.session, self.console = session, console
        self.displays: dict[int, str] = {}
        self.repeated = ""  # what an empty line runs
        self.listed: tuple[str, int] | None = None  # where `list` goes on from

    @property
    def width(self) -> int:
        return self.console.width

    def say(self, *lines: Line) -> None:
        self.console.write(lines)

    def count(self, text: str) -> int:
        """The N of a command, which is 1 if it is left out."""
        return positive(self.session.scope().evaluate(text), "N") if text else 1

    def announce(self, stop: StopReason | None) -> None:
        """Shows where a motion has ended, if it has."""
        if stop is not None:
            self.listed = None
            self.console.write(stop_lines(self.session, stop, self.width))
            self.console.write(display_line(self.session, *display) for display in self.displays.items())
