"""A linear layer in a microscaling (MX) format on the 950: y = x @ w.T, with fp8 or fp4 inputs and float32 results.

Each 32 values along k share a power of two as their scale. The scales take a road of their own, into buffers that lie
beside L0A and L0B, and mad_mx finds them at a sixteenth of its operands' addresses.
"""

from typing import Any

import numpy as np

import cceinterp as ci
from cceinterp.cce import *

TILE, TILE_K = 128, 256
GROUP = 32  # values that share a scale
TOP_EXPONENT = {float8_e4m3fn: 7, float4_e2m1x2: 2}  # of a group's largest value, once it is scaled


def pieces(count: int, size: int) -> int:
    return (count + size - 1) // size


def then(first: int, second: int) -> None:
    """What follows on the pipe `second` waits for what `first` has been given so far."""
    set_flag(first, second, EVENT_ID0)
    wait_flag(first, second, EVENT_ID0)


def load(dst: ci.Pointer, values: ci.Pointer, scales: ci.Pointer, row: int, rows: int, start: int, k: int) -> None:
    """A tile of x or of w, with its scales, from GM through L1 into L0A or L0B."""
    is_left, per_byte = dst.space == "ca", 2 if dst.dtype is float4_e2m1x2 else 1
    depth, fractals = min(TILE_K, k - start), pieces(rows, 16)
    length, pairs = depth // per_byte, depth // (2 * GROUP)
    staged = cbuf(dst.dtype, 0 if is_left else 2 * TILE * TILE_K)
    staged_scales = (staged + TILE * TILE_K).cast(uint16)

    set_mte2_nz_para(1 | 1 << 16 | 16 * fractals << 32)
    first = values.cast(dst.dtype) + (row * k + start) // per_byte
    copy_gm_to_cbuf_multi_nd2nz(staged, first, 0, k // per_byte, 0, rows, length, 0, False)
    # A fractal of scales has a pair for each of 16 rows. As a matrix of pairs, that is the NZ of their transpose.
    set_mte2_nz_para(1 | 1 << 16 | pairs << 32)
    first = (scales + (row * k + start) // GROUP).cast(uint16)
    copy_gm_to_cbuf_multi_dn2nz(staged_scales, first, 0, k // GROUP, 0, pairs, rows, 0, False)
    then(PIPE_MTE2, PIPE_MTE1)

    loads = (load_cbuf_to_ca, load_cbuf_to_ca_s4) if is_left else (load_cbuf_to_cb, load_cbuf_to_cb_s4)
    loads[per_byte - 1](dst, staged, 0, 0, fractals, length // 32, fractals, fractals, False)
    load_scales = load_cbuf_to_ca_mx if is_left else load_cbuf_to_cb_mx
    load_scales(int(dst) // 16, staged_scales, 0, 0, fractals, pairs, pairs, pairs)


@ci.kernel(core="cube", target="dav-3510")
def mx_matmul(
    x: ci.Pointer,
    x_scales: ci.Pointer,
    w: ci.Pointer,
    w_scales: ci.Pointer,
    y: ci.Pointer,
    sizes: tuple[int, int, int],
    dtype: Any,
) -> None:
    m, n, k = sizes
    a, b, c = ca(dtype, 0), cb(dtype, 0), cc(float32, 0)
    set_loop3_para(1)
    across = pieces(n, TILE)
    for tile in range(get_block_idx(), pieces(m, TILE) * across, get_block_num()):
        row, column = tile // across * TILE, tile % across * TILE
        rows, columns = min(TILE, m - row), min(TILE, n - column)
        for start in range(0, k, TILE_K):
            load(a, x, x_scales, row, rows, start, k)
            load(b, w, w_scales, column, columns, start, k)
            then(PIPE_MTE1, PIPE_MTE2)
            then(PIPE_MTE1, PIPE_M)
            mad_mx(c, a, b, rows, min(TILE_K, k - start), columns, 0, True, False, start == 0)
            then(PIPE_M, PIPE_MTE1)
        then(PIPE_M, PIPE_FIX)
        out, pitch = y + (row * n + column), 16 * pieces(rows, 16)
        copy_matrix_cc_to_gm(out, c, 0, columns, rows, n, pitch, 0, 0, 0, NoQuant, 0, False, True, *[0] * 11)
        then(PIPE_FIX, PIPE_M)


def quantise(matrix: np.ndarray, dtype: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Its bytes, its scales, and the values that the two stand for. Rows are padded with zeros to a multiple of 64."""
    padded = np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % (2 * GROUP))))
    largest = np.abs(padded).reshape(len(padded), -1, GROUP).max(axis=2)
    scales = np.exp2(np.frexp(largest)[1] - 1.0 - TOP_EXPONENT[dtype])
    spread = scales.repeat(GROUP, axis=1)
    codes = ci.layouts.to_narrow(padded / spread, dtype)
    return codes, ci.layouts.to_narrow(scales, float8_e8m0fnu), ci.layouts.from_narrow(codes, dtype) * spread


def run(m: int = 200, n: int = 300, k: int = 600, blocks: int = 4, dtype: Any = float8_e4m3fn) -> ci.Report:
    """Runs a random layer of this size, and checks the result."""
    rng = np.random.default_rng(0)
    x, w = (quantise(rng.normal(size=(rows, k)) * rng.lognormal(size=k), dtype) for rows in (m, n))
    y = ci.empty((m, n), float32)
    report = mx_matmul[blocks](*x[:2], *w[:2], y, (m, n, x[2].shape[1]), dtype)
    np.testing.assert_allclose(y, x[2] @ w[2].T, rtol=1e-5, atol=1e-3)
    return report


if __name__ == "__main__":
    for kind in TOP_EXPONENT:
        print(f"the product in {kind} matches NumPy, in {run(dtype=kind).instructions} instructions")
