// Every load, store, memcpy and memset that may reach device memory. `how` is from wire.access.

_Alignas(256) char __cce_scratch[__CCE_LARGEST_ACCESS];

// On the device, a pointer without a qualifier reaches GM too, and in a SIMT kernel UB. Its value tells whether it does.
static uint32_t with_space(uint32_t how, const void *pointer) {
    if (__CCE_SPACE(how) || !(ADDRESS(pointer) >> 40) || ADDRESS(pointer) >> 46) return how;
    return how | (__cce_is_simt && ADDRESS(pointer) >> 40 == __CCE_UB_WINDOW >> 40 ? UB : GM);
}

static void access_singly(uint32_t how, uint64_t address, char *data, uint64_t size, bool is_store) {
    uint32_t message = is_store ? __CCE_MESSAGE_store : __CCE_MESSAGE_load;
    uint64_t *words = begin(message, how, known_stack(context_hash()), 16 + (is_store ? size : 0));
    words[0] = address, words[1] = size;
    if (is_store) memcpy(words + 2, data, size);
    if (!is_store || start.lock_step) await_answer();
    if (!is_store) receive(data, size);
}

// Plain bytes move in the widest aligned pieces.
static void access_device(uint32_t how, uint64_t address, char *data, uint64_t size, bool is_store) {
    uint64_t common = address | size | 8, piece = __CCE_ELEMENT(how) ? size : common & -common;
    bool rereadable = __CCE_ELEMENT(how) && !is_store;
    if (!__CCE_ELEMENT(how)) how |= (__CCE_TYPE_uint8 + __builtin_ctzll(piece)) << 8;
    for (; threaded && size; size -= piece, address += piece, data += piece) access_in_thread(how, address, data, piece, is_store);
    while (size && join_function(how, address, data, piece, is_store)) size -= piece, address += piece, data += piece;
    if (!size) return;
    for (; size; size -= piece, address += piece, data += piece)
        if (!join_run(how, address, data, piece, is_store)) return access_singly(how, address, data, size, is_store);
    if (rereadable) allow_rereads(how, address - piece);
}

__attribute__((noinline)) static const void *load_device(uint32_t how, uint64_t address, uint64_t size) {
    if (threaded && how & __CCE_VOLATILE && !updating) look();
    if (__CCE_SPACE(how) == GM && !threaded) ask_for_constant(address);
    const void *known = threaded ? NULL : reread(how, address);
    if (!known) access_device(how, address, __cce_scratch, size, false);
    return known ? known : __cce_scratch;
}

// Gives the address from which the value can be loaded.
const void *__cce_load(const void *from, uint64_t size, uint32_t how) {
    const void *constant = threaded ? NULL : in_constant(how, (uint64_t)from, size);
    if (constant) return constant;
    return __CCE_SPACE(how = with_space(how, from)) ? load_device(how, (uint64_t)from, size) : from;
}

// The value is in the scratch.
void __cce_store(void *to, uint64_t size, uint32_t how) {
    if (__CCE_SPACE(how = with_space(how, to))) access_device(how, (uint64_t)to, __cce_scratch, size, true);
    else memcpy(to, __cce_scratch, size);
}

void __cce_store_pointer(void *to, uint64_t size, uint32_t how) {
    uint64_t pointer;
    memcpy(&pointer, __cce_scratch, sizeof pointer);
    if (__CCE_SPACE(with_space(how, to))) pointer = ADDRESS(pointer);
    memcpy(__cce_scratch, &pointer, sizeof pointer);
    __cce_store(to, size, how);
}

void __cce_move(char *to, uint32_t to_how, const char *from, uint32_t from_how, uint64_t size) {
    if (!__CCE_SPACE(to_how)) __cce_copy_marks(to, __CCE_SPACE(from_how) ? NULL : from, size);
    if (!__CCE_SPACE(with_space(to_how, to)) && !__CCE_SPACE(with_space(from_how, from))) {
        memmove(to, from, size);
        return;
    }
    bool backwards = to > from && (uint64_t)(to - from) < size;
    for (uint64_t done = 0, part; done < size; done += part) {
        part = size - done < sizeof __cce_scratch ? size - done : sizeof __cce_scratch;
        uint64_t at = backwards ? size - done - part : done;
        memmove(__cce_scratch, __cce_load(from + at, part, from_how), part);
        __cce_store(to + at, part, to_how);
    }
}

void __cce_fill(char *to, uint32_t how, uint8_t byte, uint64_t size) {
    if (!__CCE_SPACE(how)) __cce_copy_marks(to, NULL, size);
    for (uint64_t part; size; size -= part, to += part) {
        part = size < sizeof __cce_scratch ? size : sizeof __cce_scratch;
        memset(__cce_scratch, byte, part);
        __cce_store(to, part, how);
    }
}
