/* One parallel call of Lua code: a state for each worker, the job that they unpack, and the means
 * to cancel them. The caller opens it, packs the job, starts it, runs a team whose bodies use
 * pl_call_worker, and stops it; nothing may raise between the start and the stop. The states go
 * back to the pool when the caller's C function returns. */
#ifndef PL_WORKERS_REGION_H
#define PL_WORKERS_REGION_H

#include "workers/pack.h"
#include "workers/state.h"

/* The usable processors, or in a worker its share of them. */
int pl_default_workers(lua_State *L);

/* Pushes the region and its table of shared values, and starts to pack the job. */
pl_region *pl_open_region(pl_args args, pl_pool *pool, int p, bool shares_sync, pl_packer *job);

/* Adds the items to the job, after all else. */
void pl_pack_items(pl_region *region, pl_packer *job, int list, int64_t count);

/* Finishes the job. PL_SYSTEM if no thread can watch for Ctrl-C. */
pl_status pl_start_region(pl_region *region, pl_packer *job, pl_error *error);
void pl_stop_region(pl_region *region);

/* Calls `body` in the worker's state, in protected mode, with `context` as a light userdata. If it
 * fails, the error stays there until the next call. */
bool pl_call_worker(pl_state *state, lua_CFunction body, void *context);

/* The same after a failure, once the state has begun. The error follows the context. */
bool pl_handle_worker_error(pl_state *state, lua_CFunction body, void *context);

/* In such a body: pushes the job's value at a position from 0. */
void pl_push_job_value(pl_state *state, int64_t position);

/* After the stop: pushes a table for what is made, and opens a worker's reply in the caller. */
pl_unpacker pl_open_reply(const pl_region *region, pl_packed reply);

/* Cancels the other workers, unless the region is cancelled already. */
void pl_fail_region(pl_state *state);

/* After the stop: raises the first error of a worker, a deadlock or an interrupt, if there was one.
 */
void pl_raise_region_failure(pl_region *region);

/* In a worker's body, once its reply is packed: raises if it changed a copy, and the change would
 * be lost. `lost` is as for pl_refuse_changes. */
void pl_check_own_copies(pl_state *state, int lost);

/* In a worker, before it goes on to a task that plain Lua would not run next: raises if it has
 * changed what is captured. A later task might undo that, and so hide it from the check above. */
void pl_check_between_tasks(pl_unpacker *job);

/* After the stop: raises what pl_check_own_copies finds in any worker. */
void pl_check_copies(pl_region *region);

#endif
