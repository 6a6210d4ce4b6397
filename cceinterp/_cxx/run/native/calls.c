// Calls of intrinsics. One is sent whole the first time, and after that as a number and its GM addresses.

struct argument { uint32_t kind, type; uint64_t bits; };

static uint64_t defined[__CCE_CALL_SLOTS];
static struct { uint64_t key, value; } remembered[64];  // answers that hold for the whole block
static uint64_t computable;                             // whether the machine has taken a call of a bit helper

static bool is_integer(struct argument value) { return value.kind == __CCE_KIND_number && value.type >= __CCE_TYPE_int8; }

// The bit helpers, which libraries call for every event that they allocate.
static bool compute(uint32_t intrinsic, uint32_t count, const struct argument *values, uint64_t *result) {
    if (!count || count > 2 || !is_integer(values[0]) || !is_integer(values[count - 1])) return false;
    uint64_t word = values[0].bits, index = values[count - 1].bits;
    if (count == 2 && index < 64 && intrinsic == __CCE_CALL_sbitset0) *result = word & ~(UINT64_C(1) << index);
    else if (count == 2 && index < 64 && intrinsic == __CCE_CALL_sbitset1) *result = word | UINT64_C(1) << index;
    else if (count == 1 && intrinsic == __CCE_CALL_sff0) *result = __builtin_ffsll(~word) - 1;
    else if (count == 1 && intrinsic == __CCE_CALL_sff1) *result = __builtin_ffsll(word) - 1;
    else if (count == 1 && intrinsic == __CCE_CALL_bcnt0) *result = __builtin_popcountll(~word);
    else if (count == 1 && intrinsic == __CCE_CALL_bcnt1) *result = __builtin_popcountll(word);
    else if (count == 1 && intrinsic == __CCE_CALL_clz) *result = word ? __builtin_clzll(word) : 64;
    else return false;
    return true;
}

// Whether the addresses of the call's GM pointers travel apart from it, as they do unless it has a list.
static bool moving;
static bool is_in_gm(struct argument value) { return moving && value.kind == __CCE_KIND_pointer + GM; }

static void send_call(uint64_t key, uint32_t intrinsic, uint32_t returns, uint32_t count, const struct argument *values) {
    uint64_t stack = context_hash(), slot = (key = mix(key, stack)) % COUNT(defined), addresses = 0;
    for (uint32_t i = 0; i < count; i++) addresses += is_in_gm(values[i]);
    if (defined[slot] != key) {
        struct argument *sent = (struct argument *)begin(__CCE_MESSAGE_define, slot, known_stack(stack), 16 + 16 * count);
        *sent++ = (struct argument){intrinsic, returns, moving};
        for (uint32_t i = 0; i < count; i++) sent[i] = values[i], sent[i].bits *= !is_in_gm(values[i]);
        defined[slot] = key;
    }
    uint64_t *words = reserve(1 + addresses);
    *words++ = slot;
    for (uint32_t i = 0; i < count; i++)
        if (is_in_gm(values[i])) *words++ = values[i].bits;
}

// Reports the arguments that are unset, or that are not their exact values.
static void check_marks(uint64_t key, uint32_t intrinsic, uint32_t count, const struct argument *values) {
    for (uint32_t i = 0; i < count; i++) {
        uint8_t mark = __cce_passed[i];
        if (!mark || (values[i].kind != __CCE_KIND_number && values[i].kind <= __CCE_KIND_pointer)) continue;
        uint32_t size = values[i].kind == __CCE_KIND_number ? 1 << (values[i].type - __CCE_TYPE_int8 & 3) : 8;
        const struct record *record = record_of(mark, values[i].bits, size);
        uint64_t exact = as_unsigned(values[i].bits, size) + (record ? record->excess : 0);
        if (mark != UNSET && (!record || exact == values[i].bits)) continue;
        struct argument call[1 + COUNT(__cce_passed)] = {{intrinsic}};
        memcpy(call + 1, values, count * sizeof *values);
        report_mark(key, i, exact, record ? record->origin : never_set, call, (1 + count) * sizeof *call);
    }
    memset(__cce_passed, 0, count * sizeof *__cce_passed);
}

uint64_t __cce_call(uint32_t intrinsic, uint32_t returns, uint32_t count, const struct argument *values) {
    uint64_t result, key = mix(seed, (uint64_t)returns << 32 | intrinsic);
    bool computed = returns && compute(intrinsic, count, values, &result);
    if (computed && computable) return result;
    if (threaded && intrinsic == __CCE_CALL_dcci) return 0;  // the threads' cache is not modelled
    moving = true;
    for (uint32_t i = 0; i < count; i++) moving &= values[i].kind != __CCE_KIND_list;
    for (const struct argument *value = values; value < values + count; value++)
        key = mix(mix(key, (uint64_t)value->kind << 32 | value->type), is_in_gm(*value) ? 0 : value->bits);
    if (moving && intrinsic < __CCE_SERVICE_note && count <= COUNT(__cce_passed)) check_marks(key, intrinsic, count, values);
    if (returns && remembered[key % COUNT(remembered)].key == key) return remembered[key % COUNT(remembered)].value;

    if (__CCE_STAYS_ON_CHIP[intrinsic] == '1') interrupt_run();
    else end_run();
    if (intrinsic == __CCE_CALL_dcci) since_flush = AFTER_FLUSH;
    send_call(key, intrinsic, returns, count, values);
    if (!returns && !start.lock_step) return 0;
    struct answer answer = await_answer();
    if (answer.kind == __CCE_ANSWER_lasting && computed) computable = true;
    else if (answer.kind == __CCE_ANSWER_lasting)
        remembered[key % COUNT(remembered)].key = key, remembered[key % COUNT(remembered)].value = answer.first;
    return answer.first;
}

uint64_t __cce_special(uint32_t which, uint64_t operand) {
    end_run();
    send(__CCE_MESSAGE_special, which, &operand, sizeof operand);
    return await_answer().first;
}

// A step in the life of a queue or a tensor: the number of its note, and its values.
void __cce_note(uint64_t count, ...) {
    struct argument values[16];
    va_list given;
    va_start(given, count);
    for (uint64_t i = 0; i < count; i++)
        values[i] = (struct argument){__CCE_KIND_number, __CCE_TYPE_uint64, va_arg(given, uint64_t)};
    va_end(given);
    __cce_call(__CCE_SERVICE_note, __CCE_TYPE_void, count, values);
}

// Only a copy that ends within a 32-byte block is worth a note.
void __cce_copying(uint64_t note, uint64_t count, uint64_t bits) {
    if (count * bits % 256) __cce_note(2, note, count);
}
