#pragma once
#include "acl/acl.h"

#ifndef __CCE__
#define __gm__
#endif

struct Pair {
    __gm__ int32_t *to;
    int32_t value;
};

void launch_all(int32_t *device);
