// Stands in for the graph engine's small change: statuses, strings, and the names of types and formats.
#pragma once

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using Status = uint32_t;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649, GRAPH_NOT_CHANGED = 1343242304;
constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF, PARAM_INVALID = 1343225857;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;
static const std::vector<int64_t> UNKNOWN_SHAPE{UNKNOWN_DIM}, UNKNOWN_RANK{UNKNOWN_DIM_NUM};

class AscendString {
public:
    AscendString(const char *text = "") : text_(text ? text : "") {}
    AscendString(const char *text, size_t length) : text_(text, length) {}
    const char *GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString &other) const { return text_ == other.text_; }
    bool operator!=(const AscendString &other) const { return text_ != other.text_; }
    bool operator<(const AscendString &other) const { return text_ < other.text_; }

private:
    std::string text_;
};

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
inline int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xFFFF; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format); }
const char *GetFormatName(Format format);

inline int64_t GetSizeInBytes(int64_t count, DataType type) {
    const int size = GetSizeByDataType(type);
    return size < 0 ? -1 : size > kDataTypeSizeBitOffset ? (count * (size - kDataTypeSizeBitOffset) + 7) / 8 : count * size;
}

struct TypeUtils {
    static std::string DataTypeToSerialString(DataType type);
    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
    static bool GetDataTypeLength(DataType type, uint32_t &length) {
        if (GetSizeByDataType(type) > 0) length = GetSizeByDataType(type);
        return GetSizeByDataType(type) > 0;
    }
};

// Only the callbacks of graph compilation take these, and they are never called.
class TensorDesc {
public:
    Shape GetShape() const { return {}; }
    Shape GetOriginShape() const { return {}; }
    DataType GetDataType() const { return DT_UNDEFINED; }
    Format GetFormat() const { return FORMAT_ND; }
    Format GetOriginFormat() const { return FORMAT_ND; }
};

class Operator {
public:
    TensorDesc GetInputDesc(uint32_t) const { return {}; }
    TensorDesc GetOutputDesc(uint32_t) const { return {}; }
    TensorDesc GetInputDescByName(const char *) const { return {}; }
    TensorDesc GetOutputDescByName(const char *) const { return {}; }
    template <class T> graphStatus GetAttr(const char *, T &) const { return GRAPH_FAILED; }
};

}  // namespace ge
