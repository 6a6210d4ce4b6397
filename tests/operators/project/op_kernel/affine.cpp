// y = scale * x + bias, 64 elements to a block. Each key is another way to go about it, or to go wrong.
#define GM_ADDR __gm__ uint8_t *
#define ON_CUBE 4
static_assert(FORMAT_X == FORMAT_ND && (ORIG_DTYPE_X == DT_FLOAT) == __is_same(DTYPE_X, float));

extern "C" __global__ __aicore__ void affine(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE(ON_CUBE, KERNEL_TYPE_AIC_ONLY);
    GET_TILING_DATA(data, tiling);
    GET_TILING_DATA_MEMBER(AffineTiling, line, line, tiling);
    GET_TILING_DATA_PTR_WITH_STRUCT(AffineTiling, pointer, tiling);
    COPY_TILING_WITH_ARRAY(int64_t, 3, pointer->dims, dims);
    COPY_TILING_WITH_STRUCT(Line, pointer->line, copy);
    int64_t count = data.dims[0] * (*dims)[1] * pointer->dims[2];
    DTYPE_Y extra = 0;
    if (TILING_KEY_IS(1)) {
    } else if (TILING_KEY_IS(2)) {
        count--;
    } else if (TILING_KEY_IS(3)) {
        extra = ((__gm__ int32_t *)workspace)[63] & 0;  // @workspace
        extra = ((__gm__ int32_t *)workspace)[64];      // @past-workspace
    } else if (TILING_KEY_IS(ON_CUBE)) {
#ifdef __DAV_C220_CUBE__
        extra = 100;
#endif
    }
    for (int64_t n = block_idx * 64; n < count && n < block_idx * 64 + 64; n++) {
        if (copy->biased) extra = ((__gm__ DTYPE_BIAS *)bias)[n];
        ((__gm__ DTYPE_Y *)y)[n] = line.scale * ((__gm__ DTYPE_X *)x)[n] + extra;  // @store
    }
}
