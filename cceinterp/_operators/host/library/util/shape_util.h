// Stands in for the shape helpers of the vendor's operator libraries.
#pragma once

namespace Ops::Base {

inline bool IsUnknownRank(const gert::Shape &shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape &shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

inline bool IsUnknownShape(const gert::Shape &shape) {
    for (size_t n = 0; n < shape.GetDimNum(); n++)
        if (shape[n] == ge::UNKNOWN_DIM) return true;
    return false;
}

inline void SetUnknownShape(int64_t rank, gert::Shape &shape) {
    shape.SetScalar();
    while (rank-- > 0) shape.AppendDim(ge::UNKNOWN_DIM);
}

}  // namespace Ops::Base
