// Stands in for the log of the vendor's operator libraries. Errors are shown if the function then fails.
#pragma once

enum { OP = 63 };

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
