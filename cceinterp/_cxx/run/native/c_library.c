// What stands in for parts of the C library. instrument/accesses.py sends the calls here.

int __cce_printf(const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, arguments);
    char *text = size > 0 ? malloc(size + 1) : NULL;
    if (text) {
        uint64_t before = steps;
        vsnprintf(text, size + 1, format, again);
        report_run();
        for (int done = 0; done < size; done += LARGEST_TEXT)
            send(__CCE_MESSAGE_print, 0, text + done, size - done < LARGEST_TEXT ? size - done : LARGEST_TEXT);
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
void __cce_assert_fail(const char *condition) { die(__CCE_MESSAGE_assertion, 0, condition, strnlen(condition, LARGEST_TEXT)); }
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
