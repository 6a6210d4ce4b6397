#pragma once
#define DEVICE [aicore] inline __attribute__((always_inline))
#define KERNEL extern "C" __global__ [aicore] void

template <class T> DEVICE __ubuf__ T *ub(uint64_t address) { return reinterpret_cast<__ubuf__ T *>(address); }

DEVICE void order(pipe_t from, pipe_t to) {
    set_flag(from, to, EVENT_ID0);
    wait_flag(from, to, EVENT_ID0);
}

template <class T> DEVICE void fetch(__ubuf__ T *to, __gm__ T *from, int count) {
    copy_gm_to_ubuf(to, from, 0, 1, count * sizeof(T) / 32, 0, 0);  // @fetch
}

template <class T> struct Tile {
    __ubuf__ T *data;
    DEVICE void load(__gm__ T *from) { fetch(data, from, 256 / sizeof(T)); }  // @load
    DEVICE void save(__gm__ T *to) { copy_ubuf_to_gm(to, data, 0, 1, 8, 0, 0); }
};
