"""Compiles a source to IR for one kind of core. The user's files are read in place, with their dialect rewritten."""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build import overlay, precompiled
from cceinterp._cxx.build.dialect import assignments, host_pointers, host_twins, syntax
from cceinterp._cxx.build.header import INCLUDE, core_macros, header
from cceinterp._cxx.build.precompiled import Prefix
from cceinterp._cxx.build.source import Files, Source
from cceinterp._cxx.errors import compile_error, decode, tidy
from cceinterp._diagnostics.finding import listing
from cceinterp._diagnostics.source_files import is_unsaved
from cceinterp._spec.loader import load_target

Result = subprocess.CompletedProcess[bytes]
ACCEPTED_SYNTAX = (
    *("-std=c++17", "-Wno-missing-template-arg-list-after-template-kw", "-Wno-c++11-narrowing"),
    "-fbracket-depth=1024",
)
_LANGUAGE = (
    *ACCEPTED_SYNTAX,
    *("-O0", "-w", "-fsigned-char", "-ffp-contract=off", "-U_FORTIFY_SOURCE"),
    *("-fno-caret-diagnostics", "-fno-color-diagnostics", "-ftemplate-backtrace-limit=0"),
    *("-fignore-exceptions", "-fno-threadsafe-statics", "-fno-stack-protector", "-ftrivial-auto-var-init=pattern"),
)
_TO_IR = (
    *("-S", "-emit-llvm", "-g", "-fstandalone-debug", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"),
    *("-fdebug-compilation-dir=/", "-o", "unit.ll"),
)
_TO_PCH = ("-Xclang", "-fno-pch-timestamp", "-xc++-header")
_MENDINGS = 4


class Frontend:
    def __init__(self, source: Source, files: Files, core: str, macros: tuple[str, ...] = ()) -> None:
        self._source, self._files, self._core = source, files, core
        self._toolkit = source.toolkit
        self._header = header(load_target(source.target))
        self._predefined = (*(f"-D{name}={n}" for name, n in core_macros(source.target, core).items()), *macros)
        toolkit = source.toolkit.key if source.toolkit else ""
        self._setting = builds.digest(source.compiler.banner, system_stamp(), toolkit, *self._predefined)
        if files.has_computed_includes:
            files.add(self._included())

    @property
    def key(self) -> str:
        """Changes with all that the IR depends on."""
        source, recipe = (
            self._source,
            builds.recipe(__name__, syntax, assignments, host_pointers, host_twins, overlay, precompiled),
        )
        own = builds.digest(self._header, _own_headers())
        contents = (builds.digest(*item) for item in sorted(self._files.contents.items()))
        return builds.digest(recipe, self._setting, own, *source.options, str(source.path), source.appended, *contents)

    def to_ir(self) -> str:
        with builds.scratch() as directory:
            errors = None
            if (prefix := self._prefix(directory)) and (header := self._precompile(prefix, directory)):
                errors = self._errors(directory, "-include-pch", header)
                errors = None if errors and prefix.may_cause(errors) else errors
            if errors is None:
                errors = self._errors(directory, "-include", _kept(self._header))
            if errors:
                error = compile_error(host_pointers.without_ranges(errors), self._core, self._source.library)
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
            mended = host_twins.mended(texts, originals, errors) or host_pointers.mended(texts, errors)
            if not (mended := mended or assignments.mended(texts, errors)):
                break
            texts |= mended
        return errors

    def _texts(self) -> dict[str, str]:
        texts = {path: syntax.rewrite(decode(raw)) for path, raw in self._files.contents.items()}
        main = tidy(str(self._source.path))
        return texts | {main: texts.get(main, "") + self._source.appended}

    def _run(self, directory: Path, *options: str | Path) -> Result:
        searched = (*(self._toolkit.options if self._toolkit else ()), "-idirafter", str(INCLUDE))
        return self._source.compiler.run(
            *_LANGUAGE, *self._predefined, *options, *searched, cxx=True, directory=directory
        )

    def _compile(self, directory: Path, texts: dict[str, str], *options: str | Path) -> Result:
        source, contents = self._source, self._files.contents
        changed = (path for path, text in texts.items() if text.encode() != contents.get(path) or is_unsaved(path))
        overlay.write_overlay(directory, {path: texts[path] for path in changed})
        own = (*source.device_options, *overlay.overlay_options(directory), "-xc++", str(source.path))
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

    def _prefix(self, directory: Path) -> Prefix | None:
        """What can be precompiled for the source."""
        if self._toolkit is None or not precompiled.write_stubs(directory / "stubs", self._files):
            return None
        output = self._preprocessed(directory, "-dD", f"-I{directory / 'stubs'}", "-include", _kept(self._header))
        return precompiled.prefix(output, self._source.options, self._files, self._toolkit)

    def _precompile(self, prefix: Prefix, directory: Path) -> Path | None:
        """Sources with the same prefix share the result. There is none if the prefix needs the user's code."""
        header = _kept(f"{self._header}\n{prefix.text}")
        options = (*prefix.defines, *self._source.compiler.precompiling, *_TO_PCH, str(header))

        def make(into: Path) -> None:
            builds.announce(f"precompiling {listing(prefix.headers)} for the {self._core} core")
            self._run(directory, *options, "-o", into / "header.pch")
            into.joinpath("tried").write_text(key)

        stand_ins = (str(INCLUDE), _own_headers()) if "tiling/" in prefix.text else ()  # only those headers use ours
        key = builds.digest(self._setting, *stand_ins, *_LANGUAGE, *options)
        result = builds.entry(key, ("tried",), make) / "header.pch"
        return result if result.is_file() else None


def _kept(text: str) -> Path:
    """A header with this text."""
    data = os.fsencode(text)
    folder = builds.entry(builds.digest(data), ("cce.h",), lambda into: into.joinpath("cce.h").write_bytes(data))
    return folder / "cce.h"


def _own_headers() -> str:
    return builds.digest(*(path.read_bytes() for path in sorted(INCLUDE.rglob("*.h"))))


def system_stamp() -> str:
    """Changes when a package manager replaces the standard headers."""
    folders = [Path("/usr/include"), *Path("/usr/include/c++").glob("*")]
    return str([folder.stat().st_mtime_ns for folder in folders if folder.is_dir()])
