// The qualifiers, types and variables of SIMT on dav-3510.

#include <type_traits>

#define __simt_vf__
#define __callee__
#define __launch_bounds__(threads) __attribute__((annotate("cce.bound", (uint32_t)(threads))))
#define __maxnreg__(count) __launch_bounds__((count) <= 16 ? 2048 : (count) <= 32 ? 1024 : (count) <= 64 ? 512 : 256)
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)

#define __CCE_SHORT(name, T, count) typedef T name __attribute__((ext_vector_type(count)));
#define __CCE_SHORTS(name, T) __CCE_SHORT(name##1, T, 1) __CCE_SHORT(name##2, T, 2) __CCE_SHORT(name##3, T, 3) __CCE_SHORT(name##4, T, 4)
#define __CCE_INTEGERS(name, T) __CCE_SHORTS(name, signed T) __CCE_SHORTS(u##name, unsigned T)
__CCE_INTEGERS(char, char) __CCE_INTEGERS(short, short) __CCE_INTEGERS(int, int) __CCE_INTEGERS(long, long)
__CCE_INTEGERS(longlong, long long) __CCE_SHORTS(float, float)
__CCE_SHORT(half2, half, 2) __CCE_SHORT(bfloat16x2_t, bfloat16_t, 2)
struct alignas(2) hifloat8x2_t { hifloat8_t x, y; };
struct alignas(2) float8_e4m3x2_t { float8_e4m3_t x, y; };
struct alignas(2) float8_e5m2x2_t { float8_e5m2_t x, y; };

enum class LD_L2CacheType { L2_CACHE_HINT_NORMAL_FV };
enum class ST_L2CacheType { L2_CACHE_HINT_NORMAL_FV };
enum class L1CacheType { NON_CACHEABLE, CACHEABLE };

namespace cce {
struct dim3 {
    uint32_t x, y, z;
    __CCE_HIDDEN constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};
}  // namespace cce
extern const cce::dim3 threadIdx __asm__(__CCE_SYMBOL(__USER_LABEL_PREFIX__, __cce_thread_index));
extern const cce::dim3 blockIdx __asm__(__CCE_SYMBOL(__USER_LABEL_PREFIX__, __cce_block_index));
extern const cce::dim3 blockDim __asm__(__CCE_SYMBOL(__USER_LABEL_PREFIX__, __cce_block_shape));
extern const cce::dim3 gridDim __asm__(__CCE_SYMBOL(__USER_LABEL_PREFIX__, __cce_grid_shape));
constexpr int32_t warpSize = 32;

// A source of SIMT kernels alone: a launch starts the threads, and a plain pointer reaches every memory.
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
using cce::dim3;
#undef __global__
#undef __gm__
#undef __ubuf__
#undef _S_ubuf_
#define __global__ __attribute__((annotate("cce.kernel"), annotate("cce.threads"), used))
#define __gm__
#define __ubuf__
#define _S_ubuf_ static __attribute__((annotate("cce.ubuf")))
#endif
