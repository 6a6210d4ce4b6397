"""What every command needs of the terminal."""

from __future__ import annotations

import io
import sys

from cceinterp._spec.products import product_advice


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


def not_a_product(target: str) -> str:
    """The type of --target."""
    if advice := product_advice(target):
        raise UsageError(f"there is no target {target[:40]!r}.{advice}")
    return target
