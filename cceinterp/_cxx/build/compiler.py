"""Finds a clang, and runs it."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from cceinterp._cxx.errors import refusal

SETTING = "CCEINTERP_CLANG"
OLDEST = 17  # the first clang with arithmetic on __bf16
_HOW_TO_GET = f"run `pip install ziglang`, or install clang {OLDEST} or later and put it on the PATH or in {SETTING}"


@dataclass(frozen=True)
class Compiler:
    program: str
    banner: str  # its version and its target

    @property
    def is_zig(self) -> bool:
        return _is_zig(self.program)

    @property
    def version(self) -> int:
        match = re.search(r"(Apple )?clang version (\d+)", self.banner)
        return 0 if match is None else int(match[2]) + bool(match[1])  # Apple's numbers trail LLVM's

    @property
    def precompiling(self) -> tuple[str, ...]:
        """Without -c, linker flags in a configuration file, as conda-forge's clang has, would ask for a link too."""
        return "-fpch-instantiate-templates", *["-c"] * (not self.is_zig)

    def run(self, *arguments: str | Path, cxx: bool, directory: Path) -> subprocess.CompletedProcess[bytes]:
        """Only `cxx` gives Zig the C++ headers; a link without it is spared the building of libc++."""
        mode = ("c++" if cxx else "cc", "-mcpu=baseline", "-fno-sanitize=undefined") if self.is_zig else ()
        environment = os.environ | ({"ZIG_LOCAL_CACHE_DIR": str(directory)} if self.is_zig else {})
        command = [self.program, *mode, *map(str, arguments)]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, cwd=directory, env=environment)


def _is_zig(program: str) -> bool:
    return Path(program).name == "zig"


@cache
def _identify(program: str) -> Compiler:
    command = [program, *(["clang"] if _is_zig(program) else []), "--version"]
    try:
        output = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        output = b""
    return Compiler(program, output.decode(errors="replace"))


def _bundled_zig() -> str | None:
    spec = find_spec("ziglang")
    return shutil.which("zig", path=str(Path(spec.origin).parent)) if spec and spec.origin else None


def _candidates() -> Iterator[str | None]:
    yield shutil.which("clang")
    versioned = [path for folder in os.get_exec_path() for path in Path(folder).glob("clang-[0-9][0-9]")]
    yield from (shutil.which(path) for path in sorted(versioned, key=lambda path: path.name, reverse=True))
    yield _bundled_zig()


def find_compiler() -> Compiler:
    """The one in the setting; else `clang`, the newest `clang-NN` or Zig's, whichever is first new enough."""
    if os.name != "posix":
        raise refusal("C++ kernels need a POSIX system", "on Windows, run them under WSL")
    setting = os.environ.get(SETTING)
    programs = _candidates()
    if setting:
        program = (setting == "zig" and _bundled_zig()) or shutil.which(setting)
        if not program or not _identify(os.path.abspath(program)).version:
            problem = "is not clang" if program else "is no program that can be run"
            raise refusal(f"{SETTING} is {shlex.quote(setting)}, which {problem}", _HOW_TO_GET)
        programs = iter([program])
    too_old = []
    for compiler in (_identify(os.path.abspath(program)) for program in programs if program):
        if compiler.version >= OLDEST:
            return compiler
        too_old += [compiler] if compiler.version else []
    if too_old:
        newest = max(too_old, key=lambda compiler: compiler.version)
        message = f"C++ kernels need clang {OLDEST} or later, but {newest.program} is clang {newest.version}"
        raise refusal(message, _HOW_TO_GET)
    raise refusal("C++ kernels need clang, and none was found", _HOW_TO_GET)
