// The vector functions of dav-3510. A register holds only the number of a value: run/native/functions.c traces the
// instructions, and the interpreter runs the function whole. build/registers.py adds the tags and the intrinsics.

#include <type_traits>

constexpr uint16_t CCE_VL = 256;
enum ELE_CNT : uint16_t { ELE_CNT_B8 = CCE_VL, ELE_CNT_B16 = CCE_VL / 2, ELE_CNT_B32 = CCE_VL / 4 };

extern "C" {
void __cce_open_function();
void __cce_close_function();
void __cce_trace(uint32_t intrinsic, uint32_t how, const __cce::Argument *kinds, ...);
uint64_t __cce_address(uint32_t width, uint32_t count, ...);
}

namespace __cce {

// The library's RegTensor starts with the register that it converts to.
template <class T, class = void> struct Unwrapped { using Type = T; };
template <class T> struct Unwrapped<T, std::void_t<typename T::RegType>> { using Type = typename T::RegType; };

// `Name` keeps apart the types whose elements are alike to the interpreter.
template <uint32_t Element, int Name> struct Register {
    static constexpr uint32_t lanes = Element;
    uint64_t word;
    char unused[CCE_VL - sizeof word];
    Register() = default;
    template <class T, uint32_t = Unwrapped<T>::Type::lanes>
    __CCE_HIDDEN explicit Register(const T &other) : word(((const Register &)other).word) {}
};

template <class T> struct Kind {
    static constexpr Argument value = {__CCE_KIND_number, element<typename Pointee<T>::Type>(), sizeof(T) | Pointee<T>::space << 16};
};
template <class T> struct Kind<T *> {
    using To = typename Pointee<T>::Type;
    static constexpr Argument value = {__CCE_KIND_pointer + Pointee<T>::space, element<To>(), sizeof(std::conditional_t<__is_void(To), char, To>)};
};
template <class T, size_t Count> struct Kind<T[Count]> {
    static constexpr Argument value = {Kind<T *>::value.kind, Kind<T *>::value.type, Kind<T *>::value.bits | 1 << 16};
};
template <class E, E Value> struct Kind<std::integral_constant<E, Value>> {
    static constexpr Argument value = {__CCE_KIND_tag, enum_number<E> - 1, (uint64_t)Value};
};
template <uint32_t Element, int Name> struct Kind<Register<Element, Name>> { static constexpr Argument value = {__CCE_KIND_vector, Element}; };
template <> struct Kind<vector_bool> { static constexpr Argument value = {__CCE_KIND_predicate}; };
template <> struct Kind<vector_align> { static constexpr Argument value = {__CCE_KIND_align}; };
template <> struct Kind<vector_address> { static constexpr Argument value = {__CCE_KIND_address}; };

template <class... A> inline constexpr Argument kinds[] = {{sizeof...(A)}, Kind<typename Unwrapped<A>::Type>::value...};

struct VectorScope {
    __CCE_HIDDEN VectorScope() { __cce_open_function(); }
    __CCE_HIDDEN ~VectorScope() { __cce_close_function(); }
};

}  // namespace __cce

#define __VEC_SCOPE__ if (::__cce::VectorScope __cce_scope; false) {} else
#undef __simd_vf__
#define __simd_vf__ __attribute__((annotate("cce.vector_function")))
#define __no_simd_vf_fusion__
enum class CpuMode {};
