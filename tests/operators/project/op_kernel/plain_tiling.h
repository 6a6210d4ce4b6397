#pragma once
#include <stdint.h>

namespace plain {
struct Pair {
    int64_t integer;
    float real;
};

struct Counts {
    uint32_t count, tensors;
};

struct Tiling : Counts {
    bool flag;
    Pair seen[2];
};
}  // namespace plain
