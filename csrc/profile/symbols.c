#include "profile/symbols.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"
#include "measure/process.h"
#include "measure/spawn.h"
#include "profile/index.h"

/* Drops the parameters, and suffixes such as ._omp_fn.0 and .constprop.1. */
static const char *plain_name(char *name) {
    if (name[0] == '?')
        return NULL;
    int depth = 0;
    for (char *at = name + 1; name[0] != '\0' && *at != '\0'; at++) {
        depth += (*at == '<' || *at == '{') - (*at == '>' || *at == '}');
        bool is_name = strncmp(at, "(anonymous", strlen("(anonymous")) == 0 ||
                       (at - name >= 8 && strncmp(at - 8, "operator", 8) == 0);
        if (depth == 0 && (*at == '.' || (*at == '(' && !is_name))) {
            *at = '\0';
            break;
        }
    }
    return name;
}

/* "FILE:LINE", perhaps with a discriminator after it. */
static pl_source parse_source(char *name, char *position) {
    uint64_t symbol = pl_text_key(name);
    pl_source source = {.name = plain_name(name), .symbol = symbol};
    char *colon = strrchr(position, ':');
    if (colon != NULL && position[0] != '?') {
        *colon = '\0';
        source.line = (int)strtol(colon + 1, NULL, 10);
        source.file = source.line > 0 ? position : NULL;
        source.lacks_line = source.line <= 0;
    }
    return source;
}

/* An address on a line of its own, and then two lines for each function. */
static void parse(char *text, pl_source_visitor *visit, void *context) {
    char *line = strsep(&text, "\n");
    while (text != NULL && strncmp(line, "0x", 2) == 0) {
        uint32_t address = (uint32_t)strtoul(line, NULL, 16);
        pl_source sources[PL_MOST_INLINED];
        int count = 0;
        for (line = strsep(&text, "\n"); text != NULL && strncmp(line, "0x", 2) != 0;) {
            count -= count == PL_MOST_INLINED;
            sources[count++] = parse_source(line, strsep(&text, "\n"));
            line = strsep(&text, "\n");
        }
        if (count > 0)
            visit(context, address, sources, count);
    }
}

/* Compilers sign a file in its .comment section. */
static bool is_from_clang(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    bool is_clang = memmem(bytes, size, "clang version", strlen("clang version")) != NULL &&
                    memmem(bytes, size, "rustc version", strlen("rustc version")) == NULL;
    munmap(bytes, size);
    return is_clang;
}

/* binutils 2.40 overlooks inlined calls in clang's DWARF 5, and LLVM's cannot demangle Rust. */
static const char *reader_for(const char *file, char *const *environment) {
    char path[PATH_MAX];
    if (pl_find_program("llvm-addr2line", environment, path) != NULL && is_from_clang(file))
        return "llvm-addr2line";
    return "addr2line";
}

/* It gets no environment but PATH, so that it asks no server for debug information. */
static void ask_reader(const char *file, const uint32_t *addresses, int count, pl_stop stop,
                       pl_source_visitor *visit, void *context) {
    enum { WORD = 12, OPTIONS = 4, ROOM = 1 << 26, SECONDS = 120 };
    PL_ARENA(arena);
    const char *folders = getenv("PATH");
    if (folders == NULL)
        folders = "/usr/bin:/bin";
    size_t path_bytes = strlen(folders) + sizeof "PATH=";
    char **arguments = PL_TAKE(&arena, OPTIONS + count + 1, char *);
    char *words = PL_TAKE(&arena, (int64_t)count * WORD, char);
    char *path = PL_TAKE(&arena, (int64_t)path_bytes, char);
    char *output = PL_TAKE(&arena, ROOM + 1, char);
    if (arena.failed)
        return;
    (void)snprintf(path, path_bytes, "PATH=%s", folders);
    char *environment[] = {path, NULL};
    memcpy(arguments, (const char *[]){reader_for(file, environment), "-afiC", "-e", file},
           OPTIONS * sizeof(char *));
    for (int i = 0; i < count; i++, words += WORD) {
        (void)snprintf(words, WORD, "%x", addresses[i]);
        arguments[OPTIONS + i] = words;
    }
    pl_command command = {arguments, environment, .timeout = SECONDS, .stop = stop,
                          .output = {output, ROOM, 0}};
    pl_outcome outcome;
    pl_error error;
    if (pl_run_command(&command, &outcome, &error) != PL_OK)
        return;
    output[command.output.length] = '\0';
    parse(output, visit, context);
}

/* LLVM gives no line to an instruction that serves several, and a hot loop may be full of them.
 * Such a gap gets the line of the nearest code before it, among that so many bytes back. */
static const uint32_t STEPS_BACK[] = {1, 6, 12, 24, 48, 96};
enum { PROBES = sizeof STEPS_BACK / sizeof *STEPS_BACK };

typedef struct {
    uint32_t address;
    uint64_t symbol;
    bool is_filled;
} gap;

typedef struct {
    pl_source_visitor *visit;
    void *context;
    gap *gaps;
    int room, count, probed;
} gap_search;

static void note_gap(void *context, uint32_t address, const pl_source *sources, int count) {
    gap_search *self = context;
    self->visit(self->context, address, sources, count);
    if (sources[0].lacks_line && address >= STEPS_BACK[PROBES - 1] && self->count < self->room)
        self->gaps[self->count++] = (gap){address, sources[count - 1].symbol, false};
}

static void fill_gap(void *context, uint32_t address, const pl_source *sources, int count) {
    gap_search *self = context;
    int number = self->probed++ / PROBES;
    if (number >= self->count)
        return;
    gap *open = &self->gaps[number];
    if (!open->is_filled && address < open->address && sources[0].line > 0 &&
        sources[count - 1].symbol == open->symbol) {
        open->is_filled = true;
        self->visit(self->context, open->address, sources, count);
    }
}

void pl_look_up(const char *file, const uint32_t *addresses, int count, pl_stop stop,
                pl_source_visitor *visit, void *context) {
    PL_ARENA(arena);
    gap_search search = {visit, context, PL_TAKE(&arena, count, gap), .room = count};
    uint32_t *probes = PL_TAKE(&arena, (int64_t)count * PROBES, uint32_t);
    if (arena.failed)
        return;
    ask_reader(file, addresses, count, stop, note_gap, &search);
    for (int i = 0; i < search.count * PROBES; i++)
        probes[i] = search.gaps[i / PROBES].address - STEPS_BACK[i % PROBES];
    if (search.count > 0)
        ask_reader(file, probes, search.count * PROBES, stop, fill_gap, &search);
}
