// Integers that wrapped or were cut, as instrument/marks.py follows them. A mark is the number of a record that has the
// exact value, which later arithmetic keeps up, so a wrap that cancels out draws nothing. Records are few and are used
// again: one counts only while the value still has the bits that it was made for.

enum { UNSET = __CCE_UNSET_MARK, MARKED_BYTES = 1 << 24, RECORDS_OF_A_SITE = 16 };

static struct record {
    uint64_t bits, size;
    int64_t excess;  // the exact value, less its bits read as unsigned
    struct origin { uint64_t stack, how; int64_t first, second, exact; } origin;
} records[UNSET];
static uint8_t marks[MARKED_BYTES + 8];  // of the bytes of memory, by the low bits of their addresses
static bool marking;                     // whether any has been made
uint64_t __cce_passed[__CCE_MARKED_ARGUMENTS], __cce_returned;
static uint64_t last_float_origin;

static void forget_marks(void) {
    if (marking) memset(records, 0, sizeof records);
    memset(__cce_passed, 0, sizeof __cce_passed);
}

static uint64_t as_unsigned(uint64_t bits, uint32_t size) { return bits << (64 - 8 * size) >> (64 - 8 * size); }
static int64_t as_signed(uint64_t bits, uint32_t size) { return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size); }

static const struct record *record_of(uint8_t mark, uint64_t bits, uint32_t size) {
    const struct record *record = &records[mark % UNSET];
    return record->size == size && record->bits == ADDRESS(as_unsigned(bits, size)) ? record : NULL;
}

// A busy site takes its own record again, so as to leave the others theirs.
static uint8_t new_record(uint64_t bits, uint32_t size, int64_t exact, struct origin origin) {
    static struct { uint32_t made; uint8_t latest; } of_site[1 << 10];
    static uint8_t next;
    uint32_t site = mix(depth() ? sites[depth() - 1] : 0, origin.stack + size) % COUNT(of_site);
    if (of_site[site].made++ < RECORDS_OF_A_SITE || records[of_site[site].latest].origin.stack != origin.stack)
        of_site[site].latest = next = next % (UNSET - 1) + 1;
    marking = true;
    records[of_site[site].latest] = (struct record){ADDRESS(bits), size, exact - bits, origin};
    return of_site[site].latest;
}

enum sign { UNSIGNED, SIGNED, EITHER, UNKNOWN };
struct term { int64_t value; const struct record *record; bool guessed; };

// An operand's exact value. It keeps its record only if the operation would take its bits for another.
// Unsigned arithmetic may have been given an int, so with an UNKNOWN sign a large value is taken as a small negative one.
static struct term term(uint64_t bits, uint8_t mark, uint32_t size, enum sign sign) {
    int64_t plain = as_unsigned(bits, size), negative = as_signed(bits, size);
    const struct record *record = record_of(mark, bits, size);
    if (!record) {
        bool guessed = sign == UNKNOWN && negative < 0 && negative >= -(1 << 28);
        return (struct term){sign == UNSIGNED || (sign == UNKNOWN && !guessed) ? plain : negative, NULL, guessed};
    }
    int64_t exact = (uint64_t)plain + record->excess;
    bool agrees = (sign != SIGNED && exact == plain) || ((sign == SIGNED || sign == EITHER) && exact == negative);
    return (struct term){exact, agrees ? NULL : record};
}

static enum sign sign_of(uint32_t how) {
    switch (__CCE_OPERATION(how)) {
    case __CCE_OP_udiv: case __CCE_OP_urem: case __CCE_OP_lshr: case __CCE_OP_zext: return UNSIGNED;
    case __CCE_OP_sdiv: case __CCE_OP_srem: case __CCE_OP_ashr: case __CCE_OP_sext: return SIGNED;
    case __CCE_OP_add: case __CCE_OP_sub: case __CCE_OP_mul: case __CCE_OP_shl: return how & __CCE_SIGNED ? SIGNED : UNKNOWN;
    case __CCE_OP_chosen: case __CCE_OP_loop: return how & __CCE_SIGNED ? SIGNED : UNSIGNED;
    default: return EITHER;
    }
}

static bool exact_result(uint32_t operation, int64_t a, int64_t b, int64_t *exact) {
    switch (operation) {
    case __CCE_OP_add: return !__builtin_add_overflow(a, b, exact);
    case __CCE_OP_sub: return !__builtin_sub_overflow(a, b, exact);
    case __CCE_OP_mul: return !__builtin_mul_overflow(a, b, exact);
    case __CCE_OP_shl: return (uint64_t)b < 63 && !__builtin_mul_overflow(a, INT64_C(1) << b, exact);
    case __CCE_OP_lshr: case __CCE_OP_ashr: return *exact = a >> (b & 63), true;
    case __CCE_OP_udiv: case __CCE_OP_sdiv: return b > 0 && (*exact = a / b, true);
    case __CCE_OP_srem: return b > 0 && (*exact = a % b, true);
    case __CCE_OP_and: return *exact = a & b, true;
    case __CCE_OP_or: return *exact = a | b, true;
    case __CCE_OP_trunc: case __CCE_OP_zext: case __CCE_OP_sext: return *exact = a, true;
    default: return false;  // an unsigned remainder or an xor is what a hash ends in
    }
}

static const struct origin never_set = {.how = __CCE_OP_other};

// Once for each `key`. `call` is the rest of the payload.
static void report_mark(uint64_t key, uint32_t position, int64_t exact, struct origin origin, const void *call, size_t size) {
    static uint64_t reported[1 << 8];
    uint64_t stack = context_hash();
    key = mix(mix(mix(seed, key), stack + position), origin.stack);
    if (reported[key % COUNT(reported)] == key) return;
    reported[key % COUNT(reported)] = key;
    uint64_t *words = begin(__CCE_MESSAGE_marked, position, known_stack(stack), 8 + sizeof origin + size);
    *words = exact;
    memcpy(words + 1, &origin, sizeof origin);
    if (size) memcpy((char *)(words + 1) + sizeof origin, call, size);
}

// Where `first < second` would go the other way with the exact values: a loop runs too often or too seldom, or a `?:`
// gives the wrong one of the two. A counter that runs down below 0, and so past its bound, is an idiom.
static uint64_t compared(uint32_t how, uint64_t first, struct term a, uint64_t second, struct term b, uint64_t result) {
    uint32_t size = __CCE_OPERAND_SIZE(how);
    bool less = how & __CCE_SIGNED ? as_signed(first, size) < as_signed(second, size) : as_unsigned(first, size) < as_unsigned(second, size);
    struct term wrong = a.record ? a : b;
    if (less == (a.value < b.value)) return 0;
    if (__CCE_OPERATION(how) == __CCE_OP_chosen && !as_unsigned(result ^ (a.record ? second : first), size))
        return new_record(as_unsigned(result, size), size, wrong.value, wrong.record->origin);
    if (__CCE_OPERATION(how) == __CCE_OP_loop && !(a.record && a.value < 0)) report_mark(0, 2, 0, wrong.record->origin, NULL, 0);
    return 0;
}

__attribute__((noinline)) static uint64_t
mark_of_result(uint32_t how, uint64_t first, uint8_t first_mark, uint64_t second, uint8_t second_mark, uint64_t result) {
    if (first_mark == UNSET || second_mark == UNSET) return UNSET;
    uint32_t operation = __CCE_OPERATION(how), size = __CCE_OPERAND_SIZE(how), result_size = __CCE_RESULT_SIZE(how);
    enum sign sign = sign_of(how);
    struct term a = term(first, first_mark, size, sign), b = term(second, second_mark, size, sign);
    const struct record *earlier = a.record ? a.record : b.record;
    if (!earlier && !(how & __CCE_MAKES_MARKS)) return 0;
    if (operation == __CCE_OP_chosen || operation == __CCE_OP_loop) return compared(how, first, a, second, b, result);
    int64_t exact, bits = as_unsigned(result, result_size);
    if (operation == __CCE_OP_getelementptr) exact = result + (a.value - first) + (b.value - second);
    else if (!exact_result(operation, a.value, b.value, &exact)) return 0;

    // One with its top bit set gets a record even if it fits, since the next operation may take the other sign.
    bool guessed = !earlier && (a.guessed || b.guessed);
    if (exact == as_signed(result, result_size) && (exact >= 0 || sign == SIGNED || result_size == 8 || guessed)) return 0;
    if (earlier) return new_record(bits, result_size, exact, earlier->origin);
    return new_record(bits, result_size, exact, (struct origin){known_stack(context_hash()), how, a.value, b.value, exact});
}

uint64_t __cce_mark(uint32_t how, uint64_t first, uint64_t first_mark, uint64_t second, uint64_t second_mark, uint64_t result) {
    if (!(uint8_t)(first_mark | second_mark)) {
        if (!(how & __CCE_MAKES_MARKS)) return 0;
        uint32_t a = first, b = second, operation = __CCE_OPERATION(how);  // most are of small ints, and give one
        if (__CCE_OPERAND_SIZE(how) == 4 && operation <= __CCE_OP_mul && !((a | b | (uint32_t)result) >> 31) &&
            (operation != __CCE_OP_mul || (uint64_t)a * b == (uint32_t)result))
            return 0;
    }
    return mark_of_result(how, first, first_mark, second, second_mark, result);
}

static uint8_t *marks_of(const void *address) { return marks + (uint64_t)address % MARKED_BYTES; }

// A small struct travels as one integer, so each of its bytes has a mark. That of a number is its first.
uint64_t __cce_marks_at(const void *address, uint64_t size) {
    uint64_t found;
    return marking ? memcpy(&found, marks_of(address), 8), as_unsigned(found, size) : 0;
}

// Only a record can tell whether other code has stored since, so memory does not keep UNSET.
void __cce_set_marks(void *address, uint64_t size, uint64_t given) {
    if (marking) given *= given != UNSET, memcpy(marks_of(address), &given, size);
}

// From NULL, it clears them.
void __cce_copy_marks(void *to, const void *from, uint64_t size) {
    if (!marking || size > MARKED_BYTES || marks_of(to) + size > marks + MARKED_BYTES) return;
    if (from && marks_of(from) + size <= marks + MARKED_BYTES) memmove(marks_of(to), marks_of(from), size);
    else memset(marks_of(to), 0, size);
}

// A load or a store in device memory. A cut to 8 bits may well be meant there, as the index of a table.
void __cce_access_marked(uint64_t address, uint64_t mark, uint64_t value_mark) {
    if (!(mark | value_mark)) return;
    const struct record *record = record_of(mark, address, 8);
    if (record && __CCE_RESULT_SIZE(record->origin.how) > 1) report_mark(0, 0, 0, record->origin, NULL, 0);
    if (mark == UNSET || value_mark == UNSET) report_mark(0, mark != UNSET, 0, never_set, NULL, 0);
}

// `count` is that of its operands, or 0 for a conversion of `result` to half.
void __cce_float_result(float first, float second, float result, uint32_t count) {
    if (__builtin_fabsf(result) < (count ? __builtin_inff() : 65520)) return;
    if (result != result ? first != first || second != second : __builtin_isinf(first) || __builtin_isinf(second)) return;
    uint64_t key = mix(seed, stack_hash());
    if (key == last_float_origin) return;
    last_float_origin = key;
    float values[] = {count ? result : result * __builtin_inff(), first, second};
    send(__CCE_MESSAGE_nonfinite, count, values, sizeof values);
}
