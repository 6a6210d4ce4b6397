"""What the Ascend C library does on purpose, though it would be a mistake in a kernel."""

from __future__ import annotations

from cceinterp._diagnostics.sites import LibraryCall
from cceinterp._diagnostics.sources import Stack


def _functions(stack: Stack) -> list[str]:
    """Those of the library that are active, innermost first."""
    return [frame.function for frame in stack[0].folded] if stack and isinstance(stack[0], LibraryCall) else []


def cuts_packed_words(stack: Stack) -> bool:
    """With a LoadData3DParamsV2Pro, it shifts each field out of a 64-bit word and lets C cut off the rest."""
    return any(function.startswith("LoadData3DV2") for function in _functions(stack)[:1])
