"""The toolkit's host tiling library. Of its hundred sources, only those that a program needs are built."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.header import INCLUDE
from cceinterp._cxx.build.source import Source
from cceinterp._cxx.hostpass.objects import LANGUAGE, TO_IR, HostIr, HostObject, cached_object, run_compiler

_SOURCES = ("impl/adv_api/tiling/**/*.cpp", "impl/adv_api/detail/host_log.cpp", "impl/utils/tiling/**/*.cpp")
_HEADERS = ("include/utils/tiling/platform", "include/utils", "impl/adv_api/tiling")
_LOADER = tuple(f"-D{name}=__cce_{name}" for name in ("dlopen", "dlsym", "dlclose"))  # runtime/host.cpp has these
# A definition starts at the margin, and its name is the last before its parameters or its value.
_DEFINITION = re.compile(r"^(?!static |using |#|const |constexpr )(?=\w)[^(=;\n]*?\b(?:(\w+)::)?~?(\w+)\s*[(=;]", re.M)
_NAMESPACE = re.compile(r"^namespace (\w+)", re.MULTILINE)


class TilingLibrary:
    def __init__(self, like: Source) -> None:
        assert like.toolkit is not None
        self._like, self._toolkit = like, like.toolkit
        self._taken: set[Path] = set()

    @cached_property
    def _texts(self) -> dict[Path, str]:
        paths = (path for pattern in _SOURCES for path in self._toolkit.root.glob(pattern))
        return {path: path.read_text(encoding="latin-1") for path in paths}

    @cached_property
    def _definers(self) -> dict[str, dict[str, set[Path]]]:
        """By class or namespace, and then by name: the sources that seem to define it."""
        found: dict[str, dict[str, set[Path]]] = {}
        for path, text in self._texts.items():
            namespaces = set(_NAMESPACE.findall(text))
            for owner, name in set(_DEFINITION.findall(text)):
                for scope in (owner,) if owner else namespaces:
                    found.setdefault(scope, {}).setdefault(name, set()).add(path)
        return found

    def _likely(self, symbol: str) -> set[Path]:
        names = names_in(symbol)
        if len(names) < 2 or names[0].startswith("__") or not (members := self._definers.get(names[-2])):
            return set()
        of_scope = set().union(*members.values())
        if symbol.startswith("_ZT"):  # a class's tables are with one of its virtual functions
            return of_scope
        return members.get(names[-1]) or {path for path in of_scope if names[-1] in self._texts[path]}

    def sources_for(self, symbols: Collection[str]) -> list[Path]:
        """Each source is given once."""
        wanted = set().union(*map(self._likely, symbols)) - self._taken
        self._taken |= wanted
        return sorted(wanted)

    def build(self, path: Path) -> HostObject:
        root, source = self._toolkit.root, self._like._replace(path=path)

        def to_ir() -> HostIr:
            builds.announce(f"building {path.name} of the toolkit's tiling library")
            own = (f"-I{root / folder}" for folder in _HEADERS)
            options = (
                *LANGUAGE,
                *TO_IR,
                "-g0",
                *_LOADER,
                *self._toolkit.include_flags,
                *own,
                "-idirafter",
                str(INCLUDE),
            )
            with builds.scratch() as directory:
                run_compiler(source, directory, *options, path, "-o", "tiling.ll")
                return directory.joinpath("tiling.ll").read_text(encoding="latin-1"), ()

        key = builds.digest(self._toolkit.key, str(path), path.read_bytes())
        return cached_object(source, key, to_ir)


def names_in(symbol: str) -> list[str]:
    """The parts of the qualified name in a mangled symbol. A constructor or destructor repeats its class."""
    start = re.match(r"_Z(?:T[VI])?(N?)K?", symbol)
    if start is None:
        return [symbol]
    names: list[str] = []
    position = start.end()
    while (length := re.compile(r"\d+").match(symbol, position)) and (start[1] or not names):
        position = length.end() + int(length[0])
        names.append(symbol[length.end() : position])
    special = symbol.startswith("_ZT") or (start[1] and symbol[position : position + 1] in ("C", "D"))
    return names + names[-1:] if special else names
