"""From a source file to programs, one for each kind of core."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx import instrument, wire
from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build import program
from cceinterp._cxx.build.compiler import Compiler
from cceinterp._cxx.build.frontend import Frontend
from cceinterp._cxx.build.source import SIMT_MACRO, Files, Source
from cceinterp._cxx.errors import compile_error
from cceinterp._cxx.instrument.line_counts import is_counting
from cceinterp._cxx.program import Program
from cceinterp._diagnostics.finding import KernelError

_STANDARD = re.compile(r"_ZN?K?S|_Z[nd][wal]|__c")  # the C++ library's names, and ours
_IR_TO_IR = ("-O0", "-g", "-w", "-emit-llvm", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes")


class Variant(NamedTuple):
    """One build of a source."""

    core: str  # "cube", "vector" or "coupled"
    paired: bool = False  # for blocks of one cube core and one vector core


class Builds:
    """The programs of one source, each made when it is first asked for."""

    def __init__(self, source: Source, files: Files, others: Sequence[Source] = ()) -> None:
        self.source, self.files, self._others = source, files, others
        self._made: dict[Variant, Program | KernelError] = {}

    def prepare(self, variants: Iterable[Variant]) -> None:
        """Makes them side by side. An error waits until its program is asked for."""
        if missing := [(each, _frontend(self.source, self.files, each)) for each in variants if each not in self._made]:
            with ThreadPoolExecutor() as pool:
                others = {variant: pool.submit(self._build, variant, frontend) for variant, frontend in missing[1:]}
                self._made[missing[0][0]] = self._build(*missing[0])  # here, so that an error can name the caller
                self._made |= {variant: future.result() for variant, future in others.items()}

    def __getitem__(self, variant: Variant) -> Program:
        self.prepare([variant])
        if isinstance(made := self._made[variant], KernelError):
            raise made
        return made

    def _build(self, variant: Variant, frontend: Frontend) -> Program | KernelError:
        """Other sources are linked in only if a kernel calls a function that its own lacks."""
        try:
            made = self._program(variant, [frontend])
            if not any(kind == "missing" and not _STANDARD.match(name) for kind, name in made.specials):
                return made
            others = [(source, Files(source)) for source in self._others if source.path != self.source.path]
            helpers = [_frontend(source, files, variant) for source, files in others if b"aicore" in files.code.lower()]
            return self._program(variant, [frontend, *helpers])
        except KernelError as error:
            return error

    def _program(self, variant: Variant, frontends: list[Frontend]) -> Program:
        recipe = builds.recipe(__name__, program, instrument, wire), program.runtime_key()
        key = builds.digest(
            *recipe, str((is_counting(), self.source.optimised)), *(frontend.key for frontend in frontends)
        )
        folder = builds.entry(key, program.FILES, lambda into: _make(self.source, variant, frontends, into))
        return program.load_program(folder)


def _frontend(source: Source, files: Files, variant: Variant) -> Frontend:
    macros = ["-D__MIX_CORE_AIC_RATION__=1"] * variant.paired + ["-D__NPU_DEVICE__=1"] * files.has_host_side
    return Frontend(source, files, variant.core, (*macros, *[SIMT_MACRO] * files.is_simt))


def _make(source: Source, variant: Variant, frontends: list[Frontend], into: Path) -> None:
    text, *others = (frontend.to_ir() for frontend in frontends)
    text = _linked(source.compiler, variant.core, text, others) if others else text
    program.make_program(source.compiler, text, variant.core, into, source.library, source.optimised)


def _linked(compiler: Compiler, core: str, text: str, others: list[str]) -> str:
    """One unit with the code of all, and the kernels of the first."""
    with builds.scratch() as directory:

        def convert(text: str, *options: str) -> None:
            directory.joinpath("unit.ll").write_text(text, encoding="utf-8")
            result = compiler.run(*_IR_TO_IR, "unit.ll", *options, cxx=False, directory=directory)
            if result.returncode:
                raise compile_error(result.stderr.decode(errors="replace"), core)

        links: list[str] = []
        for n, other in enumerate(others):
            convert(other.replace('c"cce.kernel\\00"', 'c"cce.helper\\00"'), "-c", "-o", f"{n}.bc")
            links += ["-Xclang", "-mlink-bitcode-file", "-Xclang", f"{n}.bc"]
        convert(text, *links, "-S", "-o", "linked.ll")
        return directory.joinpath("linked.ll").read_text(encoding="utf-8", errors="replace")
