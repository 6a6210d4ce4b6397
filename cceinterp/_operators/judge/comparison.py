"""Compares an operator's outputs with the reference's."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import brief, plural
from cceinterp._memory.dtypes import Array
from cceinterp._operators.judge.reference import is_tensor

_PIECE = 1 << 20  # elements at a time, so that comparing needs little memory


def _as_array(tensor: Any) -> Array:
    if hasattr(tensor, "detach"):  # PyTorch cannot hand bfloat16 to NumPy
        tensor = tensor.detach().float() if "bfloat16" in str(tensor.dtype) else tensor.detach()
    return np.asarray(tensor)


def _differing(got: Array, want: Array, atol: float, rtol: float) -> Array:
    """Integers have to be equal."""
    if got.dtype.kind in "biu" and want.dtype.kind in "biu":
        return got != want
    wide = np.complex128 if "c" in (got.dtype.kind, want.dtype.kind) else np.float64
    with np.errstate(all="ignore"):
        return ~np.isclose(got.astype(wide), want.astype(wide), rtol, atol, equal_nan=True)


def _one_difference(got: Array, want: Array, atol: float, rtol: float) -> str:
    if got.squeeze().shape != want.squeeze().shape:
        return f"the shape is {got.shape}, not {want.shape}"
    got = got.reshape(want.shape)
    wrong, flat = np.empty(got.size, bool), (got.reshape(-1), want.reshape(-1))
    for start in range(0, got.size, _PIECE):
        piece = slice(start, start + _PIECE)
        wrong[piece] = _differing(flat[0][piece], flat[1][piece], atol, rtol)
    if not wrong.any():
        return ""
    first = np.unravel_index(wrong.argmax(), got.shape)
    example = f"[{', '.join(map(str, first))}] is {got[first]!s}, not {want[first]!s}"
    return f"{np.count_nonzero(wrong):,} of {plural(got.size, 'element')} wrong; {example}"


def difference(got: list[Any], want: list[Any], atol: float, rtol: float) -> str:
    """The first way in which they differ, or nothing. Outputs beyond the reference's are not compared."""
    if len(got) < len(want):
        return f"the operator gives {plural(len(got), 'output')}, and the reference {len(want)}"
    for number, (ours, theirs) in enumerate(zip(got, want, strict=False)):
        if not (is_tensor(ours) or isinstance(ours, np.generic)):
            return f"output {number} is {brief(ours)}, not a tensor"
        if text := _one_difference(_as_array(ours), _as_array(theirs), atol, rtol):
            return f"output {number}: {text}" if len(want) > 1 else text
    return ""
