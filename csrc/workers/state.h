/* The Lua states that workers run on. Each state that makes parallel calls has a pool of them. */
#ifndef PL_BIND_PARALLEL_STATE_H
#define PL_BIND_PARALLEL_STATE_H

#include <stdalign.h>

#include "base/common.h"
#include "team/monitor.h"
#include "workers/children.h"
#include "workers/parcel/parcel.h"

typedef struct pl_state {
    alignas(2 * PL_CACHE_LINE) lua_State *L; /* NULL until its worker first needs it */
    atomic_bool being_hooked;
    bool has_library, has_string_events;
    int loading;             /* how many modules it is in the middle of */
    int64_t lasting_version; /* of the fields that its mirrors keep */
    pl_child *children;

    /* For the present call. */
    struct pl_region *region;
    pl_member member;
    bool has_begun, has_refused;
    bool has_changed_items, has_sound_mirrors;
    const pl_supplement *checked; /* the job's last when it looked for changes */
    pl_unpacker job;
    pl_packed result; /* or the error, if that is no string */

    struct pl_state *next;
} pl_state;

typedef struct pl_pool pl_pool;

/* It lasts as long as the Lua state does. */
pl_pool *pl_find_pool(lua_State *L);

pl_state *pl_take_state(pl_pool *pool); /* NULL without memory */
void pl_return_state(pl_pool *pool, pl_state *state);

/* An empty Lua state for `state->L`, or NULL. */
lua_State *pl_new_lua_state(pl_state *state);

/* NULL unless L belongs to a worker. */
pl_state *pl_state_of(lua_State *L);

/* From any thread: makes each further instruction of the state raise an error. */
void pl_interrupt_state(pl_state *state);
bool pl_is_cancelling_hook(lua_Hook hook);

/* As its upvalue, coroutine.create or coroutine.wrap, but the coroutine looks for the cancellation
 * of the call. */
int pl_create_interruptible_coroutine(lua_State *L);

#endif
