// What the vendor's compiler builds in for Ascend C, and what stands in for its runtime. It follows the intrinsics.

// kinds.py reads these marks.
#define __cube__ __attribute__((annotate("cce.cores:1:0")))
#define __vector__ __attribute__((annotate("cce.cores:0:1")))
#define __mix__(cubes, vectors) __attribute__((annotate("cce.cores:" #cubes ":" #vectors)))
#define __PLUGIN__KERNEL_TASK_TYPE_DEFAULT_DEFINED__
#define KERNEL_TASK_TYPE_DEFAULT(type) __CCE_TASK_TYPE(type)
#define __CCE_TASK_TYPE(type) __attribute__((annotate("cce.task:" #type))) char __cce_task_type

#define __schedmode__(mode)
#define __host__
#define __kfc_workspace__ __attribute__((annotate("cce.workspace")))
#define __simd_vf__
#define __simd_callee__
#define __simt_callee__
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR 0
#endif

// dialect/syntax.py spells the qualifier of a local on-chip variable so. Only a static one can be in an address space.
#define _S_ubuf_ static __ubuf__
#define _S_cbuf_ static __cbuf__
#define _S_ca_ static __ca__
#define _S_cb_ static __cb__
#define _S_cc_ static __cc__
#define _S_fbuf_ static __fbuf__
#define _S_biasbuf_ static __biasbuf__

// The library names the 950's registers on every target.
struct vector_bool { uint64_t word; };
struct vector_align { uint64_t word; };
struct vector_address { uint64_t word; };

// Marks for the vendor's profiler and sanitizer, which compute nothing.
template <class... A> __CCE_HIDDEN void __sync_all_stub(A...) {}
template <class... A> __CCE_HIDDEN void __ib_set_stub(A...) {}
template <class... A> __CCE_HIDDEN void __ib_wait_stub(A...) {}
namespace bisheng::cce {
__CCE_HIDDEN void metrics_prof_start() {}
__CCE_HIDDEN void metrics_prof_stop() {}
template <pipe_t Pipe, class... A> __CCE_HIDDEN void mark_stamp(A...) {}
}  // namespace bisheng::cce
__CCE_HIDDEN int64_t __get_entry_sys_cnt() { return 0; }

__CCE_HIDDEN constexpr int32_t get_repeat_ceiling(int32_t count, int32_t lanes) { return (count + lanes - 1) / lanes; }

// A struct from its bytes, at compile time.
template <class T> __CCE_HIDDEN constexpr T convert_from_bytes(const uint8_t *bytes) {
    uint8_t copy[sizeof(T)] = {};
    for (size_t i = 0; i < sizeof(T); i++) copy[i] = bytes[i];
    return __builtin_bit_cast(T, copy);
}

// Device code sees the library's debugging functions without naming their namespace.
inline namespace __asc_aicore {}

// The library defines this, and keeps the system's workspace there in sources that have no host code.
extern __gm__ uint8_t *g_sysWorkspaceReserved;
__CCE_HIDDEN __gm__ uint8_t *__get_kfc_workspace_addr() { return g_sysWorkspaceReserved; }
__CCE_HIDDEN void __set_kfc_workspace_addr(__gm__ uint8_t *workspace) { g_sysWorkspaceReserved = workspace; }

namespace __cce {

// The device's printf takes every integer as 64 bits and every float as a float, whatever length the format gives.
template <class T> __CCE_HIDDEN auto widened(T value) {
    if constexpr (__is_floating_point(T)) return (double)value;
    else if constexpr (is_local_pointer<T>) return value;
    else return (long long)value;
}

__CCE_HIDDEN char *widen_format(char *to, const char *format) {
    for (bool inside = false; *format; format++) {
        if (inside && __builtin_strchr("hlzjt", *format)) continue;
        if (inside && __builtin_strchr("diouxX", *format)) *to++ = 'l', *to++ = 'l';
        inside = inside ? __builtin_strchr("-+ #.*0123456789", *format) != nullptr : *format == '%';
        *to++ = *format;
    }
    *to = 0;
    return to;
}

template <class Kind, class... A> __CCE_HIDDEN void print(Kind, const char *format, const char *head, A... values) {
    char *both = (char *)__builtin_alloca(2 * (__builtin_strlen(head) + __builtin_strlen(format)) + 1);
    widen_format(widen_format(both, head), format);
    ::printf(both, widened(values)...);
}

template <class Kind, class... A> __CCE_HIDDEN void print_in_thread(Kind kind, const char *format, A... values) {
    print(kind, format, "", values...);
}

// The device waits for all its pipes before it copies the data.
template <class P> __CCE_HIDDEN void dump(P *data, uint32_t label, uint32_t count, const uint32_t *shape, uint32_t rank) {
    uint32_t e[8] = {};
    for (uint32_t i = 0; shape && i < rank && i < 8; i++) e[i] = shape[i];
    pipe_barrier(PIPE_ALL);
    call<void>(__CCE_SERVICE_dump, data, label, count, shape ? rank : 0, e[0], e[1], e[2], e[3], e[4], e[5], e[6], e[7]);
}

}  // namespace __cce
