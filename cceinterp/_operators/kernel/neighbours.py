"""The headers that a kernel reaches only once its library of operators has been installed."""

from __future__ import annotations

import os
import re
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.source import Files, Source
from cceinterp._operators.project import Project

_UPWARD = re.compile(rb'#[ \t]*include[ \t]*"(\.\./[\w./-]+)"')
_INSIDE = "a/b/c"  # as deep as an include may climb


def with_neighbours(source: Source, project: Project) -> Source:
    """It gains a folder from which each such name leads to the header, where that really is."""
    files, links = Files(source), dict[str, Path]()
    while True:
        names = {
            name
            for path, text in files.contents.items()
            for name in map(os.fsdecode, _UPWARD.findall(text))
            if not os.path.isfile(os.path.join(os.path.dirname(path), name))
        }
        places = {os.path.normpath(f"{_INSIDE}/{name}"): name for name in names}
        found = {at: project.installed_header(name) for at, name in places.items() if at[0] != "." and at not in links}
        if not (more := {at: header for at, header in found.items() if header}):
            break
        links |= more
        files.add(map(str, more.values()))

    def write(into: Path) -> None:
        into.joinpath(_INSIDE).mkdir(parents=True)
        for name, header in links.items():
            (path := into / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b'#include "%s"\n' % os.fsencode(header))

    if not links:
        return source
    folder = builds.entry(builds.digest(repr(sorted(links.items()))), tuple(links), write)
    return source._replace(options=(*source.options, f"-I{folder / _INSIDE}"))
