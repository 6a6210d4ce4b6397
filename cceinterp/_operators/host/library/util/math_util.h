// Stands in for the arithmetic helpers of the vendor's operator libraries.
#pragma once

namespace Ops::Base {

template <class T> T FloorDiv(T x, T y) { return y ? x / y : x; }
template <class T> T CeilDiv(T x, T y) { return y ? x / y + (x % y && (x < 0) == (y < 0)) : x; }
template <class T> T FloorAlign(T x, T unit) { return unit ? x / unit * unit : 0; }
template <class T> T CeilAlign(T x, T unit) { return CeilDiv(x, unit) * unit; }
template <class T> bool IsFloatEqual(T a, T b) { return std::abs(a - b) <= std::numeric_limits<T>::epsilon(); }

}  // namespace Ops::Base
