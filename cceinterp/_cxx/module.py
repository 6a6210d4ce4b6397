"""The kernels that `ci.compile` gives."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, cast

from cceinterp._cxx.build.pipeline import Builds
from cceinterp._cxx.build.source import Files, Source
from cceinterp._cxx.checks import deliberate
from cceinterp._cxx.checks.tensors import TensorChecker
from cceinterp._cxx.instrument.variables import attach
from cceinterp._cxx.library import prologue
from cceinterp._cxx.library.dump import dump
from cceinterp._cxx.library.kinds import BLOCKS, placed_kernels
from cceinterp._cxx.program import Entry, Program
from cceinterp._cxx.run.server import Runner
from cceinterp._cxx.run.services import SERVICES
from cceinterp._cxx.run.signature import as_declared, python_signature
from cceinterp._cxx.run.threads.grid import Grid, grid_of
from cceinterp._cxx.run.threads.server import GRID
from cceinterp._diagnostics.finding import Fault, brief, listing, suggestion
from cceinterp._diagnostics.sources import display_path
from cceinterp._host.kernel import Kernel
from cceinterp._machine import current
from cceinterp._machine.report import Report
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import subscribe
from cceinterp._memory.current import host_error
from cceinterp._memory.dtypes import Array
from cceinterp._spec.index import TARGETS

SERVICES.update(dump=dump, is_mix=prologue.is_mix, system_workspace=prologue.system_workspace)


class Compiled(NamedTuple):
    """What the vendor's compiler would have added to a kernel."""

    auto_sync: bool | None  # None: to the calls of Ascend C, but not of its C API
    sets_ffts_base: bool
    vectors: int  # the number of vector cores in a block of a mix kernel
    workspace: int | None  # the position of that parameter


class CompiledFunction:
    """A __global__ function, in the programs for each kind of core that has it."""

    grid: Grid | None = None  # of the launch, if it is a SIMT kernel

    def __init__(
        self, entry: Entry, programs: Mapping[str, Program], in_gm: dict[str, Array], compiled: Compiled
    ) -> None:
        self.entry, self._compiled = entry, compiled
        self.vectors = compiled.vectors
        self.__name__ = self.__qualname__ = entry.name
        self.__signature__ = python_signature(entry.parameters)
        self.__doc__ = f"Compiled from {display_path(entry.where.file)}:{entry.where.line}."
        self._in_gm = in_gm
        self._places = {
            kind: (program, number)
            for kind, program in programs.items()
            for number, other in enumerate(program.entries)
            if other.symbol == entry.symbol
        }

    def __call__(self, *args: Any, **named: Any) -> None:
        raise TypeError(f"{self.__name__} runs only in a launch")

    def _prepare_launch(self, launch: Launch, /, *args: Any, **named: Any) -> Callable[[], None]:
        values = self.__signature__.bind(*args, **named).args
        values = prologue.split_workspace(launch, values, self._compiled.workspace)
        for kind in ("cube", "vector") if launch.kind == "mix" else ():
            if kind not in self._places:
                message = f"{self.__name__} is not defined in the build for the {kind} core"
                raise Fault(
                    "wrong-core", message, "put the #if inside the function, or compile it for one kind of core"
                )
        runners = {kind: Runner(*place, values, self._compiled.auto_sync) for kind, place in self._places.items()}
        if any(program.library for program, _ in self._places.values()):
            subscribe(launch, TensorChecker())
            launch.findings.excuses = deliberate.excuses
        for program, _ in self._places.values():
            for variable in program.in_gm:
                attach(variable, self._in_gm, launch.memory)
        launch.memory.seal()
        if self.grid:
            static, dynamic = self.entry.placed.get("ubuf", 0), self.grid.ub_bytes
            launch.sync[GRID] = self.grid._replace(ub_bytes=None if dynamic is None else static + dynamic)
            launch.parameters = as_declared(self.entry.parameters, values)

        def on_core() -> None:
            core = current.current_core(self.__name__)
            if self._compiled.sets_ffts_base:
                prologue.set_ffts_base(core)
            runners[core.kind].run()

        return on_core


class SimtKernel(Kernel):
    """One whose launch starts its threads: `kernel[blocks, threads](*args)`."""

    def __getitem__(self, shapes: Any) -> Callable[..., Report]:
        try:
            grid = grid_of(self.__name__, shapes)
        except Fault as fault:
            raise host_error(fault, self.__name__) from None
        function = copy(cast(CompiledFunction, self._function))
        function.grid = grid
        return Kernel(function, self.core, self.target)[prod(grid.blocks)]


def kernels_of(
    source: Source,
    core: str | None = None,
    auto_sync: bool | None = None,
    in_gm: dict[str, Array] | None = None,
    others: Sequence[Source] = (),
) -> list[tuple[Entry, Kernel]]:
    """Builds a source. Where `core` or `auto_sync` is None, it is as the vendor's compiler would have it.

    Its kernels may call device functions of the `others`.
    """
    files, in_gm = Files(source), {} if in_gm is None else in_gm
    builds = Builds(prologue.with_prologue(source, files.code) if files.from_toolkit else source, files, others)
    kernels = []
    core, kind = ("vector", SimtKernel) if files.is_simt else (core, Kernel)
    for entry, block in placed_kernels(builds, BLOCKS.get("coupled" if TARGETS[source.target] else core or "")):
        programs = {variant.core: builds[variant] for variant in block.variants}
        compiled = Compiled(auto_sync, files.is_ascendc, block.vectors, prologue.workspace_position(source, entry))
        kernels += [(entry, kind(CompiledFunction(entry, programs, in_gm, compiled), block.kind, source.target))]
    return kernels


class Module:
    """The kernels of C++ sources: `module.name`, or `module["name<float, 64>"]` for an instance of a template."""

    def __init__(self, sources: Sequence[Source], core: str | None = None, auto_sync: bool | None = None) -> None:
        self._in_gm: dict[Path, dict[str, Array]] = {source.path: {} for source in sources}
        self._sources, self._core, self._auto_sync = sources, core, auto_sync
        self._files = listing([display_path(str(source.path)) for source in sources])
        self._kernels: dict[str, list[Kernel]] = {}
        for entry, kernel in {
            entry.symbol: (entry, k) for source in sources for entry, k in self._build(source)
        }.values():
            self._kernels.setdefault(entry.name, []).append(kernel)
        self._instances: dict[str, Kernel] = {}

    def _build(self, source: Source) -> list[tuple[Entry, Kernel]]:
        return kernels_of(source, self._core, self._auto_sync, self._in_gm[source.path], self._sources)

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __dir__(self) -> list[str]:
        return sorted({_bare(name) for name in self._kernels})

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("__") or "_kernels" not in vars(self):
            raise AttributeError(name)
        try:
            return self._named(name)
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __getitem__(self, name: str) -> Kernel:
        if not isinstance(name, str):
            raise TypeError(f"a kernel is chosen by name, as in module.name[block_dim](...), not by {brief(name)}")
        if name in self._kernels or not re.fullmatch(r"[\w:]+ *<[\w:<>(),*+ -]*>", name):
            return self._named(name)
        if name not in self._instances:
            line = f'\n# 1 "<request>"\nextern "C" auto *const __cce_requested = &{name};\n'
            source = next((s for s in self._sources if _bare(name).encode() in Files(s).code), self._sources[0])
            found = [kernel for entry, kernel in self._build(source._replace(appended=line)) if entry.requested]
            if not found:
                raise KeyError(f"{name} is not a __global__ function")
            self._instances[name] = found[0]
        return self._instances[name]

    def _named(self, name: str) -> Kernel:
        names = [name] if name in self._kernels else [known for known in self._kernels if _bare(known) == name]
        kernels = [kernel for known in names for kernel in self._kernels[known]]
        if len(kernels) == 1:
            return kernels[0]
        file = self._files
        if len(names) == 1:
            raise KeyError(f"{file} has {len(kernels)} overloads of {name}: give them different names")
        if kernels:
            raise KeyError(f"{file} has {len(kernels)} kernels named {name}: choose one, as in module[{names[0]!r}]")
        known = dir(self)
        has = f"It has {listing(known[:10])}{' among others' * (len(known) > 10)}." if known else "It has none."
        template = f' For a template, write module["{name}<...>"].'
        raise KeyError(f"{file} has no __global__ function {name}.{suggestion(name, known) or template} {has}")

    def __repr__(self) -> str:
        kernels = f"{self._core} kernels" if self._core else "kernels"
        return f"<{kernels} of {self._files} for {self._sources[0].target}: {', '.join(dir(self)) or 'none'}>"


def _bare(name: str) -> str:
    return name.partition("<")[0].rpartition("::")[2]
