extern "C" __global__ __aicore__ void faulty(__gm__ uint8_t *x, __gm__ uint8_t *y,
#ifndef NO_WORKSPACE
                                             __gm__ uint8_t *workspace,
#endif
                                             __gm__ uint8_t *tiling) {
    GET_TILING_DATA(data, tiling);
    *(__gm__ float *)y = data.scale + 1;
}
