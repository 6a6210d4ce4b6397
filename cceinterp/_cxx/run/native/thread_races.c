// Finds two threads of one SIMT function that touch the same bytes with nothing to order them.
//
// A barrier orders all threads, and a warp function those of its warp. A fence publishes what its warp has done, and
// any later atomic or volatile load takes that in, whatever its address. Races between the threads that those two
// order can be missed, and so can a third reader of the same bytes.

enum { WARP = 32, MAX_WARPS = __CCE_MAX_THREADS / WARP };

// The accesses of one kind that one site makes to one array. They are numbered from 1.
static struct source {
    uint64_t stack, base;
    uint32_t how, size, kind, next, rival;  // `rival` is the latest that it has been seen to race with
    struct footprint *footprints;
} sources[1 << 14];
static uint32_t source_count;

struct use { uint32_t tick; uint16_t thread, source; };
struct cell { struct use write, shared[2]; };  // reads and atomics share: the first of them, and the latest

static uint32_t thread_id, tick, barrier_tick;
static struct ordering { uint32_t version, after[MAX_WARPS]; } orderings[MAX_WARPS], published;

static void join(struct ordering *into, const struct ordering *from) {
    for (uint32_t warp = 0; warp < MAX_WARPS; warp++)
        if (into->after[warp] < from->after[warp]) into->after[warp] = from->after[warp];
}

static void order_warp(uint32_t warp) { orderings[warp].after[warp] = ++tick; }
static void publish(uint32_t warp) { join(&published, &orderings[warp]), published.version++; }

static void acquire(uint32_t warp) {
    if (orderings[warp].version != published.version) join(&orderings[warp], &published);
    orderings[warp].version = published.version;
}

static bool is_ordered(struct use use) {
    return !use.source || use.thread == thread_id || use.tick < barrier_tick ||
           use.tick < orderings[thread_id / WARP].after[use.thread / WARP];
}

static bool is_write(uint32_t kind) { return kind == __CCE_USE_store || kind == __CCE_USE_signal; }
static bool is_atomic(uint32_t kind) { return kind >= __CCE_USE_add; }

// The kinds come in their order in wire.Use.
static bool clash(uint32_t low, uint32_t high, bool same_warp) {
    if (low == __CCE_USE_poll) return same_warp && is_write(high);  // the threads of a warp cannot wait for each other
    if (low == __CCE_USE_load) return high != __CCE_USE_load && high != __CCE_USE_compare;
    return low == __CCE_USE_store || high == __CCE_USE_signal;
}

static void check_against(struct use earlier, uint32_t number, uint64_t address) {
    if (is_ordered(earlier)) return;
    struct source *now = &sources[number], *before = &sources[earlier.source];
    uint32_t low = now->kind < before->kind ? now->kind : before->kind, high = now->kind + before->kind - low;
    if (!clash(low, high, earlier.thread / WARP == thread_id / WARP) || now->rival == earlier.source) return;
    now->rival = earlier.source;
    uint64_t race[] = {now->base, address, now->size, thread_id, now->kind, earlier.thread, before->kind, before->stack};
    send(__CCE_MESSAGE_thread_race, now->how, race, sizeof race);
    await_answer();
}

// Threads may all store one value, as they do to raise a flag.
static void use_cell(struct cell *cell, uint32_t number, uint64_t address, bool changes) {
    uint32_t kind = sources[number].kind;
    struct use now = {tick, thread_id, number}, *shared = cell->shared;
    if (changes || !is_write(kind)) check_against(cell->write, number, address);
    check_against(shared[0], number, address), check_against(shared[1], number, address);
    if (is_write(kind)) *cell = (struct cell){now};
    else if (shared[0].thread == thread_id && shared[0].source == number) shared[0] = now;
    else shared[shared[0].source && shared[0].tick >= barrier_tick] = now;
}
