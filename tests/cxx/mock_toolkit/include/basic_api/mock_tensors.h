// Tensors and queues of our own. They have the members that the checks read, and as little else as will run.
#pragma once

namespace AscendC {
enum class TPosition : uint8_t { GM = 0, VECIN = 9, VECOUT = 10, VECCALC = 11 };
enum class HardEvent { MTE2_V, V_MTE3 };
template <HardEvent E> constexpr pipe_t SETTER = E == HardEvent::MTE2_V ? PIPE_MTE2 : PIPE_V;
template <HardEvent E> constexpr pipe_t WAITER = E == HardEvent::MTE2_V ? PIPE_V : PIPE_MTE3;
template <HardEvent E> void SetFlag(int id) { set_flag(SETTER<E>, WAITER<E>, (event_t)id); }
template <HardEvent E> void WaitFlag(int id) { wait_flag(SETTER<E>, WAITER<E>, (event_t)id); }

struct Slot { uint32_t address, dataLen; uint8_t state; };
struct Span { uint8_t logicPos; Slot *bufferHandle; uint32_t bufferAddr, dataLen; };

template <class T> struct LocalTensor {
    Span address_;
    LocalTensor(Span span) : address_(span) {}
    LocalTensor(TPosition position, uint32_t address, uint32_t count) {
        address_.logicPos = uint8_t(position), address_.bufferAddr = address, address_.dataLen = count * sizeof(T);
    }
    __ubuf__ T *data() const { return (__ubuf__ T *)uint64_t(address_.bufferAddr); }
    LocalTensor operator[](uint32_t n) const {
        Span rest = address_;
        rest.bufferAddr += n * sizeof(T), rest.dataLen -= n * sizeof(T);
        return rest;
    }
    __ubuf__ T &operator()(uint32_t n) const { return data()[n]; }
    T GetValue(uint32_t n) const { return data()[n]; }
    void SetValue(uint32_t n, T value) const { data()[n] = value; }
};

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
template <class T> struct GlobalTensor {
    __gm__ T *oriAddress_;
    uint64_t bufferSize_;
    void SetGlobalBuffer(__gm__ T *buffer) { oriAddress_ = buffer; }
    void SetGlobalBuffer(__gm__ T *buffer, uint64_t count) { oriAddress_ = buffer, bufferSize_ = count; }
    void SetL2CacheHint(CacheMode) {}
    GlobalTensor operator[](uint64_t n) const { return {oriAddress_ + n, bufferSize_}; }
};

// A hand-over drains every pipe.
template <TPosition from, TPosition to, int depth> struct TQueBind {
    Slot *bufStart, *que_[8];
    uint8_t bufNum = 0, usedCount = 0, head = 0;
    static Span span(Slot *slot) { return {uint8_t(to == TPosition::GM ? from : to), slot, slot->address, slot->dataLen}; }
    template <class T> LocalTensor<T> AllocTensor() {
        Slot *slot = bufStart;
        while (slot->state) slot++;
        slot->state = 1;
        return span(slot);
    }
    template <class T> void EnQue(const LocalTensor<T> &tensor) { que_[usedCount++] = tensor.address_.bufferHandle; }
    template <class T> LocalTensor<T> DeQue() {
        Slot *slot = que_[0];
        __builtin_memmove(que_, que_ + 1, --usedCount * sizeof slot);
        pipe_barrier(PIPE_ALL);
        return span(slot);
    }
    template <class T> void FreeTensor(LocalTensor<T> &tensor) {
        pipe_barrier(PIPE_ALL);
        tensor.address_.bufferHandle->state = 0;
    }
};
template <TPosition position, int depth> struct TQue : TQueBind<TPosition::GM, position, depth> {};
template <TPosition position> struct TBuf : TQueBind<position, position, 0> {
    template <class T> LocalTensor<T> Get() { return this->span(this->bufStart); }
};

struct Slots {
    Slot buf_[6];
    uint32_t curBufSize_ = 0, startAddr_ = 0, maxLen_ = 0, used = 0;
    template <class Queue> void give(Queue &queue, uint8_t count, uint32_t bytes) {
        queue.bufStart = buf_ + curBufSize_, queue.bufNum = count;
        for (; count--; used += bytes) buf_[curBufSize_++] = {startAddr_ + used, bytes, 0};
    }
};
struct TPipe {
    Slots g_tpipeImpl;
    template <class Queue> void InitBuffer(Queue &que, uint8_t num, uint32_t len) { g_tpipeImpl.give(que, num, len); }
    template <TPosition position> void InitBuffer(TBuf<position> &buf, uint32_t len) { g_tpipeImpl.give(buf, 1, len); }
};
struct TBufPool {
    Slots tBufPoolImpl;
    template <class Queue> void InitBuffer(Queue &que, uint8_t num, uint32_t len) { tBufPoolImpl.give(que, num, len); }
};

template <class T> void DataCopy(const LocalTensor<T> &to, const GlobalTensor<T> &from, uint32_t count) {
    copy_gm_to_ubuf(to.data(), from.oriAddress_, 0, 1, count * sizeof(T) / 32, 0, 0);
}
template <class T> void DataCopy(const GlobalTensor<T> &to, const LocalTensor<T> &from, uint32_t count) {
    copy_ubuf_to_gm(to.oriAddress_, from.data(), 0, 1, count * sizeof(T) / 32, 0, 0);
}
template <class T> void AddsImpl(__ubuf__ T *to, __ubuf__ T *from, T value, uint32_t repeats) {
    vadds(to, from, value, repeats, 1, 1, 8, 8);
}
template <class T> void Adds(const LocalTensor<T> &to, LocalTensor<T> from, T value, uint32_t count) {
    AddsImpl(to.data(), from.data(), value, count * sizeof(T) / 256);
}
template <class T> void Duplicate(const LocalTensor<T> &to, T value, uint32_t count) {
    vector_dup(to.data(), value, count * sizeof(T) / 256, 1, 1, 8, 8);
}

// Named as the functions that do these things on purpose.
inline void PostMessage(__gm__ float *to) { copy_ubuf_to_gm(to, (__ubuf__ float *)0, 0, 1, 1, 0, 0); }
inline void CrossCoreSetFlag(int id) { ffts_cross_core_sync(PIPE_FIX, 1 | 2 << 4 | id << 8); }
inline void NotifyEvent(int id) { CrossCoreSetFlag(id); }
inline void LoadData3DV2Cal(uint64_t packed) { vector_dup((__ubuf__ float *)0, 1, packed, 1, 1, 8, 8); }
}  // namespace AscendC
