// Plain C++, whose names may be those of the built-ins.
#include <cstdio>

#include "aclrtlaunch_fill.h"
#include "parts.h"

enum Direction { inc, dec };
struct half {};

int main(int count, char **arguments) {
    char name[count + 8] = {0};
    aclrtSetDevice(0);
    int32_t *device, host[4];
    aclrtMalloc((void **)&device, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
    launch_all(device);
    Pair pair = {device + 3, 5};
    ACLRT_LAUNCH_KERNEL(fill)(1, nullptr, &pair, 2);
    aclrtSynchronizeDevice();
    aclrtMemcpy(host, sizeof host, device, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%s%s %d %d %d %d\n", name, arguments[1], host[0], host[1], host[2], host[3]);
}
