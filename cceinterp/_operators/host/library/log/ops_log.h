// Stands in for the log of the vendor's older operator libraries.
#pragma once
#include "log.h"

#define OPS_LOG_E OP_LOGE
#define OPS_LOG_E_WITHOUT_REPORT OP_LOGE
#define OPS_LOG_W OP_LOGW
#define OPS_LOG_I OP_LOGI
#define OPS_LOG_D OP_LOGD
#define OPS_LOG_D_FULL OP_LOGD
#define OPS_LOG_FULL OP_LOGD
#define OPS_LOG_EVENT OP_EVENT
#define OP_CHECK OP_CHECK_IF
#define OPS_CHECK OP_CHECK_IF
#define OPS_LOG_E_IF(condition, where, leave, ...) OP_CHECK_IF(condition, OP_LOGE(where, __VA_ARGS__), leave)
#define OPS_LOG_E_IF_NULL(where, pointer, leave) OPS_LOG_E_IF((pointer) == nullptr, where, leave, "%s is null", #pointer)
