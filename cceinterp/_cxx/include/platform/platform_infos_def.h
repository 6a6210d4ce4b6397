// Stands in for the description of a chip. It always describes the target, whichever chip was asked for.
#pragma once
#include <stdint.h>

#include <map>
#include <string>
#include <vector>

// runtime/calls/platform.py answers. Null for what it does not know.
extern "C" const char *__cce_platform(const char *key);

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class OptionalInfos {};

class PlatFormInfos {
public:
    bool Init() { return true; }

    bool GetPlatformResWithLock(const std::string &, const std::string &key, std::string &value) {
        const char *known = __cce_platform(key.c_str());
        if (known) value = known;
        return known;
    }
    bool GetPlatformRes(const std::string &label, const std::string &key, std::string &value) {
        return GetPlatformResWithLock(label, key, value);
    }

    void SetCoreNumByCoreType(const std::string &type) { counted_ = type == "VectorCore" ? VECTOR : AI_CORE; }
    uint32_t GetCoreNum() {
        bool vector = counted_ == BY_CHIP ? IsSplit() : counted_ == VECTOR;
        return Number(vector ? "vector_core_cnt" : "ai_core_cnt");
    }
    void GetLocalMemSize(const LocalMemType &type, uint64_t &size) { size = Number(Name(type) + "_size"); }
    void GetLocalMemBw(const LocalMemType &type, uint64_t &rate) { rate = Number(Name(type) + "_rate"); }

private:
    static std::string Name(LocalMemType type) {
        const char *names[] = {"l0_a", "l0_b", "l0_c", "l1", "l2", "ub", "memory", "fb0", "bt"};
        return (unsigned)type < sizeof names / sizeof *names ? names[(unsigned)type] : "reserved";
    }
    static uint64_t Number(const std::string &key) {
        const char *known = __cce_platform(key.c_str());
        return known ? std::stoull(known) : 0;
    }
    static bool IsSplit() { return std::string(__cce_platform("core_type_list")) == "CubeCore,VectorCore"; }

    enum { BY_CHIP, AI_CORE, VECTOR } counted_ = BY_CHIP;
};

}  // namespace fe
