#include "plain_tiling.h"
#define GM_ADDR __gm__ uint8_t *

__aicore__ inline __gm__ float *item(GM_ADDR list, int n) {
    auto *words = (__gm__ uint64_t *)list;
    return (__gm__ float *)words[words[0] / 8 + n];
}

extern "C" __global__ __aicore__ void accumulate(GM_ADDR parts, GM_ADDR total, GM_ADDR total_ref, GM_ADDR doubled,
                                                 GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(plain::Tiling);
    GET_TILING_DATA(data, tiling);
    for (int part = 0; part < data.tensors; part++) {
        for (int n = 0; n < data.count; n++) {
            ((__gm__ DTYPE_TOTAL_REF *)total_ref)[n] = ((__gm__ DTYPE_TOTAL *)total)[n] + item(parts, part)[n];
            item(doubled, part)[n] = 2 * item(parts, part)[n];
        }
    }
}
