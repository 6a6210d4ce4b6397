// Stands in for the reader of chip descriptions, which here has nothing to read.
#pragma once
#include "platform_infos_def.h"

namespace fe {

class PlatformInfoManager {
public:
    static PlatformInfoManager &Instance() {
        static PlatformInfoManager only;
        return only;
    }
    uint32_t InitRuntimePlatformInfos(const std::string &) { return 0; }
    uint32_t GetRuntimePlatformInfosByDevice(const uint32_t &, PlatFormInfos &) { return 0; }
};

}  // namespace fe
