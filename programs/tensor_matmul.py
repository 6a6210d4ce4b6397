"""C = A @ B + bias on the cube cores of dav-3510, with the Tensor API. The sizes are read from GM at run time.

Scenarios 0 and 1 take row-major A and B, and 2 and 3 their transposes; the even ones are half, the odd ones float.
"""

import argparse
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import PIPE_ALL, PIPE_FIX, PIPE_M, PIPE_MTE1, PIPE_MTE2, float32, half

BASE_M, BASE_N, BASE_K = 128, 128, 64  # one Mmad
STEP_K = 4  # L1 holds this many tiles along K
SINGLE_CORE_M, SINGLE_CORE_N = 256, 128
L1, L0, L0C, L1_BIAS, L0_BIAS = range(5)  # a mutex for each buffer that two pipes share
MOST_ELEMENTS = 1 << 26  # in any one matrix


class MatmulTiling(NamedTuple):
    m: int
    n: int
    k: int
    singleCoreM: int
    singleCoreN: int
    singleCoreK: int


TILING = np.dtype([(name, np.int32) for name in MatmulTiling._fields])


def ceil_div(value: int, unit: int) -> int:
    return -(-value // unit)


@ci.kernel(core="cube", target="dav-3510")
def matmul(x: ci.Pointer, y: ci.Pointer, z: ci.Pointer, bias: ci.Pointer, info: ci.Pointer, scenario: int) -> None:
    InitSocState()
    tiling = MatmulTiling(*(info.field(name)[0] for name in MatmulTiling._fields))
    dtype = float32 if scenario % 2 else half
    in_gm, in_l1 = (NDExtLayoutPtn, NZLayoutPtn) if scenario < 2 else (DNExtLayoutPtn, ZNLayoutPtn)

    # This core's block of C, and the parts of A, B and the bias that make it.
    column_block, row_block = divmod(GetBlockIdx(), ceil_div(tiling.m, tiling.singleCoreM))
    top, left = row_block * tiling.singleCoreM, column_block * tiling.singleCoreN
    m, n, k = min(tiling.m - top, tiling.singleCoreM), min(tiling.n - left, tiling.singleCoreN), tiling.singleCoreK
    gm_a = MakeTensor(MakeMemPtr(x), MakeFrameLayout[in_gm](tiling.m, tiling.k))
    gm_b = MakeTensor(MakeMemPtr(y), MakeFrameLayout[in_gm](tiling.k, tiling.n))
    gm_c = MakeTensor(MakeMemPtr(z), MakeFrameLayout[NDExtLayoutPtn](tiling.m, tiling.n))
    gm_bias = MakeTensor(MakeMemPtr(bias), MakeFrameLayout[NDExtLayoutPtn](1, tiling.n))
    gm_a = gm_a.Slice(MakeCoord(top, 0), MakeShape(m, k))
    gm_b = gm_b.Slice(MakeCoord(0, left), MakeShape(k, n))
    gm_c = gm_c.Slice(MakeCoord(top, left), MakeShape(m, n))
    gm_bias = gm_bias.Slice(MakeCoord(0, left), MakeShape(1, n))

    depth = BASE_K * STEP_K
    l1_a = MakeTensor(LocalArray[Location.L1, dtype](BASE_M * depth), MakeFrameLayout[in_l1, dtype](BASE_M, depth))
    l1_b = MakeTensor(LocalArray[Location.L1, dtype](depth * BASE_N), MakeFrameLayout[in_l1, dtype](depth, BASE_N))
    l1_bias = MakeTensor(LocalArray[Location.L1, float32](BASE_N), MakeFrameLayout[NDExtLayoutPtn](1, BASE_N))
    l0a_array = LocalArray[Location.L0A, dtype](BASE_M * BASE_K)
    l0b_array = LocalArray[Location.L0B, dtype](BASE_K * BASE_N)
    l0c_array = LocalArray[Location.L0C, float32](BASE_M * BASE_N)
    bias_array = LocalArray[Location.BIAS, float32](BASE_N)

    gm_to_l1, l1_to_bt, l0c_to_gm = MakeCopy(CopyGM2L1()), MakeCopy(CopyL12BT()), MakeCopy(CopyL0C2GM())
    l1_to_l0a, l1_to_l0b, mmad = MakeCopy(CopyL12L0A()), MakeCopy(CopyL12L0B()), MakeMmad(MmadOperation())

    for i in range(0, m, BASE_M):
        for j in range(0, n, BASE_N):
            rows, columns = min(m - i, BASE_M), min(n - j, BASE_N)
            l0_c = MakeTensor(l0c_array, MakeFrameLayout[NZLayoutPtn](rows, columns))
            l0_bias = MakeTensor(bias_array, MakeFrameLayout[NDExtLayoutPtn](1, columns))

            Mutex.Lock[PIPE_MTE2](L1_BIAS)
            Copy(gm_to_l1, l1_bias, gm_bias.Slice(MakeCoord(0, j), MakeShape(1, columns)))
            Mutex.Unlock[PIPE_MTE2](L1_BIAS)
            Mutex.Lock[PIPE_MTE1](L1_BIAS)
            Mutex.Lock[PIPE_MTE1](L0_BIAS)
            Copy(l1_to_bt, l0_bias, l1_bias.Slice(MakeCoord(0, 0), MakeShape(1, columns)))
            Mutex.Unlock[PIPE_MTE1](L0_BIAS)
            Mutex.Unlock[PIPE_MTE1](L1_BIAS)

            for p in range(0, k, BASE_K):
                inner, first, last = min(k - p, BASE_K), p == 0, p + BASE_K >= k
                l0_a = MakeTensor(l0a_array, MakeFrameLayout[NZLayoutPtn, dtype](rows, inner))
                l0_b = MakeTensor(l0b_array, MakeFrameLayout[ZNLayoutPtn, dtype](inner, columns))

                if p % depth == 0:  # refill L1; a slice stops at the edge of its tensor
                    Mutex.Lock[PIPE_MTE2](L1)
                    Copy(gm_to_l1, l1_a, gm_a.Slice(MakeCoord(i, p), MakeShape(rows, depth)))
                    Copy(gm_to_l1, l1_b, gm_b.Slice(MakeCoord(p, j), MakeShape(depth, columns)))
                    Mutex.Unlock[PIPE_MTE2](L1)
                    Mutex.Lock[PIPE_MTE1](L1)

                Mutex.Lock[PIPE_MTE1](L0)
                Copy(l1_to_l0a, l0_a, l1_a.Slice(MakeCoord(0, p % depth), MakeShape(rows, inner)))
                Copy(l1_to_l0b, l0_b, l1_b.Slice(MakeCoord(p % depth, 0), MakeShape(inner, columns)))
                if last or (p + BASE_K) % depth == 0:
                    Mutex.Unlock[PIPE_MTE1](L1)
                Mutex.Unlock[PIPE_MTE1](L0)

                Mutex.Lock[PIPE_M](L0)
                if first:
                    Mutex.Lock[PIPE_M](L0C)
                    Mutex.Lock[PIPE_M](L0_BIAS)
                    Mmad(mmad.with_(MmadParams(rows, columns, inner, 0, True)), l0_c, l0_a, l0_b, l0_bias)
                    Mutex.Unlock[PIPE_M](L0_BIAS)
                else:
                    Mmad(mmad.with_(MmadParams(rows, columns, inner, 0, False)), l0_c, l0_a, l0_b)
                if last:
                    Mutex.Unlock[PIPE_M](L0C)
                Mutex.Unlock[PIPE_M](L0)

            Mutex.Lock[PIPE_FIX](L0C)
            Copy(l0c_to_gm, gm_c.Slice(MakeCoord(i, j), MakeShape(rows, columns)), l0_c)
            Mutex.Unlock[PIPE_FIX](L0C)
    PipeBarrier[PIPE_ALL]()


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", type=int, choices=range(4), default=0)
    parser.add_argument("--shape", type=int, nargs=3, default=(1024, 1024, 256), metavar=("M", "N", "K"))
    files = "read input/input_x.bin, input/input_y.bin and input/bias.bin in DIR, and write output/output.bin there"
    parser.add_argument("--data", type=Path, metavar="DIR", help=files)
    chosen = parser.parse_args()
    m, n, k = chosen.shape
    if min(m, n, k) < 1 or max(m * n, m * k, k * n) > MOST_ELEMENTS:
        parser.error(f"--shape takes positive sizes, and no matrix may have more than {MOST_ELEMENTS:,} elements")
    return chosen


def read(path: Path, shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    wanted = f"{' x '.join(map(str, shape))} {np.dtype(dtype)} takes {size} bytes"
    try:
        if not path.is_file():
            sys.exit(f"{path} is {'not a file' if path.exists() else 'missing'} (0 bytes), but {wanted}")
        if (found := path.stat().st_size) != size:
            sys.exit(f"{path} has {found} bytes, but {wanted}")
        return np.fromfile(path, dtype).reshape(shape)
    except OSError as error:
        sys.exit(f"cannot read {path}: {error.strerror}")


def write(path: Path, array: NDArray[Any]) -> None:
    """Replaces the file only once the new one is whole."""
    partial = path.with_suffix(".partial")
    try:
        path.parent.mkdir(exist_ok=True)
        try:
            partial.write_bytes(array.tobytes())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        sys.exit(f"cannot write {path}: {error.strerror}")


def main() -> None:
    chosen = options()
    (m, n, k), transposed = chosen.shape, chosen.scenario >= 2
    dtype = np.float32 if chosen.scenario % 2 else np.float16
    inputs = {
        "input_x.bin": ((k, m) if transposed else (m, k), dtype),
        "input_y.bin": ((n, k) if transposed else (k, n), dtype),
        "bias.bin": ((n,), np.float32),
    }
    if chosen.data:
        x, y, bias = (read(chosen.data / "input" / name, *form) for name, form in inputs.items())
    else:
        random = np.random.default_rng(0)
        x, y, bias = (random.uniform(-2, 2, shape).astype(kind) for shape, kind in inputs.values())

    z, tiling = ci.empty((m, n), np.float32), np.array([(m, n, k, SINGLE_CORE_M, SINGLE_CORE_N, k)], TILING)
    matmul[ceil_div(m, SINGLE_CORE_M) * ceil_div(n, SINGLE_CORE_N)](x, y, z, bias, tiling, chosen.scenario)
    if chosen.data:
        write(chosen.data / "output" / "output.bin", z)

    a, b = (x.T, y.T) if transposed else (x, y)
    with np.errstate(all="ignore"):
        golden = a.astype(np.float32) @ b.astype(np.float32) + bias
        wrong = np.mean(~np.isclose(z, golden, rtol=1e-3, atol=1e-3, equal_nan=True))
    if wrong > 1e-4:
        sys.exit(f"test failed: {wrong:.2%} of C differs from NumPy, and the tolerance is 0.01%")
    print("test pass!")


if __name__ == "__main__":
    main()
