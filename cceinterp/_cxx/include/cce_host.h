// What the host pass sees after the built-ins. hostpass/text.py looks for these markers and writes the calls below.
#pragma clang system_header

#undef __global__
#undef __aicore__
#undef __host__
#undef __host_aicore__
#undef __simd_vf__
#undef __simd_callee__
#undef __simt_vf__
#undef __simt_callee__
#undef __callee__
#undef __tf__
#define __global__ __cce_kernel__
#define __aicore__ __cce_device__
#define __host__ __cce_host__
#define __host_aicore__ __cce_host__
#define __simd_vf__ __cce_device__
#define __simd_callee__ __cce_device__
#define __simt_vf__ __cce_device__
#define __simt_callee__ __cce_device__
#define __callee__ __cce_device__
#define __tf__ __cce_device__

// The library names the 950's small floats in every host pass. For that target, cce_narrow.h has them.
#ifndef __CCE_NARROW
struct float4_e1m2x2_t { uint8_t bits; };
struct float4_e2m1x2_t { uint8_t bits; };
struct float8_e4m3_t { uint8_t bits; };
struct float8_e5m2_t { uint8_t bits; };
struct float8_e8m0_t { uint8_t bits; };
struct hifloat8_t { uint8_t bits; };
#endif

namespace __cce_host {

struct Argument {
    const void *bytes;
    uint64_t size;
};

// It lives from before the call of the kernel's stub until after it.
struct Launch {
    uint64_t blocks;
    void *stream;
    Launch *outer;
    uint64_t grid[7] = {};  // of a SIMT kernel: x, y and z of its blocks and of the threads of each, and its dynamic UB

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
    Launch(dim3 b, dim3 t, size_t ub = 0, void *stream = nullptr) : grid{b.x, b.y, b.z, t.x, t.y, t.z, ub} { begin(1, stream); }
#else
    template <class Second = int> Launch(uint64_t blocks, Second = {}, void *stream = nullptr) { begin(blocks, stream); }
    template <class Second, class Third> Launch(uint64_t blocks, Second, Third, void *stream) { begin(blocks, stream); }
#endif
    void begin(uint64_t blocks, void *stream);
    ~Launch();
};

// As in the device pass, a launch converts a void pointer to any other.
template <class T> const T &passed(const T &value) { return value; }
template <class T, size_t Count> T *passed(T (&array)[Count]) { return array; }
#ifdef __CCE__
inline __cce::AnyPointer passed(void *const &pointer) { return {(uint64_t)pointer}; }
inline __cce::AnyPointer passed(const void *const &pointer) { return {(uint64_t)pointer}; }
#endif

extern "C" void __cce_send(const Argument *arguments, uint64_t count);

template <class... A> void launched(const A &...values) {
    const Argument arguments[] = {{(const void *)__builtin_addressof(values), sizeof values}..., {}};
    __cce_send(arguments, sizeof...(A));
}

}  // namespace __cce_host
