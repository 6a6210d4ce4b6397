// Stands in for the error reports of the vendor's older operator libraries.
#pragma once
#include "../log/ops_log.h"

#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE
#define OPS_ERR_IF OP_CHECK_IF
