// The counters of instrument/line_counts.py. They lie in a file, so that they outlast a process that is killed.
#include <fcntl.h>
#include <sys/mman.h>

extern const uint64_t __cce_counter_count;
static uint64_t *line_counts;

// Every process of a program counts in one file, which is named after the program's folder.
static void map_line_counts(char *program) {
    const char *folder = getenv("CCEINTERP_LINE_COUNTS");
    char path[4096], *end = strrchr(program, '/');
    if (!__cce_counter_count || !folder || !end) return;
    *end = 0;
    snprintf(path, sizeof path, "%s%s", folder, strrchr(program, '/'));
    int file = open(path, O_RDWR | O_CREAT, 0600);
    size_t size = __cce_counter_count * sizeof *line_counts;
    void *mapped = ftruncate(file, size) ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    line_counts = mapped == MAP_FAILED ? NULL : mapped;
    close(file);
}

void __cce_count_line(uint32_t counter) {
    if (line_counts) __atomic_fetch_add(line_counts + counter, 1, __ATOMIC_RELAXED);
}
