// The pipes to the interpreter. Messages are held back and sent in batches, until one needs an answer.

enum { BATCH_WORDS = 1 << 10, LARGEST_TEXT = 1 << 16 };
static int requests, answers;
static uint64_t batch[1 + BATCH_WORDS + (1 << 16)];  // its length, then its messages
static size_t batched;
// It changes from block to block, so that each starts with nothing sent. No hash of a stack starts from this value.
static uint64_t seed = UINT64_C(0x243F6A8885A308D3);

static void write_all(const void *data, size_t size) {
    while (size) {
        ssize_t count = write(requests, data, size);
        if (count < 0 && errno != EINTR) _exit(0);
        if (count > 0) data = (const char *)data + count, size -= count;
    }
}

static void receive(void *into, size_t size) {
    while (size) {
        ssize_t count = read(answers, into, size);
        if (count == 0 || (count < 0 && errno != EINTR)) _exit(0);  // the interpreter has gone
        if (count > 0) into = (char *)into + count, size -= count;
    }
}

static void flush(void) {
    batch[0] = 8 * batched;
    write_all(batch, 8 + 8 * batched);
    batched = 0;
}

// Room for one whole message.
static uint64_t *reserve(size_t words) {
    if (batched >= BATCH_WORDS) flush();
    batched += words;
    steps = 0;
    return batch + 1 + batched - words;
}

static uint64_t *begin(uint32_t message, uint32_t code, uint64_t stack, size_t size) {
    uint64_t *words = reserve(2 + (size + 7) / 8);
    words[0] = (uint64_t)message << 56 | (uint64_t)code << 24 | size;
    words[1] = stack;
    return words + 2;
}

// Tells the interpreter the current stack and tensors, unless it has been told already.
static uint64_t known_stack(uint64_t hash) {
    static uint64_t sent[1 << 10];
    uint64_t key = hash ^ seed, *slot = &sent[key % COUNT(sent)];
    if (*slot != key) {
        size_t size = tensor_count * sizeof *tensors;
        char *payload = (char *)begin(__CCE_MESSAGE_stack, tensor_count, hash, size + 4 * depth());
        memcpy(payload, tensors, size);
        memcpy(payload + size, sites, 4 * depth());
        *slot = key;
    }
    return hash;
}

static void send(uint32_t message, uint32_t code, const void *payload, size_t size) {
    uint64_t *words = begin(message, code, known_stack(context_hash()), size);
    if (size) memcpy(words, payload, size);
}

// For the debugger. The bytes pass through a pipe, so that a bad address fails and does not crash.
static void send_memory(const void *address, uint64_t size) {
    static int ends[2];
    uint64_t reply[1 + __CCE_LARGEST_ACCESS / 8] = {0};
    ssize_t count = ends[1] || !pipe(ends) ? write(ends[1], address, size) : 0;
    if (count > 0) reply[0] = read(ends[0], reply + 1, count);
    write_all(reply, 8 + reply[0]);
}

static struct answer { uint64_t kind, first, second; } await_answer(void) {
    flush();
    for (struct answer answer;;) {
        receive(&answer, sizeof answer);
        if (answer.kind == __CCE_ANSWER_read) {
            send_memory((const void *)answer.first, answer.second);
        } else if (answer.kind == __CCE_ANSWER_variables) {
            forget_variables(depth());
            uint64_t size = declared_count * sizeof *declared;
            write_all(&size, sizeof size);
            write_all(declared, size);
        } else if (answer.kind == __CCE_ANSWER_frames) {
            for (uint32_t i = 0; i < depth(); i++) frames[i + 1].site = sites[i];
            uint64_t size = depth() * sizeof *frames;
            write_all(&size, sizeof size);
            write_all(frames + 1, size);
        } else {
            return answer;
        }
    }
}
