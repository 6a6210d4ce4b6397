#pragma once

inline __gm__ uint8_t *g_sysPrintFifoSpace = nullptr;

namespace __asc_aicore {
template <class... Args>
[aicore] inline void scalar_printf_impl(int kind, __gm__ const char *format, __gm__ const char *head, Args &&...args)
{
    trap();
}

template <class... Args> [aicore] inline void printf(__gm__ const char *format, Args &&...args)
{
    scalar_printf_impl(0, format, "[%u] ", get_block_idx(), args...);
}

template <class Pointer>
[aicore] inline void asc_dump_impl(Pointer data, uint32_t label, uint32_t count, const uint32_t *shape, uint32_t rank)
{
    trap();
}

template <class Pointer>
[aicore] inline void asc_dump(Pointer data, uint32_t label, uint32_t count, const uint32_t *shape = nullptr, uint32_t rank = 0)
{
    if (g_sysPrintFifoSpace != nullptr) asc_dump_impl(data, label, count, shape, rank);
}
}  // namespace __asc_aicore
