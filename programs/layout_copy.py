"""The layout-typed DataCopy of dav-3510: two tensors with traits, and no other argument, for each of its paths."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import EVENT_ID0, PIPE_ALL, float32, half


def global_tensor(pointer: ci.Pointer, layout: Any) -> GlobalTensor:
    trait = MakeTensorTrait[pointer.dtype, TPosition.GM](layout)
    tensor = GlobalTensor[type(trait)]()
    tensor.SetGlobalBuffer(pointer)
    tensor.SetTensorTrait(trait)
    return tensor


def local_tensor(dtype: Any, position: TPosition, layout: Any, count: int) -> LocalTensor:
    trait = MakeTensorTrait[dtype, position](layout)
    tensor = LocalTensor[type(trait)](position, 0, count)
    tensor.SetTensorTrait(trait)
    return tensor


@ci.kernel(core="cube", target="dav-3510")
def to_l1(x: ci.Pointer, in_gm: Any, position: TPosition, in_l1: Any, seen: list[NDArray[Any]]) -> None:
    dst = local_tensor(x.dtype, position, in_l1, 16384)
    DataCopy(dst, global_tensor(x, in_gm))
    PipeBarrier[PIPE_ALL]()
    seen.append(ci.peek(dst.GetPhyAddr(), dst.GetSize()))  # no instruction leads from L1 back to GM


@ci.kernel(core="cube", target="dav-3510")
def to_table(x: ci.Pointer, in_l1: Any, position: TPosition, in_table: Any, seen: list[NDArray[Any]]) -> None:
    staged, table = local_tensor(x.dtype, TPosition.C1, in_l1, 512), local_tensor(x.dtype, position, in_table, 512)
    event = HardEvent.MTE2_MTE1 if position is TPosition.C2 else HardEvent.MTE2_FIX
    DataCopy(staged, global_tensor(x, in_l1))
    SetFlag[event](EVENT_ID0)
    WaitFlag[event](EVENT_ID0)
    DataCopy(table, staged)
    PipeBarrier[PIPE_ALL]()
    seen.append(ci.peek(table.GetPhyAddr(), table.GetSize()))


def spaced_rows(rows: int, columns: int, pitch: int) -> Any:
    return MakeLayout(MakeShape((1, rows), (1, columns)), MakeStride((0, pitch), (0, 1)))


def spaced_fractals(rows: int, columns: int, pitch: int) -> Any:
    """NZ of half, with `pitch` elements from each fractal to the next."""
    return MakeLayout(
        MakeShape((16, rows // 16), (16, columns // 16)), MakeStride((16, pitch), (1, rows // 16 * pitch))
    )


def show(path: str, kernel: ci.Kernel, x: NDArray[Any], *how: Any, expected: NDArray[Any], pitch: int = 0) -> None:
    """Checks that the destination holds the rows of `expected`, `pitch` elements apart or else back to back."""
    seen: list[NDArray[Any]] = []
    kernel[1](np.ascontiguousarray(x), *how, seen)
    rows, length = np.atleast_2d(expected).shape
    found = seen[0][: rows * (pitch or length)].reshape(rows, -1)[:, :length]
    np.testing.assert_array_equal(np.frombuffer(found.tobytes(), np.uint8), np.frombuffer(expected.tobytes(), np.uint8))
    print(f"{path}: {expected.nbytes:,} bytes match")


def main() -> None:
    random = np.random.default_rng(0)
    a = random.uniform(-2, 2, (128, 64)).astype(np.float16)
    nz = ci.layouts.to_nz(a)
    by_rows, by_columns = MakeRowMajorLayout[half](128, 64), MakeColumnMajorLayout[half](128, 64)
    fractals = MakeNZLayout[half](128, 64)
    show("GM to A1, row-major to NZ", to_l1, a, by_rows, TPosition.A1, fractals, expected=nz)
    show("GM to B1, column-major to NZ", to_l1, a.T, by_columns, TPosition.B1, fractals, expected=nz)
    show("GM to A1, NZ to NZ", to_l1, nz, fractals, TPosition.A1, fractals, expected=nz)
    how = spaced_fractals(64, 64, 512), TPosition.B1, spaced_fractals(64, 64, 768)
    show("GM to B1, every other fractal", to_l1, nz, *how, expected=nz.reshape(-1, 256)[::2], pitch=768)
    show("GM to C1, ND to ND", to_l1, a, by_rows, TPosition.C1, by_rows, expected=a)
    how = spaced_rows(128, 16, 64), TPosition.C1, spaced_rows(128, 16, 32)
    show("GM to C1, 16 columns of each row", to_l1, a, *how, expected=a[:, :16], pitch=32)

    bias, scales = random.uniform(-2, 2, (4, 128)).astype(np.float32), random.integers(0, 2**32, (4, 128), np.uint32)
    whole = MakeRowMajorLayout[float32](4, 128)
    for values, table in ((bias, TPosition.C2), (scales, TPosition.C2PIPE2GM)):
        show(f"C1 to {table.name}", to_table, values, whole, table, whole, expected=values)
        how = spaced_rows(4, 32, 128), table, spaced_rows(4, 32, 64)
        show(f"C1 to {table.name}, 32 columns of each row", to_table, values, *how, expected=values[:, :32], pitch=64)


if __name__ == "__main__":
    main()
