"""Output files that appear whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from cceinterp._cli.terminal import UsageError


@contextmanager
def output_file(path: str) -> Iterator[TextIO]:
    """Opens a file beside `path` at once, so that a bad path is refused before the run, and renames it at the end."""
    if path.endswith((".py", ".cce", ".cpp")):  # most likely the words of the command are in the wrong order
        raise UsageError(f"cannot write {path}: that is the name of a program, not of an output file")
    final = os.path.realpath(path)
    special = not path or (os.path.exists(path) and not os.path.isfile(path))  # a device or a pipe is written as it is
    draft = path if special else f"{final}.{os.getpid()}.part"
    try:
        if not special and os.path.exists(final):
            open(final, "a").close()
        stream = open(draft, "w", encoding="utf-8")  # noqa: SIM115
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    try:
        with stream:
            yield stream
        if not special:
            os.replace(draft, final)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if not special:
            with suppress(OSError):
                os.remove(draft)
