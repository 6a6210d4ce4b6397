// Starting SIMT threads, their memory operations, and the functions of a warp. run/native/threads.c runs them.

namespace __cce {
struct Exchange {
    uint32_t active, nonzero;  // a bit for each lane
    uint64_t total, values[warpSize];
};
template <class F> __CCE_HIDDEN void invoke(void *function) { (*(F *)function)(); }
}  // namespace __cce

extern "C" {
void __cce_threads(void (*each)(void *), void *arguments, const cce::dim3 *shape, const void *function);
void __cce_barrier();
void __cce_fence(uint32_t for_every_block);
const __cce::Exchange *__cce_warp(uint64_t value, uint64_t (*combine)(uint64_t, uint64_t));
uint32_t __cce_lane();
void __cce_begin_atomic(uint32_t kind);
void __cce_end_atomic();
uint64_t __cce_clock();
extern const uint32_t __cce_has_threads;
}

// UB with the part that the compiler reserves, less the smallest cache that threads can have.
__CCE_HIDDEN int64_t get_shmem_sz() { return (__cce_has_threads ? 224 : 256) << 10; }

namespace cce {
template <auto Function, class... A> __CCE_HIDDEN void async_invoke(dim3 threads, A... arguments) {
    auto each = [&]() __attribute__((nodebug)) { Function(arguments...); };
    __cce_threads(__cce::invoke<decltype(each)>, &each, &threads, (const void *)Function);
}
}  // namespace cce

#define __CCE_COORDINATES(name, variable) \
    __CCE_HIDDEN int32_t __cce_simt_get_##name##_X() { return variable.x; } \
    __CCE_HIDDEN int32_t __cce_simt_get_##name##_Y() { return variable.y; } \
    __CCE_HIDDEN int32_t __cce_simt_get_##name##_Z() { return variable.z; }
__CCE_COORDINATES(TID, threadIdx) __CCE_COORDINATES(BLOCK_DIM, blockDim)
__CCE_HIDDEN int64_t __cce_simt_get_CLOCK64() { return __cce_clock(); }

__CCE_HIDDEN void __sync_workitems() { __cce_barrier(); }
__CCE_HIDDEN void __threadfence() { __cce_warp(0, nullptr), __cce_fence(true); }
__CCE_HIDDEN void __threadfence_block() { __cce_warp(0, nullptr), __cce_fence(false); }

namespace __cce {

template <class P> using Value = typename Pointee<P>::Type;

template <class T> __CCE_HIDDEN uint64_t to_word(T value) {
    uint64_t word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    return word;
}
template <class T> __CCE_HIDDEN T from_word(uint64_t word) {
    T value;
    __builtin_memcpy(&value, &word, sizeof value);
    return value;
}

// Applies a function to numbers, or to each element of pairs.
template <class T> constexpr bool is_pair = __is_same(T, half2) || __is_same(T, bfloat16x2_t) || __is_same(T, float2);
template <class F, class T, class... A> __CCE_HIDDEN T each(F function, T first, A... rest) {
    if constexpr (is_pair<T>) return T{each(function, first.x, rest.x...), each(function, first.y, rest.y...)};
    else return (T)function(first, rest...);
}
#define __CCE_FUNCTION(...) [](auto a, auto b) __attribute__((nodebug)) { return __VA_ARGS__; }

// NaN wins, and 0 is above -0.
template <class T> __CCE_HIDDEN T highest(T x, T y) {
    return each(__CCE_FUNCTION(a != a || a > b || (a == b && !to_word(a)) ? a : b), x, y);
}
template <class T> __CCE_HIDDEN T lowest(T x, T y) {
    return each(__CCE_FUNCTION(a != a || a < b || (a == b && to_word(a)) ? a : b), x, y);
}

template <class P, class F> __CCE_HIDDEN Value<P> atomically(uint32_t kind, P *address, F update) {
    __cce_begin_atomic(kind);
    Value<P> old = *address;
    *address = update(old);
    __cce_end_atomic();
    return old;
}

template <class T> __CCE_HIDDEN T from_lane(T value, int32_t lane) {
    return from_word<T>(__cce_warp(to_word(value), nullptr)->values[lane & (warpSize - 1)]);
}

}  // namespace __cce

// The library has the last name of each in a namespace that only the vendor's compiler searches.
#define __CCE_ATOMIC(name, generic, in_library, kind, ...) \
    template <class P> __CCE_HIDDEN __cce::Value<P> name(P *address, __cce::Value<P> value) { \
        return __cce::atomically(__CCE_USE_##kind, address, [&](auto old) __attribute__((nodebug)) { return __VA_ARGS__; }); \
    } \
    __CCE_ALIAS(generic, name) __CCE_ALIAS(in_library, name)
#define __CCE_ALIAS(alias, name) template <class... A> __CCE_HIDDEN auto alias(A... a) -> decltype(name(a...)) { return name(a...); }
__CCE_ATOMIC(atomicAdd, __atomic_add, asc_atomic_add, add, old + value)
__CCE_ATOMIC(atomicSub, __atomic_sub, asc_atomic_sub, add, old - value)
__CCE_ATOMIC(atomicMax, __atomic_max, asc_atomic_max, max, __cce::highest(old, value))
__CCE_ATOMIC(atomicMin, __atomic_min, asc_atomic_min, min, __cce::lowest(old, value))
__CCE_ATOMIC(atomicAnd, __atomic_and, asc_atomic_and, update, old & value)
__CCE_ATOMIC(atomicOr, __atomic_or, asc_atomic_or, update, old | value)
__CCE_ATOMIC(atomicXOr, __atomic_xor, asc_atomic_xor, update, old ^ value)
__CCE_ATOMIC(atomicInc, __atomic_inc, asc_atomic_inc, update, old >= value ? 0 : old + 1)
__CCE_ATOMIC(atomicDec, __atomic_dec, asc_atomic_dec, update, !old || old > value ? value : old - 1)
__CCE_ATOMIC(atomicExch, __atomic_exch, asc_atomic_exch, exchange, value)
template <class P> __CCE_HIDDEN __cce::Value<P> atomicCAS(P *address, __cce::Value<P> expected, __cce::Value<P> value) {
    auto update = [&](auto old) __attribute__((nodebug)) { return __cce::to_word(old) == __cce::to_word(expected) ? value : old; };
    return __cce::atomically(__CCE_USE_compare, address, update);
}
__CCE_ALIAS(__atomic_cas, atomicCAS) __CCE_ALIAS(asc_atomic_cas, atomicCAS)

// The threads' cache is not modelled, so the hints and its flushes change nothing.
template <LD_L2CacheType = {}, L1CacheType Cache = L1CacheType::CACHEABLE, class P> __CCE_HIDDEN __cce::Value<P> __ldg(P *address) {
    if constexpr (Cache == L1CacheType::CACHEABLE) return *address;
    else return *(volatile P *)address;
}
template <auto..., class P> __CCE_HIDDEN void __stg(P *address, __cce::Value<P> value) { *address = value; }
template <class... A> __CCE_HIDDEN void asc_dcci_single(A... address) { dcci(address..., 0); }

__CCE_HIDDEN int32_t laneid() { return __cce_lane(); }
__CCE_HIDDEN int32_t lanemask_eq() { return 1u << laneid(); }
__CCE_HIDDEN int32_t lanemask_lt() { return lanemask_eq() - 1; }
__CCE_HIDDEN int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
__CCE_HIDDEN int32_t lanemask_gt() { return ~lanemask_le(); }
__CCE_HIDDEN int32_t lanemask_ge() { return ~lanemask_lt(); }

__CCE_HIDDEN uint32_t __ballot(int32_t predicate) { return __cce_warp(predicate != 0, nullptr)->nonzero; }
__CCE_HIDDEN uint32_t __activemask() { return __ballot(1); }
__CCE_HIDDEN int32_t __any(int32_t predicate) { return __ballot(predicate) != 0; }
__CCE_HIDDEN int32_t __all(int32_t predicate) { return !__any(!predicate); }
__CCE_HIDDEN int32_t __uni(int32_t) { return __cce::call<int32_t>(__CCE_SERVICE_undocumented); }

template <class T> __CCE_HIDDEN T __shfl(T value, int32_t lane, int32_t width = warpSize) {
    return __cce::from_lane(value, (laneid() & -width) | (lane & (width - 1)));
}
template <class T> __CCE_HIDDEN T __shfl_up(T value, uint32_t delta, int32_t width = warpSize) {
    return __cce::from_lane(value, laneid() - (delta <= uint32_t(laneid() & (width - 1)) ? delta : 0));
}
template <class T> __CCE_HIDDEN T __shfl_down(T value, uint32_t delta, int32_t width = warpSize) {
    return __cce::from_lane(value, laneid() + (delta <= uint32_t(~laneid() & (width - 1)) ? delta : 0));
}
template <class T> __CCE_HIDDEN T __shfl_xor(T value, int32_t mask, int32_t width = warpSize) {
    return __cce::from_lane(value, (laneid() ^ mask) <= (laneid() | (width - 1)) ? laneid() ^ mask : laneid());
}

#define __CCE_REDUCTION(name, ...) \
    template <class T> __CCE_HIDDEN uint64_t name##_pair(uint64_t x, uint64_t y) { \
        T a = __cce::from_word<T>(x), b = __cce::from_word<T>(y); \
        return __cce::to_word<T>(__VA_ARGS__); \
    } \
    template <class T> __CCE_HIDDEN T name(T value) { \
        return __cce::from_word<T>(__cce_warp(__cce::to_word(value), name##_pair<T>)->total); \
    }
__CCE_REDUCTION(__reduce_add, a + b)
__CCE_REDUCTION(__reduce_max, __cce::highest(a, b))
__CCE_REDUCTION(__reduce_min, __cce::lowest(a, b))

template <class...> __CCE_HIDDEN void __trap() { __builtin_trap(); }

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
template <class... A> __CCE_HIDDEN void __assert_fail_msg(const char *condition, const char *file, int line, const char *function, A... message) {
    ::printf(message...);
    __assert_fail(condition, file, line, function);
}

__CCE_HIDDEN uint32_t __isUbuf(const void *pointer) { return (uint64_t)pointer >> 40 == __CCE_UB_WINDOW >> 40; }
__CCE_HIDDEN uint32_t __isGlobal(const void *pointer) { return (uint64_t)pointer >> 40 && !((uint64_t)pointer >> 46) && !__isUbuf(pointer); }
__CCE_HIDDEN uint32_t __isLocal(const void *pointer) { return pointer && !__isUbuf(pointer) && !__isGlobal(pointer); }
#define __CCE_SPACE_CASTS(space, window) \
    __CCE_HIDDEN size_t __cvta_generic_to_##space(const void *pointer) { return (size_t)pointer - window; } \
    __CCE_HIDDEN void *__cvta_##space##_to_generic(size_t address) { return (void *)(address + window); }
__CCE_SPACE_CASTS(global, 0) __CCE_SPACE_CASTS(local, 0) __CCE_SPACE_CASTS(ubuf, __CCE_UB_WINDOW)
#endif
