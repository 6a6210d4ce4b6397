// The same read under the name of the library's poll, and under another.
#pragma once

inline uint32_t RcvMessageImpl(__gm__ uint32_t *message) { return *message; }
inline uint32_t Peek(__gm__ uint32_t *message) { return *message; }
