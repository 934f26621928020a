#include "profile/places.h"

#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "profile/symbols.h"

enum { MOST_LOCATIONS = 1 << 17, MOST_LINES = 4, CALL_BYTES = 5 };

/* How well a frame serves as a place. */
typedef enum { SYSTEM_MODULE, STANDARD_LIBRARY, NO_LINE, OWN_LINE } rank;

struct pl_inlining {
    uint64_t caller; /* the first that was seen */
    bool is_helper;
};

struct pl_line_use {
    int caller, thread; /* the first that were seen; no caller is PL_UNKNOWN_PLACE */
    bool has_many_callers, has_many_threads, is_recursive;
};

typedef struct {
    int place, inlined;
} running_line;

struct pl_location {
    rank rank;
    int waiting; /* a place, if it has a line of the user's own */
    int line_count;
    running_line running[MOST_LINES]; /* innermost first */
    int calls;
    uint64_t symbol;
    char name[PL_PLACE_BYTES];
};

static void copy(char *to, size_t bytes, const char *text) {
    size_t length = strnlen(text, bytes - 1);
    /* A cut must not fall within a character. */
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    memcpy(to, text, length);
    to[length] = '\0';
}

static const char *without_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash == NULL ? path : slash + 1;
}

static bool starts_with_any(const char *text, const char *const *starts) {
    for (; *starts != NULL; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

static const char *module_name(const pl_board *board, uint32_t module) {
    return without_folder(board->modules[module % PL_MOST_MODULES]);
}

static bool is_openmp(const char *module) {
    static const char *const names[] = {"libgomp", "libomp", "libiomp", NULL};
    return starts_with_any(module, names);
}

static bool is_system_module(const char *module) {
    static const char *const names[] = {"libc.so",   "libm.so",    "libmvec.so", "libpthread.so",
                                        "libstdc++", "libc++",     "libgcc_s",   "libatomic.so",
                                        "ld-linux",  "linux-vdso", "libstd-",    "libgfortran",
                                        NULL};
    return module[0] == '\0' || is_openmp(module) || starts_with_any(module, names);
}

static bool is_own_file(const char *file) {
    static const char *const folders[] = {"/usr/include/", "/usr/lib/", "/rustc/",
                                          "/rust/deps/",   "library/",  NULL};
    return file != NULL && !starts_with_any(file, folders) && !strstr(file, "/include/c++/") &&
           !strstr(file, "/rustlib/") && !strstr(file, "/.cargo/registry/");
}

static bool is_standard_name(const char *name) {
    static const char *const starts[] = {"std::",    "<std::",      "core::", "<core::", "alloc::",
                                         "<alloc::", "__gnu_cxx::", "__gthr", "_start",  NULL};
    return starts_with_any(name, starts);
}

static bool is_outlined(const char *name) {
    return name[0] == '\0' || name[0] == '.' ||
           strncmp(name, "__omp_outlined", strlen("__omp_outlined")) == 0;
}

static int add_place(pl_places_seen *seen, const char *text, const char *module, pl_source source) {
    int count = seen->texts.count, number = pl_add_key(&seen->texts, pl_text_key(text));
    if (number < 0)
        return PL_UNKNOWN_PLACE;
    pl_place *place = &seen->places[number];
    if (number < count)
        return number;
    copy(place->text, sizeof place->text, text);
    copy(place->module, sizeof place->module, module);
    copy(place->name, sizeof place->name, source.name != NULL ? source.name : "");
    copy(place->file, sizeof place->file, source.file != NULL ? source.file : "");
    place->line = source.line;
    uint64_t key = pl_text_key(place->name[0] != '\0' ? place->name : text);
    int functions = seen->functions.count;
    int function = pl_add_key(&seen->functions, key + pl_text_key(place->file));
    if (function == functions)
        seen->first_of_function[function] = number;
    place->function = function < 0 ? number : seen->first_of_function[function];
    return number;
}

static int add_line(pl_places_seen *seen, const char *module, pl_source source) {
    char text[PL_PLACE_BYTES], file[PL_PLACE_BYTES - 16];
    copy(file, sizeof file, without_folder(source.file));
    (void)snprintf(text, sizeof text, "%s:%d", file, source.line);
    return add_place(seen, text, module, source);
}

pl_places_seen pl_new_places(pl_arena *arena) {
    pl_places_seen seen = {pl_new_index(arena, PL_MOST_PLACES),
                           pl_new_index(arena, PL_MOST_PLACES),
                           pl_new_index(arena, MOST_LOCATIONS),
                           PL_TAKE(arena, PL_MOST_PLACES, pl_place),
                           PL_TAKE(arena, PL_MOST_PLACES, int),
                           PL_TAKE(arena, MOST_LOCATIONS, pl_location),
                           .inlined = pl_new_index(arena, PL_MOST_PLACES),
                           .regions = pl_new_index(arena, PL_MOST_PLACES),
                           .inlinings = PL_TAKE(arena, PL_MOST_PLACES, pl_inlining),
                           .uses = PL_TAKE(arena, PL_MOST_PLACES, pl_line_use),
                           .region_callers = PL_TAKE(arena, PL_MOST_PLACES, int),
                           .calls = pl_new_call_tree(arena)};
    if (!arena->failed)
        add_place(&seen, "(unknown)", "", (pl_source){0});
    return seen;
}

static void note_address(pl_places_seen *seen, uint32_t module, uint32_t address) {
    int count = seen->addresses.count;
    if (pl_add_key(&seen->addresses, pl_pair(module, address)) == count)
        seen->locations[count] = (pl_location){.rank = NO_LINE};
}

static bool calls_openmp(const pl_board *board, const pl_stack *stack, const pl_frame *frame) {
    return frame > stack->frames && is_openmp(module_name(board, frame[-1].module));
}

void pl_note_stack(pl_places_seen *seen, const pl_board *board, const pl_stack *stack) {
    for (const pl_frame *frame = stack->frames; frame < stack->frames + stack->depth; frame++) {
        if (frame->function == 0 || is_system_module(module_name(board, frame->module)))
            continue;
        note_address(seen, frame->module, frame->address);
        note_address(seen, frame->module, frame->function);
        note_address(seen, frame->module, frame->function - 1);
        if (calls_openmp(board, stack, frame))
            note_address(seen, frame->module, frame->address - CALL_BYTES);
    }
}

static uint64_t function_key(pl_source source) {
    return source.symbol + pl_text_key(source.file);
}

/* Returns the function's number among the inlined ones, or -1. */
static int note_inlining(pl_places_seen *seen, pl_source function, pl_source caller) {
    int number = pl_add_key(&seen->inlined, function_key(function));
    uint64_t key = function_key(caller);
    if (number < 0 || key == function_key(function))
        return -1;
    if (seen->inlinings[number].caller == 0)
        seen->inlinings[number].caller = key;
    else if (seen->inlinings[number].caller != key)
        seen->inlinings[number].is_helper = true;
    return number;
}

/* Compilers inline whole phases into their only caller, and small helpers everywhere. A helper's
 * time belongs to the line that calls it. It is known by coming from another file, or by having
 * several callers, and that may only show at a later address. */
static void add_running_lines(pl_places_seen *seen, const char *module, const pl_source *own,
                              int count, pl_location *location) {
    int first = 0;
    while (strcmp(own[first].file, own[count - 1].file) != 0)
        first++;
    for (int i = first; i < count && i < first + MOST_LINES; i++) {
        int inlined = i + 1 < count ? note_inlining(seen, own[i], own[i + 1]) : -1;
        location->running[location->line_count++] =
            (running_line){add_line(seen, module, own[i]), inlined};
    }
}

static int count_helpers(const pl_places_seen *seen, const pl_location *location) {
    const running_line *line = location->running, *last = line + location->line_count - 1;
    while (line < last && line->inlined >= 0 && seen->inlinings[line->inlined].is_helper)
        line++;
    return (int)(line - location->running);
}

static const char *outermost_file(const pl_places_seen *seen, const pl_location *location) {
    return seen->places[location->running[location->line_count - 1].place].file;
}

static int inlined_calls(pl_places_seen *seen, const pl_source *sources, int count) {
    int calls = PL_NO_CALL;
    for (int i = count - 1; i >= 0; i--) {
        if (sources[i].name == NULL || is_outlined(sources[i].name) ||
            is_standard_name(sources[i].name))
            continue;
        char name[PL_NAME_BYTES];
        copy(name, sizeof name, sources[i].name);
        calls = pl_add_call(&seen->calls, calls, name);
    }
    return calls;
}

typedef struct {
    pl_places_seen *seen;
    uint32_t module;
    const char *module_name;
} lookup;

static void learn(void *context, uint32_t address, const pl_source *sources, int count) {
    const lookup *self = context;
    int number = pl_find_key(&self->seen->addresses, pl_pair(self->module, address));
    if (number < 0)
        return;
    pl_location *location = &self->seen->locations[number];
    const pl_source *outermost = &sources[count - 1];
    if (outermost->name != NULL) {
        copy(location->name, sizeof location->name, outermost->name);
        location->symbol = outermost->symbol;
    }
    if (outermost->file != NULL || is_standard_name(location->name))
        location->rank = STANDARD_LIBRARY;
    location->calls = inlined_calls(self->seen, sources, count);
    pl_source own[PL_MOST_INLINED];
    int owned = 0;
    for (int i = 0; i < count; i++) {
        if (!is_own_file(sources[i].file))
            continue;
        /* Some of a helper's instructions bear the line of its call. */
        if (owned > 0 && own[owned - 1].line == sources[i].line &&
            strcmp(own[owned - 1].file, sources[i].file) == 0)
            owned--;
        own[owned++] = sources[i];
    }
    if (owned == 0)
        return;
    location->rank = OWN_LINE;
    location->waiting = add_line(self->seen, self->module_name, own[0]);
    location->line_count = 0;
    add_running_lines(self->seen, self->module_name, own, owned, location);
}

void pl_look_up_stacks(pl_places_seen *seen, const pl_board *board, pl_stop stop) {
    for (uint32_t module = 1; module < board->module_count; module++) {
        lookup self = {seen, module, module_name(board, module)};
        uint32_t addresses[PL_MOST_ADDRESSES];
        for (int i = seen->resolved; i < seen->addresses.count;) {
            int count = 0;
            for (; i < seen->addresses.count && count < PL_MOST_ADDRESSES; i++)
                if (seen->addresses.keys[i] >> 32 == module)
                    addresses[count++] = (uint32_t)seen->addresses.keys[i];
            if (count > 0)
                pl_look_up(board->modules[module], addresses, count, stop, learn, &self);
        }
    }
    seen->resolved = seen->addresses.count;
}

void pl_make_room(pl_places_seen *seen) {
    if (seen->addresses.count > MOST_LOCATIONS / 2) {
        pl_clear_index(&seen->addresses);
        seen->resolved = 0;
    }
}

static const pl_location *location_at(const pl_places_seen *seen, uint32_t module,
                                      uint32_t address) {
    static const pl_location in_system = {.rank = SYSTEM_MODULE};
    int number = pl_find_key(&seen->addresses, pl_pair(module, address));
    return number < 0 ? &in_system : &seen->locations[number];
}

/* In a stripped file addr2line names the nearest symbol before an address, however far. So a name
 * counts only if it begins where the function does. */
static bool has_true_name(const pl_places_seen *seen, pl_frame frame) {
    const pl_location *start = location_at(seen, frame.module, frame.function);
    const pl_location *before = location_at(seen, frame.module, frame.function - 1);
    return start->name[0] != '\0' && start->symbol != before->symbol;
}

static int place_without_line(pl_places_seen *seen, const pl_board *board, pl_frame frame) {
    const char *module = module_name(board, frame.module);
    if (module[0] == '\0')
        return PL_UNKNOWN_PLACE;
    if (frame.function == 0)
        return add_place(seen, module, module, (pl_source){0});
    const pl_location *start = location_at(seen, frame.module, frame.function);
    if (has_true_name(seen, frame))
        return add_place(seen, start->name, module, (pl_source){.name = start->name});
    char text[PL_PLACE_BYTES];
    (void)snprintf(text, sizeof text, "%.100s+0x%x", module, frame.function);
    return add_place(seen, text, module, (pl_source){0});
}

/* The frames from the innermost to the run-time library's outermost. */
static int depth_in_region(const pl_board *board, const pl_stack *stack) {
    int depth = stack->depth - 1;
    while (depth > 0 && !is_openmp(module_name(board, stack->frames[depth - 1].module)))
        depth--;
    return depth;
}

/* Opening or closing a region belongs to its pragma. The call that opens it may bear any line. */
static const pl_frame *first_frame(const pl_board *board, const pl_stack *stack) {
    int depth = stack->ends_in_region ? depth_in_region(board, stack) : 0;
    for (int i = 0; i < depth; i++)
        if (!is_system_module(module_name(board, stack->frames[i].module)))
            return stack->frames;
    return depth > 0 ? &stack->frames[stack->depth - 1] : stack->frames;
}

typedef struct {
    int count, places[PL_MOST_FRAMES * MOST_LINES];
    const pl_frame *frames[PL_MOST_FRAMES * MOST_LINES];
} own_lines;

/* The user's own lines in a running stack, innermost first, as far as its task or region. */
static void list_own_lines(const pl_places_seen *seen, const pl_board *board, const pl_stack *stack,
                           own_lines *lines) {
    const pl_frame *end = stack->frames + stack->depth;
    lines->count = 0;
    for (const pl_frame *frame = first_frame(board, stack); frame < end; frame++) {
        bool is_no_caller = is_openmp(module_name(board, frame->module)) ||
                            (stack->ends_in_region && frame == end - 1);
        if (lines->count > 0 && is_no_caller)
            break;
        const pl_location *location = location_at(seen, frame->module, frame->address);
        if (location->rank != OWN_LINE)
            continue;
        for (int i = count_helpers(seen, location); i < location->line_count; i++) {
            lines->frames[lines->count] = frame;
            lines->places[lines->count++] = location->running[i].place;
        }
    }
}

static bool recurs(const pl_stack *stack, const pl_frame *frame) {
    const pl_frame *end = stack->frames + stack->depth - (stack->ends_in_region != 0);
    for (const pl_frame *outer = frame + 1; outer < end; outer++)
        if (outer->module == frame->module && outer->function == frame->function)
            return true;
    return false;
}

void pl_note_callers(pl_places_seen *seen, const pl_board *board, const pl_trace_event *event) {
    own_lines lines;
    list_own_lines(seen, board, &event->stack, &lines);
    for (int i = 0; i < lines.count; i++) {
        pl_line_use *use = &seen->uses[lines.places[i]];
        use->is_recursive |= recurs(&event->stack, lines.frames[i]);
        if (i + 1 == lines.count)
            break;
        if (use->caller == PL_UNKNOWN_PLACE) {
            use->caller = lines.places[i + 1];
            use->thread = event->thread;
        }
        use->has_many_callers |= use->caller != lines.places[i + 1];
        use->has_many_threads |= use->thread != event->thread;
    }
}

/* A line that several threads run, for several callers, does not tell one phase from another. So
 * its time belongs to the caller, as an inlined helper's does. Returns how many lines are such. */
static int count_shared(const pl_places_seen *seen, const own_lines *lines) {
    int shared = 0;
    for (; shared + 1 < lines->count; shared++) {
        const pl_line_use *use = &seen->uses[lines->places[shared]];
        if (!use->has_many_callers || !use->has_many_threads || use->is_recursive)
            break;
    }
    return shared;
}

/* gcc gives many of its calls to OpenMP no line, so they bear that of the code before them, even if
 * that was a helper's. */
static int waiting_place(const pl_places_seen *seen, const pl_frame *frame, bool is_barrier) {
    const pl_location *call = location_at(seen, frame->module, frame->address);
    const pl_location *start = location_at(seen, frame->module, frame->function);
    const pl_location *before = location_at(seen, frame->module, frame->address - CALL_BYTES);
    if (start->rank == OWN_LINE && before->rank == OWN_LINE &&
        strcmp(outermost_file(seen, call), outermost_file(seen, start)) != 0)
        return before->running[0].place;
    return is_barrier ? call->running[0].place : call->waiting;
}

int pl_place_of(pl_places_seen *seen, const pl_board *board, const pl_trace_event *event) {
    const pl_stack *stack = &event->stack;
    if (event->activity == PL_RUNNING || event->activity == PL_ASLEEP) {
        own_lines lines;
        list_own_lines(seen, board, stack, &lines);
        if (lines.count > 0)
            return lines.places[count_shared(seen, &lines)];
    }
    const pl_frame *best = NULL;
    rank best_rank = SYSTEM_MODULE;
    for (const pl_frame *frame = first_frame(board, stack); frame < stack->frames + stack->depth;
         frame++) {
        const pl_location *location = location_at(seen, frame->module, frame->address);
        if (location->rank == OWN_LINE && calls_openmp(board, stack, frame))
            return waiting_place(seen, frame, event->activity == PL_AT_BARRIER);
        if (location->rank == OWN_LINE)
            return location->waiting;
        if (best == NULL || location->rank > best_rank) {
            best = frame;
            best_rank = location->rank;
        }
    }
    return best == NULL ? PL_UNKNOWN_PLACE : place_without_line(seen, board, *best);
}

static int add_frames(pl_places_seen *seen, int calls, const pl_frame *frames, int count) {
    for (int i = count - 1; i >= 0; i--) {
        const pl_location *location = location_at(seen, frames[i].module, frames[i].address);
        if (location->rank == OWN_LINE || has_true_name(seen, frames[i]))
            calls = pl_add_chain(&seen->calls, calls, location->calls);
    }
    return calls;
}

static int functions_of(pl_places_seen *seen, const pl_board *board, const pl_stack *stack) {
    const pl_frame *frames = stack->frames;
    if (!stack->ends_in_region || stack->depth == 0)
        return add_frames(seen, PL_NO_CALL, frames, stack->depth);
    const pl_frame *body = &frames[stack->depth - 1];
    int outside = depth_in_region(board, stack);
    int calls = add_frames(seen, PL_NO_CALL, frames + outside, stack->depth - 1 - outside);
    int region = pl_add_key(&seen->regions, pl_pair(body->module, body->function));
    if (region >= 0 && calls != PL_NO_CALL && outside > 0)
        seen->region_callers[region] = calls;
    else if (region >= 0)
        calls = pl_add_chain(&seen->calls, seen->region_callers[region], calls);
    return add_frames(seen, add_frames(seen, calls, body, 1), frames, outside);
}

int pl_calls_of(pl_places_seen *seen, const pl_board *board, const pl_stack *stack) {
    int calls = functions_of(seen, board, stack);
    own_lines lines;
    list_own_lines(seen, board, stack, &lines);
    for (int i = count_shared(seen, &lines) - 1; i >= 0; i--)
        calls = pl_add_call(&seen->calls, calls, seen->places[lines.places[i]].text);
    return calls;
}

bool pl_is_overhead(const pl_board *board, const pl_trace_event *event) {
    int depth = 0;
    for (; depth < event->stack.depth; depth++) {
        const char *module = module_name(board, event->stack.frames[depth].module);
        if (is_openmp(module))
            return true;
        if (!is_system_module(module))
            break;
    }
    return depth > 0 && (event->flags & (PL_IN_RUNTIME | PL_IN_TASKS)) == PL_IN_RUNTIME;
}

void pl_name_outlined(pl_places_seen *seen) {
    pl_place *end = seen->places + seen->texts.count;
    for (pl_place *place = seen->places; place < end; place++) {
        if (place->line == 0 || !is_outlined(place->name))
            continue;
        const pl_place *above = NULL;
        for (const pl_place *other = seen->places; other < end; other++)
            if (other->line <= place->line && (above == NULL || other->line > above->line) &&
                other->line > 0 && !is_outlined(other->name) &&
                strcmp(other->file, place->file) == 0)
                above = other;
        if (above != NULL) {
            memcpy(place->name, above->name, sizeof place->name);
            place->function = above->function;
        }
    }
}
