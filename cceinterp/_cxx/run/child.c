// The child process: runs kernels when it is asked to, and sends their calls to the interpreter. wire.py has the protocol.
// A message that needs no answer is held back until one does, which a kernel cannot tell from sending it at once.
#define _XOPEN_SOURCE 700
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_DEPTH = 1024, MAX_TRANSFER = 4096, GM = 1 };
#define ADDRESS(pointer) ((uint64_t)(pointer) & ((UINT64_C(1) << __CCE_ADDRESS_BITS) - 1))

extern void (*const __cce_kernels[])(void *arguments);
extern const struct variable { const void *first; uint64_t size; } __cce_variables[];
int64_t __cce_block_idx, __cce_block_num;

static uint32_t sites[MAX_DEPTH];  // where each active function is, outermost first
uint32_t *__cce_top = sites;
static uint64_t steps, step_limit;
static int requests, answers;
static char held[1 << 14];
static size_t held_size;

static void write_all(const char *data, size_t size) {
    while (size) {
        ssize_t count = write(requests, data, size);
        if (count < 0 && errno != EINTR) _exit(0);
        if (count > 0) data += count, size -= count;
    }
}

static void flush(void) {
    write_all(held, held_size);
    held_size = 0;
}

static void put(const void *data, size_t size) {
    if (held_size + size > sizeof held) flush();
    if (size > sizeof held) write_all(data, size);
    else if (size) memcpy(held + held_size, data, size), held_size += size;
}

static void receive(void *into, size_t size) {
    flush();
    while (size) {
        ssize_t count = read(answers, into, size);
        if (count == 0 || (count < 0 && errno != EINTR)) _exit(0);  // the interpreter has gone
        if (count > 0) into = (char *)into + count, size -= count;
    }
}

static void begin(uint32_t message, uint32_t code, uint32_t detail, size_t payload) {
    size_t depth = (uintptr_t)__cce_top - (uintptr_t)sites;
    uint32_t header[] = {message, code, detail, depth <= sizeof sites ? depth : 0, payload};
    put(header, sizeof header);
    put(sites, header[3]);
    steps = 0;
}

static void send(uint32_t message, uint32_t code, uint32_t detail, const void *payload, size_t size) {
    begin(message, code, detail, size);
    put(payload, size);
}

static _Noreturn void die(uint32_t message, uint32_t code, const void *payload, size_t size) {
    send(message, code, 0, payload, size);
    flush();
    _exit(0);
}

// Called on every backward branch.
void __cce_step(void) {
    if (++steps > step_limit) die(__CCE_MESSAGE_spin, 0, NULL, 0);
    if (steps % (1 << 20) == 0) {  // lets the interpreter catch up, and ends this process if that has gone
        uint32_t nothing[] = {__CCE_MESSAGE_print, 0, 0, 0, 0};
        put(nothing, sizeof nothing);
        flush();
    }
}

uint32_t *__cce_enter(void) {
    if (__cce_top == sites + MAX_DEPTH) die(__CCE_MESSAGE_recursion, 0, NULL, 0);
    __cce_step();
    *__cce_top = 0;
    return __cce_top++;
}

uint64_t __cce_call(uint32_t intrinsic, uint32_t returns, uint32_t count, const void *arguments) {
    uint64_t result = 0;
    send(__CCE_MESSAGE_call, intrinsic, returns, arguments, 16 * count);
    if (returns != __CCE_TYPE_void) receive(&result, sizeof result);
    return result;
}

uint64_t __cce_special(uint32_t which, uint64_t operand) {
    send(__CCE_MESSAGE_special, which, 0, &operand, sizeof operand);
    receive(&operand, sizeof operand);
    return operand;
}

// On the device, a pointer without a qualifier reaches GM too. Its value tells whether it does.
static uint32_t space_of(uint32_t space, const char *pointer) {
    return space == 0 && ADDRESS(pointer) >> 40 && ADDRESS(pointer) >> 44 == 0 ? GM : space;
}

// Every load, store and memcpy that may reach device memory. `type` is void for plain bytes.
void __cce_move(uint32_t to_space, char *to, uint32_t from_space, const char *from, uint64_t size, uint32_t type) {
    from_space = space_of(from_space, from), to_space = space_of(to_space, to);
    if (!to_space && !from_space) {
        memmove(to, from, size);
        return;
    }
    for (uint64_t part; size; size -= part, to += part, from += part) {
        char data[MAX_TRANSFER];
        part = size < MAX_TRANSFER ? size : MAX_TRANSFER;
        if (from_space) {
            uint64_t range[] = {(uint64_t)from, part};
            send(__CCE_MESSAGE_load, from_space, type, range, sizeof range);
            receive(data, part);
        } else {
            memcpy(data, from, part);
        }
        if (to_space) {
            begin(__CCE_MESSAGE_store, to_space, type, sizeof to + part);
            put(&to, sizeof to);
            put(data, part);
        } else {
            memcpy(to, data, part);
        }
    }
}

void __cce_store_pointer(uint32_t space, char *to, uint64_t pointer) {
    if (space_of(space, to)) pointer = ADDRESS(pointer);
    __cce_move(space, to, 0, (char *)&pointer, sizeof pointer, __CCE_TYPE_uint64);
}

void __cce_fill(uint32_t space, char *to, uint8_t byte, uint64_t size) {
    char data[MAX_TRANSFER];
    memset(data, byte, sizeof data);
    for (uint64_t part; size; size -= part, to += part) {
        part = size < MAX_TRANSFER ? size : MAX_TRANSFER;
        __cce_move(space, to, 0, data, part, __CCE_TYPE_void);
    }
}

// instrument.py sends calls of the C library's functions to these.
int __cce_printf(const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, arguments);
    char *text = size > 0 ? malloc(size + 1) : NULL;
    if (text) {
        uint64_t before = steps;
        vsnprintf(text, size + 1, format, again);
        send(__CCE_MESSAGE_print, 0, 0, text, size);
        steps = before;
        free(text);
    }
    va_end(again);
    va_end(arguments);
    return size;
}
int __cce_puts(const char *text) { return __cce_printf("%s\n", text); }
int __cce_putchar(int character) { return __cce_printf("%c", character), character; }
void __cce_exit(int status) { die(__CCE_MESSAGE_exit, status, NULL, 0); }
void __cce_assert_fail(const char *condition) { die(__CCE_MESSAGE_assertion, 0, condition, strlen(condition)); }
void __cce_assert_rtn(const char *function, const char *file, int line, const char *condition) {
    __cce_assert_fail(condition);
}

// Rounding to bfloat16, which older support libraries lack. The result travels as a _Float16 does.
_Float16 __truncsfbf2(float value) {
    union { float value; uint32_t bits; } in = {value};
    uint32_t rounded = value != value ? in.bits | 0x400000 : in.bits + 0x7FFF + (in.bits >> 16 & 1);
    union { uint16_t bits; _Float16 value; } out = {rounded >> 16};
    return out.value;
}
_Float16 __truncdfbf2(double value) {
    union { float value; uint32_t bits; } near = {(float)value};
    if (value == value && near.value != value && !(near.bits & 1))  // round to odd, so as not to round twice
        near.bits += __builtin_fabs(near.value) < __builtin_fabs(value) ? 1 : -1;
    return __truncsfbf2(near.value);
}

static void crashed(int number) { die(__CCE_MESSAGE_signal, number, NULL, 0); }

int main(int argc, char **argv) {
    if (argc > 1) {  // variables.py asks for these
        for (const struct variable *v = __cce_variables; v->first; v++) {
            fwrite(&v->size, sizeof v->size, 1, stdout);
            fwrite(v->first, 1, v->size, stdout);
        }
        return 0;
    }
    answers = dup(0), requests = dup(1);
    close(0);
    dup2(2, 1);
    setvbuf(stdout, NULL, _IONBF, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    static char spare_stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    struct sigaction action = {.sa_handler = crashed, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) sigaction(fatal[i], &action, NULL);

    for (;;) {
        struct { uint64_t kernel, block, blocks, step_limit, size; } start;
        receive(&start, sizeof start);
        void *arguments = malloc(start.size + 1);
        receive(arguments, start.size);
        __cce_block_idx = start.block, __cce_block_num = start.blocks, step_limit = start.step_limit;
        __cce_kernels[start.kernel](arguments);
        free(arguments);
        send(__CCE_MESSAGE_done, 0, 0, NULL, 0);
    }
}
