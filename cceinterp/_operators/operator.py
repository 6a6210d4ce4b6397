"""`ci.operator`: runs an operator project as the vendor's framework would."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from cceinterp._cxx.build.compiler import find_compiler
from cceinterp._cxx.build.source import Source
from cceinterp._cxx.build.toolkit import find_toolkit
from cceinterp._cxx.compiling import PathLike, checked_path, define_options, include_options
from cceinterp._cxx.errors import refusal
from cceinterp._diagnostics.finding import Fault, KernelError, brief, listing, suggestion
from cceinterp._diagnostics.sources import display_path
from cceinterp._host.kernel import check_placement
from cceinterp._machine.report import Report
from cceinterp._memory.current import host_error
from cceinterp._operators import launching
from cceinterp._operators.arguments import OperatorCall, bind, signature
from cceinterp._operators.definition import OperatorDefinition, definitions
from cceinterp._operators.host.build import build_host
from cceinterp._operators.host.session import HostSession
from cceinterp._operators.host.steps import TilingResult, infer, tile
from cceinterp._operators.kernel.build import OperatorKernel, build_kernel, typical_prelude
from cceinterp._operators.kernel.neighbours import with_neighbours
from cceinterp._operators.kernel.prelude import Typing, typing_of
from cceinterp._operators.project import Project

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_NO_TILING = TilingResult(0, 0, 0, b"", {})


@dataclass
class OperatorRun:
    """The outcome of one call of an operator."""

    outputs: list[Any]  # in the order of the definition
    report: Report
    tiling: dict[str, Any]  # by field
    tiling_key: int
    block_dim: int
    workspace: int  # the bytes that the tiling function asked for


def _at_users_line(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Makes a fault a finding at the caller's line, and leaves our frames out of its traceback."""

    @wraps(function)
    def entered(*args: Arguments.args, **named: Arguments.kwargs) -> Result:
        try:
            try:
                return function(*args, **named)
            except Fault as fault:
                raise host_error(fault, "") from None
        except KernelError as error:
            for diagnostic in error.diagnostics:
                diagnostic.hint = diagnostic.hint.replace("ci.compile", "ci.operator")
            if not os.environ.get("CCEINTERP_TRACEBACK"):
                error.__traceback__ = None
            raise

    return entered


class Operator:
    """Call it with the inputs in the order of its definition, and the attributes by name."""

    def __init__(self, project: Project, like: Source, name: str | None, auto_sync: bool | None) -> None:
        self._session = HostSession(build_host(project, like), like.target)
        self._definition = _chosen(definitions(self._session.notes, like.target), name, project)
        self._kernel_path = project.kernel_source(self._definition)
        options = (*like.options, *project.include_options(project.kernel))
        self._source = with_neighbours(like._replace(path=self._kernel_path, options=options), project)
        self._auto_sync = project.auto_sync if auto_sync is None else auto_sync
        self._kernels: dict[tuple[Typing, int], OperatorKernel] = {}

    @_at_users_line
    def __call__(self, /, *inputs: Any, out: Any = None, **attributes: Any) -> Any:
        """Its output, or a tuple of them."""
        outputs = self.run(*inputs, out=out, **attributes).outputs
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    @_at_users_line
    def run(self, /, *inputs: Any, out: Any = None, **attributes: Any) -> OperatorRun:
        """As a call, but it also gives the report and the tiling."""
        call = bind(self._definition, inputs, attributes, out)
        column = infer(self._session, call)
        launching.allocate_outputs(call, column)
        if launching.has_work(call):
            tiling = self._tile(call)
            largest = max((size for _, _, size, _ in self._session.layouts), default=0)
            report = launching.launch(self._kernel(typing_of(call, column), tiling.key), call, tiling, largest)
        else:
            tiling, report = _NO_TILING, Report(self._kernel_path.stem, self._source.target, 0, 0, [])
        outputs = launching.results(call)
        return OperatorRun(outputs, report, tiling.fields, tiling.key, tiling.blocks, tiling.workspace)

    def _optimise(self) -> None:
        """For the kernels of later calls."""
        self._source, self._kernels = self._source._replace(optimised=True), {}

    def _tile(self, call: OperatorCall) -> TilingResult:
        try:
            return tile(self._session, call)
        except KernelError as error:
            given = [f"{tensor.label} is {tensor.dtype}{list(tensor.shape or ())}" for tensor in call.tensors[:12]]
            error.diagnostics[0].notes += [listing(given)] if given else []
            raise

    def _kernel(self, typing: Typing, key: int) -> OperatorKernel:
        if (variant := (typing, key)) not in self._kernels:
            layouts = self._session.layouts
            self._kernels[variant] = build_kernel(self._source, self._definition, layouts, *variant, self._auto_sync)
        return self._kernels[variant]

    def _for_editor(self) -> tuple[tuple[str, ...], str]:
        """The options of the kernel's build, and the text that comes before it."""
        return self._source.options, typical_prelude(self._source, self._definition, self._session.layouts)

    def __repr__(self) -> str:
        return f"<operator {signature(self._definition)} for {self._source.target}>"


def _chosen(known: dict[str, OperatorDefinition], name: str | None, project: Project) -> OperatorDefinition:
    folder = display_path(str(project.host))
    if not known:
        raise refusal(f"{folder} defines no operator", "derive a class from ops::OpDef, and register it with OP_ADD")
    if name is None and len(known) > 1:
        raise refusal(f"{folder} defines {listing(known)}", f"choose one, as in name={next(iter(known))!r}")
    if name is not None and (not isinstance(name, str) or name not in known):
        raise refusal(
            f"{folder} has no operator {brief(name)}.{suggestion(str(name), known)}", f"it has {listing(known)}"
        )
    definition = known[name or next(iter(known))]
    if definition.communicates:
        raise Fault("unsupported", f"{definition.name} communicates with other devices", "only one device is modelled")
    return definition


@_at_users_line
def operator(
    folder: PathLike,
    target: str = "dav-c220",
    include: PathLike | Iterable[PathLike] | None = None,
    define: Mapping[str, object] | None = None,
    *,
    toolkit: PathLike | None = None,
    auto_sync: bool | None = None,
    name: str | None = None,
) -> Operator:
    """Builds the host side of a folder with op_host/ and op_kernel/. The kernel is built when it is called."""
    check_placement("mix", target)
    project = Project(checked_path(folder, "the folder"))
    if not isinstance(auto_sync, bool | None):
        raise refusal(f"auto_sync is {brief(auto_sync)}", "pass True or False, or leave it out")
    options = (*include_options(include), *define_options(define))
    found = find_toolkit(None if toolkit is None else checked_path(toolkit, "the toolkit"))
    return Operator(project, Source(find_compiler(), project.folder, target, options, found), name, auto_sync)
