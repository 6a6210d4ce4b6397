"""What clangd needs to complete and check a kernel with stock clang."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.frontend import ACCEPTED_SYNTAX
from cceinterp._cxx.build.header import INCLUDE, core_macros, header, qualifier
from cceinterp._cxx.build.toolkit import Toolkit
from cceinterp._diagnostics.whole_file import whole_file
from cceinterp._spec.loader import load_target
from cceinterp._spec.model import INTEGER_TYPES, Intrinsic, Operand, Target

# In HIP mode clang parses kernel<<<...>>>(...), and with --hipstdpar a kernel may call any function.
_LAUNCH_SYNTAX = ("-xhip", "--offload-host-only", "-nogpuinc", "-nogpulib", "-Xclang", "--hipstdpar", "-U__HIP__")
_QUIET = ("-Wno-macro-redefined", "-Wno-unknown-attributes", "-Wno-compound-token-split-by-macro")
_ANY_ARGUMENTS = re.compile(r"^template <class\.\.\. A> __CCE_HIDDEN (\w+) (\w+)\(A\.\.\. a\) .*$", re.MULTILINE)
_GM = re.compile(r"^#define __gm__ .*", re.MULTILINE)


def _parameter(operand: Operand) -> tuple[str, str]:
    """Its declaration, and a template parameter. With those, nothing is converted, so the best overload is plain."""
    if operand.type == "pointer" and len(operand.spaces) == 1 and not operand.integer:
        return f"{qualifier(operand.spaces[0])} {operand.name}_t *{operand.name}", f"class {operand.name}_t"
    return f"{operand.name}_t {operand.name}", f"class {operand.name}_t"


def _documentation(intrinsic: Intrinsic, form: Sequence[Operand]) -> Iterator[str]:
    yield f"{intrinsic.doc} Runs on PIPE_{intrinsic.pipe}."
    for operand in form:
        limits = operand.range or (INTEGER_TYPES.get(operand.type) if operand.type in ("u8", "u16") else None)
        facts = operand.doc, operand.unit and f"in {operand.unit}", operand.enum, limits and "{} to {}".format(*limits)
        if any(facts):
            yield f"@param {operand.name} {'; '.join(fact for fact in facts if fact)}"


def _prototypes(target: Target, result: str, name: str) -> Iterator[str]:
    """The overloads with their parameters' names. A call that fits none of them draws a warning."""
    intrinsic = target.intrinsics.get(name)
    declared = set()
    for form in intrinsic.forms if intrinsic else ():
        parameters, types = zip(*map(_parameter, form), strict=True) if form else ((), ("class = void",))
        if intrinsic and (shape := tuple(re.sub(r"\b\w+_t |\w+$", "", each) for each in parameters)) not in declared:
            declared.add(shape)
            yield from (f"/// {line}" for line in _documentation(intrinsic, form))
            yield f"template <{', '.join(types)}> {result} {name}({', '.join(parameters)});"
    problem = "no overload takes these arguments" if intrinsic else f"{target.name} does not have this"
    warning = f' __attribute__((diagnose_if(true, "{problem}: see `cceinterp isa {name}`", "warning")))'
    yield f"template <class... A> {result} {name}(A...){warning * bool(declared or not intrinsic)};"


def _editor_header(target: Target) -> str:
    """Without an address space for GM, host code can pass its pointers to a launch."""
    text = _ANY_ARGUMENTS.sub(lambda match: "\n".join(_prototypes(target, *match.groups())), header(target))
    own = INCLUDE.joinpath("cce_editor.h").read_text(encoding="utf-8")
    return f"{_GM.sub('#define __gm__', text)}\n{own}"


def _folder() -> Path:
    """Beside the builds, which are dropped when no run has used them for a while."""
    (folder := builds.root().with_name("editor")).mkdir(exist_ok=True)
    return folder


def included(name: str, text: str) -> tuple[str, str]:
    """The flags that put `text` before a source."""
    with whole_file(path := str(_folder() / f"{name}.h"), "w", "utf-8") as stream:
        stream.write(text)
    return "-include", path


class _EditorsToolkit(Toolkit):
    @cached_property
    def _prepared(self) -> Path:
        if not (folder := _folder() / builds.digest(self.key, builds.recipe(__name__))).is_dir():
            with builds.scratch() as draft:
                self._prepare(draft)
                draft.rename(folder)
        return folder

    def _rewritten(self, name: str, text: str) -> str:
        """Matmul and the threads' maths have overloads that differ only in __gm__."""
        text = super()._rewritten(name, text).replace("const __gm__ TCubeTiling", "const volatile TCubeTiling")
        return text.replace("__gm__", "volatile") if name.startswith("math_functions") else text


def editor_flags(target: str, core: str, toolkit: Toolkit | None) -> list[str]:
    macros = (f"-D{name}={value}" for name, value in (core_macros(target, core) | {"__NPU_DEVICE__": 1}).items())
    library = _EditorsToolkit(toolkit.root).options if toolkit else ()
    built_in = included(target, _editor_header(load_target(target)))
    return [*_LAUNCH_SYNTAX, *_QUIET, *ACCEPTED_SYNTAX, *macros, *built_in, *library, f"-idirafter{INCLUDE}"]
