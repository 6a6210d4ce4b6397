"""The files that flags such as --json name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO, cast

from cceinterp._cli.cxx import SUFFIXES
from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.whole_file import whole_file


@contextmanager
def output_file(path: str) -> Iterator[TextIO]:
    if path.lower().endswith((".py", *SUFFIXES)):  # most likely the words of the command are in the wrong order
        raise UsageError(f"cannot write {path}: that is the name of a program, not of an output file")
    try:
        with whole_file(path, "w", "utf-8") as stream:
            yield cast(TextIO, stream)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
