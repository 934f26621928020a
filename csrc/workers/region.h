/* One parallel call of Lua code: a state for each worker, the job that they unpack, and the means
 * to cancel them. The caller opens it, packs the job, starts it, runs a team whose bodies use
 * pl_call_worker, and stops it; nothing may raise between the start and the stop. The states go
 * back to the pool when the caller's C function returns. */
#ifndef PL_BIND_PARALLEL_REGION_H
#define PL_BIND_PARALLEL_REGION_H

#include "lua/interrupt.h"
#include "team/watchdog.h"
#include "workers/state.h"

typedef struct pl_region {
    pl_watched watched;
    pl_args args;               /* the caller's */
    int shared, numbers, queue; /* stack indices there; the last two are the job's packer's */
    struct pl_region *parent;
    int depth, breadth; /* the calls that it lies in, and the product of their p; with its own */
    bool shares_sync;   /* whether its workers run all at once, so that they may wait for another */
    bool scratch;       /* whether they may change their copies */
    pl_packed_job job;
    int64_t lasting_version; /* see lasting.h */
    pl_watch watch;
    pl_monitor monitor; /* unless it uses its parent's */
    pl_group group;
    pthread_mutex_t lock;        /* of each state's L, and of `failed` */
    pl_state *failed;            /* the first */
    pthread_mutex_t caller_lock; /* of the caller's state, and of the next three */
    lua_State *fetcher;          /* see fetch.h */
    int64_t objects;             /* of the job and its supplements */
    char meddling_module[64];    /* see loading.h */
    pl_pool *pool;
    pl_state *states[];
} pl_region;

/* A worker's function finds these on its stack. PL_KEPT is a table for what must outlive it. */
enum { PL_SHARED = 1, PL_MADE, PL_UNFILLED, PL_KEPT, PL_CONTEXT };

/* The usable processors, or in a worker its share of them. */
int pl_default_workers(lua_State *L);

/* The call that this worker is in. It raises if there is none, as may happen to a finalizer. */
pl_region *pl_check_region(lua_State *L);

/* Pushes the region and its loans, and starts the job's parcel. */
pl_region *pl_open_region(pl_args args, int p, bool shares_sync, pl_packer *job);

/* Adds the items to the job, after all else. */
void pl_pack_items(pl_region *region, pl_packer *job, int list, int64_t count);

/* Raises if a lock or the like is among the loans. */
void pl_refuse_shared_sync(pl_args args, int shared);

/* Finishes the parcel. PL_SYSTEM if no thread can watch for Ctrl-C. */
pl_status pl_start_region(pl_region *region, pl_packer *job, pl_error *error);
void pl_stop_region(pl_region *region);

/* Calls `body` in the worker's state, in protected mode, with `context` as a light userdata. If it
 * fails, the error stays there until the next call. */
bool pl_call_worker(pl_state *state, lua_CFunction body, void *context);

/* The same after a failure, once the state has begun. The error follows the context. */
bool pl_handle_worker_error(pl_state *state, lua_CFunction body, void *context);

/* In such a body: pushes the job's value at a position from 0. */
void pl_push_job_value(pl_state *state, int64_t position);

/* In any function that such a body calls: pushes what the job's unpacker needs, and gives one. */
pl_unpacker pl_push_worker_job(pl_args args);

/* Raises the message at the top, where plain Lua would have gone on. If the worker catches it, the
 * call still fails. */
int pl_refuse_in_worker(lua_State *L);

/* Whether Ctrl-C was pressed, and not just a call cancelled that this one lies in. */
bool pl_was_stopped_by_user(const pl_region *region);

/* After the stop: pushes a table for what is made, and opens a worker's reply in the caller. */
pl_unpacker pl_open_reply(const pl_region *region, pl_packed reply);

/* The message of that error; NULL if it is no string, and so is in `state->result`. */
const char *pl_worker_error(const pl_state *state);

/* Cancels the other workers, unless the region is cancelled already. */
void pl_fail_region(pl_state *state);

/* After the stop: raises the first error of a worker, a deadlock or an interrupt, if there was one.
 */
void pl_raise_region_failure(pl_region *region);

/* In a worker's body, once its reply is packed: raises if it changed a copy, and the change would
 * be lost. `lost` is as for pl_refuse_changes. */
void pl_check_own_copies(pl_state *state, int lost);

/* After the stop: raises what that finds in any worker. */
void pl_check_copies(pl_region *region);

#endif
