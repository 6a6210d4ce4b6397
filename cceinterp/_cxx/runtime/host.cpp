// Linked into every whole program. It carries calls to the interpreter, and does what process.py asks meanwhile.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <iostream>

#include "../include/cce_host.h"
#include "../include/cce_launch_by_name.h"
#include "../include/dlog_pub.h"

// sites.py makes each of the user's functions keep one.
struct Frame {
    const Frame *caller;
    uint64_t site;
};
extern "C" {
__thread const Frame *__cce_frame;
}

namespace {

using __cce_host::Argument;
enum Order : uint64_t { RETURN, GIVE, TAKE, MAP, DISCARD, PROTECT };  // as in process.py
constexpr unsigned DEEPEST = 32;

int channel = -1, parcel = -1;  // a socket for messages, and a file for the bytes of a copy
pthread_mutex_t talking = PTHREAD_MUTEX_INITIALIZER;
__thread __cce_host::Launch *launching;

template <class Transfer> bool whole(uint64_t size, Transfer transfer) {
    for (uint64_t done = 0; done < size;) {
        ssize_t moved = transfer(done, size - done < 1 << 30 ? size - done : 1 << 30);
        if (moved > 0) done += moved;
        else if (!moved || errno != EINTR) return false;
    }
    return true;
}

[[noreturn]] void give_up() {
    fputs("cceinterp: main has lost the interpreter; it must leave open the descriptors that it did not open\n", stderr);
    _exit(125);
}

void say(const void *bytes, uint64_t size) {
    if (!whole(size, [=](uint64_t at, uint64_t left) { return write(channel, (char *)bytes + at, left); })) give_up();
}

// The system does the copying, so that a bad address is a failure and not a crash.
uint64_t obey(uint64_t order, char *address, uint64_t size, int protection) {
    constexpr int ANONYMOUS = MAP_PRIVATE | MAP_ANON;
    switch (order) {
    case GIVE: return whole(size, [=](uint64_t at, uint64_t left) { return pwrite(parcel, address + at, left, at); });
    case TAKE: return whole(size, [=](uint64_t at, uint64_t left) { return pread(parcel, address + at, left, at); });
    case DISCARD: return mmap(address, size, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
    case PROTECT: return !mprotect(address, size, protection);
    default:
        void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);
        return pages == MAP_FAILED ? 0 : (uint64_t)pages;
    }
}

// A message is a count of pieces, and each after its size: the name, the stack, and the arguments.
uint64_t ask(const char *name, Argument first, const Argument *rest = nullptr, uint64_t count = 0) {
    const int saved = errno;
    uint64_t sites[DEEPEST], depth = 0, order[4], end = 3 + count;
    for (const Frame *frame = __cce_frame; frame && depth < DEEPEST; frame = frame->caller) sites[depth++] = frame->site;
    fflush(stdout);
    pthread_mutex_lock(&talking);
    const Argument leading[] = {{name, strlen(name)}, {sites, depth * sizeof *sites}, first};
    say(&end, sizeof end);
    for (uint64_t n = 0; n < end; n++) {
        const Argument &piece = n < 3 ? leading[n] : rest[n - 3];
        say(&piece.size, sizeof piece.size);
        say(piece.bytes, piece.size);
    }
    while (true) {
        if (!whole(sizeof order, [&](uint64_t at, uint64_t left) { return read(channel, (char *)order + at, left); }))
            give_up();
        if (order[0] == RETURN) break;
        uint64_t result = obey(order[0], (char *)order[1], order[2], order[3]);
        say(&result, sizeof result);
    }
    pthread_mutex_unlock(&talking);
    errno = saved;
    return order[1];
}

// The interpreter answers only if the access may be tried again.
void on_signal(int number, siginfo_t *info, void *) {
    const uint64_t words[] = {(uint64_t)number, (uint64_t)info->si_addr};
    ask("signal", {words, sizeof words});
}

__attribute__((constructor(101))) void connect() {
    const char *setting = getenv("CCEINTERP_HOST_CHANNEL");
    if (!setting || sscanf(setting, "%d,%d", &channel, &parcel) != 2) {
        fputs("this program runs only under `cceinterp run`\n", stderr);
        _exit(125);
    }
    unsetenv("CCEINTERP_HOST_CHANNEL");
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    fcntl(parcel, F_SETFD, FD_CLOEXEC);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setvbuf(stdout, nullptr, _IOLBF, 0);  // as on a terminal, so that it stays in order with standard error
    static char spare[1 << 17];           // for when the stack has overflowed
    stack_t stack = {};
    stack.ss_sp = spare, stack.ss_size = sizeof spare;
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = on_signal, action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGQUIT}) sigaction(number, &action, nullptr);
    signal(SIGINT, SIG_IGN);  // Ctrl-C is the interpreter's
}

}  // namespace

void __cce_host::Launch::begin(uint64_t count, void *on) { blocks = count, stream = on, outer = launching, launching = this; }

__cce_host::Launch::~Launch() { launching = outer; }

void __cce_host::__cce_send(const Argument *arguments, uint64_t count) {
    uint64_t words[9] = {launching ? launching->blocks : 0, launching ? (uint64_t)launching->stream : 0};
    if (launching) __builtin_memcpy(words + 2, launching->grid, sizeof launching->grid);
    std::cout.flush();
    ask("launch", {words, launching ? sizeof words : 0}, arguments, count);
}

uint32_t __cce_host::send_by_name(const char *name, uint64_t blocks, void *stream, const void *arguments, uint64_t count) {
    const uint64_t words[] = {blocks, (uint64_t)stream, (uint64_t)name};
    std::cout.flush();
    return ask("ACLRT_LAUNCH_KERNEL", {words, sizeof words}, (const Argument *)arguments, count);
}

extern "C" {

uint64_t __cce_acl(const char *name, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g,
                   uint64_t h) {
    const uint64_t words[] = {a, b, c, d, e, f, g, h};
    return ask(name, {words, sizeof words});
}

const char *__cce_ask(const char *name, const void *bytes, uint64_t size) { return (const char *)ask(name, {bytes, size}); }

const char *__cce_platform(const char *key) { return __cce_ask("platform", key, strlen(key)); }

void __cce_divided_by_zero() { ask("division", {}); }

float aclFloat16ToFloat(uint16_t bits) { return __builtin_bit_cast(_Float16, bits); }

uint16_t aclFloatToFloat16(float value) { return __builtin_bit_cast(uint16_t, (_Float16)value); }

// Rounding to bfloat16, which older support libraries lack. The result travels as a _Float16 does.
__attribute__((weak)) _Float16 __truncsfbf2(float value) {
    const uint32_t bits = __builtin_bit_cast(uint32_t, value);
    return __builtin_bit_cast(_Float16, uint16_t((value != value ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16));
}

int32_t CheckLogLevel(int32_t, int32_t level) { return level >= DLOG_ERROR; }

void DlogRecord(int32_t module, int32_t level, const char *format, ...) {
    if (!CheckLogLevel(module, level)) return;
    va_list values;
    va_start(values, format);
    fputs("[ERROR] ", stderr);
    vfprintf(stderr, format, values);
    va_end(values);
}

// The tiling library opens the runtime and the log by name. It is built to call these instead.
static int32_t soc_version(char *version, uint32_t room) {
    return snprintf(version, room, "%s", __cce_platform("SoC_version")) < 0;
}
void *__cce_dlopen(const char *, int) { return &channel; }
int __cce_dlclose(void *) { return 0; }
void *__cce_dlsym(void *, const char *name) {
    if (!strcmp(name, "rtGetSocVersion")) return (void *)soc_version;
    if (!strcmp(name, "CheckLogLevel")) return (void *)CheckLogLevel;
    return strcmp(name, "DlogRecord") ? nullptr : (void *)DlogRecord;
}

}
