// A call of the high-level API, which works on whole repeats.
#pragma once
#include "basic_api/mock_tensors.h"

namespace AscendC {
inline void Power(const LocalTensor<float> &to, const LocalTensor<float> &from) { Adds(to, from, 0.0f, 64); }
}
