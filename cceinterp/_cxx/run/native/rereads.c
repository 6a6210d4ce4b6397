// A short cut for the loads of a run that show nothing new, which are nearly all those of a scalar convolution.

enum {
    QUICK_SPELL = 1 << 14,       // loads that may take the short cut in a row
    SLOW_SPELL = 2 * MAX_STALE,  // accesses after those that may not, so that a loop that waits is still noticed
};

// What one site has loaded from one page. It holds until the era ends or any page is replaced.
static struct reread {
    uint64_t key, validity, first, size;
    const char *bytes;
    const uint8_t *loaded;
} rereads[1 << 10];
static uint64_t factors[2 + MAX_DEPTH + 3 * COUNT(tensors)];
static int32_t spell;  // counts the quick one down to 0, and the slow one below that

// Stands for the stack, the tensors, the kind of access and the page. Its products need not wait for each other.
static inline uint64_t reread_key(uint32_t how, uint64_t address) {
    uint64_t key = how * factors[0] + address / PAGE * factors[1];
    const uint64_t *factor = factors + 2;
#pragma nounroll
    for (const uint32_t *site = sites, *end = sites + depth(); site < end; site++) key += *site * *factor++;
#pragma nounroll
    for (const struct tensor *t = tensors; t < tensors + tensor_count; t++, factor += 3)
        key += (t->position << 32 | t->address) * factor[0] + t->size * factor[1] + t->handle * factor[2];
    return key;
}

static inline struct reread *reread_of(uint64_t key) { return &rereads[key >> 54]; }

// Where the value lies, if this site has loaded it before in this run.
static inline const void *reread(uint32_t how, uint64_t address) {
    if (spell <= 0) {
        spell = spell > -SLOW_SPELL ? spell - 1 : QUICK_SPELL;
        return NULL;
    }
    if (repeats >> 20) return NULL;  // time to report them
    uint64_t key = reread_key(how, address);
    const struct reread *known = reread_of(key);
    uint64_t offset = address - known->first;
    if (known->key != key || known->validity != era + replaced_pages || offset >= known->size) return NULL;
    if (!(known->loaded[offset / 8] >> offset % 8 & 1) || since_flush) return NULL;
    spell--, repeats++, steps = 0;
    return known->bytes + offset;
}

// After a load has joined the run.
static void allow_rereads(uint32_t how, uint64_t address) {
    if (!factors[0])
        for (size_t i = 0; i < COUNT(factors); i++) factors[i] = mix(mix(0, i), 0) | 1;
    const struct contents *copy = contents[latest.page - pages];
    uint64_t key = reread_key(how, address);
    *reread_of(key) = (struct reread){
        key, era + replaced_pages, latest.page->first, latest.page->size, copy->bytes, copy->loaded[latest.group]};
}
