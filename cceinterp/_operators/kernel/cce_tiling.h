// What the vendor's build puts before an operator's kernel. prelude.py adds the structs and the macros of a call.
#pragma clang system_header
#if __has_include("kernel_tiling/kernel_tiling.h")
#include "kernel_tiling/kernel_tiling.h"
#endif

namespace __cce {

// Tiling data is copied over raw bytes, so that no constructor runs.
template <class T> struct TilingCopy {
    alignas(T) unsigned char bytes[sizeof(T)];

    __CCE_HIDDEN T &from(const __gm__ void *source) {
        if constexpr (!__is_empty(T)) __builtin_memcpy(bytes, (const __gm__ T *)source, sizeof(T));
        return *(T *)bytes;
    }

    // The device's copy goes through UB, and ends with this barrier.
    __CCE_HIDDEN T &loaded(const __gm__ void *source) {
        T &value = from(source);
        pipe_barrier(PIPE_ALL);
        return value;
    }
};

template <class T> using Same = T;

}  // namespace __cce

#define __tiling_data_ptr__ __gm__

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, source) \
    ::__cce::TilingCopy<Struct> __cce_##name;             \
    ::__cce::Same<Struct> &name = __cce_##name.loaded(source);
#define GET_TILING_DATA(name, source) GET_TILING_DATA_WITH_STRUCT(__CCE_TILING_STRUCT, name, source)
#define GET_TILING_DATA_MEMBER(Struct, member, name, source) \
    GET_TILING_DATA_WITH_STRUCT(decltype(Struct::member), name, (const __gm__ uint8_t *)(source) + __builtin_offsetof(Struct, member))
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, source) __gm__ Struct *name = (__gm__ Struct *)(source);
#define COPY_TILING_WITH_STRUCT(Struct, source, name) \
    ::__cce::TilingCopy<Struct> __cce_##name;         \
    ::__cce::Same<Struct> *name = &__cce_##name.from(&(source));
#define COPY_TILING_WITH_ARRAY(Type, count, source, name) COPY_TILING_WITH_STRUCT(::__cce::Same<Type[count]>, source, name)

// The toolkit has these too. survey.py reads their arguments.
#ifndef TILING_KEY_IS
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define REGISTER_TILING_DEFAULT(Struct)
#define REGISTER_TILING_FOR_TILINGKEY(condition, Struct)
#define REGISTER_NONE_TILING
#define KERNEL_TASK_TYPE(key, type)
#endif
