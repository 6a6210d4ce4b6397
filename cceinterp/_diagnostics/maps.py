"""Maps of where two arrays differ."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def marks(wrong: NDArray[Any], height: int, length: int) -> NDArray[Any]:
    """A character for each block of a matrix."""

    def sums(array: NDArray[Any]) -> NDArray[Any]:
        padded = np.pad(array, ((0, -array.shape[0] % height), (0, -array.shape[1] % length)))
        return padded.reshape(-1, height, padded.shape[1] // length, length).sum(axis=(1, 3))

    counts, sizes = sums(wrong), sums(np.ones_like(wrong))
    return np.where(counts == 0, ".", np.where(counts == sizes, "#", "+"))


def legend(unit: str) -> str:
    return f"one mark per {unit}: . equal, + some differ, # all differ"
