// A toolkit of our own for the tests. It has the names that cceinterp looks for, and the dialect that it rewrites.
#pragma once
#include "impl/utils/debug/mock_dump.h"
#include "kernel_tiling/kernel_tiling.h"

#define GM_ADDR __gm__ uint8_t *
#ifndef MOCK_SETTING
#define MOCK_SETTING 1
#endif
#ifndef __MIX_CORE_AIC_RATION__
#define __MIX_CORE_AIC_RATION__ 2
#endif

[[block_local]] inline GM_ADDR g_sysWorkspaceReserved;
[aicore] inline GM_ADDR GetSysWorkSpacePtr() { return __get_kfc_workspace_addr(); }

namespace AscendC {
constexpr int SETTING = MOCK_SETTING, RATIO = __MIX_CORE_AIC_RATION__;
constexpr uint64_t RESERVED_WORKSPACE = 16 << 20;

[aicore] inline void SetSysWorkspaceForce(GM_ADDR workspace) { __set_kfc_workspace_addr(workspace); }
[aicore] inline void clearWorkspace(GM_ADDR workspace) { st_dev(uint32_t(0), reinterpret_cast<__gm__ uint32_t *>(workspace), 0); }
template <class T> [aicore] void OnlyForHalves(T) { static_assert(sizeof(T) == 2, "it takes halves"); }
using __asc_aicore::printf;
}  // namespace AscendC
