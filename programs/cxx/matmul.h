// One small product on the cube core, for matmul.cce and matmul_relu.cce.
#pragma once
#define __aicore__ [aicore]

// c[M][N] = a[M][K] * b[K][N]. `a` comes in the fractal layout zZ, `b` in zN, and `c` leaves in row-major order.
template <int M, int K, int N> __aicore__ inline void multiply(__gm__ half *a, __gm__ half *b, __gm__ float *c) {
    static_assert(M % 16 == 0 && K % 16 == 0 && N % 16 == 0, "the sides are whole fractals");
    __ca__ half *left = (__ca__ half *)get_imm(0);
    __cb__ half *right = (__cb__ half *)get_imm(0);
    __cc__ float *product = (__cc__ float *)get_imm(0);

    load_gm_to_ca(left, a, 0, M * K / 256, 1, 0, 0, inc);
    load_gm_to_cb(right, b, 0, K * N / 256, 1, 0, 0, inc);
    set_flag(PIPE_MTE2, PIPE_M, EVENT_ID0);
    wait_flag(PIPE_MTE2, PIPE_M, EVENT_ID0);

    mad(product, left, right, M, K, N, 0, false, false, true);
    set_flag(PIPE_M, PIPE_FIX, EVENT_ID0);
    wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0);

    set_nd_para(1);  // one matrix
    copy_matrix_cc_to_gm(c, product, 0, N, M, N, M, 0, NoQuant, 0, false, true);
}
