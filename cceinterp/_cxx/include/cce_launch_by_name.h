// What is in each aclrtlaunch_NAME.h, which the vendor's CMake rules would generate from the kernel NAME.
#pragma once
#include <stdint.h>

#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name

namespace __cce_host {

uint32_t send_by_name(const char *name, uint64_t blocks, void *stream, const void *arguments, uint64_t count);

// The types of the kernel's parameters are not known here, so a value goes at its widest, after a letter for its kind.
template <class T> struct __attribute__((packed)) Tagged {
    char kind;
    T value;
};
template <class T> auto tagged(const T &value) {
    if constexpr (__is_floating_point(T)) return Tagged<double>{'d', (double)value};
    else if constexpr (__is_class(T) || __is_union(T)) return Tagged<T>{'s', value};
    else return Tagged<int64_t>{'q', (int64_t)value};
}

template <class... A> uint32_t send_tagged(const char *name, uint64_t blocks, void *stream, const A &...values) {
    const struct {
        const void *bytes;
        uint64_t size;
    } arguments[] = {{&values, sizeof values}..., {}};
    return send_by_name(name, blocks, stream, arguments, sizeof...(A));
}

}  // namespace __cce_host

#define __CCE_LAUNCH_BY_NAME(name)                                                                 \
    template <class... A>                                                                          \
    __attribute__((nodebug)) uint32_t aclrtlaunch_##name(uint32_t blocks, void *stream, A... values) { \
        return __cce_host::send_tagged(#name, blocks, stream, __cce_host::tagged(values)...);      \
    }
