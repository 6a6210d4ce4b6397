"""A KernelBench-style reference for this operator. With torch.nn.Module and torch.randn it would work the same."""

import numpy as np
from numpy.typing import NDArray

ROWS, COLUMNS = 4, 32


class Model:
    def __init__(self, columns: int, shift: float) -> None:
        self.weight, self.shift = np.random.rand(columns).astype(np.float32), shift

    def forward(self, x: NDArray[np.float32]) -> NDArray[np.float32]:
        return x * self.weight + self.shift


def get_inputs() -> list[object]:
    return [np.random.rand(ROWS, COLUMNS).astype(np.float32)]


def get_init_inputs() -> list[object]:
    return [COLUMNS, 0.5]
