// For an editor, which reads a kernel as it is typed, with no rewriting of its dialect. It follows the built-ins.

// What clang's HIP mode needs. Its wrapper of <new> adds nothing while __device__ is undefined.
#include <new>
#define __device__
#undef __global__
#define __global__ __attribute__((global))
int __hipPushCallConfiguration(uint64_t blocks, ...);

// This makes [aicore] an empty list of attributes.
#define aicore []

// CCE's reinterpret_cast may change the address space, as a C cast may.
template <class To, class From> constexpr To __cce_reinterpret(From &&value) { return (To)value; }
#define reinterpret_cast ::__cce_reinterpret
