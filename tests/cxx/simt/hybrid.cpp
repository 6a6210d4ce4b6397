// SIMT functions that a vector kernel starts.

#define FLAG(from, to) set_flag(from, to, EVENT_ID0), wait_flag(from, to, EVENT_ID0)
#define UB(T, address) ((__ubuf__ T *)get_imm(address))

__simt_vf__ __launch_bounds__(256) void gather_rows(__ubuf__ float *out, __gm__ float *table, __ubuf__ int *index) {
    int row = index[threadIdx.y];  // @index-read
    out[threadIdx.y * blockDim.x + threadIdx.x] = table[row * blockDim.x + threadIdx.x];  // @gathered
}

// Takes 8 rows of 16. `skip` leaves out a flag.
__global__ __aicore__ void gather(__gm__ float *out, __gm__ float *table, __gm__ int *index, int skip, int rows) {
    copy_gm_to_ubuf_align_v2(UB(int, 0), index + 8 * get_block_idx(), 0, 1, 32, 0, 0, false, 0, 32, 32);  // @index-copy
    if (skip != 1) FLAG(PIPE_MTE2, PIPE_V);
    cce::async_invoke<gather_rows>(cce::dim3(16, rows), UB(float, 256), table, UB(int, 0));  // @invoke
    if (skip != 2) FLAG(PIPE_V, PIPE_MTE3);
    copy_ubuf_to_gm_align_v2(out + 128 * get_block_idx(), UB(float, 256), 0, 1, 512, 0, 512, 512);  // @rows-copy
}

__simt_vf__ void count_up(__gm__ int *to) { to[threadIdx.x] = threadIdx.x; }  // @counted
__simt_vf__ void reverse(__gm__ int *to, __gm__ int *from) { to[threadIdx.x] = from[63 - threadIdx.x]; }

__global__ __aicore__ void in_turn(__gm__ int *first, __gm__ int *second, int then_copy) {
    cce::async_invoke<count_up>(64, first);
    cce::async_invoke<reverse>(64, second, first);
    if (then_copy) copy_gm_to_ubuf_align_v2(UB(int, 0), first, 0, 1, 32, 0, 0, false, 0, 32, 32);  // @early-copy
}

__simt_vf__ void narrow(__gm__ half *to, __gm__ float *from) {
    to[0] = __cvt_half<ROUND::R, RoundingSaturation::RS_DISABLE_VALUE>(from[0]);
    to[1] = __cvt_half<ROUND::R, RoundingSaturation::RS_ENABLE_VALUE>(from[0]);
}

__global__ __aicore__ void saturation(__gm__ half *to, __gm__ float *from, uint64_t ctrl) {
    set_ctrl(ctrl);
    cce::async_invoke<narrow>(1, to, from);
}

__global__ __aicore__ void ub_size(__gm__ int64_t *bytes) { *bytes = get_shmem_sz(); }

// The scalar unit has the atomics too. Every block waits for all the others.
__global__ __aicore__ void tickets(__gm__ uint32_t *count, __gm__ uint32_t *taken) {
    atomicExch(taken + atomicAdd(count, 1), get_block_idx() + 1);
    while (atomicAdd(count, 0) < get_block_num()) {}
}

__global__ __aicore__ void barrier_outside() { __sync_workitems(); }  // @outside
