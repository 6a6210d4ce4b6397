// Stands in for the macros that declare tiling data. The class holds its fields and nothing else, laid out as the
// plain struct that a kernel reads, with each field aligned to its size.
#pragma once
#include <stdint.h>
#include <string.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "../graph/types.h"
#include "../securec.h"

#define BEGIN_TILING_DATA_DEF(name)                                                                    \
    class name {                                                                                       \
    public:                                                                                            \
        name() {}                                                                                      \
        size_t GetDataSize() const { return __is_empty(name) ? 0 : sizeof(name); }                     \
        void SaveToBuffer(void *buffer, size_t capacity) const {                                       \
            if (buffer) memcpy(buffer, this, capacity < GetDataSize() ? capacity : GetDataSize());     \
        }

#define TILING_DATA_FIELD_DEF(type, name)            \
    type name##_{};                                  \
    void set_##name(type value) { name##_ = value; } \
    type get_##name() const { return name##_; }

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                  \
    type name##_[count]{};                                                            \
    void set_##name(const type *values) { memmove(name##_, values, sizeof name##_); } \
    type *get_##name() { return name##_; }

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name;

#define END_TILING_DATA_DEF };

#define REGISTER_TILING_DATA_CLASS(operator_type, name)
