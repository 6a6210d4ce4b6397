// Long runs of scalar loads and stores. They work on copies of pages of GM and UB, and are reported in bulk, by site.
// A run ends at an access that the machine might refuse or take for a poll, and at most intrinsics.

enum {
    WARM_UP = 64,        // accesses to new addresses that go singly before a run starts
    MAX_STALE = 256,     // accesses in a row to the same few addresses, which may be a loop that waits
    AFTER_FLUSH = 4096,  // accesses after a dcci during which those to GM go singly
    BREAK_COST = 64,     // accesses that earn a run the right to outlast one intrinsic
    MAX_CREDIT = 32 * BREAK_COST,
    PAGE = __CCE_PAGE_BYTES,
};

static struct page {
    uint64_t run, space, first, size, base, writable;  // `base` is where its array starts
    uint64_t era, readers;                             // the groups of that era whose `loaded` is valid
} pages[1 << 11];
// The accesses of one kind that one site makes to one array. An era lasts until the table is emptied.
static struct group { uint64_t stack, base; uint32_t how, size, is_store; } groups[64];
static struct contents {
    char bytes[PAGE];
    uint8_t writer[PAGE];                     // 1 + the group that stored to the byte last, since the last report
    uint8_t loaded[COUNT(groups)][PAGE / 8];  // a bit for each offset from which the group has loaded
} *contents[COUNT(pages)];
static struct logged { uint32_t offset; uint16_t page; uint8_t group, late; } logged[1 << 14];
static uint32_t group_count, logged_count, warmth, staleness, paged, joined, credit;
static bool was_worthwhile;  // whether the last run was long, so that the next one in UB needs no warm-up
static uint64_t repeats;  // accesses that show nothing new, and so are only counted
static uint64_t breaks;   // the intrinsics that runs have outlasted
static uint64_t run = 1, era = 1, since_flush, replaced_pages;
static struct { const struct page *page; uint32_t group; } latest;  // of the last access that joined

static void report_group(uint32_t number, bool late) {
    const struct group *group = &groups[number];
    size_t count = 0;
    for (uint32_t i = 0; i < logged_count; i++) count += logged[i].group == number && logged[i].late == late;
    if (!count) return;
    size_t size = 16 + count * (8 + (group->is_store ? group->size : 0));
    uint64_t *words = begin(group->is_store ? __CCE_MESSAGE_stores : __CCE_MESSAGE_loads, group->how, group->stack, size);
    *words++ = group->base, *words++ = count;
    char *values = (char *)(words + count);
    for (const struct logged *access = logged; access < logged + logged_count; access++) {
        if (access->group != number || access->late != late) continue;
        *words++ = pages[access->page].first + access->offset - group->base;
        if (!group->is_store) continue;
        memcpy(values, contents[access->page]->bytes + access->offset, group->size);
        values += group->size;
    }
}

// The order keeps what the checks depend on: loads of bytes that the run had not stored to; stores that another site
// overwrote; the last stores; loads of what was stored. Every store carries the bytes' last value.
static void report_run(void) {
    if (repeats)
        *begin(__CCE_MESSAGE_repeats, 0, group_count ? groups[0].stack : known_stack(context_hash()), 8) = repeats, repeats = 0;
    struct logged *access, *end = logged + logged_count;
    for (access = logged; access < end; access++)
        if (groups[access->group].is_store)
            access->late = contents[access->page]->writer[access->offset] == access->group + 1;
    for (int phase = 0; phase < 4; phase++)
        for (uint32_t group = 0; group < group_count; group++)
            if (groups[group].is_store == (phase == 1 || phase == 2)) report_group(group, phase >= 2);
    for (access = logged; access < end; access++)
        memset(contents[access->page]->writer + access->offset, 0, groups[access->group].size);
    logged_count = 0;
}

static void end_run(void) {
    if (group_count || repeats) report_run();
    if (paged) was_worthwhile = joined >= WARM_UP / 2;
    run++, era++;
    group_count = warmth = staleness = paged = joined = credit = 0;
}

// For an intrinsic that neither reaches GM nor orders other cores. A long run keeps its pages of GM.
// It forgets what it has loaded: a flag that follows one load does not order the next load of the same bytes.
static void interrupt_run(void) {
    if (credit < BREAK_COST) return end_run();
    report_run();
    credit -= BREAK_COST, breaks++, era++;
}

static uint64_t lease(uint64_t space) { return space == UB ? run + breaks : run; }

static bool is_recent(uint64_t address) {
    static struct { uint64_t run, address; } recent[64];
    uint64_t index = mix(0, address) % COUNT(recent);
    if (recent[index].run == run && recent[index].address == address) return true;
    recent[index].run = run, recent[index].address = address;
    return false;
}

static bool is_lent(const struct page *page) { return page->run == lease(page->space); }

static bool holds(const struct page *page, uint32_t space, uint64_t address, uint64_t size) {
    uint64_t offset = address - page->first;
    return is_lent(page) && page->space == space && offset < page->size && size <= page->size - offset;
}

// A page has two places to choose from, so that two which a loop uses in turn do not keep replacing each other.
static struct page *page_of(uint32_t space, uint64_t address, uint64_t size) {
    struct page *page = &pages[(address / PAGE + mix(space, address >> 40)) % COUNT(pages)];
    if (holds(page, space, address, size)) return page;
    struct page *other = &pages[mix(space, address / PAGE) % COUNT(pages)];
    if (holds(other, space, address, size)) return other;
    if (is_lent(page) && (!is_lent(other) || mix(0, paged) & 1)) page = other;

    struct contents **copy = &contents[page - pages];
    if (!*copy && !(*copy = calloc(1, sizeof **copy))) return NULL;
    if (is_lent(page)) report_run(), replaced_pages++;
    uint64_t request[] = {address, paged++};
    send(__CCE_MESSAGE_page, space, request, sizeof request);
    flush();
    receive(&page->first, 4 * sizeof page->first);
    receive((*copy)->bytes, page->size);
    page->run = lease(space), page->space = space, page->readers = 0;
    return holds(page, space, address, size) ? page : NULL;
}

static uint32_t group_of(struct group wanted) {
    static uint8_t likely[256];
    uint8_t *guess = &likely[(wanted.stack + wanted.is_store) % COUNT(likely)];
    for (uint32_t tried = 0, i = *guess; tried <= group_count; i = tried++) {
        const struct group *group = &groups[i];
        if (i < group_count && group->stack == wanted.stack && group->base == wanted.base && group->how == wanted.how &&
            group->is_store == wanted.is_store)
            return *guess = i;
    }
    if (group_count == COUNT(groups)) report_run(), group_count = 0, era++;
    known_stack(wanted.stack);
    groups[group_count] = wanted;
    return *guess = group_count++;
}

static bool has_loaded(struct page *page, uint32_t group, uint32_t offset) {
    uint8_t *bits = contents[page - pages]->loaded[group], before;
    if (page->era != era) page->era = era, page->readers = 0;
    if (!(page->readers >> group & 1)) memset(bits, 0, PAGE / 8), page->readers |= UINT64_C(1) << group;
    before = bits[offset / 8];
    return (bits[offset / 8] |= 1 << offset % 8) == before;
}

static void copy_element(void *to, const void *from, uint32_t size) {
    if (size == 4) memcpy(to, from, 4);  // these need no call
    else if (size == 2) memcpy(to, from, 2);
    else memcpy(to, from, size);
}

// Carries out an access to one element as part of a run, if it can be. If not, it has to go singly.
static bool join_run(uint32_t how, uint64_t address, void *data, uint32_t size, bool is_store) {
    uint32_t space = __CCE_SPACE(how);
    bool flushed = since_flush && since_flush-- && space == GM;
    if (!start.bulk || flushed || how & __CCE_VOLATILE || space > UB || address & (size - 1)) return end_run(), false;
    staleness = is_recent(address) ? staleness + 1 : 0;
    if (staleness > MAX_STALE) return end_run(), false;
    if (repeats >= WARM_UP) warmth = WARM_UP;  // by the loads of constants.c
    if (warmth < WARM_UP && !(space == UB && was_worthwhile)) return warmth += !staleness, false;
    struct page *page = page_of(space, address, size);
    if (!page || (is_store && !page->writable)) return end_run(), false;

    uint32_t offset = address - page->first, stored = 0, own = 0;
    uint32_t group = group_of((struct group){context_hash(), page->base, how, size, is_store});
    struct contents *copy = contents[page - pages];
    steps = 0, joined++, credit += credit < MAX_CREDIT, latest.page = page, latest.group = group;
    if (logged_count == COUNT(logged) || repeats >> 20) report_run();
    if (!is_store) copy_element(data, copy->bytes + offset, size);
    if (!is_store && has_loaded(page, group, offset)) return ++repeats;
    for (uint32_t i = 0; i < size; i++) stored += copy->writer[offset + i] != 0, own += copy->writer[offset + i] == group + 1;
    if (stored && stored < size && !is_store) report_run(), stored = 0;
    if (own == size) repeats++;
    else logged[logged_count++] = (struct logged){offset, page - pages, group, stored != 0};
    if (is_store) copy_element(copy->bytes + offset, data, size), memset(copy->writer + offset, group + 1, size);
    return true;
}
