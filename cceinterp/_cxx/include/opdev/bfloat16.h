// Stands in for the host's bfloat16 class: its bits, and conversions through float, which also give it arithmetic.
#pragma once
#include <stdint.h>

namespace op {
struct bfloat16 {
    uint16_t value = 0;

    bfloat16() = default;
    template <typename T, typename = decltype(static_cast<float>(*(T *)nullptr))>
    bfloat16(const T &number) {  // to the nearest, and ties to even
        const float wide = static_cast<float>(number);
        const uint32_t bits = __builtin_bit_cast(uint32_t, wide);
        value = wide != wide ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }

    operator float() const { return __builtin_bit_cast(float, uint32_t{value} << 16); }
    bfloat16 &operator+=(float other) { return *this = float(*this) + other; }
    bfloat16 &operator-=(float other) { return *this = float(*this) - other; }
    bfloat16 &operator*=(float other) { return *this = float(*this) * other; }
    bfloat16 &operator/=(float other) { return *this = float(*this) / other; }
};
}  // namespace op
