// Stands in for the reader of chip descriptions. It describes the target.
#pragma once
#include "platform_infos_def.h"

namespace fe {

struct PlatformInfo {
    struct { std::string short_soc_version; } str_info;
    struct { uint32_t ai_core_cnt, vector_core_cnt; } soc_info;
};

struct OptionalInfo {
    std::string soc_version;
};

class PlatformInfoManager {
public:
    static PlatformInfoManager &Instance() {
        static PlatformInfoManager only;
        return only;
    }
    uint32_t InitRuntimePlatformInfos(const std::string &) { return 0; }
    uint32_t GetRuntimePlatformInfosByDevice(const uint32_t &, PlatFormInfos &) { return 0; }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos &, OptionalInfos &) { return 0; }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo &info, OptionalInfo &optional) {
        optional.soc_version = __cce_platform("SoC_version");
        info.str_info.short_soc_version = __cce_platform("Short_SoC_version");
        info.soc_info.ai_core_cnt = std::stoul(__cce_platform("ai_core_cnt"));
        info.soc_info.vector_core_cnt = std::stoul(__cce_platform("vector_core_cnt"));
        return 0;
    }
};

}  // namespace fe
