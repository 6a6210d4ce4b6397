// Operators whose kernels need no toolkit. They share a file, since each one takes a second to build.
#include "../op_kernel/plain_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
#include "tilings.h"
#include "util/math_util.h"

using namespace ge;

namespace optiling {
template <class Tiling> static void Save(gert::TilingContext *context, Tiling &tiling) {
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
}

static graphStatus TileAffine(gert::TilingContext *context) {
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    AffineTiling tiling;
    for (size_t n = 0; n < RANKS; n++) tiling.get_dims()[n] = n < shape.GetDimNum() ? shape.GetDim(n) : 1;
    tiling.set_cores(context->GetPlatformInfo()->GetCoreNum());
    tiling.line.set_biased(context->GetOptionalInputShape(1) != nullptr);
    tiling.line.set_scale(*context->GetAttrs()->GetFloat(0));
    Save(context, tiling);
    context->SetBlockDim(Ops::Base::CeilDiv<int64_t>(shape.GetShapeSize(), 64));
    context->SetTilingKey(*context->GetAttrs()->GetInt(1));
    context->GetWorkspaceSizes(1)[0] = (16 << 20) + 256;
    return GRAPH_SUCCESS;
}

static graphStatus Refuse(gert::TilingContext *context) {
    OP_LOGE(context, "%s has no tiling for %d rows", context->GetNodeType(), 7);
    return GRAPH_FAILED;  // @refuse
}

static graphStatus TileFaulty(gert::TilingContext *context) {
    const std::string how = context->GetAttrs()->GetStr(0);
    volatile int zero = 0, sink;
    if (how == "refuse" && Refuse(context) != GRAPH_SUCCESS) return GRAPH_FAILED;
    if (how == "divide") sink = 7 / zero;                                         // @divide
    if (how == "null") sink = *context->GetInputTensor(0)->GetData<float>();      // @null
    while (how == "spin") sink = 0;                                               // @spin
    if (how == "exit") exit(0);
    Line tiling;
    if (how != "no data") Save(context, tiling);
    if (how == "too much data") context->GetRawTilingData()->SetDataSize(1 << 30);
    context->SetBlockDim(how != "no blocks");
    context->SetTilingKey(how == "key");
    context->GetWorkspaceSizes(1)[0] = how == "workspace" ? -1 : 0;
    return GRAPH_SUCCESS;
}

static graphStatus TileAccumulate(gert::TilingContext *context) {
    const gert::RuntimeAttrs *attrs = context->GetAttrs();
    auto *tiling = context->GetTilingData<plain::Tiling>();
    tiling->count = context->GetInputShape(context->GetComputeNodeInputNum() - 1)->GetShape().GetShapeSize();
    tiling->tensors = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
    tiling->flag = *attrs->GetBool(0);
    const auto *integers = attrs->GetAttrPointer<gert::ContinuousVector>(1);
    for (size_t n = 0; n < integers->GetSize(); n++) tiling->seen[0].integer += ((const int64_t *)integers->GetData())[n];
    tiling->seen[0].real = attrs->GetListFloat(2)->GetData()[1];
    tiling->seen[1].real = attrs->GetAttrPointer<gert::TypedContinuousVector<bool>>(3)->GetData()[1];
    tiling->seen[1].integer = ((const int64_t *)attrs->GetListListInt(4)->Get(1)->GetData())[0];
    return context->SetBlockDim(1);
}

struct SelectInfo {
    uint32_t cores;
};

static graphStatus PrepareSelect(gert::TilingParseContext *context) {
    context->GetCompiledInfo<SelectInfo>()->cores = context->GetPlatformInfo()->GetCoreNum();
    return GRAPH_SUCCESS;
}

static graphStatus TileSelect(gert::TilingContext *context) {
    auto *tiling = context->GetTilingData<plain::Tiling>();
    tiling->count = context->GetInputTensor(0)->GetShapeSize();
    tiling->tensors = context->GetCompileInfo<SelectInfo>()->cores;
    tiling->seen[0].integer = context->GetInputTensor(1)->GetData<int64_t>()[0];
    return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(Select).Tiling(TileSelect).TilingParse<SelectInfo>(PrepareSelect).TilingInputsDataDependency({1});
}  // namespace optiling

namespace ops {
class Affine : public OpDef {
public:
    explicit Affine(const char *name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({DT_FLOAT, DT_INT32, DT_INT32}).FormatList({FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataType({DT_FLOAT, DT_INT32, DT_INT32}).FormatList({FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({DT_FLOAT, DT_INT32, DT_INT64}).FormatList({FORMAT_ND});
        Attr("scale").AttrType(REQUIRED).Float();
        Attr("key").AttrType(OPTIONAL).Int(1);
        SetInferShape([](gert::InferShapeContext *context) {
            *context->GetOutputShape(0) = {context->GetInputShape(0)->GetShapeSize()};
            return GRAPH_SUCCESS;
        });
        SetInferDataType([](gert::InferDataTypeContext *context) {
            return context->SetOutputDataType(0, context->GetInputDataType(0) == DT_FLOAT ? DT_FLOAT : DT_INT64);
        });
        AICore().SetTiling(optiling::TileAffine).AddConfig("ascend910b");
        OpAICoreConfig config;
        config.Input("x").DataType({DT_FLOAT16, DT_INT32, DT_INT32});
        AICore().AddConfig("ascend310p", config);
    }
};
OP_ADD(Affine);

class Faulty : public OpDef {
public:
    explicit Faulty(const char *name) : OpDef(name) {
        Input("x").DataType({DT_FLOAT}).Format({FORMAT_ND});
        Output("y").DataType({DT_FLOAT}).Format({FORMAT_ND});
        Attr("how").AttrType(OPTIONAL).String("");
        AICore().SetTiling(optiling::TileFaulty).AddConfig("ascend910b");
    }
};
OP_ADD(Faulty);

class Accumulate : public OpDef {
public:
    explicit Accumulate(const char *name) : OpDef(name) {
        Input("parts").ParamType(DYNAMIC).DataType({DT_FLOAT}).Format({FORMAT_ND});
        Input("total").DataType({DT_FLOAT}).Format({FORMAT_ND});
        Output("total").DataType({DT_FLOAT}).Format({FORMAT_ND});
        Output("doubled").ParamType(DYNAMIC).Follow("parts");
        Attr("flag").AttrType(OPTIONAL).Bool(true);
        Attr("integers").AttrType(OPTIONAL).ListInt({1, 2, 3});
        Attr("reals").AttrType(OPTIONAL).ListFloat({0, 0.5});
        Attr("flags").AttrType(OPTIONAL).ListBool({true, false});
        Attr("lists").AttrType(OPTIONAL).ListListInt({{1}, {2, 3}});
        AICore().SetTiling(optiling::TileAccumulate).AddConfig("ascend910b");
    }
};
OP_ADD(Accumulate);

class Select : public OpDef {
public:
    explicit Select(const char *name) : OpDef(name) {
        Input("x").DataType({DT_INT32}).Format({FORMAT_ND});
        Input("least").Scalar().DataTypeList({DT_INT64}).Format({FORMAT_ND});
        Output("chosen").Follow("x").OutputShapeDependOnCompute();
        Output("marks").Follow("x").InitValue({ScalarType::INT32, -1});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Select);
}  // namespace ops
