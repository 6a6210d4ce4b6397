"""Names a finding by what its lines say and not by their numbers, so that the name lasts when they move."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._diagnostics.sources import source_line

_PYTHON_COMMENT, _CXX_COMMENT = re.compile(r"#.*"), re.compile(r"//.*|/\*.*?(\*/|$)")


class SiteFingerprint(NamedTuple):
    """One site of a finding."""

    file: str  # relative, with forward slashes
    function: str  # with those that led to it, as in "kernel > helper"
    source: str  # the line, without its comment and spaces


def landmark(chain: Sequence[SourceLocation], root: str) -> SiteFingerprint:
    place = chain[0]
    functions = " > ".join(each.function for each in reversed(chain))
    return SiteFingerprint(relative(place.file, root), functions, bare(place.file, source_line(place.file, place.line)))


def bare(file: str, line: str) -> str:
    """A line of that file, without its comment and spaces."""
    comment = _PYTHON_COMMENT if file.endswith((".py", ">")) else _CXX_COMMENT
    return "".join(comment.sub("", line).split())


def relative(file: str, root: str) -> str:
    return file if file.startswith("<") else Path(os.path.relpath(os.path.realpath(file), root)).as_posix()
