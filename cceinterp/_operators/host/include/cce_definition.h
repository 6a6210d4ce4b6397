// Stands in for the classes that define an operator. Each call that matters is noted for definition.py.
#pragma once

namespace __cce_op {

using Tiling = ge::graphStatus (*)(gert::TilingContext *);
using TilingParse = ge::graphStatus (*)(gert::TilingParseContext *);
using InferShape = ge::graphStatus (*)(gert::InferShapeContext *);
using InferDataType = ge::graphStatus (*)(gert::InferDataTypeContext *);

struct Functions {
    Tiling tiling;
    TilingParse parse;
    void *(*new_compile_info)();
    InferShape infer_shape;
    InferDataType infer_dtype;
    void *compile_info;
};
Functions &functions_of(const char *operator_type);

struct Part {
    int part_;
};

}  // namespace __cce_op

#define __CCE_NOTED(Method, ...) { return __cce_op::note(part_, #Method, ##__VA_ARGS__), *this; }
#define __CCE_NOTE(Method, Type) auto &Method(Type value) __CCE_NOTED(Method, __cce_op::json(value))
#define __CCE_CHILD(Class, Method) \
    Class &Method(const char *name) { return *new Class{{__cce_op::note(part_, #Method, __cce_op::quoted(name))}}; }
// For graph compilation, code generation and other engines.
#define __CCE_IGNORED(Method) template <class... A> auto &Method(const A &...) { return *this; }

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope : uint32_t { ALL, TILING };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };
enum class HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
    std::string number_ = "0";
    ScalarVar() = default;
    template <class T> ScalarVar(ScalarType, T number) : number_(__cce_op::json(number)) {}
};

struct OpParamDef : __cce_op::Part {
    __CCE_NOTE(ParamType, Option)
    __CCE_NOTE(DataType, const std::vector<ge::DataType> &)
    __CCE_NOTE(DataTypeList, const std::vector<ge::DataType> &)
    __CCE_NOTE(Format, const std::vector<ge::Format> &)
    __CCE_NOTE(FormatList, const std::vector<ge::Format> &)
    auto &ValueDepend(Option option, DependScope = DependScope::ALL) __CCE_NOTED(ValueDepend, __cce_op::json(option))
    auto &Follow(const char *name, FollowType what = FollowType::ALL)
        __CCE_NOTED(Follow, __cce_op::quoted(name), __cce_op::json(what))
    auto &OutputShapeDependOnCompute() __CCE_NOTED(OutputShapeDependOnCompute, "true")
    auto &Scalar() __CCE_NOTED(Scalar, "true")
    auto &ScalarList() __CCE_NOTED(Scalar, "true")
    auto &InitValue(uint64_t value) __CCE_NOTED(InitValue, "[" + __cce_op::json(value) + "]")
    auto &InitValue(const ScalarVar &value) __CCE_NOTED(InitValue, "[" + value.number_ + "]")
    auto &InitValue(const std::vector<ScalarVar> &values) {
        std::string list = "[]";
        for (const ScalarVar &value : values) __cce_op::append(list, value.number_);
        __CCE_NOTED(InitValue, list)
    }
    auto &UnknownShapeFormat(const std::vector<ge::Format> &) { return *this; }
    auto &FormatForBinQuery(const std::vector<ge::Format> &) { return *this; }
    auto &DataTypeForBinQuery(const std::vector<ge::DataType> &) { return *this; }
    __CCE_IGNORED(AutoContiguous) __CCE_IGNORED(IgnoreContiguous) __CCE_IGNORED(To) __CCE_IGNORED(Version) __CCE_IGNORED(Comment)
};

struct OpAttrDef : __cce_op::Part {
#define __CCE_ATTRIBUTE(Method, Type, write)                                \
    auto &Method() __CCE_NOTED(Kind, "\"" #Method "\"")                     \
    auto &Method(Type value) __CCE_NOTED(Kind, "\"" #Method "\"", __cce_op::write(value))
    __CCE_NOTE(AttrType, Option)
    __CCE_ATTRIBUTE(Bool, bool, json)
    __CCE_ATTRIBUTE(Float, float, json)
    __CCE_ATTRIBUTE(Int, int64_t, json)
    __CCE_ATTRIBUTE(String, const char *, quoted)
    __CCE_ATTRIBUTE(ListBool, const std::vector<bool> &, json)
    __CCE_ATTRIBUTE(ListFloat, const std::vector<float> &, json)
    __CCE_ATTRIBUTE(ListInt, const std::vector<int64_t> &, json)
    __CCE_ATTRIBUTE(ListListInt, const std::vector<std::vector<int64_t>> &, json)
    __CCE_IGNORED(Version) __CCE_IGNORED(Comment)
};

struct OpAICoreConfig : __cce_op::Part {
    OpAICoreConfig(const char * = nullptr) : Part{__cce_op::new_part()} {}
    OpAICoreConfig(const OpAICoreConfig &other) : OpAICoreConfig() { *this = other; }
    OpAICoreConfig &operator=(const OpAICoreConfig &other) __CCE_NOTED(Copy, __cce_op::json(other.part_))
    __CCE_CHILD(OpParamDef, Input)
    __CCE_CHILD(OpParamDef, Output)
    auto &ExtendCfgInfo(const char *key, const char *value)
        __CCE_NOTED(ExtendCfgInfo, __cce_op::quoted(key), __cce_op::quoted(value))
    __CCE_IGNORED(DynamicCompileStaticFlag) __CCE_IGNORED(DynamicFormatFlag) __CCE_IGNORED(DynamicRankSupportFlag)
    __CCE_IGNORED(DynamicShapeSupportFlag) __CCE_IGNORED(NeedCheckSupportFlag) __CCE_IGNORED(PrecisionReduceFlag)
};

struct OpAICoreDef : __cce_op::Part {
    __cce_op::Functions &functions_;
    auto &SetTiling(__cce_op::Tiling function) { return functions_.tiling = function, *this; }
    auto &SetTilingParse(__cce_op::TilingParse function) { return functions_.parse = function, *this; }
    auto &AddConfig(const char *chip, const OpAICoreConfig &config = {})
        __CCE_NOTED(AddConfig, __cce_op::quoted(chip), __cce_op::json(config.part_))
    __CCE_NOTE(LaunchWithZeroEleOutputTensors, bool)
    __CCE_IGNORED(SetCheckSupport) __CCE_IGNORED(SetOpSelectFormat) __CCE_IGNORED(SetOpSupportInfo)
    __CCE_IGNORED(SetOpSpecInfo) __CCE_IGNORED(SetParamGeneralize)
};

struct OpMC2Def : __cce_op::Part {
    auto &HcclGroup(const char *) __CCE_NOTED(HcclGroup, "true")
    auto &HcclGroup(std::vector<const char *>) __CCE_NOTED(HcclGroup, "true")
    __CCE_IGNORED(HcclServerType)
};

struct OpAICPUDef {
    __CCE_IGNORED(Engine) __CCE_IGNORED(FlagPartial) __CCE_IGNORED(ComputeCost) __CCE_IGNORED(FlagAsync)
    __CCE_IGNORED(OpKernelLib) __CCE_IGNORED(KernelSo) __CCE_IGNORED(FunctionName) __CCE_IGNORED(UserDefined)
    __CCE_IGNORED(ExtendCfgInfo)
};
using OpHostCPUDef = OpAICPUDef;

class OpDef : public __cce_op::Part {
public:
    explicit OpDef(const char *type)
        : Part{__cce_op::note(0, "Operator", __cce_op::quoted(type))}, core_{{part_}, __cce_op::functions_of(type)} {}
    __CCE_CHILD(OpParamDef, Input)
    __CCE_CHILD(OpParamDef, Output)
    __CCE_CHILD(OpAttrDef, Attr)
    OpDef &SetInferShape(__cce_op::InferShape function) {
        core_.functions_.infer_shape = function;
        __CCE_NOTED(InferShape, "true")
    }
    OpDef &SetInferDataType(__cce_op::InferDataType function) { return core_.functions_.infer_dtype = function, *this; }
    OpAICoreDef &AICore() { return core_; }
    OpMC2Def &MC2() { return *new OpMC2Def{{part_}}; }
    OpAICPUDef &AICPU() { return *new OpAICPUDef; }
    OpHostCPUDef &HostCPU() { return *new OpHostCPUDef; }
    __CCE_IGNORED(SetInferShapeRange) __CCE_IGNORED(FormatMatchMode) __CCE_IGNORED(EnableFallBack) __CCE_IGNORED(Comment)

private:
    OpAICoreDef core_;
};

}  // namespace ops
