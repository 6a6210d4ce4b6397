"""The files that flags such as --json name."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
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


class _KeepOldFile(Exception):
    """Leaves an output file as it was."""


def check_outputs(outputs: Mapping[str, str | None], inputs: Mapping[str, str | None]) -> None:
    """Refuses, before any work, a path that cannot be written or that has two uses. The keys name the uses."""
    uses = {os.path.realpath(path): use for use, path in inputs.items() if path}
    for use, path in outputs.items():
        if path is None or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)):
            continue  # a pipe can be opened only once
        if (other := uses.setdefault(os.path.realpath(path), use)) != use:
            raise UsageError(f"{use} names the same file as {other}: {path}")
        with suppress(_KeepOldFile), output_file(path):
            raise _KeepOldFile
