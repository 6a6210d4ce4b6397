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
from cceinterp._cxx.runtime.serving import NOT_MODELLED, run_main
from cceinterp._diagnostics.finding import Diagnostic, KernelError

_RUNTIMES = re.compile(
    r"(?:undeclared identifier|unknown type name|no member named) '((?:acl|rts?[A-Z]|ACL_|RT_|Hccl)\w*)'"
    r"|'((?:acl|aclnn\w*|runtime|hccl|opdev)/[\w/.]+|aclnn_\w+\.h)' file not found"
)


class WholeProgram(NamedTuple):
    sources: Sequence[Path]
    library: Sequence[Path]  # the sources in folders
    target: str
    options: tuple[str, ...]  # -I and -D
    linking: Linking
    toolkit: str | None
    auto_sync: bool | None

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
            )
            return run_main(executable, arguments, show, has_input)
        except KernelError as error:
            for diagnostic in error.diagnostics:
                if diagnostic.code == "compile":
                    _for_the_command_line(diagnostic)
            raise


def _for_the_command_line(diagnostic: Diagnostic) -> None:
    """No line of Python asked for this build, and what our stand-ins lack is not the user's mistake."""
    diagnostic.sites[:] = [site for site in diagnostic.sites if site.intrinsic != "ci.compile"]
    if re.search(r"'(?:c?std\w+|iostream|fstream|vector|string|algorithm|map)' file not found", diagnostic.message):
        diagnostic.hint = "this clang finds no C++ library: install one (such as g++'s), or set CCEINTERP_CLANG=zig"
    if (match := _RUNTIMES.search(diagnostic.message)) and not re.search(
        "did you mean '(?!acl|ACL|rt)", diagnostic.message
    ):
        diagnostic.code, diagnostic.hint, diagnostic.notes = "unsupported", NOT_MODELLED, []
        diagnostic.message = f"{match[1]} is not modelled" if match[1] else f"the calls in {match[2]} are not modelled"
