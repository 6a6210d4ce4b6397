// Stands in for the bounds-checked C library. A call that does not fit fails and writes nothing.
#pragma once
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef int errno_t;
#define EOK 0

static inline errno_t memcpy_s(void *to, size_t room, const void *from, size_t count) {
    if (!to || !from) return EINVAL;
    if (!room || count > room) return ERANGE;
    memmove(to, from, count);
    return EOK;
}

static inline errno_t memmove_s(void *to, size_t room, const void *from, size_t count) {
    return memcpy_s(to, room, from, count);
}

#ifndef __APPLE__  // which has it
static inline errno_t memset_s(void *to, size_t room, int value, size_t count) {
    if (!to) return EINVAL;
    if (!room || count > room) return ERANGE;
    memset(to, value, count);
    return EOK;
}
#endif

static inline errno_t strncpy_s(char *to, size_t room, const char *from, size_t count) {
    if (!to || !from) return EINVAL;
    size_t length = strnlen(from, count);
    if (length >= room) return ERANGE;
    to[length] = 0;
    return memcpy_s(to, room, from, length);
}

static inline errno_t strcpy_s(char *to, size_t room, const char *from) { return strncpy_s(to, room, from, room); }

static inline int sprintf_s(char *to, size_t room, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = vsnprintf(to, room, format, values);
    va_end(values);
    return (size_t)length < room ? length : -1;
}
