"""From a source file to programs, one for each kind of core."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx import instrument, wire
from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build import program
from cceinterp._cxx.build.frontend import Frontend
from cceinterp._cxx.build.source import Files, Source
from cceinterp._cxx.program import Program
from cceinterp._diagnostics.finding import KernelError


class Variant(NamedTuple):
    """One build of a source."""

    core: str  # "cube", "vector" or "coupled"
    paired: bool = False  # for blocks of one cube core and one vector core


class Builds:
    """The programs of one source, each made when it is first asked for."""

    def __init__(self, source: Source, files: Files) -> None:
        self.source, self.files = source, files
        self._made: dict[Variant, Program | KernelError] = {}

    def prepare(self, variants: Iterable[Variant]) -> None:
        """Makes them side by side. An error waits until its program is asked for."""
        if missing := [(variant, self._frontend(variant)) for variant in variants if variant not in self._made]:
            with ThreadPoolExecutor() as pool:
                others = {variant: pool.submit(self._build, variant, frontend) for variant, frontend in missing[1:]}
                self._made[missing[0][0]] = self._build(*missing[0])  # here, so that an error can name the caller
                self._made |= {variant: future.result() for variant, future in others.items()}

    def __getitem__(self, variant: Variant) -> Program:
        self.prepare([variant])
        if isinstance(made := self._made[variant], KernelError):
            raise made
        return made

    def _frontend(self, variant: Variant) -> Frontend:
        macros = ["-D__MIX_CORE_AIC_RATION__=1"] * variant.paired + ["-D__NPU_DEVICE__=1"] * self.files.has_host_side
        return Frontend(self.source, self.files, variant.core, tuple(macros))

    def _build(self, variant: Variant, frontend: Frontend) -> Program | KernelError:
        key = builds.digest(builds.recipe(program, instrument, wire), program.runtime_key(), frontend.key)
        try:
            folder = builds.entry(key, program.FILES, lambda into: _make(self.source, variant, frontend, into))
        except KernelError as error:
            return error
        return program.load_program(folder)


def _make(source: Source, variant: Variant, frontend: Frontend, into: Path) -> None:
    library = source.toolkit.folders if source.toolkit else ()
    program.make_program(source.compiler, frontend.to_ir(), variant.core, into, library)
