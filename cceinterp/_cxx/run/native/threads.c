// Runs the threads of a SIMT function, one at a time. A thread runs until it ends or has to wait for others, and only
// one that waits needs a stack of its own.

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>
#pragma weak getcontext  // with a C library that lacks these, kernels without threads still link
#pragma weak makecontext
#pragma weak setcontext

enum {
    STACK_BYTES = 1 << 18, GUARD_BYTES = 1 << 14,
    TURN_STEPS = 1 << 16,  // loop steps after which a thread lets the others run
    TURN_LOOKS = 16,       // polls after which it does
    PATIENCE = 1 << 14,    // polls by one thread, with nothing new, that show that it waits for something outside
    MAX_CALLS = 32,        // of a position
};

struct dim3 { uint32_t x, y, z; } __cce_thread_index, __cce_block_index, __cce_block_shape, __cce_grid_shape;
uint64_t __cce_ctrl;
extern const uint32_t __cce_is_simt, __cce_has_warps;
extern const struct bound { const void *function; uint64_t threads; } __cce_bounds[];

typedef uint64_t combiner(uint64_t, uint64_t);
static struct worker { jmp_buf context; struct worker *spare; void **base; } launcher, *running, *spare_workers;
static struct thread {
    struct worker *worker;
    uint64_t looks, progress, value;
    combiner *combine;
    bool exchanges;  // it waits at a warp function, and not at the end of a loop's body
    uint32_t calls;
    void *position[MAX_CALLS];  // the return addresses, innermost first
} threads[__CCE_MAX_THREADS];
static struct warp {
    uint32_t ready, yielding, converging, at_barrier;  // a bit for each lane
    struct exchange { uint32_t active, nonzero; uint64_t total, values[WARP]; } exchange;
} warps[MAX_WARPS];
static void (*body)(void *), *closure;
static uint32_t thread_count, warp_count, turn, turn_steps, arrived, first_depth;

// Unoptimised code lies in the order of its source.
static int compare_positions(const struct thread *a, const struct thread *b) {
    for (uint32_t i = a->calls, j = b->calls; i-- && j--;)
        if (a->position[i] != b->position[j]) return a->position[i] < b->position[j] ? -1 : 1;
    return 0;
}

// Neighbours first, as a binary tree.
static uint64_t reduced(const struct exchange *exchange, combiner *combine, uint32_t first, uint32_t count) {
    if (count == 1) return exchange->values[first];
    uint32_t half = count / 2, lanes = (1u << half) - 1;
    if (!(exchange->active >> first & lanes)) return reduced(exchange, combine, first + half, half);
    uint64_t low = reduced(exchange, combine, first, half);
    return exchange->active >> (first + half) & lanes ? combine(low, reduced(exchange, combine, first + half, half)) : low;
}

// Lets the lanes go on that are furthest behind, so that those which took different branches meet again.
static void converge(uint32_t number) {
    struct warp *warp = &warps[number];
    const struct thread *lanes = threads + number * WARP, *last = NULL;
    for (uint32_t lane = 0; lane < WARP; lane++) {
        int order = !(warp->converging >> lane & 1) ? 1 : last ? compare_positions(&lanes[lane], last) : -1;
        if (order < 0) last = &lanes[lane], warp->ready = 0;
        if (order <= 0) warp->ready |= 1u << lane;
    }
    warp->converging &= ~warp->ready;
    if (!last->exchanges) return;
    struct exchange *exchange = &warp->exchange;
    exchange->active = warp->ready, exchange->nonzero = 0;
    for (uint32_t lane = 0; lane < WARP; lane++) {
        bool active = warp->ready >> lane & 1;
        exchange->values[lane] = active ? lanes[lane].value : UINT64_C(0x7FC57FC57FC57FC5);  // as unwritten memory
        exchange->nonzero |= (uint32_t)(active && lanes[lane].value) << lane;
    }
    if (last->combine) exchange->total = reduced(exchange, last->combine, 0, WARP);
    order_warp(number);
}

static void select_thread(uint32_t id) {
    struct dim3 shape = __cce_block_shape;
    thread_id = id, turn_steps = 0;
    __cce_thread_index = (struct dim3){id % shape.x, id / shape.x % shape.y, id / shape.x / shape.y};
}

static uint64_t barrier_stack;

// Selects the next thread to run, unless all have ended.
static bool select_next(void) {
    for (uint32_t tried = 0; tried <= warp_count; tried++, turn = (turn + 1) % warp_count) {
        struct warp *warp = &warps[turn];
        if (!warp->ready && !warp->yielding && warp->converging) converge(turn);
        if (warp->ready) {
            select_thread(turn * WARP + __builtin_ctz(warp->ready));
            warp->ready &= warp->ready - 1;
            return true;
        }
        warp->ready = warp->yielding, warp->yielding = 0;
    }
    if (!arrived) return false;
    if (arrived < thread_count) {
        uint64_t absent = 0;
        while (warps[absent / WARP].at_barrier >> absent % WARP & 1) absent++;
        *begin(__CCE_MESSAGE_barrier, arrived, barrier_stack, 8) = absent;
        await_answer();
    }
    for (struct warp *warp = warps; warp < warps + warp_count; warp++) warp->ready = warp->at_barrier, warp->at_barrier = 0;
    barrier_tick = ++tick, arrived = turn = 0;
    return select_next();
}

static void work(void);

// Leaves the current stack for that of `worker`, or for a fresh one, and returns when it is resumed.
static void switch_to(struct worker *worker) {
    if (worker == running || _setjmp(running->context)) return;
    if (!worker && (worker = spare_workers)) spare_workers = worker->spare;
    if (worker) _longjmp((running = worker)->context, 1);
    static ucontext_t fresh;
    void *stack;
    if (!(running = calloc(1, sizeof *running)) || posix_memalign(&stack, GUARD_BYTES, STACK_BYTES)) abort();
    mprotect(stack, GUARD_BYTES, PROT_NONE);
    getcontext(&fresh);
    fresh.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&fresh, work, 0);
    setcontext(&fresh);
}

static void work(void) {
    running->base = __builtin_frame_address(0);
    for (;;) {
        threads[thread_id].worker = running;
        __cce_top = sites + first_depth;
        body(closure);
        progress++, steps = 0;
        struct worker *next = select_next() ? threads[thread_id].worker : &launcher;
        if (next) running->spare = spare_workers, spare_workers = running, switch_to(next);
    }
}

// Adds the current thread to some lanes of its warp, and runs others until its turn comes again.
static void suspend(uint32_t *lanes) {
    uint32_t count = depth() - first_depth, saved[count + 1];
    memcpy(saved, sites + first_depth, 4 * count);
    *lanes |= 1u << thread_id % WARP;
    select_next();
    switch_to(threads[thread_id].worker);
    memcpy(sites + first_depth, saved, 4 * count);
    __cce_top = sites + first_depth + count;
}

static void meet_warp(void **frame, bool exchanges) {
    struct thread *thread = &threads[thread_id];
    thread->calls = 0, thread->exchanges = exchanges;
    for (void **below = NULL; below < frame && frame < running->base && thread->calls < MAX_CALLS; below = frame, frame = *frame)
        thread->position[thread->calls++] = frame[1];
    suspend(&warps[thread_id / WARP].converging);
}

// At a backward branch. A warp goes round a loop together, if anything could tell.
static void thread_step(void **frame) {
    if (__cce_has_warps) meet_warp(frame, false);
    else if (++turn_steps == TURN_STEPS) progress++, suspend(&warps[thread_id / WARP].yielding);
}

// Before a read that may be part of a wait.
static void look(void) {
    struct thread *thread = &threads[thread_id];
    if (thread->progress != progress) thread->progress = progress, thread->looks = 0;
    if (++thread->looks % TURN_LOOKS == 0) suspend(&warps[thread_id / WARP].yielding);
    if (thread->looks >= PATIENCE && thread->progress == progress) report_threads(true), progress++;
}

static bool was_fruitless;  // the latest atomic operation changed nothing

static void access_in_thread(uint32_t how, uint64_t address, char *data, uint32_t size, bool is_store) {
    bool is_volatile = how & __CCE_VOLATILE;
    if (__CCE_SPACE(how) == UB && address >> 40 == __CCE_UB_WINDOW >> 40) address -= __CCE_UB_WINDOW;
    uint32_t kind = updating ? updating
                    : is_store ? (is_volatile || fenced[thread_id / WARP] ? __CCE_USE_signal : __CCE_USE_store)
                               : (is_volatile ? __CCE_USE_poll : __CCE_USE_load);
    if (kind == __CCE_USE_poll || is_atomic(kind)) acquire(thread_id / WARP);
    uint64_t before = progress;
    was_fruitless = !access_element(how, address, data, size, kind, is_store);
    if (progress != before) steps = 0;
}

// Without a shape, it is that of the launch. Gives the number of threads, which is 0 if they are refused.
static uint32_t start_threads(uint32_t on_scalar_unit, const struct dim3 *shape, const void *function) {
    const struct bound *bound = __cce_bounds;
    while (bound->function && bound->function != function) bound++;
    uint64_t request[] = {bound->threads, shape ? shape->x : 0, shape ? shape->y : 0, shape ? shape->z : 0};
    end_run();
    send(__CCE_MESSAGE_threads, on_scalar_unit, request, shape ? sizeof request : sizeof *request);
    __cce_ctrl = await_answer().first;
    struct dim3 *const told[] = {&__cce_block_shape, &__cce_grid_shape, &__cce_block_index};
    for (size_t i = 0; i < COUNT(told); i++) receive(told[i], sizeof *told[i]);
    memset(orderings, 0, sizeof orderings), memset(&published, 0, sizeof published), memset(fenced, 0, sizeof fenced);
    thread_id = tick = barrier_tick = releases = 0;
    return __cce_block_shape.x * __cce_block_shape.y * __cce_block_shape.z;
}

// What cce_simt_threads.h calls.

void __cce_threads(void (*each)(void *), void *arguments, const struct dim3 *shape, const void *function) {
    if (threaded) die(__CCE_MESSAGE_misplaced, 0, NULL, 0);
    if (!(thread_count = start_threads(false, shape, function))) return;
    body = each, closure = arguments, first_depth = depth(), warp_count = (thread_count + WARP - 1) / WARP, turn = 0;
    for (uint32_t id = 0; id < thread_count; id++) threads[id].worker = NULL, warps[id / WARP].ready |= 1u << id % WARP;
    threaded = true, running = &launcher;
    select_next();
    switch_to(NULL);
    threaded = false, __cce_top = sites + first_depth;
    report_threads(false);
}

static void require_threads(void) {
    if (!threaded) die(__CCE_MESSAGE_misplaced, 1, NULL, 0);
}

void __cce_barrier(void) {
    require_threads();
    if (!arrived++) barrier_stack = known_stack(context_hash());
    suspend(&warps[thread_id / WARP].at_barrier);
}

const struct exchange *__cce_warp(uint64_t value, combiner *combine) {
    require_threads();
    threads[thread_id].value = value, threads[thread_id].combine = combine;
    meet_warp(__builtin_frame_address(0), true);
    return &warps[thread_id / WARP].exchange;
}

uint32_t __cce_lane(void) { return thread_id % WARP; }

// The warp has just met.
void __cce_fence(uint32_t for_every_block) {
    publish(thread_id / WARP);
    fenced[thread_id / WARP] = true, releases |= for_every_block;
}

// The load and the store between these two are one step. On the scalar unit, they are a function of their own.
static bool on_scalar_unit;

void __cce_begin_atomic(uint32_t kind) {
    if ((on_scalar_unit = !threaded)) start_threads(true, NULL, NULL), threaded = releases = true;
    updating = kind;
}

void __cce_end_atomic(void) {
    bool may_wait = was_fruitless && updating != __CCE_USE_max && updating != __CCE_USE_min;
    updating = 0;
    if (on_scalar_unit) threaded = false, report_threads(false);
    else if (may_wait) look();
}

// A count that only rises.
uint64_t __cce_clock(void) {
    static uint64_t count;
    return ++count;
}
