// Where each active function is, and where its variables lie.

enum { MAX_DEPTH = 1024, DEBUGGABLE = !__CCE_OPTIMISED };
static uint32_t sites[MAX_DEPTH];  // outermost first
uint32_t *__cce_top = sites;
static uint64_t steps;  // calls and backward branches since the last message

static struct frame { uint32_t site, rounds; uint64_t serial; } frames[1 + MAX_DEPTH];  // by depth, for the debugger
static uint64_t calls_made;
static struct declared { uint32_t depth, variable; void *address; } declared[4096];  // only in lock-step
static uint64_t declared_count;

static void take_step(void);
static void thread_step(void **frame);

static uint32_t depth(void) {
    size_t count = __cce_top - sites;
    return count <= MAX_DEPTH ? count : 0;
}

static void forget_variables(uint32_t deepest_kept) {
    while (declared_count && declared[declared_count - 1].depth > deepest_kept) declared_count--;
}

uint32_t *__cce_enter(void) {
    if (__cce_top == sites + MAX_DEPTH) die(__CCE_MESSAGE_recursion, 0, NULL, 0);
    take_step();
    if (DEBUGGABLE) forget_variables(depth()), frames[depth() + 1].serial = ++calls_made;
    *__cce_top = 0;
    return __cce_top++;
}

// At each backward branch.
void __cce_step(void) {
    if (DEBUGGABLE) frames[depth()].rounds++;
    take_step();
    if (threaded) thread_step(__builtin_frame_address(0));
}

void __cce_declare(uint32_t variable, void *address) {
    if (!start.lock_step) return;
    forget_variables(depth());
    for (uint64_t i = declared_count; i-- && declared[i].depth == depth();)
        if (declared[i].variable == variable) declared_count = i;  // a loop has come round to it
    if (declared_count < COUNT(declared)) declared[declared_count++] = (struct declared){depth(), variable, address};
}

// Stacks and calls are known by 64-bit hashes.
static uint64_t mix(uint64_t hash, uint64_t word) {
    __uint128_t product = (__uint128_t)(hash ^ word ^ UINT64_C(0x9E3779B97F4A7C15)) * UINT64_C(0xBF58476D1CE4E5B9);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t stack_hash(void) {
    uint64_t hash = 0;
    for (uint32_t i = 0, count = depth(); i < count; i++) hash = mix(hash, sites[i]);
    return hash;
}
