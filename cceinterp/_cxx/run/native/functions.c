// Traces a vector function, and sends it whole. No register steers the code, so the trace needs no data.
// A register's word has the number of its value in bits 31:0, its variable's in 47:32, and its function's in 63:48.

enum { MOST_ARGUMENTS = 16, TRACE_WORDS = 1 << 12, MOST_LOOPS = 32 };
static struct {
    uint32_t depth, steps, variables, loop_count;
    uint16_t number;
    bool is_split;
    uint64_t stack, hash;
    size_t size;
    uint64_t words[TRACE_WORDS + 1 + MOST_ARGUMENTS];
    const void *variable[256];
    struct { uint32_t depth, counter; } loops[MOST_LOOPS];
} trace;

static void send_steps(uint32_t message, uint32_t code) {
    memcpy(begin(message, code, trace.stack, 8 * trace.size), trace.words, 8 * trace.size);
    trace.size = 0, trace.is_split = true;
}

static void add_word(uint64_t word) { trace.hash = mix(trace.hash, trace.words[trace.size++] = word); }

void __cce_open_function(void) {
    if (trace.depth++) return;
    end_run();
    trace.stack = known_stack(context_hash());
    trace.steps = trace.variables = trace.loop_count = trace.is_split = 0;
    trace.hash = seed;
    trace.number = trace.number % 0x7FFF + 1;  // never the pattern of an uninitialised variable
}

static void close_function(bool was_open) {
    static uint64_t sent[64];  // a function that comes again is sent as its slot here
    if (--trace.depth || !trace.steps) return;
    uint64_t hash = trace.hash, slot = hash % COUNT(sent);
    if (sent[slot] == hash && !trace.is_split && was_open) trace.size = 0;
    sent[slot] = hash;
    send_steps(__CCE_MESSAGE_function, slot << 1 | was_open);
    if (start.lock_step) await_answer();
}

void __cce_close_function(void) { close_function(true); }

// Lets a debugger see the variables as they are before a step.
static void announce_step(void) {
    if (!start.lock_step) return;
    send(__CCE_MESSAGE_function_step, trace.steps, &(uint64_t){trace.number}, 8);
    await_answer();
}

// Starts a step. The first of `kinds` has their count.
static void begin_step(uint32_t intrinsic, const struct argument *kinds) {
    static uint64_t sent[1 << 12];
    uint64_t key = mix(stack_hash(), intrinsic);
    for (const struct argument *kind = kinds + 1; kind <= kinds + kinds->kind; kind++)
        key = mix(key, (uint64_t)kind->kind << 56 | (uint64_t)kind->type << 40 | kind->bits);
    if (sent[key % COUNT(sent)] != (key ^ seed)) {
        uint64_t *words = begin(__CCE_MESSAGE_register_call, 0, known_stack(context_hash()), 24 + 16 * kinds->kind);
        words[0] = key, words[1] = intrinsic, words[2] = 0;
        memcpy(words + 3, kinds + 1, 16 * kinds->kind);
        sent[key % COUNT(sent)] = key ^ seed;
    }
    if (trace.size >= TRACE_WORDS) send_steps(__CCE_MESSAGE_steps, 0);
    add_word(key);
    trace.steps++;
}

// Beyond so many variables, the last number is shared.
static uint64_t variable_number(const void *address) {
    for (uint32_t i = 0; i < trace.variables; i++)
        if (trace.variable[i] == address) return i + 1;
    if (trace.variables < COUNT(trace.variable)) trace.variable[trace.variables++] = address;
    return trace.variables;
}

static uint64_t word_of(struct argument kind, const void *place) {
    uint64_t word = 0;
    if (kind.kind == __CCE_KIND_number) {
        uint32_t size = (uint16_t)kind.bits;
        if (kind.type == __CCE_TYPE_void) return 0;
        memcpy(&word, __cce_load(place, size, kind.bits >> 16 | kind.type << 8), size);
        bool is_signed = kind.type >= __CCE_TYPE_int8 && kind.type <= __CCE_TYPE_int64;
        return is_signed ? (int64_t)(word << (64 - 8 * size)) >> (64 - 8 * size) : word;
    }
    if (kind.kind >= __CCE_KIND_pointer && kind.bits >> 16) return (uint64_t)place;  // an array
    memcpy(&word, place, sizeof word);
    if (kind.kind >= __CCE_KIND_address) return word;
    return word >> 48 == trace.number ? word << 16 >> 16 : 0;
}

// What POST_UPDATE does to the count, the address register or the pointer.
static void advance(uint32_t how, const struct argument *kinds, void *const *places, const uint64_t *words) {
    int pointer = -1, address = -1, number = -1;
    for (int i = 0; i < (int)kinds[-1].kind; i++) {
        if (kinds[i].kind >= __CCE_KIND_pointer) pointer = i;
        if (kinds[i].kind == __CCE_KIND_address) address = i;
        if (kinds[i].kind == __CCE_KIND_number) number = i;
    }
    uint32_t unit = how >> 8 & 255;
    int64_t amount = number < 0 ? 0 : (int32_t)words[number], size = pointer < 0 ? 1 : (uint16_t)kinds[pointer].bits;
    if (unit == __CCE_ADVANCES_lanes && number >= 0) {
        uint64_t lanes = 256 / (how >> 24), left = (uint32_t)amount > lanes ? (uint32_t)amount - lanes : 0;
        if (kinds[number].bits <= sizeof left) memcpy(places[number], &left, kinds[number].bits);
    } else if (address >= 0) {
        *(uint32_t *)places[address] += unit == __CCE_ADVANCES_stride ? words[address] >> 32 : amount * size;
    } else if (pointer >= 0 && !(kinds[pointer].bits >> 16)) {
        *(uint64_t *)places[pointer] += unit == __CCE_ADVANCES_elements ? amount * size
                                        : unit == __CCE_ADVANCES_blocks ? (uint16_t)amount * 32
                                        : unit == __CCE_ADVANCES_bits   ? 32 / size
                                                                        : amount;
    }
}

// `how` has a byte each for: how many leading operands are written, ADVANCES, whether it advances with no tag, and the
// width of a lane. The addresses of the arguments follow `kinds`.
void __cce_trace(uint32_t intrinsic, uint32_t how, const struct argument *kinds, ...) {
    uint32_t count = kinds->kind, advances = how >> 16 & 1;
    bool is_stray = !trace.depth;
    void *places[MOST_ARGUMENTS];
    uint64_t words[MOST_ARGUMENTS];
    if (count > MOST_ARGUMENTS) __builtin_trap();
    if (is_stray) __cce_open_function();
    announce_step();
    va_list given;
    va_start(given, kinds);
    for (uint32_t i = 0; i < count; i++) {
        places[i] = va_arg(given, void *);
        if (kinds[i + 1].kind != __CCE_KIND_tag) words[i] = word_of(kinds[i + 1], places[i]);
        else if (kinds[i + 1].type == __CCE_POST) advances = kinds[i + 1].bits;
    }
    va_end(given);
    begin_step(intrinsic, kinds++);
    for (uint32_t i = 0; i < count; i++) {
        if (i < (how & 255) && kinds[i].kind >= __CCE_KIND_vector && kinds[i].kind < __CCE_KIND_address) {
            uint64_t variable = variable_number(places[i]) << 32;
            words[i] = variable | (uint32_t)words[i];
            *(uint64_t *)places[i] = (uint64_t)trace.number << 48 | variable | (2 * trace.steps + i - 1);
        }
        if (kinds[i].kind != __CCE_KIND_tag) add_word(words[i]);
    }
    if (advances && how >> 8 & 255) advance(how, kinds, places, words);
    if (is_stray) close_function(false);
}

// A scalar access to UB inside a function is one of its steps.
static bool join_function(uint32_t how, uint64_t address, char *data, uint64_t size, bool is_store) {
    if (!trace.depth || __CCE_SPACE(how) != UB) return false;
    announce_step();
    uint64_t word = 0;
    if (is_store) {
        memcpy(&word, data, size);
    } else {
        if (trace.size) send_steps(__CCE_MESSAGE_steps, 0);
        send(__CCE_MESSAGE_function_load, size, &address, sizeof address);
        word = await_answer().first;
        memcpy(data, &word, size);
    }
    const struct argument kinds[] = {{1}, {__CCE_KIND_pointer + UB, __CCE_ELEMENT(how)}};
    begin_step(is_store ? __CCE_FUNCTION_STORE : __CCE_FUNCTION_LOAD, kinds);
    add_word(address);
    if (is_store) add_word(word);
    return true;
}

// A `for` loop is entered (0), goes round again (1) or is left (2). A `return` leaves one without a word.
void __cce_loop(uint32_t event) {
    while (trace.loop_count && trace.loops[trace.loop_count - 1].depth > depth()) trace.loop_count--;
    bool is_open = trace.loop_count && trace.loops[trace.loop_count - 1].depth == depth();
    if (event == 0 && trace.depth && trace.loop_count < MOST_LOOPS)
        trace.loops[trace.loop_count].depth = depth(), trace.loops[trace.loop_count++].counter = 0;
    if (event == 1 && is_open) trace.loops[trace.loop_count - 1].counter++;
    if (event == 2 && is_open) trace.loop_count--;
}

// An address register, from the strides of the innermost loops.
uint64_t __cce_address(uint32_t width, uint32_t count, ...) {
    uint32_t offset = 0, stride = 0;
    va_list given;
    va_start(given, count);
    for (; count; count--) {
        stride = va_arg(given, uint32_t) * width;
        if (count <= trace.loop_count) offset += stride * trace.loops[trace.loop_count - count].counter;
    }
    va_end(given);
    return (uint64_t)stride << 32 | offset;
}
