// The 8-bit and 4-bit types of dav-3510. The formats are those of _memory/narrow_floats.py.

namespace __cce {

__CCE_HIDDEN constexpr float two_to(int power) { return __builtin_bit_cast(float, (127 + power) << 23); }

// The magnitude of a code of 7 bits, as if none were special.
template <uint32_t Type> __CCE_HIDDEN constexpr float narrow_magnitude(int code) {
    if constexpr (Type == __CCE_TYPE_hifloat8) {
        if (code < 8) return code ? two_to(code - 23) : 0;
        int width = code >= 32 ? (code >> 5) + 1 : code >> 4, mantissa = width > 2 ? 5 - width : 3;
        int leading = 1 << width >> 1, field = code >> mantissa, exponent = width ? leading + field % leading : 0;
        return (1 + code % (1 << mantissa) * two_to(-mantissa)) * two_to(field & leading ? -exponent : exponent);
    } else {
        int mantissa = Type == __CCE_TYPE_float8_e5m2 ? 2 : 3, bias = 63 >> mantissa, exponent = code >> mantissa;
        return (!!exponent + code % (1 << mantissa) * two_to(-mantissa)) * two_to(exponent + !exponent - bias);
    }
}

// The code of the step after the largest number: an infinity, or e4m3's NaN.
template <uint32_t Type>
constexpr int narrow_overflow = Type == __CCE_TYPE_hifloat8 ? 0x6F : Type == __CCE_TYPE_float8_e5m2 ? 0x7C : 0x7F;

template <uint32_t Type> __CCE_HIDDEN constexpr float narrow_value(uint8_t bits) {
    int code = bits & 0x7F;
    if (Type == __CCE_TYPE_hifloat8 ? bits == 0x80 : code == 0x7F || code > narrow_overflow<Type>) return __builtin_nanf("");
    float magnitude = code == narrow_overflow<Type> ? __builtin_inff() : narrow_magnitude<Type>(code);
    return bits & 0x80 ? -magnitude : magnitude;
}

// To the nearest. Ties go to even, and for hifloat8 away from zero. When `saturating`, NaN is 0.
template <uint32_t Type> __CCE_HIDDEN constexpr uint8_t narrow_bits(double value, bool saturating = false) {
    constexpr bool tapered = Type == __CCE_TYPE_hifloat8;
    if (value != value) return saturating ? 0 : tapered ? 0x80 : 0x7F;
    double top = narrow_magnitude<Type>(narrow_overflow<Type>), wanted = value < 0 ? -value : value, best = 0;
    wanted = wanted < top ? wanted : top;
    int found = 0;
    for (int code = 1; code < 128 && best != wanted; code++) {
        double step = narrow_magnitude<Type>(code), error = step - wanted, least = best - wanted;
        bool nearer = error * error == least * least ? (tapered ? step > best : code % 2 == 0) : error * error < least * least;
        if (nearer && !(saturating && step >= top)) found = code, best = step;
    }
    return found | (__builtin_bit_cast(int64_t, value) < 0 && (found || !tapered) ? 0x80 : 0);
}

// e8m0 and the pairs have no conversions, but their 0 is all that libraries ask for.
template <uint32_t Type>
constexpr bool converts = Type == __CCE_TYPE_hifloat8 || Type == __CCE_TYPE_float8_e4m3fn || Type == __CCE_TYPE_float8_e5m2;

template <uint32_t Type> __CCE_HIDDEN constexpr uint8_t to_narrow(double value) {
    if constexpr (converts<Type>) return narrow_bits<Type>(value);
    else return value == 0 ? 0 : call<uint8_t>(__CCE_SERVICE_narrow_float);
}

template <uint32_t Type> __CCE_HIDDEN constexpr float from_narrow(uint8_t bits) {
    if constexpr (converts<Type>) return narrow_value<Type>(bits);
    else return call<float>(__CCE_SERVICE_narrow_float);
}

}  // namespace __cce

// Its loads from GM and UB are templates so that they do not count as copy constructors.
#define __CCE_NARROW(name, type) \
    struct name { \
        uint8_t bits; \
        name() = default; \
        template <int = 0> __CCE_HIDDEN name(const __gm__ name &other) : bits(other.bits) {} \
        template <int = 0> __CCE_HIDDEN name(const __ubuf__ name &other) : bits(other.bits) {} \
        template <class T, class = char[__is_arithmetic(T) || __is_enum(T)]> \
        __CCE_HIDDEN constexpr name(T value) : bits(__cce::to_narrow<__CCE_TYPE_##type>(double(value))) {} \
        __CCE_HIDDEN constexpr operator float() const { return __cce::from_narrow<__CCE_TYPE_##type>(bits); } \
    }; \
    template <> __CCE_HIDDEN constexpr uint32_t __cce::element<name>() { return __CCE_TYPE_##type; } \
    template <> __CCE_HIDDEN __cce::Argument __cce::argument(name value) { \
        return {__CCE_KIND_number, __CCE_TYPE_##type, value.bits}; \
    }
__CCE_NARROW(float8_e4m3_t, float8_e4m3fn) __CCE_NARROW(float8_e5m2_t, float8_e5m2) __CCE_NARROW(hifloat8_t, hifloat8)
__CCE_NARROW(float8_e8m0_t, float8_e8m0fnu) __CCE_NARROW(float4_e2m1x2_t, float4_e2m1x2)
__CCE_NARROW(float4_e1m2x2_t, float4_e1m2x2) __CCE_NARROW(hifloat4x2_t, uint8) __CCE_NARROW(int4x2_t, uint8)
