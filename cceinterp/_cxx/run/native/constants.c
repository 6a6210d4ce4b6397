// Whole copies of arrays in GM that nothing writes. Loads from them are only counted. run/constants.py lends them.

// By the bits of a pointer that name its array. `bytes` and `serial` outlast the block, so that one copy serves all.
static struct constant { uint64_t first, size, serial, loads; char *bytes; } constants[64];

static struct constant *constant_of(uint64_t address) {
    return &constants[(address >> __CCE_ADDRESS_BITS) % COUNT(constants)];
}

static void forget_constants(void) {
    for (size_t i = 0; i < COUNT(constants); i++) constants[i].size = constants[i].loads = 0;
}

// Where the element lies, if it is in such an array and the machine would not refuse the load.
static inline const void *in_constant(uint32_t how, uint64_t address, uint64_t size) {
    const struct constant *array = constant_of(address);
    uint64_t offset = address - array->first;
    if (__CCE_SPACE(how) != GM || !__CCE_ELEMENT(how) || how & __CCE_VOLATILE || address & (size - 1)) return NULL;
    if (offset >= array->size || size > array->size - offset) return NULL;
    repeats++;
    return array->bytes + offset;
}

// Early in a block, and then now and again, for an array that it keeps loading from.
static void ask_for_constant(uint64_t address) {
    struct constant *array = constant_of(address);
    if (!start.bulk || array->size || ++array->loads % (1 << 16) != WARM_UP) return;
    uint64_t request[] = {address, array->serial};
    send(__CCE_MESSAGE_constant, 0, request, sizeof request);
    flush();
    receive(&array->first, 3 * sizeof array->first);
    if (array->serial == request[1]) return;
    free(array->bytes);
    if (!(array->bytes = malloc(array->size))) abort();
    receive(array->bytes, array->size);
}
