"""`ci.compile`, and the kernels that it gives."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cceinterp._cxx.build.compiler import find_compiler
from cceinterp._cxx.build.pipeline import Source, build
from cceinterp._cxx.errors import refusal
from cceinterp._cxx.instrument.variables import attach
from cceinterp._cxx.program import Entry, Program
from cceinterp._cxx.run.child import Children
from cceinterp._cxx.run.server import Server
from cceinterp._cxx.run.signature import pack, python_signature
from cceinterp._diagnostics.finding import Fault, brief, listing, suggestion
from cceinterp._diagnostics.sources import display_path
from cceinterp._host.kernel import Kernel, check_placement
from cceinterp._machine import current
from cceinterp._machine.launch import Launch
from cceinterp._memory.dtypes import Array
from cceinterp._spec.index import TARGETS

PathLike = str | os.PathLike[str]
_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?", re.ASCII)
_RELATIVE_PATHS = "a relative path starts from the working directory; Path(__file__).parent is the script's"


class CompiledFunction:
    """A __global__ function, in the programs for each kind of core that has it."""

    def __init__(self, entry: Entry, programs: Mapping[str, Program], in_gm: dict[str, Array]) -> None:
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
        for kind in ("cube", "vector") if launch.kind == "mix" else ():
            if kind not in self._places:
                message = f"{self.__name__} is not defined in the build for the {kind} core"
                raise Fault(
                    "wrong-core", message, "put the #if inside the function, or compile it for one kind of core"
                )
        packed = {
            kind: pack(self.__name__, program.entries[number].parameters, values)
            for kind, (program, number) in self._places.items()
        }
        for program, _ in self._places.values():
            for variable in program.in_gm:
                attach(variable, self._in_gm, launch.memory)
        launch.memory.seal()
        stacks: dict[str, dict[bytes, Any]] = {kind: {} for kind in self._places}
        children = Children()
        launch.watchers = (children, *launch.watchers)

        def on_core() -> None:
            kind = current.current_core(self.__name__).kind
            program, number = self._places[kind]
            with children.running(program, self.__name__) as child:
                Server(program, number, values, stacks[kind]).run(child, packed[kind])

        return on_core


class Module:
    """The kernels of a C++ source: `module.name`, or `module["name<float, 64>"]` for an instance of a template."""

    def __init__(self, source: Source, core: str) -> None:
        self._source, self._core = source, core
        self._in_gm: dict[str, Array] = {}
        self._kernels: dict[str, list[Kernel]] = {}
        for entry, kernel in self._build(source):
            self._kernels.setdefault(entry.name, []).append(kernel)
        self._instances: dict[str, Kernel] = {}

    def _build(self, source: Source) -> Iterator[tuple[Entry, Kernel]]:
        kinds = ("cube", "vector") if self._core == "mix" else (self._core,)
        programs = {kind: build(source, kind) for kind in kinds}
        for entry in {entry.symbol: entry for program in programs.values() for entry in program.entries}.values():
            yield entry, Kernel(CompiledFunction(entry, programs, self._in_gm), self._core, source.target)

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
            found = [kernel for entry, kernel in self._build(self._source._replace(appended=line)) if entry.requested]
            if not found:
                raise KeyError(f"{name} is not a __global__ function")
            self._instances[name] = found[0]
        return self._instances[name]

    def _named(self, name: str) -> Kernel:
        names = [name] if name in self._kernels else [known for known in self._kernels if _bare(known) == name]
        kernels = [kernel for known in names for kernel in self._kernels[known]]
        if len(kernels) == 1:
            return kernels[0]
        file = display_path(str(self._source.path))
        if len(names) == 1:
            raise KeyError(f"{file} has {len(kernels)} overloads of {name}: give them different names")
        if kernels:
            raise KeyError(f"{file} has {len(kernels)} kernels named {name}: choose one, as in module[{names[0]!r}]")
        known = dir(self)
        has = f"It has {listing(known[:10])}{' among others' * (len(known) > 10)}." if known else "It has none."
        template = f' For a template, write module["{name}<...>"].'
        raise KeyError(f"{file} has no __global__ function {name}.{suggestion(name, known) or template} {has}")

    def __repr__(self) -> str:
        file = display_path(str(self._source.path))
        return f"<{self._core} kernels of {file} for {self._source.target}: {', '.join(dir(self)) or 'none'}>"


def _bare(name: str) -> str:
    return name.partition("<")[0].rpartition("::")[2]


def _path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise refusal(f"{what} is {brief(value)}, not a path", "pass a str or a pathlib.Path")
    return Path(os.fsdecode(value)).absolute()


def _include_options(include: Any) -> Iterator[str]:
    several = isinstance(include, Iterable) and not isinstance(include, str | bytes)
    for given in include if several else () if include is None else (include,):
        if not os.path.isdir(folder := _path(given, "an entry of include")):
            raise refusal(f"the include directory {folder} does not exist", _RELATIVE_PATHS)
        yield f"-I{folder}"


def _define_options(define: Any) -> Iterator[str]:
    hint = 'pass a mapping such as {"TILE": 32, "T": "half", "DEBUG": None}'
    if not isinstance(define, Mapping | None):
        raise refusal(f"define is {brief(define)}, not a mapping", hint)
    for name, value in (define or {}).items():
        if not isinstance(name, str) or not _MACRO.fullmatch(name):
            raise refusal(f"{brief(name)} in define is not the name of a macro", hint)
        value = 1 if value is None else int(value) if isinstance(value, int | np.bool_) else value
        if not isinstance(value, str | int | float | np.number) or re.search(r"[\0\r\n]", str(value)):
            raise refusal(f"the macro {name} is {brief(value)}, not a number or one line of text", hint)
        yield f"-D{name}={value}"


def compile(
    path: PathLike,
    core: str | None = None,
    target: str = "dav-c220",
    include: PathLike | Iterable[PathLike] | None = None,
    define: Mapping[str, object] | None = None,
) -> Module:
    """Builds a C++ source file. The result has each __global__ function as a kernel of the same name."""
    check_placement(core, target)
    source = _path(path, "the source")
    if not os.path.isfile(source) or not os.access(source, os.R_OK):
        raise refusal(f"{source} is not a file that can be read", _RELATIVE_PATHS)
    options = (*_include_options(include), *_define_options(define))
    return Module(Source(find_compiler(), source, target, options), "coupled" if TARGETS[target] else str(core))
