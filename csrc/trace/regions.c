/* OpenMP: the entry points that gcc's code calls in libgomp, and clang's in libomp. */
#include <stdarg.h>

#include "trace/teams.h"
#include "trace/ticks.h"
#include "trace/turns.h"
#include "trace/wrappers.h"

/* The thread stays at the region's barrier until it is given the next. Tasks may run there. */
static void end_body(void) {
    pl_reach_barrier();
    pl_begin_call(PL_AT_BARRIER);
    pl_self.intent.flags = PL_IN_RUNTIME;
    pl_self.intent.region_is_over = true;
}

/* What the thread that opens a region goes back to. */
typedef struct {
    pl_intent intent;
    pl_stack sample;
    unsigned sample_flags;
} outside;

static outside begin_region(const void *hidden, const void *body) {
    pl_note_runtime(hidden);
    pl_reach_barrier();
    pl_intent before = pl_begin_call(PL_AT_BARRIER);
    if (before.region == NULL)
        pl_has_tasks = false;
    pl_self.intent.region = body;
    pl_self.intent.region_is_over = true;
    return (outside){before, pl_self.sample, pl_self.sample_flags};
}

static void end_region(const outside *before) {
    pl_pass_out_of_region(&before->sample, before->sample_flags);
    pl_self.intent = before->intent;
}

typedef struct {
    void *reductions; /* GOMP_parallel_reductions reads the first word of the data */
    void (*body)(void *data);
    void *data;
} gcc_region;

static void run_gcc_body(void *argument) {
    const gcc_region *region = argument;
    pl_pass_into_region((const void *)region->body);
    region->body(region->data);
    end_body();
}

#define PARALLEL(name, has_reductions)                                                             \
    PL_WRAPPER(name) {                                                                             \
        gcc_region region = {(has_reductions) ? *(void **)pl_pointer(b) : NULL,                    \
                             (void (*)(void *))pl_pointer(a), pl_pointer(b)};                      \
        outside before = begin_region((const void *)hidden, pl_pointer(a));                        \
        a = (long)run_gcc_body;                                                                    \
        b = (long)&region;                                                                         \
        long result = hidden(PL_ARGUMENTS);                                                        \
        end_region(&before);                                                                       \
        return result;                                                                             \
    }

/* clang passes each shared variable as an argument. A structure that is passed by value lies on the
 * stack just as the arguments after the sixth do, and a function ignores those it does not take. */
enum { MOST_SHARED = 1024, FEW_SHARED = 32, IN_REGISTERS = 4 };
typedef struct {
    void *words[FEW_SHARED];
} few_words;
typedef struct {
    void *words[MOST_SHARED];
} many_words;

typedef struct {
    void (*body)(int *thread, int *bound, ...);
    int count;
    void *first[IN_REGISTERS];
    union {
        few_words few;
        many_words many;
    };
} clang_region;

static void run_clang_body(int *thread, int *bound, const clang_region *region) {
    void *const *first = region->first;
    pl_pass_into_region((const void *)region->body);
    if (region->count <= FEW_SHARED)
        region->body(thread, bound, first[0], first[1], first[2], first[3], region->few);
    else
        region->body(thread, bound, first[0], first[1], first[2], first[3], region->many);
    end_body();
}

PL_REPLACES void fork_call(void *where, int count, void *body, ...) __asm__("__kmpc_fork_call");
void fork_call(void *where, int count, void *body, ...) {
    static void *cache;
    void *hidden = pl_hidden_function(&cache, "__kmpc_fork_call", __builtin_return_address(0));
    clang_region region;
    region.body = (void (*)(int *, int *, ...))body;
    region.count = count;
    va_list shared;
    va_start(shared, body);
    for (int i = 0; i < IN_REGISTERS; i++)
        region.first[i] = i < count ? va_arg(shared, void *) : NULL;
    for (int i = IN_REGISTERS; i < count && i < MOST_SHARED; i++)
        region.many.words[i - IN_REGISTERS] = va_arg(shared, void *);
    va_end(shared);
    outside before = begin_region(hidden, body);
    ((void (*)(void *, int, void *, ...))hidden)(where, 1, (void *)run_clang_body, &region);
    end_region(&before);
}

typedef enum {
    PLAIN,
    TAKES_ITEM,
    TAKES_LOCK,
    FREES_LOCK,
    OPENS_SINGLE,
    ENDS_SINGLE,
    MEETS_TEAM,
    MAKES_TASK,
    JOINS_TASKS
} effect;

/* A turn for each tiny item of a loop would cost more than the item. So a thread takes items out of
 * turn for a 16th of its time since the last barrier. A processor's counter is the only clock that
 * is cheap enough, and it makes at least two steps a nanosecond on nearly all of them. */
static pl_intent begin_item(pl_activity wait) {
    const int64_t longest = 100 * PL_MICROSECOND;
    if (!pl_self.in_program || __builtin_ia32_rdtsc() < pl_self.next_item_in_turn)
        return pl_note_call(wait);
    pl_intent before = pl_begin_call(wait);
    int64_t lead = (pl_self.slot->cpu - pl_self.cpu_at_barrier) / 16;
    pl_self.next_item_in_turn = __builtin_ia32_rdtsc() + 2 * (lead < longest ? lead : longest);
    return before;
}

static pl_intent begin(pl_activity wait, effect what) {
    if (what == TAKES_ITEM)
        return begin_item(wait);
    if (what == MAKES_TASK)
        pl_has_tasks = pl_needs_short_turns = true;
    if (what == MEETS_TEAM)
        pl_reach_barrier();
    return pl_begin_call(wait);
}

static void end(pl_intent before, effect what, long result) {
    pl_self.locks_held += (what == TAKES_LOCK) - (what == FREES_LOCK);
    if (what == FREES_LOCK)
        pl_recall_spinners();
    if (what == OPENS_SINGLE && (char)result != 0)
        before.flags |= PL_IN_SINGLE;
    if (what == MEETS_TEAM)
        pl_pass_barrier();
    if (what == ENDS_SINGLE || what == MEETS_TEAM)
        before.flags &= ~(unsigned)(PL_IN_SINGLE | PL_IN_TASKS);
    if (what == JOINS_TASKS)
        before.flags |= PL_IN_TASKS;
    pl_self.intent = before;
}

#define AROUND(name, wait, what)                                                                   \
    PL_WRAPPER(name) {                                                                             \
        if (pl_is_in_runtime(caller) && (pl_self.intent.flags & PL_IN_RUNTIME) &&                  \
            ((what) == PLAIN || (what) == TAKES_ITEM))                                             \
            return hidden(PL_ARGUMENTS);                                                           \
        pl_intent before = begin(wait, what);                                                      \
        long result = hidden(PL_ARGUMENTS);                                                        \
        end(before, what, result);                                                                 \
        return result;                                                                             \
    }

#define DEAL(name) AROUND(name, PL_AT_DEPENDENCE, TAKES_ITEM)
#define BARRIER(name) AROUND(name, PL_AT_BARRIER, MEETS_TEAM)
#define LOCK(take, release)                                                                        \
    AROUND(take, PL_AT_LOCK, TAKES_LOCK) AROUND(release, PL_AT_LOCK, FREES_LOCK)
#define TASK(name) AROUND(name, PL_AT_DEPENDENCE, MAKES_TASK)
#define AWAIT(name) AROUND(name, PL_AT_DEPENDENCE, JOINS_TASKS)
#define LOOP(kind)                                                                                 \
    DEAL(GOMP_loop_##kind##_start)                                                                 \
    DEAL(GOMP_loop_##kind##_next)                                                                  \
    DEAL(GOMP_loop_ull_##kind##_start)                                                             \
    DEAL(GOMP_loop_ull_##kind##_next)
#define PARALLEL_LOOP(kind) PARALLEL(GOMP_parallel_loop_##kind, false) LOOP(kind)

/* clang-format off */
PARALLEL(GOMP_parallel, false)
PARALLEL(GOMP_parallel_sections, false)
PARALLEL(GOMP_parallel_reductions, true)
PARALLEL_LOOP(static)
PARALLEL_LOOP(dynamic)
PARALLEL_LOOP(guided)
PARALLEL_LOOP(runtime)
PARALLEL_LOOP(nonmonotonic_dynamic)
PARALLEL_LOOP(nonmonotonic_guided)
PARALLEL_LOOP(nonmonotonic_runtime)
PARALLEL_LOOP(maybe_nonmonotonic_runtime)
LOOP(ordered_static)
LOOP(ordered_dynamic)
LOOP(ordered_guided)
LOOP(ordered_runtime)
DEAL(GOMP_loop_start)
DEAL(GOMP_sections_start)
DEAL(GOMP_sections_next)
BARRIER(GOMP_barrier)
BARRIER(GOMP_barrier_cancel)
BARRIER(GOMP_loop_end)
BARRIER(GOMP_loop_end_cancel)
BARRIER(GOMP_sections_end)
BARRIER(GOMP_single_copy_start)
BARRIER(GOMP_single_copy_end)
AROUND(GOMP_single_start, PL_AT_BARRIER, OPENS_SINGLE)
LOCK(GOMP_critical_start, GOMP_critical_end)
LOCK(GOMP_critical_name_start, GOMP_critical_name_end)
LOCK(GOMP_atomic_start, GOMP_atomic_end)
LOCK(GOMP_ordered_start, GOMP_ordered_end)
TASK(GOMP_task)
TASK(GOMP_taskloop)
TASK(GOMP_taskloop_ull)
AWAIT(GOMP_taskwait)
AWAIT(GOMP_taskwait_depend)
AWAIT(GOMP_taskgroup_end)

DEAL(__kmpc_dispatch_next_4)
DEAL(__kmpc_dispatch_next_4u)
DEAL(__kmpc_dispatch_next_8)
DEAL(__kmpc_dispatch_next_8u)
BARRIER(__kmpc_barrier)
BARRIER(__kmpc_cancel_barrier)
BARRIER(__kmpc_copyprivate)
BARRIER(__kmpc_reduce)
BARRIER(__kmpc_reduce_nowait)
BARRIER(__kmpc_end_reduce)
AROUND(__kmpc_single, PL_AT_BARRIER, OPENS_SINGLE)
AROUND(__kmpc_end_single, PL_AT_BARRIER, ENDS_SINGLE)
LOCK(__kmpc_critical, __kmpc_end_critical)
AROUND(__kmpc_critical_with_hint, PL_AT_LOCK, TAKES_LOCK)
LOCK(__kmpc_ordered, __kmpc_end_ordered)
AWAIT(__kmpc_doacross_wait)
TASK(__kmpc_omp_task)
TASK(__kmpc_omp_task_with_deps)
TASK(__kmpc_taskloop)
AWAIT(__kmpc_omp_taskwait)
AWAIT(__kmpc_omp_wait_deps)
AWAIT(__kmpc_end_taskgroup)

LOCK(omp_set_lock, omp_unset_lock)
LOCK(omp_set_nest_lock, omp_unset_nest_lock)
LOCK(omp_set_lock_, omp_unset_lock_)
/* clang-format on */
