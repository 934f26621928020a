#include "trace/wrappers.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

#include "trace/turns.h"

static const char *runtime_start, *runtime_end;

/* A library that was loaded with RTLD_LOCAL, as Python's extensions are, has dependencies that
 * RTLD_NEXT does not search. After a tail call, the caller is the runtime itself. */
static void *find_beside(const void *caller, const char *name) {
    struct dl_find_object found;
    if (_dl_find_object((void *)caller, &found) != 0)
        return NULL;
    void *library = dlopen(found.dlfo_link_map->l_name, RTLD_LAZY | RTLD_NOLOAD);
    return library == NULL ? NULL : dlsym(library, name);
}

void *pl_hidden_function(void **cache, const char *name, const void *caller) {
    if (*cache != NULL)
        return *cache;
    void *function = dlsym(RTLD_NEXT, name);
    if (function == NULL && runtime_start != NULL)
        function = find_beside(runtime_start, name);
    if (function == NULL)
        function = find_beside(caller, name);
    *cache = function;
    return function;
}

void pl_note_runtime(const void *function) {
    struct dl_find_object found;
    if (runtime_start == NULL && _dl_find_object((void *)function, &found) == 0) {
        runtime_end = found.dlfo_map_end;
        runtime_start = found.dlfo_map_start;
    }
}

bool pl_is_in_runtime(const void *address) {
    return (const char *)address >= runtime_start && (const char *)address < runtime_end;
}

/* Taking turns every few microseconds would make a run a hundred times slower. After a million
 * such, only the timer and real waits pass the turn, and the launcher widens the range. */
static bool is_too_frequent(pl_board *board) {
    enum { WINDOW = 1 << 19 };
    static int64_t calls, work_then;
    if (++calls % WINDOW == 0) {
        if (board->work - work_then < WINDOW * PL_MICROSECOND * 2)
            board->loose = true;
        work_then = board->work;
    }
    return board->loose;
}

pl_intent pl_note_call(pl_activity wait) {
    pl_intent before = pl_self.intent;
    pl_self.intent.wait = wait;
    pl_self.intent.flags |= PL_IN_RUNTIME;
    pl_self.intent.region_is_over = false;
    return before;
}

pl_intent pl_begin_call(pl_activity wait) {
    bool may_matter = pl_self.in_program && (pl_the_board->has_rival || pl_self.slot->spins);
    if (may_matter && !is_too_frequent(pl_the_board) && pl_enter()) {
        pl_stop_spinning();
        pl_take_turn();
        pl_leave();
    }
    return pl_note_call(wait);
}
