// Stands in for the contexts of tiling and inference. main.cpp fills them in, and reads them afterwards.
#pragma once

namespace gert {

// Of one input or output of the definition: where its tensors lie among those of the call.
struct AnchorInstanceInfo {
    size_t start_, count_;
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }
};

}  // namespace gert

namespace __cce_op {

// The inputs or the outputs. A plain index counts the tensors that are present; a pair starts from the definition.
struct Tensors {
    std::vector<gert::Tensor> present;
    std::vector<gert::AnchorInstanceInfo> defined;
    gert::Tensor *at(size_t index) const;
    gert::Tensor *at(size_t index, size_t item) const;
    const gert::AnchorInstanceInfo *info(size_t index) const;
};

inline const gert::StorageShape *shapes(const gert::Tensor *tensor) { return tensor ? &tensor->shape_ : nullptr; }
inline gert::Shape *shape(gert::Tensor *tensor) { return tensor ? &tensor->shape_.MutableOriginShape() : nullptr; }
inline ge::DataType dtype(const gert::Tensor *tensor) { return tensor ? tensor->dtype_ : ge::DT_UNDEFINED; }

}  // namespace __cce_op

// The four ways to ask for something of an input.
#define __CCE_OF_INPUTS(Result, What, get)                                                   \
    Result GetInput##What(size_t n) const { return get(inputs_.at(n)); }                     \
    Result GetRequiredInput##What(size_t n) const { return get(inputs_.at(n, 0)); }          \
    Result GetOptionalInput##What(size_t n) const { return get(inputs_.at(n, 0)); }          \
    Result GetDynamicInput##What(size_t n, size_t item) const { return get(inputs_.at(n, item)); }

namespace gert {

struct ComputeNodeInfo {
    const char *type_;
    __cce_op::Tensors inputs_, outputs_;
    RuntimeAttrs attrs_;

    const char *GetNodeType() const { return type_; }
    const char *GetNodeName() const { return type_; }
    const RuntimeAttrs *GetAttrs() const { return &attrs_; }
    size_t GetInputsNum() const { return inputs_.present.size(); }
    size_t GetOutputsNum() const { return outputs_.present.size(); }
    size_t GetIrInputsNum() const { return inputs_.defined.size(); }
    size_t GetIrOutputsNum() const { return outputs_.defined.size(); }
    const AnchorInstanceInfo *GetInputInstanceInfo(size_t n) const { return inputs_.info(n); }
    const AnchorInstanceInfo *GetOutputInstanceInfo(size_t n) const { return outputs_.info(n); }
    const CompileTimeTensorDesc *GetInputTdInfo(size_t n) const { return inputs_.at(n); }
    const CompileTimeTensorDesc *GetOutputTdInfo(size_t n) const { return outputs_.at(n); }
};

struct ExtendedKernelContext : ComputeNodeInfo {
    __CCE_OF_INPUTS(const CompileTimeTensorDesc *, Desc, )
    const CompileTimeTensorDesc *GetOutputDesc(size_t n) const { return outputs_.at(n); }
    const ComputeNodeInfo *GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
    const AnchorInstanceInfo *GetIrInputInstanceInfo(size_t n) const { return inputs_.info(n); }
    const AnchorInstanceInfo *GetIrOutputInstanceInfo(size_t n) const { return outputs_.info(n); }
    const char *GetKernelName() const { return type_; }
    const char *GetKernelType() const { return type_; }
};

class InferShapeContext : public ExtendedKernelContext {
public:
    __CCE_OF_INPUTS(const Shape *, Shape, __cce_op::shape)
    __CCE_OF_INPUTS(const Tensor *, Tensor, )
    Shape *GetOutputShape(size_t n) { return __cce_op::shape(outputs_.at(n)); }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    __CCE_OF_INPUTS(ge::DataType, DataType, __cce_op::dtype)
    ge::DataType GetOutputDataType(size_t n) const { return __cce_op::dtype(outputs_.at(n)); }
    ge::graphStatus SetOutputDataType(size_t n, ge::DataType type) {
        if (outputs_.at(n)) outputs_.at(n)->dtype_ = type;
        return outputs_.at(n) ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID;
    }
};

// Only graph compilation infers ranges, so this is never made.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    __CCE_OF_INPUTS(const Range<Shape> *, ShapeRange, None<Shape>)
    __CCE_OF_INPUTS(const Range<Tensor> *, TensorRange, None<Tensor>)
    Range<Shape> *GetOutputShapeRange(size_t) { return nullptr; }

private:
    template <class T> static const Range<T> *None(const Tensor *) { return nullptr; }
};

class TilingParseContext : public ExtendedKernelContext {
public:
    fe::PlatFormInfos *platform_;
    void *compile_info_;

    fe::PlatFormInfos *GetPlatformInfo() const { return platform_; }
    const char *GetCompiledJson() const { return "{}"; }
    template <class T> T *GetCompiledInfo() const { return (T *)compile_info_; }
};

class TilingContext : public ExtendedKernelContext {
public:
    fe::PlatFormInfos *platform_;
    const void *compile_info_;
    TilingData data_;
    __cce_op::Layout layout_ = {};
    uint64_t key_ = 0;
    uint32_t blocks_ = 0;
    size_t workspace_count_ = 0, workspaces_[16] = {};

    __CCE_OF_INPUTS(const StorageShape *, Shape, __cce_op::shapes)
    __CCE_OF_INPUTS(const Tensor *, Tensor, )
    const StorageShape *GetOutputShape(size_t n) const { return __cce_op::shapes(outputs_.at(n)); }
    fe::PlatFormInfos *GetPlatformInfo() const { return platform_; }
    const void *GetCompileInfo() const { return compile_info_; }
    template <class T> const T *GetCompileInfo() const { return (const T *)compile_info_; }
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }

    TilingData *GetRawTilingData() { return &data_; }
    template <class T> T *GetTilingData() {
        if (sizeof(T) > data_.GetCapacity()) return nullptr;
        layout_ = __cce_op::layout_of<T>();
        data_.SetDataSize(sizeof(T));
        return (T *)data_.GetData();
    }

    size_t GetWorkspaceNum() const { return workspace_count_; }
    size_t *GetWorkspaceSizes(size_t count) {
        if (count > sizeof workspaces_ / sizeof *workspaces_) return nullptr;
        workspace_count_ = count;
        return workspaces_;
    }

#define __CCE_SETTING(Type, Name, field)          \
    Type Get##Name() const { return field; }      \
    ge::graphStatus Set##Name(Type value) { return field = value, ge::GRAPH_SUCCESS; }
    __CCE_SETTING(uint64_t, TilingKey, key_)
    __CCE_SETTING(uint32_t, BlockDim, blocks_)
    __CCE_SETTING(uint32_t, SimdNumBlocks, blocks_)
    // The rest change nothing that is modelled.
    __CCE_SETTING(uint32_t, AicpuBlockDim, aicpu_blocks_)
    __CCE_SETTING(uint32_t, AicpuNumBlocks, aicpu_blocks_)
    __CCE_SETTING(uint32_t, ScheduleMode, schedule_)
    __CCE_SETTING(uint32_t, LocalMemorySize, local_memory_)
    __CCE_SETTING(uint32_t, DynUBufSize, local_memory_)
    __CCE_SETTING(int32_t, TilingCond, condition_)
    bool NeedAtomic() const { return atomic_; }
    ge::graphStatus SetNeedAtomic(bool atomic) { return atomic_ = atomic, ge::GRAPH_SUCCESS; }

private:
    uint32_t aicpu_blocks_ = 0, schedule_ = 0, local_memory_ = 0;
    int32_t condition_ = 0;
    bool atomic_ = false;
};

}  // namespace gert
