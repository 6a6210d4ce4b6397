// Stands in for the header of the run-time compiler. runtime/calls/binaries.py carries out these calls.
#pragma once
#include "acl.h"

typedef void *aclrtcProg;

#ifdef __cplusplus
extern "C" {
#endif
aclError aclrtcCreateProg(aclrtcProg *prog, const char *source, const char *name, int count, const char **headers,
                          const char **headerNames);
aclError aclrtcAddNameExpr(aclrtcProg prog, const char *expression);
aclError aclrtcCompileProg(aclrtcProg prog, int count, const char **options);
aclError aclrtcGetLoweredName(aclrtcProg prog, const char *expression, const char **name);
aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t *size);
aclError aclrtcGetBinData(aclrtcProg prog, char *data);
aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t *size);
aclError aclrtcGetCompileLog(aclrtcProg prog, char *log);
aclError aclrtcDestroyProg(aclrtcProg *prog);
#ifdef __cplusplus
}
#endif
