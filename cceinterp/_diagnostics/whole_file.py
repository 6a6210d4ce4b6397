"""Files that appear whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any


@contextmanager
def whole_file(path: str, mode: str, encoding: str | None = None) -> Iterator[IO[Any]]:
    """Opens a file beside `path` at once, so that a bad path fails before any work, and renames it at the end."""
    if not path or (os.path.exists(path) and not os.path.isfile(path)):  # a device or a pipe is written as it is
        with open(path, mode, encoding=encoding) as stream:
            yield stream
        return
    final = os.path.realpath(path)
    draft = f"{final}.{os.getpid()}.part"
    if os.path.exists(final):  # a rename would get past its permissions
        open(final, "a").close()
    try:
        with open(draft, mode, encoding=encoding) as stream:
            yield stream
        os.replace(draft, final)
    finally:
        with suppress(OSError):
            os.remove(draft)
