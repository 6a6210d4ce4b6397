// Stands in for the vendor's operator libraries' questions about the chip.
#pragma once

namespace __cce_op {

inline uint32_t platform_number(const char *key) { return __cce_platform(key) ? atol(__cce_platform(key)) : 0; }

}  // namespace __cce_op

namespace Ops::Base {

template <class Context> uint32_t GetAivCoreNum(Context *) { return __cce_op::platform_number("vector_core_cnt"); }
template <class Context> uint32_t GetAicCoreNum(Context *) { return __cce_op::platform_number("cube_core_cnt"); }
template <class Context> uint32_t GetUbSize(Context *) { return __cce_op::platform_number("ub_size"); }
template <class Context> uint32_t GetUbBlockSize(Context *) { return 32; }
template <class Context> uint32_t GetVRegSize(Context *) { return 256; }

}  // namespace Ops::Base
