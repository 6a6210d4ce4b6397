// The arithmetic that SIMT threads have built in. The library composes the rest of its mathematics from it.
// All is computed in double, which keeps clear of the library's own expf, fmaf and so on.

extern "C" const uint64_t __cce_ctrl;  // as it was when the function started

namespace __cce {

// The bits of the significand, the exponent of the least subnormal, and the largest number.
template <class T> struct Format { static constexpr int digits = 24, least = -149; static constexpr double top = 0x1.fffffep127; };
template <> struct Format<half> { static constexpr int digits = 11, least = -24; static constexpr double top = 65504; };
template <> struct Format<bfloat16_t> { static constexpr int digits = 8, least = -133; static constexpr double top = 0x1.fep127; };

__CCE_HIDDEN double integral(double x, ROUND mode) {
    double toward_zero = __builtin_trunc(x);
    if (mode == ROUND::O && x != toward_zero && __builtin_trunc(x / 2) * 2 == toward_zero) return toward_zero + __builtin_copysign(1, x);
    return mode == ROUND::R ? __builtin_rint(x) : mode == ROUND::A ? __builtin_round(x) : mode == ROUND::F ? __builtin_floor(x)
         : mode == ROUND::C ? __builtin_ceil(x) : toward_zero;
}

// Whatever the mode, what rounds to more than the largest number is infinite.
template <class T> __CCE_HIDDEN T rounded(double x, ROUND mode = ROUND::R, bool saturating = false) {
    int exponent = (to_word(x) >> 52 & 0x7FF) - 1022 - Format<T>::digits;
    double step = from_word<double>(uint64_t(1023 + (exponent < Format<T>::least ? Format<T>::least : exponent)) << 52);
    x = integral(x / step, mode) * step;
    if (__builtin_fabs(x) > Format<T>::top) x = __builtin_copysign(saturating ? Format<T>::top : __builtin_inf(), x);
    return (T)(float)(saturating && x != x ? 0 : x);
}

// A wide integer is rounded to odd, so that rounding it again does no harm.
template <class T> __CCE_HIDDEN double real(T x) {
    if constexpr (__is_integral(T) && sizeof x == 8) return x >> 53 && x >> 53 != T(-1) ? (x & ~T(2047)) | (x & 2047 ? 2048 : 0) : x;
    else if constexpr (__is_integral(T) || __is_same(T, double)) return x;
    else return (float)x;
}

template <class T> __CCE_HIDDEN T clamped(double x) {
    constexpr T top = T(-1) > 0 ? T(-1) : T(~0ull >> (65 - 8 * sizeof(T))), bottom = ~top;
    return x != x ? 0 : x >= (double)top ? top : x <= (double)bottom ? bottom : (T)x;
}

__CCE_HIDDEN bool saturates() { return !(__cce_ctrl >> 48 & 1); }

template <class To, ROUND Mode, RoundingSaturation Own, class From> __CCE_HIDDEN To converted(From value) {
    constexpr bool widens = __is_same(From, To) || sizeof(From) == 1 || (__is_same(From, half) && __is_same(To, bfloat16_t));
    bool saturating = widens || __cce_ctrl >> 60 & 1 ? saturates() : Own == RoundingSaturation::RS_ENABLE_VALUE;
    double x = __is_same(From, To) || __is_integral(To) ? integral(real(value), Mode) : real(value);
    if constexpr (__is_integral(To)) {
        return clamped<To>(x);
    } else if constexpr (sizeof(To) == 1) {
        return from_word<To>(Mode == ROUND::H ? call<uint8_t>(__CCE_SERVICE_narrow_float) : narrow_bits<element<To>()>(x, saturating));
    } else {
        return rounded<To>(x, Mode, saturating && sizeof(To) == 2);
    }
}

// A sum that can be rounded again to a narrower type: to odd, if it is not exact.
__CCE_HIDDEN double sum_to_odd(double a, double b) {
    double sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);
    if (!(error < 0 || error > 0) || to_word(sum) & 1) return sum;
    return from_word<double>(to_word(sum) + ((error < 0) == (sum < 0) ? 1 : -1));
}

__CCE_HIDDEN double flushed(double x) { return __builtin_fabs(x) < 0x1p-126 ? __builtin_copysign(0, x) : x; }

}  // namespace __cce

#define __CCE_CONVERSION(T) \
    template <ROUND Mode, RoundingSaturation Own, class From> __CCE_HIDDEN T __cvt_##T(From x) { return __cce::converted<T, Mode, Own>(x); }
#define __CCE_PAIR_CONVERSION(Pair, T) \
    template <ROUND Mode, RoundingSaturation Own, class From> __CCE_HIDDEN Pair __cvt_##Pair(From pair) { \
        return Pair{__cce::converted<T, Mode, Own>(pair.x), __cce::converted<T, Mode, Own>(pair.y)}; \
    }
__CCE_CONVERSION(float) __CCE_CONVERSION(half) __CCE_CONVERSION(bfloat16_t)
__CCE_CONVERSION(int32_t) __CCE_CONVERSION(uint32_t) __CCE_CONVERSION(int64_t) __CCE_CONVERSION(uint64_t)
__CCE_PAIR_CONVERSION(float2, float) __CCE_PAIR_CONVERSION(half2, half) __CCE_PAIR_CONVERSION(bfloat16x2_t, bfloat16_t)
__CCE_PAIR_CONVERSION(hifloat8x2_t, hifloat8_t) __CCE_PAIR_CONVERSION(float8_e4m3x2_t, float8_e4m3_t)
__CCE_PAIR_CONVERSION(float8_e5m2x2_t, float8_e5m2_t)

// glibc's math.h declares these names for float, so that overload has to be the same function.
#define __CCE_UNARY(name, ...) \
    extern "C" __CCE_HIDDEN float name(float value) noexcept { double x = value; return __VA_ARGS__; } \
    template <class T, class = char[sizeof(T) == 2 || __cce::is_pair<T>]> __CCE_HIDDEN T name(T value) { \
        return __cce::each([](float x) __attribute__((nodebug)) { return name(x); }, value); \
    }
__CCE_UNARY(__expf, __cce::flushed(__builtin_exp(x)))
__CCE_UNARY(__logf, __builtin_log(x))
__CCE_UNARY(__sqrtf, __builtin_sqrt(__cce::flushed(x)))
__CCE_UNARY(__floorf, __builtin_floor(x))
__CCE_UNARY(__ceilf, __builtin_ceil(x))
__CCE_UNARY(__rintf, __builtin_rint(x))
__CCE_UNARY(__roundf, __builtin_round(x))
__CCE_UNARY(__fabsf, __builtin_fabs(x))
__CCE_ALIAS(__exp, __expf) __CCE_ALIAS(__log, __logf)
extern "C" __CCE_HIDDEN float __powf(float x, float y) noexcept { return __cce::flushed(__builtin_pow(__cce::flushed(x), __cce::flushed(y))); }
extern "C" __CCE_HIDDEN float __fmaxf(float x, float y) noexcept { return x != x ? y : y != y ? x : __cce::highest(x, y); }
extern "C" __CCE_HIDDEN float __fminf(float x, float y) noexcept { return x != x ? y : y != y ? x : __cce::lowest(x, y); }
__CCE_HIDDEN float __fdividef(float x, float y) { return __cce::flushed(__cce::flushed(x) / __cce::flushed(y)); }
__CCE_HIDDEN float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

template <class T> __CCE_HIDDEN T __fma(T x, T y, T z) {
    auto fused = [](auto a, auto b, auto c) __attribute__((nodebug)) {
        using __cce::real;
        return __cce::rounded<decltype(a)>(__cce::sum_to_odd(real(a) * real(b), real(c)));
    };
    return __cce::each(fused, x, y, z);
}
template <class T> __CCE_HIDDEN bool __isnan(T x) { return x != x; }
template <class T> __CCE_HIDDEN bool __isinf(T x) { return __builtin_isinf((float)x); }
template <class T> __CCE_HIDDEN bool __isfinite(T x) { return __builtin_isfinite((float)x); }
template <class T> __CCE_HIDDEN int signbitf(T x) { return __builtin_signbit(x) != 0; }

// For half and bfloat16_t, and with x2 for their pairs.
#define __CCE_BINARY(name, ...) template <class T> __CCE_HIDDEN T name(T x, T y) { return __cce::each(__CCE_FUNCTION(__VA_ARGS__), x, y); }
__CCE_BINARY(__hadd, a + b) __CCE_BINARY(__hsub, a - b) __CCE_BINARY(__hmul, a * b) __CCE_BINARY(__hdiv, a / b)
__CCE_BINARY(__hmax_nan, __cce::highest(a, b)) __CCE_BINARY(__hmin_nan, __cce::lowest(a, b))
__CCE_BINARY(__hmaxx2, __fmaxf(a, b)) __CCE_BINARY(__hminx2, __fminf(a, b))
__CCE_ALIAS(__haddx2, __hadd) __CCE_ALIAS(__hsubx2, __hsub) __CCE_ALIAS(__hmulx2, __hmul) __CCE_ALIAS(__hdivx2, __hdiv)
__CCE_ALIAS(__hmaxx2_nan, __hmax_nan) __CCE_ALIAS(__hminx2_nan, __hmin_nan) __CCE_ALIAS(__habsx2, __fabsf) __CCE_ALIAS(__hfmax2, __fma)
template <class T> __CCE_HIDDEN T __hneg(T x) { return -x; }
template <class T> __CCE_HIDDEN T __isnanx2(T x) { return __cce::each(__CCE_FUNCTION(a != b), x, x); }
template <class T> __CCE_HIDDEN T __hfma_relu(T x, T y, T z) { return __cce::highest(__fma(x, y, z), T{}); }
template <class T> __CCE_HIDDEN T __hcmadd(T x, T y, T z) {
    return T{__fma(__hneg(x.y), y.y, __fma(x.x, y.x, z.x)), __fma(x.y, y.x, __fma(x.x, y.y, z.y))};
}
__CCE_ALIAS(__hnegx2, __hneg) __CCE_ALIAS(__hfmax2_relu, __hfma_relu)

// With a u, a comparison holds for NaN.
#define __CCE_COMPARISON(name, ...) \
    template <class T> __CCE_HIDDEN bool __h##name(T a, T b) { return __VA_ARGS__; } \
    template <class T> __CCE_HIDDEN bool __hb##name##x2(T a, T b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
    template <class T> __CCE_HIDDEN uint32_t __h##name##x2_mask(T a, T b) { return __h##name(a.x, b.x) * 0xFFFFu | __h##name(a.y, b.y) * 0xFFFF0000u; } \
    __CCE_BINARY(__h##name##x2, __h##name(a, b))
#define __CCE_COMPARISONS(name, ...) __CCE_COMPARISON(name, __VA_ARGS__) __CCE_COMPARISON(name##u, a != a || b != b || __VA_ARGS__)
__CCE_COMPARISONS(eq, a == b) __CCE_COMPARISONS(ne, a < b || a > b) __CCE_COMPARISONS(le, a <= b)
__CCE_COMPARISONS(ge, a >= b) __CCE_COMPARISONS(lt, a < b) __CCE_COMPARISONS(gt, a > b)
__CCE_HIDDEN bool __hne(half a, half b) { return a != b; }  // its page has it so, unlike those of its relatives

// Integers.
template <class T> __CCE_HIDDEN T __max(T x, T y) { return __cce::highest(x, y); }
template <class T> __CCE_HIDDEN T __min(T x, T y) { return __cce::lowest(x, y); }
template <class T> __CCE_HIDDEN int __popc(T x) { return __builtin_popcountll(__cce::to_word(+x)); }
template <class T> __CCE_HIDDEN int __ffs(T x) { return __builtin_ffsll(x); }
template <class T> __CCE_HIDDEN int __clz(T x) { return 8 * sizeof +x - (x ? 64 - __builtin_clzll(__cce::to_word(+x)) : 0); }
template <class T> __CCE_HIDDEN auto __brev(T x) {
    if constexpr (sizeof x == 8) return __builtin_bitreverse64(x);
    else return __builtin_bitreverse32(x);
}
__CCE_HIDDEN uint32_t __byte_perm(uint32_t x, uint32_t y, uint32_t selector) {
    auto byte = [&](int n) __attribute__((nodebug)) { return uint32_t((uint64_t(y) << 32 | x) >> 8 * (selector >> 4 * n & 7) & 255) << 8 * n; };
    return byte(0) | byte(1) | byte(2) | byte(3);
}
__CCE_HIDDEN long long __mul_i32toi64(int x, int y) { return (long long)x * y; }
__CCE_HIDDEN unsigned long long __mul_i32toi64(unsigned x, unsigned y) { return (unsigned long long)x * y; }
__CCE_HIDDEN int __mulhi(int x, int y) { return __mul_i32toi64(x, y) >> 32; }
__CCE_HIDDEN unsigned __umulhi(unsigned x, unsigned y) { return __mul_i32toi64(x, y) >> 32; }
__CCE_HIDDEN long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
__CCE_HIDDEN unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return (unsigned __int128)x * y >> 64; }
__CCE_HIDDEN int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
__CCE_HIDDEN unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
__CCE_HIDDEN unsigned __sad(int x, int y, unsigned z) { return (x > y ? x - y : y - x) + z; }
__CCE_HIDDEN unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }
__CCE_HIDDEN int __hadd(int x, int y) { return ((int64_t)x + y) >> 1; }
__CCE_HIDDEN int __rhadd(int x, int y) { return ((int64_t)x + y + 1) >> 1; }
__CCE_HIDDEN unsigned __uhadd(unsigned x, unsigned y) { return ((uint64_t)x + y) >> 1; }
__CCE_HIDDEN unsigned __urhadd(unsigned x, unsigned y) { return ((uint64_t)x + y + 1) >> 1; }
