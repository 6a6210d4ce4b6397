// SIMT kernels, whose launch starts their threads.

__global__ void coordinates(uint32_t *out) {
    uint32_t block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    uint32_t thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    uint32_t *own = out + 7 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
    uint32_t values[] = {blockIdx.z, blockIdx.y, blockIdx.x, threadIdx.z, threadIdx.y, threadIdx.x, (uint32_t)laneid()};
    for (int i = 0; i < 7; i++) own[i] = values[i];
}

__global__ void scatter(float *out, const float *values, const int *index) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[index[i]] = values[i];  // @scattered
}

// `fault` 1 leaves out the barrier, 2 lets a thread miss it, and 3 leaves out the first store.
__global__ __launch_bounds__(2048) void block_sum(int *out, const int *values, int fault) {
    extern __ubuf__ int partial[];
    __ubuf__ int total;
    if (fault == 2 && threadIdx.x == 5) return;
    if (fault != 3) partial[threadIdx.x] = values[blockIdx.x * blockDim.x + threadIdx.x];  // @filled
    for (int half = blockDim.x / 2; half; half /= 2) {
        if (fault != 1) __sync_workitems();  // @barrier
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];  // @halved
    }
    if (threadIdx.x == 0) total = partial[0], out[blockIdx.x] = total;
}

// One thread applies each operation to a column of its own, and keeps what it returns.
template <class T> __aicore__ void apply_atomics(T *cells, T *old, const T *operands, int count) {
    for (int i = 0; i < count; i++, old += 11) {
        T v = operands[i];
        old[0] = atomicAdd(cells, v), old[1] = atomicSub(cells + 1, v), old[2] = atomicMax(cells + 2, v);
        old[3] = atomicMin(cells + 3, v), old[4] = atomicExch(cells + 4, v), old[5] = atomicCAS(cells + 5, v, v + 1);
        old[6] = atomicAnd(cells + 6, v), old[7] = atomicOr(cells + 7, v), old[8] = atomicXOr(cells + 8, v);
        old[9] = atomicInc(cells + 9, v), old[10] = atomicDec(cells + 10, v);
    }
}
__global__ void atomics(uint32_t *cells, uint32_t *old, const uint32_t *operands, int count) {
    apply_atomics(cells, old, operands, count);
}

__global__ void histogram(float *bins, const uint8_t *values, int barrier) {
    static __ubuf__ float own[16];
    if (threadIdx.x < 16) own[threadIdx.x] = 0;  // @cleared
    if (barrier) __sync_workitems();
    atomicAdd(own + values[blockIdx.x * blockDim.x + threadIdx.x], 1);  // @binned
    __sync_workitems();
    if (threadIdx.x < 16) atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
}

// The last block to finish adds up what all have left.
__global__ void last_block(int *out, int *parts, uint32_t *count, int fence) {
    parts[blockIdx.x] = blockIdx.x + 1;  // @part
    if (fence) __threadfence();
    if (atomicAdd(count, 1) != gridDim.x - 1) return;
    int total = 0;
    for (int i = 0; i < gridDim.x; i++) total += parts[i];  // @parts
    *out = total;
}

// The first thread of each warp waits for that of the next, across blocks too.
__global__ void relay(int *data, volatile int *ready, int fence, int last) {
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    if (laneid()) return;
    while (warp != last && !ready[warp + 1]) {}  // @waits
    data[warp] = data[warp + 1] + 1;  // @relayed
    if (fence) __threadfence();
    ready[warp] = 1;
}

__global__ void warp_functions(int *out, const int *values, int width) {
    int v = values[threadIdx.x], *own = out + 10 * threadIdx.x;
    own[0] = __shfl(v, 21, width), own[1] = __shfl_up(v, 3, width), own[2] = __shfl_down(v, 3, width);
    own[3] = __shfl_xor(v, 9, width), own[4] = __ballot(v > 0), own[5] = __reduce_add(v), own[6] = __reduce_min(v);
    own[7] = __all(v > -90) + 2 * __any(v > 90);
    for (int round = 1; round < 4; round++) {  // lanes that skip the call wait for the others
        if (v % 3 == round - 1 || v % 5 == 0) own[8] = __activemask();
    }
    own[9] = __reduce_max(v);
}

template <ROUND Mode> __aicore__ void convert(float x, int64_t n, double *out) {
    constexpr auto plain = RoundingSaturation::RS_DISABLE_VALUE;
    out[0] = __cvt_half<Mode, plain>(x), out[1] = (float)__cvt_bfloat16_t<Mode, plain>(x), out[2] = __cvt_float<Mode, plain>(x);
    out[3] = __cvt_int32_t<Mode, plain>(x), out[4] = __cvt_uint32_t<Mode, plain>(x), out[5] = __cvt_float<Mode, plain>(n);
}
__global__ void conversions(double *out, const float *x, const int64_t *n) {
    int i = threadIdx.x;
    convert<ROUND::R>(x[i], n[i], out += 36 * i), convert<ROUND::A>(x[i], n[i], out + 6), convert<ROUND::F>(x[i], n[i], out + 12);
    convert<ROUND::C>(x[i], n[i], out + 18), convert<ROUND::Z>(x[i], n[i], out + 24), convert<ROUND::O>(x[i], n[i], out + 30);
}

__global__ void mathematics(float *out, const float *x, const float *y) {
    float a = x[threadIdx.x], b = y[threadIdx.x];
    half2 pair = __haddx2(half2{(half)a, (half)b}, half2{1, 2});
    float values[] = {__expf(a), __logf(b), __sqrtf(b), __powf(b, a), __rintf(a), __roundf(a), __floorf(a), __ceilf(a),
                      __fmaxf(a, b), __fma(a, b, -(a * b)), __saturatef(a), pair.x, pair.y};
    for (int i = 0; i < 13; i++) out[i * blockDim.x + threadIdx.x] = values[i];
}

__global__ void bits(uint32_t *out, const uint32_t *x) {
    uint32_t a = x[threadIdx.x], b = x[(threadIdx.x + 1) % blockDim.x], *own = out + 8 * threadIdx.x;
    own[0] = __popc(a), own[1] = __clz((int)a), own[2] = __ffs((int)a), own[3] = __brev(a), own[4] = __umulhi(a, b);
    own[5] = __mulhi(a, b), own[6] = __byte_perm(a, b, 0x7250), own[7] = __urhadd(a, b);
}
