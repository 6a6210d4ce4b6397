"""Two arrays, and the elements in which they differ."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cceinterp._memory.dtypes import Array


def as_numpy_numbers(array: Array) -> Array:
    """bfloat16 and the 8-bit floats, which NumPy cannot compare, as float32."""
    return array.astype(np.float32) if "float" in array.dtype.name and array.dtype.type.__module__ != "numpy" else array


@dataclass
class Comparison:
    array: Array  # what was got, over the memory that the kernel wrote
    want: Array  # of the same shape
    rtol: float
    atol: float
    equal_nan: bool

    def close(self, got: Array, want: Array) -> Array:
        return np.asarray(np.isclose(got, want, self.rtol, self.atol, self.equal_nan))

    @cached_property
    def got(self) -> Array:
        return as_numpy_numbers(self.array)

    @cached_property
    def wrong(self) -> Array:
        return ~self.close(self.got, self.want)

    @cached_property
    def flat(self) -> Array:
        """The indices of the wrong elements."""
        return np.flatnonzero(self.wrong)

    @cached_property
    def pairs(self) -> tuple[Array, Array]:
        """The wrong elements, and what they should be."""
        return self.got[self.wrong].astype(np.float64), self.want[self.wrong].astype(np.float64)
