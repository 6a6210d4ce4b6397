// The pointer-based C API, to which the vendor's compiler adds no synchronisation.
#pragma once

inline void asc_duplicate(__ubuf__ float *to, float value) { vector_dup(to, value, 1, 1, 1, 8, 8); }
