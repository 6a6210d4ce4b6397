"""How many blocks and threads there are."""

from __future__ import annotations

from math import prod
from typing import Any, NamedTuple

from cceinterp._cxx.wire import MAX_THREADS
from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._memory.dtypes import as_integer

Shape = tuple[int, ...]  # x, y and z
_MAX_BLOCKS = 65535


class Grid(NamedTuple):
    """Of the launch of a SIMT kernel."""

    blocks: Shape
    threads: Shape
    ub_bytes: int | None = None  # the size of its `extern __ubuf__` array; in Launch.sync it includes the static arrays


def coordinates(number: int, shape: Shape) -> Shape:
    return number % shape[0], number // shape[0] % shape[1], number // shape[0] // shape[1]


def thread_name(number: int, shape: Shape) -> str:
    place = coordinates(number, shape)
    return f"thread {place if shape[2] > 1 else place[:2] if shape[1] > 1 else number}"


def grid_of(name: str, given: Any) -> Grid:
    """From what stands in the brackets of `kernel[blocks, threads]` or `kernel[blocks, threads, ub_bytes]`."""
    hint = f"launch it as {name}[blocks, threads](...); each is a count, or a tuple of up to three"
    shapes = [_shape(each) for each in given] if isinstance(given, tuple) else []
    if len(shapes) not in (2, 3) or not all(shapes):
        raise Fault("operand", f"{name} is a SIMT kernel, and {brief(given)} is not its blocks and threads", hint)
    if not 0 < (blocks := prod(shapes[0])) <= _MAX_BLOCKS:
        message = f"{name} is launched with {blocks:,} blocks, and a grid has 1 to {_MAX_BLOCKS:,}"
        raise Fault("operand", message, "let each thread loop over several elements")
    return Grid(shapes[0], shapes[1], prod(shapes[2]) if shapes[2:] else None)


def _shape(given: Any) -> Shape:
    """Empty if it is none."""
    counts = [as_integer(count) for count in (given if isinstance(given, tuple) else (given,))]
    valid = [count for count in counts if count is not None and count >= 0]
    return (*valid, 1, 1)[:3] if 0 < len(valid) == len(counts) <= 3 else ()


def check_threads(shape: Shape, bound: int) -> None:
    if not 0 < (count := prod(shape)) <= MAX_THREADS:
        message = f"{count:,} threads are started, and a block has 1 to {MAX_THREADS:,}"
        raise Fault("operand", message, "let each thread loop over several elements" if count else "skip the call")
    if count > bound:
        message = f"{count:,} threads are started, but the function is compiled for at most {bound:,}"
        raise Fault("operand", message, f"mark it __launch_bounds__({count}), or start fewer")
