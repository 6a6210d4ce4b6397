// The tensors that the user's code has handed to the library call now running. instrument/ascendc.py reports them.

static struct tensor { uint64_t position, address, size, handle; } tensors[12];
static uint32_t tensor_count;

void __cce_tensor(uint64_t position, uint64_t address, uint64_t size, uint64_t handle) {
    if (tensor_count < COUNT(tensors)) tensors[tensor_count++] = (struct tensor){position, address, size, handle};
}

void __cce_tensors_done(void) { tensor_count = 0; }

// A bit for each buffer of a queue that is not free.
uint64_t __cce_occupied(const char *first, uint64_t count, uint64_t stride, uint64_t state) {
    uint64_t mask = 0;
    for (uint64_t i = 0; i < count && i < 64; i++) mask |= (uint64_t)(first[i * stride + state] != 0) << i;
    return mask;
}

// What a message comes from: the stack, and those tensors.
static uint64_t context_hash(void) {
    uint64_t hash = stack_hash();
    for (const struct tensor *t = tensors; t < tensors + tensor_count; t++)
        hash = mix(mix(mix(hash, t->position << 32 | t->address), t->size), t->handle);
    return hash;
}
