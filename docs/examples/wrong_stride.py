"""A matrix product with one wrong stride. It draws no finding, and passes while B is square."""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="cube")
def matmul(a: ci.Pointer, b: ci.Pointer, c: ci.Pointer, m: int, k: int, n: int) -> None:
    a1, b1, a0, b0, acc = cbuf(half, 0), cbuf(half, 0x8000), ca(half, 0), cb(half, 0), cc(float32, 0)
    copy_gm_to_cbuf_multi_nd2nz_b16(a1, a, 0, 1, m, k, 0, k, m, 1, 1)
    copy_gm_to_cbuf_multi_nd2nz_b16(b1, b, 0, 1, k, n, 0, n, k, 1, 1)
    set_flag(PIPE_MTE2, PIPE_MTE1, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE1, EVENT_ID0)
    for i in range(m // 16):
        load_cbuf_to_ca(a0 + i * 16 * k, a1, i, k // 16, m // 16, 0, 0, False, inc)
    for i in range(k // 16):
        load_cbuf_to_cb(b0 + i * 16 * n, b1, i, n // 16, n // 16, 0, 0, True, inc)
    set_flag(PIPE_MTE1, PIPE_M, EVENT_ID0)
    wait_flag(PIPE_MTE1, PIPE_M, EVENT_ID0)
    mad(acc, a0, b0, m, k, n, 0, 0, 0, 0, 0, 0, True)
    set_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
    wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
    set_nd_para(ci.encode("set_nd_para", nd_num=1))
    copy_matrix_cc_to_gm(c, acc, 0, n, m, n, m, 0, 0, 0, False, True)


if __name__ == "__main__":
    a = (np.arange(32 * 64).reshape(32, 64) % 7 + 1).astype(np.float16)
    b = np.arange(64 * 48).reshape(64, 48).astype(np.float16) // 16
    c = ci.empty((32, 48), np.float32)
    matmul[1](a, b, c, 32, 64, 48)
    expected = a.astype(np.float32) @ b.astype(np.float32)
    assert np.array_equal(c, expected), "wrong product"
