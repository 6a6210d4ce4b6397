// Scalar stores, as generated kernels often have. They are safe only if a row is whole 64-byte lines of the data cache.
extern "C" __global__ __aicore__ void weigh(__gm__ float *x, __gm__ float *weight, __gm__ float *y,
                                            __gm__ uint8_t *workspace, __gm__ uint8_t *tiling) {
    GET_TILING_DATA(data, tiling);
    uint64_t row = get_block_idx() * data.columns;
    for (uint32_t n = 0; n < data.columns; n++) y[row + n] = x[row + n] * weight[n] + data.shift;
}
