"""Readies instrumented IR for the optimiser, for kernels whose scalar loops run long.

Every access to device memory is a call by then, so none can be lost. The promises that would let the optimiser change
what a faulty kernel does are taken out.
"""

from __future__ import annotations

import re

_PROMISES = re.compile(
    r" (?:noinline|optnone|mustprogress|noundef|nonnull|inbounds|nsw|nuw"
    r"|dereferenceable(?:_or_null)? ?\( ?\d+ ?\))(?= )"
)
# Optimising the library takes long and gains little, except for the methods of its tensors.
_OF_THE_LIBRARY = re.compile(r"define [^@]*@_ZNK?7AscendC(?!\d+(?:Local|Global)Tensor)")
# A call is inlined only if its pointer has the type of the parameter.
_DEVICE_LOAD = re.compile(r"  (\S+) = call ptr @__cce_load\((ptr addrspace.*)(, i64 \d+, i32 \d+\))")
_CAST_LOAD = r"  \1.at = addrspacecast \2 to ptr\n  \1 = call ptr @__cce_load(ptr \1.at\3"


def for_the_optimiser(code: str) -> str:
    """It can no longer be debugged."""
    return "\n".join(_relaxed(line) for line in code.split("\n") if not line.startswith("  call void @__cce_declare("))


def _relaxed(line: str) -> str:
    if line.startswith("@"):  # a variable, which may be a string
        return line
    line = _DEVICE_LOAD.sub(_CAST_LOAD, _PROMISES.sub("", line))
    return f"{line.removesuffix('{')}noinline optnone {{" if _OF_THE_LIBRARY.match(line) else line
