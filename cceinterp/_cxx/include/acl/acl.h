// Stands in for the toolkit's header, so that host code beside a kernel compiles. Host code never runs.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef int aclError;
typedef uint16_t aclFloat16;
typedef void *aclrtStream;
typedef void *aclrtContext;

static const aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0;
enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE
};

extern "C" {
aclError aclInit(const char *);
aclError aclFinalize();
const char *aclGetRecentErrMsg();
float aclFloat16ToFloat(aclFloat16);
aclFloat16 aclFloatToFloat16(float);
aclError aclrtSetDevice(int32_t);
aclError aclrtResetDevice(int32_t);
aclError aclrtCreateContext(aclrtContext *, int32_t);
aclError aclrtDestroyContext(aclrtContext);
aclError aclrtCreateStream(aclrtStream *);
aclError aclrtDestroyStream(aclrtStream);
aclError aclrtSynchronizeStream(aclrtStream);
aclError aclrtSynchronizeDevice();
aclError aclrtMalloc(void **, size_t, aclrtMemMallocPolicy);
aclError aclrtMallocHost(void **, size_t);
aclError aclrtFree(void *);
aclError aclrtFreeHost(void *);
aclError aclrtMemcpy(void *, size_t, const void *, size_t, aclrtMemcpyKind);
aclError aclrtMemcpyAsync(void *, size_t, const void *, size_t, aclrtMemcpyKind, aclrtStream);
aclError aclrtMemset(void *, size_t, int32_t, size_t);
aclError aclrtMemsetAsync(void *, size_t, int32_t, size_t, aclrtStream);
}

#ifdef __gm__  // which means nothing in host code
template <class T, class... A> aclError aclrtMalloc(__gm__ T **, A...);
template <class T> aclError aclrtFree(__gm__ T *);
template <class T, class... A> aclError aclrtMemset(__gm__ T *, A...);
template <class T, class... A> aclError aclrtMemcpy(__gm__ T *, size_t, const void *, A...);
template <class T, class... A> aclError aclrtMemcpy(void *, size_t, __gm__ T *, A...);
template <class T, class... A> aclError aclrtMemcpyAsync(__gm__ T *, size_t, const void *, A...);
template <class T, class... A> aclError aclrtMemcpyAsync(void *, size_t, __gm__ T *, A...);
#endif
