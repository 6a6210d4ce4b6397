"""What every command needs of the terminal."""

from __future__ import annotations

import io
import sys


class UsageError(Exception):
    """A wrong call: one line, and exit status 2."""


def prepare_streams() -> None:
    """Makes text that the terminal's encoding lacks come out escaped instead of failing."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def flush_output() -> None:
    if sys.stdout is not None and not sys.stdout.closed:  # the user's program may have closed it
        sys.stdout.flush()
