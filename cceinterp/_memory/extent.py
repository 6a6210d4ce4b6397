"""The bounds of a pointer that stands for a tensor."""

from typing import NamedTuple


class Extent(NamedTuple):
    """The addresses that a pointer may reach, where that is less than its buffer."""

    start: int
    end: int
    label: str
