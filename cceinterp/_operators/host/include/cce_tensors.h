// Stands in for what a context gives: shapes, tensors, attributes and the buffer of tiling data.
#pragma once

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(const std::initializer_list<int64_t> &dims) {
        for (int64_t dim : dims) AppendDim(dim);
    }

    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank; }
    bool IsScalar() const { return !rank_; }
    void SetScalar() { rank_ = 0; }
    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
    void SetDim(size_t index, int64_t dim) {
        if (index < kMaxDimNum) dims_[index] = dim;
    }
    Shape &AppendDim(int64_t dim) {
        if (rank_ < kMaxDimNum) dims_[rank_++] = dim;
        return *this;
    }
    const int64_t &operator[](size_t index) const { return dims_[index]; }
    int64_t &operator[](size_t index) { return dims_[index]; }

    int64_t GetShapeSize() const {
        int64_t size = 1;
        for (size_t n = 0; n < rank_; n++)
            if (__builtin_mul_overflow(size, dims_[n], &size)) return kInvalidDimValue;
        return size;
    }
    bool operator==(const Shape &other) const { return rank_ == other.rank_ && !memcmp(dims_, other.dims_, 8 * rank_); }
    bool operator!=(const Shape &other) const { return !(*this == other); }

private:
    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

class StorageShape {
public:
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t> &origin, const std::initializer_list<int64_t> &storage)
        : origin_(origin), storage_(storage) {}
    const Shape &GetOriginShape() const { return origin_; }
    const Shape &GetStorageShape() const { return storage_; }
    const Shape &GetShape() const { return origin_; }
    Shape &MutableOriginShape() { return origin_; }
    Shape &MutableStorageShape() { return storage_; }
    Shape &MutableShape() { return origin_; }
    bool operator==(const StorageShape &other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape &other) const { return !(*this == other); }

private:
    Shape origin_, storage_;
};

struct StorageFormat {
    ge::Format format = ge::FORMAT_ND;
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }
};

struct CompileTimeTensorDesc {
    ge::DataType dtype_ = ge::DT_UNDEFINED;
    StorageFormat format_;
    ge::DataType GetDataType() const { return dtype_; }
    const StorageFormat &GetFormat() const { return format_; }
    ge::Format GetOriginFormat() const { return format_.format; }
    ge::Format GetStorageFormat() const { return format_.format; }
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct Tensor : CompileTimeTensorDesc {
    StorageShape shape_;
    const void *data_ = nullptr;  // only an input whose value the definition depends on has any
    const StorageShape &GetShape() const { return shape_; }
    const Shape &GetOriginShape() const { return shape_.GetOriginShape(); }
    const Shape &GetStorageShape() const { return shape_.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), dtype_); }
    TensorPlacement GetPlacement() const { return data_ ? kOnHost : kOnDeviceHbm; }
    const void *GetAddr() const { return data_; }
    template <class T> const T *GetData() const { return (const T *)data_; }
};

template <class T> class Range {
public:
    Range(T *both = nullptr) : min_(both), max_(both) {}
    Range(T *min, T *max) : min_(min), max_(max) {}
    T *GetMin() const { return min_; }
    T *GetMax() const { return max_; }
    void SetMin(T *min) { min_ = min; }
    void SetMax(T *max) { max_ = max; }

private:
    T *min_, *max_;
};

// attributes.py lays these out: a count, and then the elements, or the offset of each inner list.
class ContinuousVector {
public:
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }
    const void *GetData() const { return this + 1; }
    void *MutableData() { return this + 1; }

private:
    size_t size_;
};

template <class T> struct TypedContinuousVector : ContinuousVector {
    const T *GetData() const { return (const T *)ContinuousVector::GetData(); }
    T *MutableData() { return (T *)ContinuousVector::MutableData(); }
};

struct ContinuousVectorVector : private TypedContinuousVector<size_t> {
    using ContinuousVector::GetSize;
    const ContinuousVector *Get(size_t index) const {
        return index < GetSize() ? (const ContinuousVector *)((const char *)this + GetData()[index]) : nullptr;
    }
};

struct RuntimeAttrs {
    std::vector<const void *> values_;
    size_t GetAttrNum() const { return values_.size(); }
    template <class T> const T *GetAttrPointer(size_t n) const { return n < GetAttrNum() ? (const T *)values_[n] : nullptr; }
    const int64_t *GetInt(size_t n) const { return GetAttrPointer<int64_t>(n); }
    const float *GetFloat(size_t n) const { return GetAttrPointer<float>(n); }
    const bool *GetBool(size_t n) const { return GetAttrPointer<bool>(n); }
    const char *GetStr(size_t n) const { return GetAttrPointer<char>(n); }
    auto GetListInt(size_t n) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(n); }
    auto GetListFloat(size_t n) const { return GetAttrPointer<TypedContinuousVector<float>>(n); }
    auto GetListBool(size_t n) const { return GetAttrPointer<TypedContinuousVector<bool>>(n); }
    auto GetListListInt(size_t n) const { return GetAttrPointer<ContinuousVectorVector>(n); }
    auto GetListListFloat(size_t n) const { return GetAttrPointer<ContinuousVectorVector>(n); }
};

class TilingData {
public:
    size_t GetCapacity() const { return sizeof data_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void *GetData() { return data_; }
    const void *GetData() const { return data_; }

    void *Expand(size_t more) {
        if (size_ > GetCapacity() || more > GetCapacity() - size_) return nullptr;
        size_ += more;
        return data_ + size_ - more;
    }
    template <class T> ge::graphStatus Append(const T *values, size_t count) {
        void *end = Expand(count * sizeof(T));
        if (end) memcpy(end, values, count * sizeof(T));
        return end ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
    template <class T> ge::graphStatus Append(const T &value) { return Append(&value, 1); }
    template <class T> TilingData &operator<<(const T &value) { return Append(value), *this; }

private:
    size_t size_ = 0;
    alignas(64) char data_[1 << 17] = {};
};

}  // namespace gert
