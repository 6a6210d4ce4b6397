// Stands in for the log of the vendor's operator libraries. Errors are shown if the function then fails.
#pragma once
#include "../slog.h"

#define OP_LOGE(where, ...) __cce_op::log_error(__VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OP_LOGW(...) ((void)0)
#define OP_LOGI(...) ((void)0)
#define OP_LOGD(...) ((void)0)
#define OP_EVENT(...) ((void)0)
#define OP_LOGD_FULL(...) ((void)0)
#define OP_LOG_FULL(...) ((void)0)
#define OpLogSub(module, level, where, ...) ((level) == DLOG_ERROR ? OP_LOGE(where, __VA_ARGS__) : (void)0)
#define OpLogErrSub OpLogSub
#define REPORT_INNER_ERR_MSG(...) ((void)0)
#define REPORT_INNER_ERROR(...) ((void)0)
#define REPORT_CALL_ERROR(...) ((void)0)

namespace __cce_op {

// These macros take a name, what was found, and what was wanted or why.
template <class... A> void log_invalid(const A &...parts) {
    std::ostringstream text;
    ((text << (text.tellp() > 0 ? "; " : "") << parts), ...);
    log_error("invalid %s", text.str().c_str());
}

}  // namespace __cce_op

#define __CCE_LOG_INVALID(where, ...) __cce_op::log_invalid(__VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_SHAPEDIM __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_SHAPESIZE __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_DTYPE __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_FORMAT __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_VALUE __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON __CCE_LOG_INVALID
#define OP_LOGE_FOR_INVALID_LISTSIZE __CCE_LOG_INVALID
#define OP_LOGE_WITH_INVALID_INPUT __CCE_LOG_INVALID
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE __CCE_LOG_INVALID
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE __CCE_LOG_INVALID
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT __CCE_LOG_INVALID
#define OP_LOGE_WITH_INVALID_ATTR __CCE_LOG_INVALID
#define OP_LOGE_WITH_INVALID_ATTR_SIZE __CCE_LOG_INVALID

#define OP_CHECK_IF(condition, log, leave) \
    do {                                   \
        if (condition) {                   \
            log;                           \
            leave;                         \
        }                                  \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif

namespace Ops::Base {

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::GetFormatName(format); }
inline std::string ToString(const gert::Shape &shape) {
    std::string list = "[]";
    for (size_t n = 0; n < shape.GetDimNum(); n++) __cce_op::append(list, std::to_string(shape[n]));
    return list;
}

}  // namespace Ops::Base
