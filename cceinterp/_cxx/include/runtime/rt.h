// Stands in for the toolkit's header, so that host code beside a kernel compiles. Host code never runs.
#pragma once
#include <stdint.h>

typedef int32_t rtError_t;
static const rtError_t RT_ERROR_NONE = 0;

extern "C" rtError_t rtGetC2cCtrlAddr(uint64_t *, uint32_t *);
