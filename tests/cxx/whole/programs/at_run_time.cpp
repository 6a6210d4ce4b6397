#include <cstdio>
#include <vector>

#include "acl/acl_rt_compile.h"

int main() {
    const char *source = R"(#include "sub/base.h"
template <int N> __global__ __vector__ void put(__gm__ int32_t *to, int16_t more) { st_dev(BASE + STEP * N + more, to, 0); })";
    const char *header = "#define BASE 100", *header_name = "sub/base.h", *option = "-DSTEP=10", *name;
    aclrtcProg program;
    aclrtcCreateProg(&program, source, "../put it", 1, &header, &header_name);
    aclrtcAddNameExpr(program, "put<2>");
    aclrtcCompileProg(program, 1, &option);
    aclrtcGetLoweredName(program, "put<2>", &name);
    size_t size;
    aclrtcGetBinDataSize(program, &size);
    std::vector<char> data(size);
    aclrtcGetBinData(program, data.data());
    aclrtBinHandle binary;
    aclrtFuncHandle function;
    aclrtBinaryLoadFromData(data.data(), size, nullptr, &binary);
    aclrtBinaryGetFunction(binary, name, &function);
    int32_t *device, result;
    int16_t more = 3;
    aclrtMalloc((void **)&device, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    void *arguments[] = {&device, &more};
    aclrtLaunchKernelWithArgsArray(function, 1, nullptr, nullptr, arguments);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&result, 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d\n", result);
    aclrtcDestroyProg(&program);
    aclrtBinaryLoadFromData("\177ELF", 4, nullptr, &binary);  // @foreign
}
