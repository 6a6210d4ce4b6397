"""The user's sources with edits that are not saved yet."""

from __future__ import annotations

import difflib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from cceinterp._diagnostics.edits import Edit, apply_edits
from cceinterp._diagnostics.source_files import encoding_of, plain_text
from cceinterp._diagnostics.sources import display_path, register_source
from cceinterp._diagnostics.whole_file import whole_file


class ChangedMeanwhile(Exception):
    """A file is no longer what the edits were made for."""


class Draft(NamedTuple):
    """Both are by real path. All drafts of one search share `saved`, which has each file as it was first read."""

    saved: dict[str, bytes]
    edited: dict[str, bytes]

    def _read(self, path: str) -> bytes:
        if path not in self.saved:
            self.saved[path] = Path(path).read_bytes()
        return self.edited.get(path, self.saved[path])

    def show(self, files: Iterable[str]) -> None:
        """Makes findings and statements refer to this draft's text."""
        for file in filter(os.path.isfile, files):
            register_source(file, plain_text(self._read(os.path.realpath(file))))

    def with_edits(self, edits: Sequence[Edit]) -> Draft:
        """Raises ValueError if they overlap, or if a file would not keep its other bytes."""
        edited = dict(self.edited)
        for path in {os.path.realpath(edit.file) for edit in edits}:
            codec = encoding_of(source := self._read(path)), "surrogateescape"
            if (text := source.decode(*codec)).encode(*codec) != source:
                raise ValueError(f"{path} is not in one encoding")
            edited[path] = apply_edits(text, (e for e in edits if os.path.realpath(e.file) == path)).encode(*codec)
        return Draft(self.saved, edited)

    def diff(self, as_text: bool) -> Iterator[bytes]:
        """Unified. It has each file's own bytes, so that `patch` takes it, or else UTF-8."""
        for path, source in sorted(self.edited.items()):
            versions = self.saved[path], source
            if as_text or encoding_of(source).startswith("utf-16"):
                versions = plain_text(versions[0]).encode(), plain_text(source).encode()
            name = display_path(path)
            before, after = (os.fsencode(name if os.path.isabs(name) else f"{side}/{name}") for side in "ab")
            old, new = (version.splitlines(keepends=True) for version in versions)
            for line in difflib.diff_bytes(difflib.unified_diff, old, new, before, after):
                yield line if line.endswith((b"\n", b"\r")) else line + b"\n\\ No newline at end of file\n"

    def save(self) -> None:
        """Every file is written in full beside the old one before any takes its place."""
        with ExitStack() as stack:
            for path, source in self.edited.items():
                if Path(path).read_bytes() != self.saved[path]:
                    raise ChangedMeanwhile(path)
                stream = stack.enter_context(whole_file(path, "wb"))
                stream.write(source)
                stream.flush()
                shutil.copymode(path, stream.name)
