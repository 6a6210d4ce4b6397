// The memory of a SIMT function. Its threads work on copies of pages, and what each site has touched is reported when
// the function ends or has to wait.

enum { LINE = 512, ARENA = 1 << 22, MAX_ARENAS = 256 };  // beyond those, what has been touched is reported early

struct copy {
    uint64_t first, size, base, writable;  // as wire.PAGE
    uint64_t space, name;                  // `name` has the high bits of a pointer that is known to lie in its array
    struct copy *next;
    struct footprint *footprints;
    struct line { struct cell *cells; uint32_t shift; } lines[PAGE / LINE];  // a cell for every 2^shift bytes
    char bytes[PAGE];
};
// A bit for each element of a page that one source has touched.
struct footprint { struct footprint *of_source, *of_page; struct copy *page; uint32_t source; uint8_t bits[]; };

static struct copy *copies[1 << 12];
static uint16_t source_table[1 << 10];
static struct arena { struct arena *next; uint64_t used; char bytes[ARENA]; } first_arena, *arena = &first_arena;
static uint32_t full_arenas;
static uint64_t progress;  // counts the accesses that touch or change something new
static uint32_t updating;  // the kind of the atomic operation that is under way, if one is
static bool fenced[MAX_WARPS], releases;

// It lasts until the next report.
static void *take(size_t size) {
    if (arena->used + size > ARENA) {
        if (!arena->next && !(arena->next = calloc(1, sizeof *arena))) die(__CCE_MESSAGE_signal, SIGSEGV, NULL, 0);
        arena = arena->next, arena->used = 0, full_arenas++;
    }
    arena->used += size;
    return arena->bytes + arena->used - size;
}

static void *take_zeros(size_t size) { return memset(take(size), 0, size); }

static void report_footprint(const struct source *source, const struct footprint *footprint) {
    static int64_t runs[PAGE + 2];  // the start and the end of each, in bytes from the array's start
    const struct copy *page = footprint->page;
    int64_t origin = page->first - page->first % PAGE - page->base, size = source->size, count = 0, stored = 0;
    for (int64_t i = 0; i < PAGE / size; i++) {
        if (!footprint->bits[i / 8]) i |= 7;
        if (!(footprint->bits[i / 8] >> i % 8 & 1)) continue;
        if (!count || runs[count - 1] != origin + i * size) runs[count] = origin + i * size, count += 2;
        runs[count - 1] = origin + (i + 1) * size, stored += size;
    }
    if (source->kind < __CCE_USE_store) stored = 0;
    uint64_t *words = begin(__CCE_MESSAGE_touched, source->how, source->stack, 24 + 8 * count + stored);
    *words++ = source->base, *words++ = source->kind, *words++ = count;
    char *values = (char *)memcpy(words, runs, 8 * count) + 8 * count;
    for (int64_t i = 0; stored && i < count; i += 2)
        memcpy(values, page->bytes + runs[i] - origin, runs[i + 1] - runs[i]), values += runs[i + 1] - runs[i];
}

// Hands over all that has been touched, and drops the pages.
static void report_threads(bool waiting) {
    for (const struct source *source = sources + 1; source <= sources + source_count; source++)
        for (const struct footprint *footprint = source->footprints; footprint; footprint = footprint->of_source) report_footprint(source, footprint);
    uint64_t ending[] = {releases, waiting};
    send(__CCE_MESSAGE_commit, 0, ending, sizeof ending);
    await_answer();
    memset(copies, 0, sizeof copies), memset(source_table, 0, sizeof source_table);
    arena = &first_arena, arena->used = full_arenas = source_count = 0;
}

static struct copy *copy_of(uint32_t space, uint64_t bits) {
    uint64_t address = space == GM ? ADDRESS(bits) : bits, name = bits - address;
    struct copy **bucket = &copies[(address / PAGE + space * 2053) % COUNT(copies)], *page = *bucket;
    while (page && (page->space != space || address - page->first >= page->size)) page = page->next;
    if (page && (!name || page->name == name)) return page;

    struct copy *fresh = take(sizeof *fresh);
    memset(fresh, 0, offsetof(struct copy, bytes));
    send(__CCE_MESSAGE_thread_page, space, &bits, sizeof bits);
    flush();
    receive(fresh, 4 * sizeof fresh->first);
    receive(fresh->bytes + fresh->first % PAGE, fresh->size);
    if (page || !fresh->size) {
        arena->used -= sizeof *fresh;
        return fresh->size ? (page->name = name, page) : NULL;
    }
    fresh->first -= name, fresh->base -= name, fresh->space = space, fresh->name = name, fresh->next = *bucket;
    return *bucket = fresh;
}

static uint32_t source_of(uint64_t stack, uint64_t base, uint32_t how, uint32_t size, uint32_t kind) {
    uint16_t *bucket = &source_table[(stack + base / 512 + kind) % COUNT(source_table)];
    for (uint32_t n = *bucket; n; n = sources[n].next)
        if (sources[n].stack == stack && sources[n].base == base && sources[n].how == how && sources[n].kind == kind)
            return n;
    sources[++source_count] = (struct source){known_stack(stack), base, how, size, kind, *bucket};
    return *bucket = source_count;
}

static void add_to_footprint(struct copy *page, uint32_t number, uint32_t element) {
    struct footprint *footprint = page->footprints;
    while (footprint && footprint->source != number) footprint = footprint->of_page;
    if (!footprint) {
        struct source *source = &sources[number];
        footprint = take_zeros(sizeof *footprint + PAGE / 8 / source->size);
        footprint->of_source = source->footprints, footprint->of_page = page->footprints, footprint->page = page, footprint->source = number;
        source->footprints = page->footprints = footprint;
    }
    progress += !(footprint->bits[element / 8] >> element % 8 & 1);
    footprint->bits[element / 8] |= 1 << element % 8;
}

// Makes the cells of a line no wider than 2^shift bytes.
static void refine(struct line *line, uint32_t shift) {
    struct cell *cells = take_zeros(sizeof *cells * (LINE >> shift));
    for (uint32_t i = 0; line->cells && i < LINE >> shift; i++) cells[i] = line->cells[i >> (line->shift - shift)];
    *line = (struct line){cells, shift};
}

// Returns whether it changes the bytes.
static bool access_element(uint32_t how, uint64_t address, char *data, uint32_t size, uint32_t kind, bool is_store) {
    if (source_count + 1 == COUNT(sources) || full_arenas >= MAX_ARENAS) report_threads(false);
    uint32_t space = __CCE_SPACE(how), offset = address % PAGE, shift = __builtin_ctz(size);
    struct copy *page = space > UB || address & (size - 1) ? NULL : copy_of(space, address);
    if (!page || ADDRESS(address) + size > page->first + page->size || (is_store && !page->writable)) {
        uint64_t access[] = {address, thread_id, kind};
        send(__CCE_MESSAGE_thread_fault, how, access, sizeof access);
        await_answer();
        return memset(data, 0, size), false;
    }
    if (!is_store) copy_element(data, page->bytes + offset, size);
    if (updating && !is_store) return false;  // its store follows

    bool changes = is_store && memcmp(page->bytes + offset, data, size), written = true;
    uint32_t number = source_of(context_hash(), page->base, how, size, kind);
    struct line *line = &page->lines[offset / LINE];
    if (!line->cells || line->shift > shift) refine(line, shift);
    struct cell *cell = line->cells + (offset % LINE >> line->shift);
    for (const struct cell *end = cell + (size >> line->shift); cell < end; cell++)
        written &= cell->write.source != 0, use_cell(cell, number, ADDRESS(address), changes);
    if (is_store || !written) add_to_footprint(page, number, offset >> shift);  // a store stands for later loads too
    if (is_store) copy_element(page->bytes + offset, data, size), progress += changes;
    return changes;
}
