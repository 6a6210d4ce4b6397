"""Compiles a source to IR for one kind of core. The user's files are read in place, with their dialect rewritten."""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build import dialect, host_pointers, host_twins, overlay
from cceinterp._cxx.build.header import INCLUDE, core_macros, header
from cceinterp._cxx.build.source import Files, Source
from cceinterp._cxx.errors import compile_error, decode, tidy
from cceinterp._spec.loader import load_target

Result = subprocess.CompletedProcess[bytes]
_LANGUAGE = (
    *("-std=c++17", "-O0", "-w", "-fsigned-char", "-fwrapv", "-ffp-contract=off", "-U_FORTIFY_SOURCE"),
    *("-fno-caret-diagnostics", "-fno-color-diagnostics", "-ftemplate-backtrace-limit=0"),
    *("-Wno-missing-template-arg-list-after-template-kw", "-Wno-c++11-narrowing", "-fbracket-depth=1024"),
    *("-fignore-exceptions", "-fno-threadsafe-statics", "-fno-stack-protector", "-ftrivial-auto-var-init=pattern"),
)
_TO_IR = (
    *("-S", "-emit-llvm", "-g", "-fstandalone-debug", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"),
    *("-fdebug-compilation-dir=/", "-o", "unit.ll"),
)
# The first of these that a source includes is precompiled, after the standard headers that host code tends to use.
_PRECOMPILED = ("kernel_operator.h", "c_api/asc_simd.h")
_STANDARD = ("algorithm", "fstream", "iostream", "iterator", "map", "memory", "mutex", "string", "vector")
# That puts them before the user's own includes. Errors other than these may come of it.
_WHATEVER_THE_ORDER = re.compile(
    r"use of undeclared|unknown type|no (?:member|matching)|.* file not found|expected ';'"
)
_MENDINGS = 4
_REACHED = "#pragma cce_reached"
_DIRECTIVE = re.compile(r"^#(?:define|undef) (\w+).*$", re.MULTILINE)


class Frontend:
    def __init__(self, source: Source, files: Files, core: str, macros: tuple[str, ...] = ()) -> None:
        self._source, self._files, self._core = source, files, core
        self._toolkit = source.toolkit
        self._header = header(load_target(source.target))
        self._predefined = (*(f"-D{name}={n}" for name, n in core_macros(source.target, core).items()), *macros)
        if files.has_computed_includes:
            files.add(self._included())

    @property
    def key(self) -> str:
        """Changes with all that the IR depends on."""
        source, toolkit = self._source, self._toolkit.key if self._toolkit else ""
        own = (path.read_bytes() for path in sorted(INCLUDE.rglob("*.h")))
        contents = (builds.digest(*item) for item in sorted(self._files.contents.items()))
        setting = (
            source.compiler.banner,
            _system_stamp(),
            toolkit,
            self._header,
            builds.digest(*own),
            *self._predefined,
        )
        recipe = builds.recipe(__name__, dialect, host_pointers, host_twins, overlay)
        return builds.digest(recipe, *setting, *source.options, str(source.path), source.appended, *contents)

    def to_ir(self) -> str:
        with builds.scratch() as directory:
            precompiled = self._precompiled(directory)
            errors = self._errors(directory, "-include-pch", precompiled) if precompiled else None
            if errors is None or (errors and not _WHATEVER_THE_ORDER.match(errors.partition("error: ")[2])):
                errors = self._errors(directory, "-include", _kept(self._header))
            if errors:
                error = compile_error(host_pointers.without_ranges(errors), self._core, bool(self._toolkit))
                error.diagnostics[0].notes += [self._toolkit.doubt] if self._toolkit and self._toolkit.doubt else []
                raise error
            return directory.joinpath("unit.ll").read_text(encoding="utf-8", errors="replace")

    def _errors(self, directory: Path, *prefix: str | Path) -> str:
        """Tries to write the IR."""
        texts = self._texts()
        for _ in range(_MENDINGS):
            result = self._compile(directory, texts, *prefix, *_TO_IR, *host_pointers.OPTIONS)
            if not result.returncode:
                return ""
            errors = os.fsdecode(result.stderr) or f"the compiler ended with status {result.returncode}"
            originals = {path: decode(raw) for path, raw in self._files.contents.items()}
            if not (mended := host_twins.mended(texts, originals, errors) or host_pointers.mended(texts, errors)):
                break
            texts |= mended
        return errors

    def _texts(self) -> dict[str, str]:
        texts = {path: dialect.rewrite(decode(raw)) for path, raw in self._files.contents.items()}
        main = tidy(str(self._source.path))
        return texts | {main: texts.get(main, "") + self._source.appended}

    def _run(self, directory: Path, *options: str | Path) -> Result:
        searched = (*(self._toolkit.options if self._toolkit else ()), "-idirafter", str(INCLUDE))
        return self._source.compiler.run(
            *_LANGUAGE, *self._predefined, *options, *searched, cxx=True, directory=directory
        )

    def _compile(self, directory: Path, texts: dict[str, str], *options: str | Path) -> Result:
        source, contents = self._source, self._files.contents
        overlay.write_overlay(
            directory, {path: text for path, text in texts.items() if text.encode() != contents.get(path)}
        )
        own = (*source.options, *overlay.overlay_options(directory), "-xc++", str(source.path))
        return self._run(directory, *options, *own)

    def _preprocessed(self, directory: Path, *options: str | Path) -> str:
        return os.fsdecode(self._compile(directory, self._texts(), "-E", *options).stdout)

    def _included(self) -> list[str]:
        """The user's files that the preprocessor really reads."""
        with builds.scratch() as directory:
            output = self._preprocessed(directory, "-include", _kept(self._header))
        entered = re.findall(r'^# 1 "(.*)" 1$', output, re.MULTILINE)  # a system header has more flags
        paths = (os.fsdecode(os.fsencode(name).decode("unicode_escape").encode("latin-1")) for name in entered)
        return [path for path in paths if not (self._toolkit and self._toolkit.holds(path))]

    def _precompiled(self, directory: Path) -> Path | None:
        """Our header and the toolkit's, as they are after the user's macros that they mention. Sources share it."""
        name = next((name for name in _PRECOMPILED if name in self._files.from_toolkit), None)
        if name is None or self._toolkit is None:
            return None
        defines = sorted(
            o for o in self._source.options if o.startswith("-D") and self._matters(re.split("[=(]", o)[0][2:])
        )
        lines = [self._header, *self._directives_before(name, directory)]
        standard = _STANDARD if any(f"<{header}>".encode() in self._files.code for header in _STANDARD) else ()
        text = "\n".join([*lines, *(f"#include <{header}>" for header in (*standard, name)), ""])
        options = (*defines, "-fpch-instantiate-templates", "-xc++-header", str(_kept(text)))
        setting = (self._source.compiler.banner, _system_stamp(), self._toolkit.key, *_LANGUAGE, *self._predefined)

        def make(into: Path) -> None:
            builds.announce(f"precompiling {name} for the {self._core} core")
            if self._run(directory, *options, "-o", into / "header.pch").returncode:
                raise _NotAlone

        try:
            return builds.entry(builds.digest(*setting, *options), ("header.pch",), make) / "header.pch"
        except _NotAlone:
            return None

    def _matters(self, macro: str) -> bool:
        return (
            macro.startswith("_GLIBCXX")
            or macro.endswith("_SOURCE")
            or bool(self._toolkit and self._toolkit.mentions(macro))
        )

    def _directives_before(self, name: str, directory: Path) -> list[str]:
        """The user's #defines and #undefs that matter to the header `name`, and that come before it."""
        if not (macros := set(filter(self._matters, self._files.macros))):
            return []
        for spelt in self._files.from_toolkit:
            if not os.path.isabs(spelt) and ".." not in spelt:
                (stub := directory / "stubs" / spelt).parent.mkdir(parents=True, exist_ok=True)
                stub.write_text(f"{_REACHED}\n" if spelt == name else "")
        output = self._preprocessed(directory, "-dD", f"-I{directory / 'stubs'}")
        directives, users = [], False
        for line in output.partition(_REACHED)[0].splitlines():
            if line.startswith("# "):
                users = '"<' not in line and " 3" not in line.rpartition('"')[2]
            elif users and (match := _DIRECTIVE.match(line)) and match[1] in macros:
                directives += [line]
        return directives


class _NotAlone(Exception):
    """The toolkit's header does not compile without the user's code before it."""


def _kept(text: str) -> Path:
    """A header with this text."""
    data = os.fsencode(text)
    return (
        builds.entry(builds.digest(data), ("cce.h",), lambda into: into.joinpath("cce.h").write_bytes(data)) / "cce.h"
    )


def _system_stamp() -> str:
    """Changes when a package manager replaces the standard headers."""
    folders = [Path("/usr/include"), *Path("/usr/include/c++").glob("*")]
    return str([folder.stat().st_mtime_ns for folder in folders if folder.is_dir()])
