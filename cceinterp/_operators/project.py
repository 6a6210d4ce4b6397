"""Where the parts of an operator project lie."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cceinterp._cxx.errors import refusal
from cceinterp._diagnostics.finding import listing
from cceinterp._diagnostics.sources import display_path
from cceinterp._operators.definition import OperatorDefinition

_SUFFIXES = (".cpp", ".cc", ".cxx", ".asc", ".cce")
_NOT_ITS_OWN = {"op_api", "tests", "test", "ut", "build", "build_out"}  # op_api calls the operator through aclnn
_SHARED_KERNELS = ("common/inc/op_kernel", "common/include/op_kernel", "common/include/kernel", "common/op_kernel")
_SHARED_HEADERS = ("common/include", "common/inc", "common/include/op_host", "common/inc/op_host", "common/op_host")
_ARCHITECTURE = re.compile(r"arch(\d\d)(?!\d)")
_ARCHITECTURES = {"dav-c220": ("22", "32"), "dav-m200": ("20",), "dav-3510": ("35",)}
_LEVELS_UP = 4


def _sources(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _NOT_ITS_OWN and not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if name.lower().endswith(_SUFFIXES) and name[0] != ".")


def _squashed(name: str) -> str:
    return name.replace("_", "").lower()


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder, self.host, self.kernel = folder, folder / "op_host", folder / "op_kernel"
        if not os.path.isdir(folder):
            raise refusal(f"{folder} is not a folder", "a relative path starts from the working directory")
        self._host_sources = [path for path in _sources(self.host) if not path.name.startswith(("aclnn_", "fallback_"))]
        self.kernel_sources = list(_sources(self.kernel))
        for part, sources in ((self.host, self._host_sources), (self.kernel, self.kernel_sources)):
            if not sources:
                message = f"there is no C++ source in {display_path(str(part))}"
                raise refusal(message, "name the folder that holds op_host/ and op_kernel/")
        # In one of the vendor's libraries, operators share the code in a common/ above them.
        above = Path(os.path.normpath(folder)).parents
        self._above = [path for path in above[:_LEVELS_UP] if any(map(os.path.isdir, self._shared(path)))]

    @staticmethod
    def _shared(folder: Path) -> list[Path]:
        return [folder / name for name in (*_SHARED_HEADERS, *_SHARED_KERNELS)]

    def include_options(self, side: Path) -> tuple[str, ...]:
        own = [side, self.folder, self.kernel] + ([] if side == self.kernel else [self.folder / "op_graph"])
        shared = [path for folder in self._above for path in (*self._shared(folder), folder / "common", folder)]
        return tuple(f"-I{path}" for path in dict.fromkeys(own + shared) if os.path.isdir(path))

    def host_sources(self, target: str) -> tuple[list[Path], list[Path]]:
        """Those to build, and those that are named for other chips."""
        named = {path: _ARCHITECTURE.findall(str(path.relative_to(self.host))) for path in self._host_sources}
        own = [path for path, found in named.items() if not found or found[0] in _ARCHITECTURES[target]]
        return own or list(named), [path for path in named if own and path not in own]

    def sources_beside(self, headers: set[Path]) -> Iterator[Path]:
        """Those that go with shared headers, by name."""
        folders = {path.parent for path in headers if any(map(path.is_relative_to, self._above))}
        shared = (path for folder in self._above for path in _sources(folder / "common" / "src"))
        stems = {path.stem for path in headers}
        beside = (path for folder in folders if "op_kernel" not in folder.parts for path in folder.glob("*.cpp"))
        return (path for path in (*shared, *beside) if path.stem in stems)

    def installed_header(self, name: str) -> Path | None:
        """A library installs the kernels of its operators side by side, so they include each other's as ../NAME/..."""
        owner, _, rest = re.sub(r"^(\.\./)+", "", name).partition("/")
        for folder in self._above if rest and owner.isidentifier() else ():
            kernels = (
                path for depth in ("", "*/", "*/*/") for path in sorted(folder.glob(f"{depth}{owner}/op_kernel"))
            )
            shared = [folder / name for name in _SHARED_KERNELS] if owner in ("inc", "common") else []
            if found := next((path / rest for path in (*kernels, *shared) if os.path.isfile(path / rest)), None):
                return found
        return None

    def kernel_source(self, definition: OperatorDefinition) -> Path:
        """The file that the definition names, or that is named after the operator, or that has its function."""
        wanted = _squashed(definition.kernel_file or definition.name)
        if named := [path for path in self.kernel_sources if _squashed(path.stem) == wanted]:
            return min(named, key=lambda path: len(path.parts))
        kernels = {path: kernel_names(path.read_text(encoding="latin-1")) for path in self.kernel_sources}
        having = [path for path, names in kernels.items() if function_for(definition, names, alone=False)]
        if len(found := having or [path for path, names in kernels.items() if names]) == 1 or len(kernels) == 1:
            return (found or self.kernel_sources)[0]
        files = listing([path.name for path in self.kernel_sources[:8]], "or")
        raise refusal(
            f"it is not clear which of {files} is the kernel of {definition.name}", "name it after the operator"
        )

    @property
    def auto_sync(self) -> bool | None:
        """Off if its build scripts say so."""
        scripts = (folder / "CMakeLists.txt" for folder in (self.folder, self.host, self.kernel))
        text = b"".join(path.read_bytes() for path in scripts if os.path.isfile(path))
        return False if set(re.findall(rb"(?m)^[^#\n]*--cce-auto-sync=(on|off)", text)) == {b"off"} else None


def kernel_names(code: str) -> list[str]:
    return re.findall(r"\b__global__\b[^;{}]*?\bvoid\s+(?:__\w+__\s+)*(\w+)\s*\(", code)


def function_for(definition: OperatorDefinition, names: list[str], alone: bool = True) -> str | None:
    """Of these kernels, the operator's: by its name, or if `alone`, for want of any other."""
    wanted = _squashed(definition.kernel_function or definition.name)
    only = names[0] if alone and len(set(names)) == 1 else None
    return next((name for name in names if _squashed(name) == wanted), only)
