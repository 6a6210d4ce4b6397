// The child process: runs kernels when it is asked to, and sends their calls to the interpreter.
// wire.py has the protocol. The files of this folder make one unit, which is compiled once and cached.
#define _XOPEN_SOURCE 700
#undef _FORTIFY_SOURCE  // it would refuse a jump to the stack of another SIMT thread
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ADDRESS(pointer) ((uint64_t)(pointer) & ((UINT64_C(1) << __CCE_ADDRESS_BITS) - 1))
enum { GM = 1, UB = 2 };

static struct { uint64_t kernel, block, blocks, step_limit, bulk, lock_step, size; } start;
static bool threaded;  // whether the code that runs is a SIMT thread's
static void report_run(void);
static bool join_function(uint32_t how, uint64_t address, char *data, uint64_t size, bool is_store);
static _Noreturn void die(uint32_t message, uint32_t code, const void *payload, size_t size);

#include "frames.c"
#include "tensors.c"
#include "messages.c"
#include "marks.c"
#include "runs.c"
#include "rereads.c"
#include "constants.c"
#include "thread_races.c"
#include "thread_memory.c"
#include "threads.c"
#include "accesses.c"
#include "calls.c"
#include "functions.c"
#include "c_library.c"
#include "line_counts.c"

extern void (*const __cce_kernels[])(void *arguments);
extern const struct variable { void *first; uint64_t size; } __cce_variables[], __cce_state[];
int64_t __cce_block_idx, __cce_block_num;

static _Noreturn void die(uint32_t message, uint32_t code, const void *payload, size_t size) {
    report_run();
    send(message, code, payload, size);
    flush();
    _exit(0);
}

static void crashed(int number) { die(__CCE_MESSAGE_signal, number, NULL, 0); }

__attribute__((noinline)) static void take_rare_step(void) {
    if (steps > start.step_limit) die(__CCE_MESSAGE_spin, 0, NULL, 0);
    report_run(), flush();  // the interpreter catches up; if it has gone, this process ends
}

// Called on every backward branch.
static void take_step(void) {
    if (++steps > start.step_limit || steps % (1 << 20) == 0) take_rare_step();
}

// The first call saves the kernel's global variables, and later ones restore them.
static void reset_state(void) {
    static char *saved;
    bool first = !saved;
    size_t size = 1;
    for (const struct variable *v = __cce_state; first && v->first; v++) size += v->size;
    if (first && !(saved = malloc(size))) _exit(0);
    char *copy = saved;
    for (const struct variable *v = __cce_state; v->first; copy += v++->size)
        memcpy(first ? copy : v->first, first ? v->first : copy, v->size);
}

int main(int argc, char **argv) {
    if (argc > 1) {  // variables.py asks for these
        for (const struct variable *v = __cce_variables; v->first; v++) {
            fwrite(&v->size, sizeof v->size, 1, stdout);
            fwrite(v->first, 1, v->size, stdout);
        }
        return 0;
    }
    map_line_counts(argv[0]);
    answers = dup(0), requests = dup(1);
    close(0);
    dup2(2, 1);
    setvbuf(stdout, NULL, _IONBF, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    static char spare_stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    struct sigaction action = {.sa_handler = crashed, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT(fatal); i++) sigaction(fatal[i], &action, NULL);

    for (;;) {
        receive(&start, sizeof start);
        void *arguments = malloc(start.size + 1);
        receive(arguments, start.size);
        __cce_block_idx = start.block, __cce_block_num = start.blocks;
        seed = mix(seed, 1), declared_count = computable = since_flush = was_worthwhile = 0;
        reset_state(), forget_marks(), forget_constants();
        void (*kernel)(void *) = __cce_kernels[start.kernel];
        if (__cce_is_simt) __cce_threads(kernel, arguments, NULL, kernel);
        else kernel(arguments);
        free(arguments);
        end_run();
        send(__CCE_MESSAGE_done, 0, NULL, 0);
        flush();
    }
}
