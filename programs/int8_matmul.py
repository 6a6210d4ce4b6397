"""A quantised linear layer: y = (x @ w.T) * scale, with int8 inputs, a scale for each column, and half results.

The cube sums in int32, and the fixpipe dequantises on the way to GM. The weights are stored as (n, k), so in NZ they
already have the bytes that L0B wants and need no transposing load.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *

TILE, TILE_K = 128, 256
FRACTAL = 512  # 16 rows of 32 int8 values


def pieces(count: int, size: int) -> int:
    return (count + size - 1) // size


def then(first: int, second: int) -> None:
    """What follows on the pipe `second` waits for what `first` has been given so far."""
    set_flag(first, second, EVENT_ID0)
    wait_flag(first, second, EVENT_ID0)


def accumulate(x: ci.Pointer, w: ci.Pointer, rows: int, columns: int, k: int) -> None:
    """Leaves one tile of x @ w.T in L0C."""
    x_l1, w_l1 = cbuf(int8, 0), cbuf(int8, TILE * TILE_K)
    for start in range(0, k, TILE_K):
        depth = min(TILE_K, k - start)
        along_k, along_n = pieces(depth, 32), pieces(columns, 16)
        copy_gm_to_cbuf_multi_nd2nz_b8(x_l1, x + start, 0, 1, rows, depth, 0, k, TILE, 1, 1)
        copy_gm_to_cbuf_multi_nd2nz_b8(w_l1, w + start, 0, 1, columns, depth, 0, k, 16 * along_n, 1, 1)
        then(PIPE_MTE2, PIPE_MTE1)
        for i in range(pieces(rows, 16)):
            load_cbuf_to_ca(ca(int8, i * along_k * FRACTAL), x_l1, i, along_k, TILE // 16, 0, 0, False, inc)
        load_cbuf_to_cb(cb(int8, 0), w_l1, 0, along_k * along_n, 1, 0, 0, False, inc)
        then(PIPE_MTE1, PIPE_MTE2)
        then(PIPE_MTE1, PIPE_M)
        # With m = 1, mad would read A as a plain vector. The extra row is never stored.
        mad(cc(int32, 0), ca(int8, 0), cb(int8, 0), max(rows, 2), depth, columns, 0, False, False, start == 0)
        then(PIPE_M, PIPE_MTE1)


def load_scales(words: ci.Pointer, columns: int) -> None:
    """GM to L1 to the fixpipe buffer, 8 bytes for each column."""
    staged = cbuf(uint32, 2 * TILE * TILE_K)
    copy_gm_to_cbuf_multi_nd2nz_b32s(staged, words.cast(uint32), 0, 1, 1, 2 * columns, 0, 2 * columns, 1, 1, 1)
    then(PIPE_MTE2, PIPE_FIX)
    copy_cbuf_to_fbuf(fbuf(uint32, 0), staged, 1, pieces(columns, 16), 0, 0)
    pipe_barrier(PIPE_FIX)


@ci.kernel(core="cube")
def int8_matmul(x: ci.Pointer, w: ci.Pointer, words: ci.Pointer, y: ci.Pointer, m: int, n: int, k: int) -> None:
    set_nd_para(ci.encode("set_nd_para", nd_num=1))
    set_fpc(ci.encode("set_fpc", quant_pre_addr=0))
    across = pieces(n, TILE)
    for tile in range(get_block_idx(), pieces(m, TILE) * across, get_block_num()):
        row, column = tile // across * TILE, tile % across * TILE
        rows, columns = min(TILE, m - row), min(TILE, n - column)
        accumulate(x + row * k, w + column * k, rows, columns, k)
        load_scales(words + column, columns)
        then(PIPE_M, PIPE_FIX)
        out, pitch = y + (row * n + column), 16 * pieces(rows, 16)
        copy_matrix_cc_to_gm(out, cc(int32, 0), 0, columns, rows, n, pitch, 0, VDEQF16, 0, False, True)
        then(PIPE_FIX, PIPE_MTE2)  # the next tile starts with loads, so all of it waits


def run(m: int = 200, n: int = 300, k: int = 600, blocks: int = 4) -> ci.Report:
    """Runs a random layer of this size, and checks the result."""
    rng = np.random.default_rng(0)
    x, w = (rng.integers(-128, 128, shape, np.int8) for shape in ((m, k), (n, k)))
    # The fixpipe keeps 10 bits of a scale's mantissa, as many as a half has.
    scale = rng.uniform(1e-4, 1e-3, n).astype(np.float16).astype(np.float32)
    y = ci.empty((m, n), half)
    report = int8_matmul[blocks](x, w, scale.view(np.uint32).astype(np.uint64), y, m, n, k)
    np.testing.assert_allclose(y, (x.astype(np.float64) @ w.T.astype(np.float64)) * scale, rtol=1e-3)
    return report


if __name__ == "__main__":
    print(f"the dequantised int8 product matches NumPy, in {run().instructions} instructions")
