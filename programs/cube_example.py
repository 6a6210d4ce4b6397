"""The smallest matrix multiplication: two 32 x 32 float32 matrices go from GM through the cube and back.

load_gm_to_ca and load_gm_to_cb do not rearrange data, so the host lays A out in ZZ and B in ZN.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *

SIZE = 32


@ci.kernel(core="cube")
def mat_mul_kernel(tensor_a: ci.Pointer, tensor_b: ci.Pointer, tensor_c: ci.Pointer, m: int, k: int, n: int) -> None:
    a_gm, b_gm, c_gm = tensor_a.cast(float32), tensor_b.cast(float32), tensor_c.cast(float32)
    a_l0a, b_l0b, c_l0c = ca(float32, 0), cb(float32, 0), cc(float32, 0)

    # Each matrix is 8 fractals of 512 bytes.
    load_gm_to_ca(a_l0a, a_gm, 0, 8, 1, 0, 0, inc)
    load_gm_to_cb(b_l0b, b_gm, 0, 8, 1, 0, 0, inc)

    set_flag(PIPE_MTE2, PIPE_M, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_M, EVENT_ID0)

    mad(c_l0c, a_l0a, b_l0b, m, k, n, 0, 0, 0, 0, 0, 0, True)

    set_flag(PIPE_M, PIPE_FIX, EVENT_ID1)
    wait_flag(PIPE_M, PIPE_FIX, EVENT_ID1)

    # One matrix, written row by row: `cceinterp decode set_nd_para 4398046576641` shows the fields.
    set_nd_para(4398046576641)
    copy_matrix_cc_to_gm(c_gm, c_l0c, 0, n, m, n, m, 0, 0, 0, False, True)

    pipe_barrier(PIPE_ALL)


if __name__ == "__main__":
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, SIZE, SIZE)).astype(np.float32)
    c = ci.empty((SIZE, SIZE), float32)
    report = mat_mul_kernel[1](ci.layouts.to_zz(a), ci.layouts.to_zn(b), c, SIZE, SIZE, SIZE)
    np.testing.assert_allclose(c, a @ b, rtol=1e-4, atol=1e-5)
    print(f"C = A @ B for {SIZE} x {SIZE} float32 matrices matches NumPy, in {report.instructions} instructions")
