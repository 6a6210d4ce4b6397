// Stands in for the host's half-precision class: its bits, and conversions and arithmetic through float.
#pragma once
#include <stdint.h>

#include <algorithm>  // as the real one does
#include <type_traits>

namespace op {
struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;
    constexpr fp16_t(const uint16_t &bits) : val(bits) {}
    template <typename T, typename = decltype(static_cast<double>(*(T *)nullptr))>
    fp16_t(const T &number) { *this = number; }
    // Unlike the constructor, assignment takes a uint16_t as a number.
    template <typename T, typename = decltype(static_cast<double>(*(T *)nullptr))>
    fp16_t &operator=(const T &number) {
        val = __builtin_bit_cast(uint16_t, static_cast<_Float16>(static_cast<float>(number)));
        return *this;
    }

    operator float() const { return __builtin_bit_cast(_Float16, val); }
    float toFloat() const { return *this; }
    double toDouble() const { return toFloat(); }
    fp16_t &operator+=(float other) { return *this = toFloat() + other; }
    fp16_t &operator-=(float other) { return *this = toFloat() - other; }
    fp16_t &operator*=(float other) { return *this = toFloat() * other; }
    fp16_t &operator/=(float other) { return *this = toFloat() / other; }
};

// Between two of them, each operation rounds to half precision.
#define __CCE_ROUNDED(sign) \
    template <typename T, typename = std::enable_if_t<std::is_same_v<T, fp16_t>>> \
    fp16_t operator sign(const T &a, const T &b) { return a.toFloat() sign b.toFloat(); }
__CCE_ROUNDED(+) __CCE_ROUNDED(-) __CCE_ROUNDED(*) __CCE_ROUNDED(/)
#undef __CCE_ROUNDED
}  // namespace op
