// Weigh: y = x * weight + shift, for a matrix x and a weight for each of its columns. A block takes a row.
#include "register/op_def_registry.h"
#include "weigh_tiling.h"

static ge::graphStatus Tile(gert::TilingContext *context) {
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 2) return ge::GRAPH_FAILED;
    optiling::WeighTiling tiling;
    tiling.set_columns(shape.GetDim(1));
    tiling.set_shift(*context->GetAttrs()->GetAttrPointer<float>(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(shape.GetDim(0));
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class Weigh : public OpDef {
public:
    explicit Weigh(const char *name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("weight").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("shift").AttrType(REQUIRED).Float();
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};

OP_ADD(Weigh);
}  // namespace ops
