"""C = A @ B + bias for half matrices of any size: tiled over the cube cores, double-buffered, with ragged edges.

Each block takes tiles of C in turn. While the cube multiplies one slice along k, the next is on its way through L1.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *

TILE_M, TILE_N, TILE_K = 128, 128, 64
FRACTAL = 256  # halves
SLICE_BYTES = 16384  # of A or of B
SLOTS = EVENT_ID0, EVENT_ID1
BIAS = EVENT_ID2


def fractals(count: int) -> int:
    return (count + 15) // 16


def load_bias(bias: ci.Pointer, columns: int) -> None:
    """GM to L1 to the bias table. nd2nz reads exactly `columns` values, where a plain copy would overrun the array."""
    staged = cbuf(float32, 4 * SLICE_BYTES)
    wait_flag(PIPE_MTE1, PIPE_MTE2, BIAS)
    copy_gm_to_cbuf_multi_nd2nz_b32s(staged, bias, 0, 1, 1, columns, 0, columns, 1, 1, 1)
    set_flag(PIPE_MTE2, PIPE_MTE1, BIAS)
    wait_flag(PIPE_MTE2, PIPE_MTE1, BIAS)
    wait_flag(PIPE_M, PIPE_MTE1, BIAS)
    copy_cbuf_to_bt(bt(float32, 0), staged, 0, 1, fractals(columns), 0, 0)
    set_flag(PIPE_MTE1, PIPE_MTE2, BIAS)


def load_slice(slot: int, a: ci.Pointer, b: ci.Pointer, rows: int, depth: int, columns: int, k: int, n: int) -> None:
    """Row-major in GM, to NZ in L1, to ZZ in L0A and ZN in L0B."""
    a_l1, b_l1 = cbuf(half, slot * SLICE_BYTES), cbuf(half, (2 + slot) * SLICE_BYTES)
    wait_flag(PIPE_MTE1, PIPE_MTE2, slot)
    copy_gm_to_cbuf_multi_nd2nz_b16(a_l1, a, 0, 1, rows, depth, 0, k, TILE_M, 1, 1)
    copy_gm_to_cbuf_multi_nd2nz_b16(b_l1, b, 0, 1, depth, columns, 0, n, TILE_K, 1, 1)
    set_flag(PIPE_MTE2, PIPE_MTE1, slot)

    a_l0, b_l0 = ca(half, slot * SLICE_BYTES), cb(half, slot * SLICE_BYTES)
    along_k, along_n = fractals(depth), fractals(columns)
    wait_flag(PIPE_MTE2, PIPE_MTE1, slot)
    wait_flag(PIPE_M, PIPE_MTE1, slot)
    for i in range(fractals(rows)):
        load_cbuf_to_ca(a_l0 + i * along_k * FRACTAL, a_l1, i, along_k, TILE_M // 16, 0, 0, False, inc)
    for i in range(along_k):
        load_cbuf_to_cb(b_l0 + i * along_n * FRACTAL, b_l1, i, along_n, TILE_K // 16, 0, 0, True, inc)
    set_flag(PIPE_MTE1, PIPE_MTE2, slot)
    set_flag(PIPE_MTE1, PIPE_M, slot)


def multiply_slice(slot: int, rows: int, depth: int, columns: int, first: bool) -> None:
    """The first slice starts from the bias, and the others add to C."""
    a_l0, b_l0 = ca(half, slot * SLICE_BYTES), cb(half, slot * SLICE_BYTES)
    wait_flag(PIPE_MTE1, PIPE_M, slot)
    # With m = 1, mad would read A as a plain vector. The extra row is never stored.
    mad(cc(float32, 0), a_l0, b_l0, bt(float32, 0), max(rows, 2), depth, columns, 0, False, first, False)
    if fractals(rows) * fractals(columns) < 10:
        pipe_barrier(PIPE_M)  # the hardware orders only larger mads by itself
    set_flag(PIPE_M, PIPE_MTE1, slot)


@ci.kernel(core="cube")
def tiled_matmul(a: ci.Pointer, b: ci.Pointer, bias: ci.Pointer, c: ci.Pointer, m: int, n: int, k: int) -> None:
    set_nd_para(ci.encode("set_nd_para", nd_num=1))
    set_flag(PIPE_FIX, PIPE_M, EVENT_ID0)  # every buffer starts free
    for event in (*SLOTS, BIAS):
        set_flag(PIPE_MTE1, PIPE_MTE2, event)
        set_flag(PIPE_M, PIPE_MTE1, event)

    across = (n + TILE_N - 1) // TILE_N
    for tile in range(get_block_idx(), (m + TILE_M - 1) // TILE_M * across, get_block_num()):
        row, column = tile // across * TILE_M, tile % across * TILE_N
        rows, columns = min(TILE_M, m - row), min(TILE_N, n - column)
        load_bias(bias + column, columns)
        wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0)
        for step, start in enumerate(range(0, k, TILE_K)):
            slot, depth = SLOTS[step % 2], min(TILE_K, k - start)
            load_slice(slot, a + (row * k + start), b + (start * n + column), rows, depth, columns, k, n)
            multiply_slice(slot, rows, depth, columns, first=step == 0)
        set_flag(PIPE_M, PIPE_MTE1, BIAS)
        set_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
        wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
        out, pitch = c + (row * n + column), 16 * fractals(rows)
        copy_matrix_cc_to_gm(out, cc(float32, 0), 0, columns, rows, n, pitch, 0, NoQuant, 0, False, True)
        set_flag(PIPE_FIX, PIPE_M, EVENT_ID0)

    wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0)
    for event in (*SLOTS, BIAS):
        wait_flag(PIPE_MTE1, PIPE_MTE2, event)
        wait_flag(PIPE_M, PIPE_MTE1, event)


def run(m: int = 300, n: int = 270, k: int = 200, blocks: int = 4) -> ci.Report:
    """Multiplies random matrices of this size, and checks the result."""
    rng = np.random.default_rng(0)
    a, b = (rng.uniform(-1, 1, shape).astype(np.float16) for shape in ((m, k), (k, n)))
    bias, c = rng.uniform(-1, 1, n).astype(np.float32), ci.empty((m, n), float32)
    report = tiled_matmul[blocks](a, b, bias, c, m, n, k)
    np.testing.assert_allclose(c, a.astype(np.float32) @ b.astype(np.float32) + bias, rtol=1e-3, atol=1e-3)
    return report


if __name__ == "__main__":
    print(f"A @ B + bias matches NumPy, in {run().instructions} instructions")
