#include "plain_tiling.h"
#define GM_ADDR __gm__ uint8_t *

extern "C" __global__ __aicore__ void select(GM_ADDR x, GM_ADDR least, GM_ADDR chosen, GM_ADDR marks, GM_ADDR shape_out,
                                             GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_NONE_TILING;
    GET_TILING_DATA_WITH_STRUCT(plain::Tiling, data, tiling);
    int found = 0;
    for (int n = 0; n < data.count; n++) {
        if (int32_t value = ((__gm__ int32_t *)x)[n]; value >= data.seen[0].integer) {
            ((__gm__ int32_t *)marks)[n] = found;
            ((__gm__ int32_t *)chosen)[found++] = value;
        }
    }
    ((__gm__ uint64_t *)shape_out)[0] = 1;
    ((__gm__ uint64_t *)shape_out)[1] = found;
}
