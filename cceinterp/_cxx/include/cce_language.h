// What the CCE compiler builds in, for stock clang. header.py adds the enums and intrinsics that isa/ describes.
// Nothing here has debug information, so findings name the caller's line.
#pragma clang system_header

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define __global__ __attribute__((annotate("cce.kernel"), used))
#define __aicore__
#define __host_aicore__
#define __forceinline__ inline __attribute__((always_inline))
#define __no_return__ __attribute__((noreturn))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __sync_alias__
#define __sync_noalias__
#define __check_sync_alias__
#define __sync_in__
#define __sync_out__
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)

// Tile functions, with tiles placed by hand.
#define __tf__
#define __in__
#define __out__
#define __cce_get_tile_ptr(tile) (tile)

// dialect/syntax.py spells reinterpret_cast<T>(value) as __cce_cast(T)(value).
#define __cce_cast(...) ((__VA_ARGS__)__cce_cast_operand
#define __cce_cast_operand(...) (__VA_ARGS__))

#define __fp16 _Float16
typedef _Float16 half;
typedef _Float16 float16_t;
typedef __bf16 bfloat16_t;
typedef float float32_t;

#define __CCE_HIDDEN inline __attribute__((nodebug))
#define __CCE_TEXT(name) #name
#define __CCE_SYMBOL(prefix, name) __CCE_TEXT(prefix) #name

extern "C" {
uint64_t __cce_call(uint32_t intrinsic, uint32_t returns, uint32_t count, const void *arguments);
void __cce_launch();
}
extern const int64_t block_idx __asm__(__CCE_SYMBOL(__USER_LABEL_PREFIX__, __cce_block_idx));
extern const int64_t block_num __asm__(__CCE_SYMBOL(__USER_LABEL_PREFIX__, __cce_block_num));

namespace cce {
using ::printf;
}

namespace __cce {

// The kinds and the element types are those of wire.py.
struct Argument {
    uint32_t kind, type;
    uint64_t bits;
};

template <class T> constexpr uint32_t element() {
    if constexpr (__is_same(T, half)) return __CCE_TYPE_half;
    else if constexpr (__is_same(T, bfloat16_t)) return __CCE_TYPE_bfloat16;
    else if constexpr (__is_same(T, float)) return __CCE_TYPE_float32;
    else if constexpr (__is_same(T, double)) return __CCE_TYPE_float64;
    else if constexpr (__is_enum(T)) return element<__underlying_type(T)>();
    else if constexpr (!__is_integral(T)) return __CCE_TYPE_void;
    else return (__is_signed(T) ? __CCE_TYPE_int8 : __CCE_TYPE_uint8) + __builtin_ctz(sizeof(T));
}

template <class T> struct Pointee {
    static constexpr uint32_t space = 0;
    using Type = __remove_cv(T);
};
template <class T, int Space> struct Pointee<__attribute__((address_space(Space))) T> {
    static constexpr uint32_t space = Space;
    using Type = __remove_cv(T);
};

template <class T> constexpr bool is_local_pointer = __is_pointer(T) && Pointee<__remove_pointer(T)>::space == 0;
template <class T> constexpr uint32_t enum_number = 0;

template <class T> __CCE_HIDDEN Argument argument(T value) {
    if constexpr (__is_pointer(T)) {
        using To = Pointee<__remove_pointer(T)>;
        return {__CCE_KIND_pointer + To::space, element<typename To::Type>(), __builtin_bit_cast(uint64_t, value)};
    } else if constexpr (__is_same(T, decltype(nullptr))) {
        return {__CCE_KIND_null, 0, 0};
    } else if constexpr (__is_floating_point(T)) {
        uint64_t bits = 0;
        __builtin_memcpy(&bits, &value, sizeof value);
        return {__CCE_KIND_number, element<T>(), bits};
    } else if constexpr (enum_number<T> != 0) {
        return {__CCE_KIND_enumerator, enum_number<T> - 1, (uint64_t)value};
    } else if constexpr (__is_integral(T) || __is_enum(T)) {
        return {__CCE_KIND_number, element<T>(), (uint64_t)value};
    } else {
        return argument(+value);  // an object that converts to a number
    }
}

template <class Result, class... A> __CCE_HIDDEN Result call(uint32_t intrinsic, A... values) {
    const Argument arguments[] = {argument(values)..., {}};
    if constexpr (__is_void(Result)) {
        __cce_call(intrinsic, __CCE_TYPE_void, sizeof...(A), arguments);
    } else {
        uint64_t bits = __cce_call(intrinsic, element<Result>(), sizeof...(A), arguments);
        Result result;
        __builtin_memcpy(&result, &bits, sizeof result);
        return result;
    }
}

// An operand that is a C array. Where it has decayed to a pointer, it is taken to have the usual length.
template <class T> struct List {
    const T *items;
    uint32_t count;
};
template <uint32_t Usual, class T, size_t Count> __CCE_HIDDEN List<T> list(const T (&items)[Count]) {
    return {items, Count < Usual ? uint32_t(Count) : Usual};
}
template <uint32_t Usual, class T> __CCE_HIDDEN auto list(const T &value) {
    if constexpr (is_local_pointer<T>) return List<__remove_pointer(T)>{value, Usual};
    else return value;
}
template <class T> __CCE_HIDDEN void append(Argument *&next, T value) { *next++ = argument(value); }
template <class T> __CCE_HIDDEN void append(Argument *&next, List<T> list) {
    *next++ = {__CCE_KIND_list, 0, list.count};
    for (uint32_t i = 0; i < list.count; i++) *next++ = argument(list.items[i]);
}
template <class... A> __CCE_HIDDEN void call_with_lists(uint32_t intrinsic, A... values) {
    Argument arguments[sizeof...(A) * 9], *next = arguments;
    (append(next, values), ...);
    __cce_call(intrinsic, __CCE_TYPE_void, next - arguments, arguments);
}

// dialect/syntax.py spells kernel<<<blocks, ...>>>(arguments) with on_device and launch.
struct AnyPointer {
    uint64_t address;
    template <class T> __CCE_HIDDEN operator T *() const { return (T *)address; }
};
template <class T> __CCE_HIDDEN auto on_device(T value) {
    if constexpr (!is_local_pointer<T>) return value;
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
    else if constexpr (!__is_void(__remove_pointer(T))) return value;
#endif
    else if constexpr (__is_pointer(__remove_pointer(T)) || __is_void(__remove_pointer(T))) return AnyPointer{(uint64_t)value};
    else return (__gm__ __remove_pointer(T) *)value;
}
// host_pointers.py wraps an operand in in_either_space.
template <class T> struct InEitherSpace {
    uint64_t address;
    template <class U, class = decltype(static_cast<const volatile typename Pointee<U>::Type *>((T *)0)),
              class = char[Pointee<U>::space <= 1]>
    __CCE_HIDDEN operator U *() const { return (U *)address; }
};
template <class T> __CCE_HIDDEN decltype(auto) in_either_space(T &&value) {
    if constexpr (!__is_pointer(__decay(T))) return static_cast<T &&>(value);
    else if constexpr (Pointee<__remove_pointer(__decay(T))>::space > 1) return static_cast<T &&>(value);
    else return InEitherSpace<typename Pointee<__remove_pointer(__decay(T))>::Type>{(uint64_t)value};
}
// assignments.py wraps the left side in assigned.
template <class T> struct Assigned {
    using Value = typename Pointee<T>::Type;
    T *place;
    template <class U = Value> __CCE_HIDDEN void operator=(const U &value) const {
        if constexpr (__is_same(typename Pointee<U>::Type, Value)) __builtin_memmove(place, &value, sizeof value);
        else *this = static_cast<Value>(value);
    }
};
template <class T> __CCE_HIDDEN decltype(auto) assigned(T &place) {
    if constexpr (__is_class(T) && Pointee<T>::space != 0) return Assigned<T>{&place};
    else return (place);
}
template <class Call, class... A> __CCE_HIDDEN void launch(Call call, A...) {
    __cce_launch();
    call();
}

template <class A, class B> __CCE_HIDDEN constexpr auto smaller(A a, B b) { return b < a ? b : a; }
template <class A, class B> __CCE_HIDDEN constexpr auto larger(A a, B b) { return a < b ? b : a; }
template <class T> __CCE_HIDDEN constexpr T magnitude(T value) { return value <= 0 ? 0 - value : value; }

}  // namespace __cce

__CCE_HIDDEN constexpr uint64_t get_imm(uint64_t low, uint64_t second = 0, uint64_t third = 0, uint64_t high = 0) {
    return low + (second << 16) + (third << 32) + (high << 48);
}

// The scalar unit's arithmetic. These are variadic so that any other function of the same name is preferred.
template <class... A> __CCE_HIDDEN constexpr auto min(A... a) -> decltype(__cce::smaller(a...)) { return __cce::smaller(a...); }
template <class... A> __CCE_HIDDEN constexpr auto max(A... a) -> decltype(__cce::larger(a...)) { return __cce::larger(a...); }
template <class... A> __CCE_HIDDEN constexpr auto abs(A... a) -> decltype(__cce::magnitude(a...)) { return __cce::magnitude(a...); }
template <class... A> __CCE_HIDDEN auto sqrt(A... a) -> decltype(__cce::magnitude(a...)) { return __builtin_sqrt(a...); }
