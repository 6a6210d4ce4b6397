// Stands in for the header of the runtime below ACL.
#pragma once
#include <stdint.h>

typedef int32_t rtError_t;
typedef void *rtStream_t;
static const rtError_t RT_ERROR_NONE = 0;

#ifdef __cplusplus
extern "C" {
#endif
rtError_t rtGetC2cCtrlAddr(uint64_t *addr, uint32_t *len);
rtError_t rtGetSocVersion(char *version, uint32_t maxLen);
rtError_t rtStreamSynchronize(rtStream_t stream);
#ifdef __cplusplus
}
#endif
