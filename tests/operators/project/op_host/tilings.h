#pragma once
#include "register/tilingdata_base.h"

namespace optiling {
constexpr int RANKS = 3;

BEGIN_TILING_DATA_DEF(Line)
TILING_DATA_FIELD_DEF(uint8_t, biased);
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(LineOp, Line)

BEGIN_TILING_DATA_DEF(AffineTiling)
TILING_DATA_FIELD_DEF(uint16_t, cores);
TILING_DATA_FIELD_DEF_STRUCT(Line, line);
TILING_DATA_FIELD_DEF_ARR(int64_t, RANKS, dims);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Affine, AffineTiling)
REGISTER_TILING_DATA_CLASS(Faulty, Line)
}  // namespace optiling
