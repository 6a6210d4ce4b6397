// What the vendor's compiler builds in for dav-3510 alone. Its vector registers and SIMT are not modelled: they are
// named here so that the library compiles, and a kernel that reaches one of their calls draws `unsupported`.

#include <type_traits>

#define __CCE_REGISTER(name) struct vector_##name {};
__CCE_REGISTER(u8) __CCE_REGISTER(u16) __CCE_REGISTER(u32) __CCE_REGISTER(u64)
__CCE_REGISTER(s8) __CCE_REGISTER(s16) __CCE_REGISTER(s32) __CCE_REGISTER(s64) __CCE_REGISTER(s4x2)
__CCE_REGISTER(f16) __CCE_REGISTER(f32) __CCE_REGISTER(bf16) __CCE_REGISTER(hif8)
__CCE_REGISTER(f8e4m3) __CCE_REGISTER(f8e5m2) __CCE_REGISTER(f8e8m0) __CCE_REGISTER(f4e1m2x2) __CCE_REGISTER(f4e2m1x2)
#define __no_simd_vf_fusion__
#define __VEC_SCOPE__ __cce::call<void>(__CCE_SERVICE_vector_unit);

// The options of the register instructions. The library casts numbers to these types, and nothing here reads them.
enum class Bin {}; enum class CpuMode {}; enum class Dist {}; enum class DistVST {}; enum class HiloPart {};
enum class Mode {}; enum class Order {}; enum class Part {}; enum class Part_T {}; enum class Pat {};
enum class Pos {}; enum class Post {}; enum class Spr {}; enum class StoreMode {};
enum class ROUND { R, A, F, C, Z, O, H };
enum class RoundingSaturation { RS_DISABLE_VALUE, RS_ENABLE_VALUE };
enum class LD_L2CacheType { L2_CACHE_HINT_NORMAL_FV };
enum class L1CacheType { NON_CACHEABLE, CACHEABLE };
enum class ST_L2CacheType { L2_CACHE_HINT_NORMAL_FV };
enum {
    NORM, BLK, US, DS, PK, BRC_B8, BRC_B16, BRC_B32, US_B8, US_B16, DS_B8, DS_B16, E2B_B16, E2B_B32,
    DINTLV_B8, DINTLV_B16, DINTLV_B32, INTLV_B8, INTLV_B16, INTLV_B32, UNPK_B8, UNPK_B16, UNPK_B32, UNPK4_B8,
    NORM_B8, NORM_B16, NORM_B32, ONEPT_B8, ONEPT_B16, ONEPT_B32, PK_B16, PK_B32, PK_B64, PK4_B32, POST_UPDATE,
    MODE_ZEROING, MODE_MERGING, MODE_UNKNOWN, MODE_STORED, MODE_NO_STORED, PAT_ALL, PAT_ALLF, POS_LOWEST,
    PART_EVEN, PART_ODD, PART_P0, PART_P1, PART_P2, PART_P3, LOWER, HIGHER, INC_ORDER, DEC_ORDER, Bin_N0, Bin_N1,
    ROUND_R, ROUND_A, ROUND_F, ROUND_C, ROUND_Z, ROUND_O, ROUND_H, RS_DISABLE, RS_ENABLE, SPR_AR,
    VV_ALL, VS_ALL, SV_ALL, VST_VLD, VLD_VST, VST_VST, VST_LD, VST_ST, VLD_ST, ST_VLD, ST_VST, LD_VST,
};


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
