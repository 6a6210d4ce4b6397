// For an editor, which reads a kernel as it is typed, with no rewriting of its dialect. It follows the built-ins.

// What clang's HIP mode needs. Its wrapper of <new> adds nothing while __device__ is undefined.
#include <new>
#define __device__
#undef __global__
#define __global__ __attribute__((global))
struct __cce_blocks { template <class Count> __cce_blocks(Count); };  // a number, or a dim3
int __hipPushCallConfiguration(__cce_blocks blocks, ...);

// This makes [aicore] an empty list of attributes.
#define aicore []

// CCE's reinterpret_cast may change the address space, as a C cast may.
template <class To, class From> constexpr To __cce_reinterpret(From &&value) { return (To)value; }
#define reinterpret_cast ::__cce_reinterpret

// The flags serve SIMT kernels too, which name it without its namespace.
#if __NPU_ARCH__ == 3510
using cce::dim3;
#endif
