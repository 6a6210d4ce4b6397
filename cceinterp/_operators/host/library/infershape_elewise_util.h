// Stands in for the shape inference that the vendor's element-wise operators share.
#pragma once

namespace Ops::Base {

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext *context) {
    for (size_t n = 0; n < context->GetComputeNodeOutputNum(); n++) *context->GetOutputShape(n) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base
