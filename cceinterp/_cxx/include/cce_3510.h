// What the vendor's compiler builds in for dav-3510 alone. Its vector registers and SIMT are not modelled: they are
// named here so that the library compiles, and a kernel that reaches one of their calls draws `unsupported`.

#include <type_traits>

enum class LD_L2CacheType { L2_CACHE_HINT_NORMAL_FV };
enum class L1CacheType { NON_CACHEABLE, CACHEABLE };
enum class ST_L2CacheType { L2_CACHE_HINT_NORMAL_FV };

// SIMT's short vectors and the coordinates of a thread.
#define __CCE_SHORT(name, T, count) typedef T name __attribute__((ext_vector_type(count)));
#define __CCE_SHORTS(T) __CCE_SHORT(T##1, T, 1) __CCE_SHORT(T##2, T, 2) __CCE_SHORT(T##3, T, 3) __CCE_SHORT(T##4, T, 4)
__CCE_SHORTS(float) __CCE_SHORTS(int) __CCE_SHORTS(long)
__CCE_SHORT(half2, half, 2) __CCE_SHORT(bfloat16x2_t, bfloat16_t, 2)
namespace cce {
struct dim3 {
    uint32_t x, y, z;
    __CCE_HIDDEN constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};
template <auto Function, class... A> __CCE_HIDDEN void async_invoke(A &&...) {
    __cce::call<void>(__CCE_SERVICE_vector_unit);
}
}  // namespace cce
extern const cce::dim3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int32_t warpSize = 32;
