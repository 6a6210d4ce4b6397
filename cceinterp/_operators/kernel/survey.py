"""What a kernel's source says of its tiling, keys and cores. The vendor's build too reads it from preprocessed text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.header import core_macros
from cceinterp._cxx.build.source import Files, Source
from cceinterp._spec.index import TARGETS

_LITERAL = re.compile(r"[\s(]*(0[xX][\da-fA-F']+|0[bB][01']+|\d[\d']*)[uUlL]*[\s)]*")
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_USES_CUBE = re.compile(
    r"\b(?:Matmul(?:Impl|Type\w*|Client)?|REGIST_\w+|Mmad\w*|mad(?:_\w+)?|LoadData\w*|Fixpipe|Gemm|Conv[23][dD]\w*|TSCM"
    r"|asc_mmad\w*|\w*cbuf\w*|\w*_l1\w*\s*\(|\w*l12\w*|__c[abc]__|__cube__|__mix__|AIC|ASCEND_IS_AIC"
    r"|(?:TPosition|QuePosition)\s*::\s*(?:[ABC][12]|CO[12]))(?!\w)"
)
# By the end of a name in KernelMetaType.
_KINDS = {"AIV_ONLY": "vector", "AIV_1_0": "vector", "AIC_ONLY": "cube", "AIC_1_0": "cube", "1_1": "pair", "1_2": "mix"}


def integer(text: str) -> int | None:
    """The value of a literal."""
    if match := _LITERAL.fullmatch({"true": "1", "false": "0"}.get(text, text)):
        digits = match[1].replace("'", "")
        return (
            int(digits, 8)
            if re.fullmatch("0[0-7]+", digits)
            else int(digits.lstrip("0") or "0")
            if digits.isdigit()
            else int(digits, 0)
        )
    return None


def uses(name: str, code: str) -> Iterator[tuple[str, list[str]]]:
    """Each use of a macro whose name matches, with its arguments."""
    for match in re.finditer(rf"\b({name})\s*\(", code):
        arguments, start, depth = [], match.end(), 0
        for mark in re.compile("[(),]").finditer(code, start):
            if depth == 0 and mark[0] != "(":
                arguments.append(code[start : mark.start()].strip())
                start = mark.end()
            depth += {"(": 1, ")": -1}.get(mark[0], 0)
            if depth < 0:
                break
        yield match[1], [argument for argument in arguments if argument]


def kind_named(name: str) -> str | None:
    return next((kind for end, kind in _KINDS.items() if name.endswith(end)), None)


class Survey:
    """The toolkit's headers are left empty, so its macros stay as the kernel spells them."""

    def __init__(self, source: Source, macros: Path) -> None:
        self._files = files = Files(source)
        cores = ["coupled"] if TARGETS[source.target] else ["vector", *["cube"] * (b"__DAV_" in files.code)]
        with builds.scratch() as directory:
            for name in files.from_toolkit:
                if not Path(name).is_absolute() and ".." not in name:
                    (stub := directory / name).parent.mkdir(parents=True, exist_ok=True)
                    stub.touch()
            options = (
                "-E",
                "-P",
                "-w",
                "-std=c++17",
                "-include",
                str(macros),
                f"-I{directory}",
                *source.device_options,
            )
            predefined = ([f"-D{name}={n}" for name, n in core_macros(source.target, core).items()] for core in cores)
            results = [
                source.compiler.run(*options, *more, "-xc++", source.path, cxx=True, directory=directory)
                for more in predefined
            ]
        self.is_whole = not any(result.returncode for result in results)
        self.code = _STRING.sub('""', b"".join(result.stdout for result in results).decode("latin-1"))

    @property
    def keys(self) -> set[int] | None:
        """Those that have a branch, or None if that cannot be told."""
        found = {integer(key) for _, keys in uses("TILING_KEY_(?:IS|LIST)", self.code) for key in keys}
        if None in found or not self.is_whole or (not found and b"TILING_KEY_VAR" in self._files.code):
            return None
        return {key for key in found if key is not None}

    @property
    def own_struct(self) -> str | None:
        """The default struct of a kernel that declares its tiling data in plain C++; "" if it has no default."""
        default = next((", ".join(arguments) for _, arguments in uses("REGISTER_TILING_DEFAULT", self.code)), None)
        return default or ("" if "REGISTER_NONE_TILING" in self.code else None)

    def stated_kind(self, key: int) -> str | None:
        stated = [named[-1] for _, named in uses("KERNEL_TASK_TYPE", self.code) if named and integer(named[0]) == key]
        stated += [named[0] for _, named in uses("KERNEL_TASK_TYPE_DEFAULT", self.code) if named]
        return kind_named(stated[0]) if stated else None

    @property
    def may_use_cube(self) -> bool:
        """If not, the build for the cube core, which would only show that, can be spared."""
        headers = " ".join(self._files.from_toolkit)
        return bool(_USES_CUBE.search(self.code) or re.search("conv|tensor_api", headers)) or not self.is_whole
