// Stands in for the shape inference that the vendor's broadcasting operators share. The rule is NumPy's.
#pragma once

namespace Ops::Base {

inline bool BroadcastShape(const gert::Shape *first, const gert::Shape *second, gert::Shape *both) {
    const bool swapped = first->GetDimNum() < second->GetDimNum();
    gert::Shape longer = swapped ? *second : *first, shorter = swapped ? *first : *second;
    for (size_t n = 0; n < shorter.GetDimNum(); n++) {
        int64_t &dim = longer[longer.GetDimNum() - shorter.GetDimNum() + n];
        if (dim == 1) dim = shorter[n];
        else if (shorter[n] != 1 && shorter[n] != dim) return false;
    }
    *both = longer;
    return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape *> &shapes, gert::Shape *all) {
    gert::Shape so_far;
    for (const gert::Shape *shape : shapes)
        if (!BroadcastShape(&so_far, shape, &so_far)) return false;
    *all = so_far;
    return true;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext *context, size_t inputs) {
    std::vector<const gert::Shape *> shapes;
    for (size_t n = 0; n < inputs; n++) shapes.push_back(context->GetInputShape(n));
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext *context) { return InferShape4Broadcast(context, 2); }

}  // namespace Ops::Base
