"""C++ sources with their own `main`, as the command line names them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx.build.compiler import find_compiler
from cceinterp._cxx.build.source import Source
from cceinterp._cxx.build.toolkit import find_toolkit
from cceinterp._cxx.hostpass.build import Linking, build
from cceinterp._cxx.runtime.calls import CALLS
from cceinterp._cxx.runtime.serving import NOT_MODELLED, run_main
from cceinterp._diagnostics.finding import Diagnostic, KernelError, listing
from cceinterp._diagnostics.sites import Site, SourceLocation
from cceinterp._diagnostics.sources import source_line

_RUNTIMES = re.compile(
    r"(?:undeclared identifier|unknown type name|no member named) '((?:acl|rts?[A-Z]|ACL_|RT_|Hccl)\w*)'"
    r"|'((?:acl|aclnn\w*|runtime|hccl|opdev)/[\w/.]+|aclnn_\w+\.h)' file not found"
)
_LINES_SEARCHED = 40
_ACLNN = re.compile(r"aclnn|acl_op|acl(?:op|Op|Tensor|CreateTensor)")
HOW_TO_RUN_OPERATOR = "call the operator from Python, with ci.operator(FOLDER): see docs/operators.md"


class WholeProgram(NamedTuple):
    sources: Sequence[Path]
    library: Sequence[Path]  # the sources in folders
    target: str
    options: tuple[str, ...]  # -I and -D
    linking: Linking
    toolkit: str | None
    auto_sync: bool | None
    core: str | None

    def run(self, arguments: Sequence[str], show: Callable[[Diagnostic], None], has_input: bool) -> int:
        """Builds it as it is now, and gives the exit status of its `main`."""
        try:
            compiler, toolkit = find_compiler(), find_toolkit(self.toolkit)

            def sources(paths: Sequence[Path]) -> Iterator[Source]:
                return (Source(compiler, path, self.target, self.options, toolkit) for path in paths)

            # The toolkit's tiling library is linked anyway, and needs flags of its own.
            library = [path for path in self.library if not (toolkit and toolkit.holds(str(path.resolve())))]
            executable = build(
                [*sources(self.sources)],
                [*sources(library if self.sources else self.library)],
                self.linking,
                self.auto_sync,
                self.core,
            )
            return run_main(executable, arguments, show, has_input)
        except KernelError as error:
            for diagnostic in error.diagnostics:
                if diagnostic.code == "compile":
                    _for_the_command_line(diagnostic)
                if "no main function" in diagnostic.message and any("op_host" in p.parts for p in self.library):
                    diagnostic.hint = HOW_TO_RUN_OPERATOR
            raise


def _for_the_command_line(diagnostic: Diagnostic) -> None:
    """No line of Python asked for this build, and what our stand-ins lack is not the user's mistake."""
    diagnostic.sites[:] = [site for site in diagnostic.sites if site.intrinsic != "ci.compile"]
    if re.search(r"'(?:c?std\w+|iostream|fstream|vector|string|algorithm|map)' file not found", diagnostic.message):
        diagnostic.hint = "this clang finds no C++ library: install one (such as g++'s), or set CCEINTERP_CLANG=zig"
    misspelt = re.search("did you mean '(?!acl|ACL|rt)", diagnostic.message)  # one of the user's own names
    if (match := _RUNTIMES.search(diagnostic.message)) and not misspelt:
        names = [match[1] or match[2]]
        if "unknown type" in diagnostic.message and (call := _next_lacking_call(diagnostic.sites[0])):
            names.append(call.intrinsic)
            diagnostic.sites.append(call)
        guess = re.search(r"did you mean '(\w+)'", diagnostic.message)
        diagnostic.notes = [f"the nearest name that is modelled is {guess[1]}"] if guess else []
        diagnostic.message = f"{listing(names)} {'is' if len(names) == 1 else 'are'} not modelled"
        diagnostic.code, diagnostic.hint = "unsupported", NOT_MODELLED
        if any(map(_ACLNN.match, (name.rpartition("acl/")[2] for name in names))):
            diagnostic.hint = f"in place of this test program, {HOW_TO_RUN_OPERATOR}"


def _next_lacking_call(declaration: Site) -> Site | None:
    """The compiler says nothing of a call whose argument has an unknown type."""
    for line in range(declaration.line, declaration.line + _LINES_SEARCHED):
        for call in re.finditer(r"\b(acl(?!Float)\w+)\(", source_line(declaration.file, line).partition("//")[0]):
            if call[1] not in CALLS:
                where = SourceLocation(declaration.file, line, "", *call.span(1))
                return Site(where.file, line, call[1], "", "", stack=(where,))
    return None
