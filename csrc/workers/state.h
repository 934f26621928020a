/* The Lua states that workers run on, and what they know of their parallel call: its region. Each
 * state that makes parallel calls has a pool of them. */
#ifndef PL_WORKERS_STATE_H
#define PL_WORKERS_STATE_H

#include <stdalign.h>

#include "base/common.h"
#include "base/random.h"
#include "lua/interrupt.h"
#include "team/monitor.h"
#include "team/watchdog.h"
#include "workers/format.h"
#include "workers/heap.h"

/* The name of a module and the keys below it, each ended by a NUL. */
typedef struct {
    const char *keys;
    size_t size;
} pl_path;

/* What unpacking needs of a worker's library, which in turn unpacks what it fetches. */
typedef struct {
    void (*push_named)(pl_args args, pl_path path);
    void (*push_environment)(lua_State *L, int64_t number); /* of an object of the job */
} pl_library;

/* The byte with which a new userdata is filled while a worker loads a module. */
enum { PL_UNWRITTEN = 0xA5 };

/* How far a worker has come through the loops of sharing.h. */
typedef struct {
    int64_t loops;
    uint64_t passed;  /* the iterations of the self-scheduled ones */
    uint64_t history; /* a hash of them all */
    bool is_within;
} pl_shared_loops;

typedef struct pl_state {
    alignas(2 * PL_CACHE_LINE) lua_State *L; /* NULL until its worker first needs it */
    atomic_bool being_hooked;
    bool has_string_events;
    const pl_library *library; /* NULL until it has one */
    int loading;               /* how many modules it is in the middle of */
    int live_kib;              /* after its last full collection between calls */
    int64_t lasting_version;   /* of the fields that its mirrors keep */
    struct pl_child *children; /* see shell.h */

    /* For the present call. */
    struct pl_region *region;
    pl_member member;
    pl_shared_loops sharing;
    lua_Hook call_hook; /* or NULL; its new coroutines get it too */
    pl_dice task;       /* its stream, and the calls that it has made; see seeds.h */
    bool is_seeded;
    bool has_begun, has_refused;
    bool has_changed_items, has_sound_mirrors;
    bool has_new_modules;         /* see pl_has_become_module */
    const void *default_files[2]; /* of `io`, as the call began */
    int64_t compared;             /* by the checks between tasks */
    double next_check;
    const pl_supplement *checked; /* the job's last when it looked for changes */
    pl_unpacker job;
    /* The addresses of job.shared, job.made and has_refused are keys in its registry: of those
     * tables, and of the message. */
    pl_packed result; /* or the error, if that is no string */

    pl_small_heap heap;
    struct pl_state *next;
} pl_state;

typedef struct {
    pl_state *idle;
    bool closed, holds_data; /* see expiry.h */
    lua_CFunction open_core; /* for the workers' own parlab.core */
} pl_pool;

typedef struct pl_region {
    pl_watched watched;
    pl_args args;               /* the caller's */
    int shared, numbers, queue; /* stack indices there; the last two are the job's packer's */
    int lent;                   /* likewise, of the list of lent.h; or 0 */
    struct pl_region *parent;
    int depth, breadth; /* the calls that it lies in, and the product of their p; with its own */
    bool shares_sync;   /* whether its workers run all at once, so that they may wait for another */
    bool scratch;       /* whether they may change their copies */
    bool is_spmd, is_seeded;
    uint64_t stream;          /* see seeds.h */
    _Atomic uint64_t claimed; /* see sharing.c */
    pl_packed_job job;
    int64_t lasting_version; /* see caller.h */
    pl_watch watch;
    pl_monitor monitor; /* unless it uses its parent's */
    pl_group group;
    pthread_mutex_t lock;        /* of each state's L, and of `failed` */
    pl_state *failed;            /* the first */
    pthread_mutex_t caller_lock; /* of the caller's state, and of the next three */
    lua_State *fetcher;          /* see fetch.h */
    int64_t objects;             /* of the job and its supplements */
    char meddling_module[64];    /* see caller.h */
    pl_pool *pool;
    pl_state *states[];
} pl_region;

/* A worker's function finds these on its stack. PL_KEPT is a table for what must outlive it. */
enum { PL_SHARED = 1, PL_MADE, PL_UNFILLED, PL_KEPT, PL_CONTEXT };

/* It lasts as long as the Lua state does. */
pl_pool *pl_find_pool(lua_State *L);

/* Lua functions for a pool of one's own, whose states hold data between calls. As long as its calls
 * have the same p, each worker gets the same state. */
#define PL_POOL_METATABLE "parlab.core.pool"
int pl_new_pool(lua_State *L);
int pl_close_pool(lua_State *L);

pl_state *pl_take_state(pl_pool *pool); /* NULL without memory */
void pl_return_state(pl_pool *pool, pl_state *state);

/* An empty Lua state for `state->L`, or NULL. */
lua_State *pl_new_lua_state(pl_state *state);

/* NULL unless L belongs to a worker. */
pl_state *pl_state_of(lua_State *L);

/* The call that this worker is in. There is none for a finalizer that runs between calls: then the
 * first gives NULL, and the second raises. */
pl_region *pl_enclosing_region(lua_State *L);
pl_region *pl_check_region(lua_State *L);

/* In a worker: pushes what the job's unpacker needs, and gives one. */
pl_unpacker pl_push_worker_job(pl_args args);

/* Raises the message at the top, where plain Lua would have gone on. If the worker catches it, the
 * call still fails. */
int pl_refuse_in_worker(lua_State *L);
void pl_keep_refusal(lua_State *L); /* the same, but it does not raise yet */

/* Whether Ctrl-C was pressed, and not just a call cancelled that this one lies in. */
bool pl_was_stopped_by_user(const pl_region *region);

/* From any thread: makes each further instruction of the state raise an error. */
void pl_interrupt_state(pl_state *state);

/* As its upvalue, coroutine.create or coroutine.wrap, but the coroutine looks for the cancellation
 * of the call. */
int pl_create_interruptible_coroutine(lua_State *L);

#endif
