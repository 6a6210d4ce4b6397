// Stands in for the macros that register an operator, its functions and its tiling data.
#pragma once

namespace __cce_op {

int later(void (*define)());  // once every global has its value
int register_layout(const char *key, const char *name, Layout layout);

template <class Info> void *new_compile_info() { return new Info(); }

}  // namespace __cce_op

namespace gert {

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 : __cce_op::Part {
public:
    using Self = OpImplRegisterV2;
    explicit OpImplRegisterV2(const char *type)
        : Part{__cce_op::note(0, "Operator", __cce_op::quoted(type))}, functions_(__cce_op::functions_of(type)) {}
    Self &Tiling(__cce_op::Tiling function, size_t = 0) { return functions_.tiling = function, *this; }
    Self &InferShape(__cce_op::InferShape function) {
        functions_.infer_shape = function;
        __CCE_NOTED(InferShape, "true")
    }
    Self &InferDataType(__cce_op::InferDataType function) { return functions_.infer_dtype = function, *this; }
    template <class Info> Self &TilingParse(__cce_op::TilingParse function) {
        return functions_.parse = function, functions_.new_compile_info = __cce_op::new_compile_info<Info>, *this;
    }
    Self &InputsDataDependency(std::initializer_list<int32_t> inputs) __CCE_NOTED(Reads, __cce_op::json_list<int32_t>(inputs))
    Self &TilingInputsDataDependency(std::initializer_list<int32_t> inputs, std::initializer_list<TilingPlacement> = {}) {
        return InputsDataDependency(inputs);
    }
    Self &HostInputs(std::initializer_list<int32_t>) { return *this; }
    Self &OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    __CCE_IGNORED(InferShapeRange) __CCE_IGNORED(InferOutDataTypeSameWithFirstInput) __CCE_IGNORED(PrivateAttr)
    __CCE_IGNORED(GenSimplifiedKey) __CCE_IGNORED(OpExecuteFunc) __CCE_IGNORED(CheckSupport) __CCE_IGNORED(OpSelectFormat)

private:
    __cce_op::Functions &functions_;
};

}  // namespace gert

#define __CCE_JOIN(a, b) a##b
#define __CCE_NAME(n) __CCE_JOIN(__cce_registered_, n)
#define __CCE_UNIQUE __CCE_NAME(__COUNTER__)

#define OP_ADD(Type, ...)                                                                             \
    static const int __CCE_UNIQUE = __cce_op::later([] {                                              \
        Type definition(#Type);                                                                       \
        __VA_OPT__(__cce_op::functions_of(#Type).new_compile_info = __cce_op::new_compile_info<__VA_ARGS__>;) \
    })
#define REGISTER_OP_AICORE_CONFIG(Type, chip, function)                                               \
    static const int __CCE_UNIQUE = __cce_op::note(__cce_op::note(0, "Operator", "\"" #Type "\""), "AddConfig", \
                                                   "\"" #chip "\"", __cce_op::json((function)().part_))

#define IMPL_OP(Type) static const gert::OpImplRegisterV2 __CCE_UNIQUE = gert::OpImplRegisterV2(#Type)
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
#define DEVICE_IMPL_OP_OPTILING(Type) IMPL_OP(Type)

#undef REGISTER_TILING_DATA_CLASS
#define REGISTER_TILING_DATA_CLASS(key, Class) \
    static const int __CCE_UNIQUE = __cce_op::register_layout(#key, #Class, __cce_op::layout_of<Class>());
