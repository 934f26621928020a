/* What copied code has in place of the caller's globals, of the standard libraries and of `pl`.
 * A mirror fetches each field when it is first read in a call. So a worker sees their present
 * state, and pays only for what it uses. */
#ifndef PL_WORKERS_MIRROR_H
#define PL_WORKERS_MIRROR_H

#include "workers/state.h"

/* Once for each worker's state. The methods of strings then come from a mirror too. */
void pl_open_mirrors(lua_State *L);

/* Replaces the worker's own value at the top, which lies at `path`, by what copied code gets. */
void pl_reflect(lua_State *L, pl_path path);

/* Pops a value that copied code is to get in place of the worker's own, which is below it. */
void pl_set_reflection(lua_State *L);

/* A mirror of the caller's table at this path. */
void pl_push_mirror(lua_State *L, pl_path path);

/* A mirror of this object of the job, for this call. */
void pl_push_environment_mirror(lua_State *L, int64_t number);

bool pl_is_mirror(lua_State *L, int index);

/* Fetches all its fields, if the value is a mirror. */
void pl_fill_mirror(lua_State *L, int index);

/* Call it before a raw assignment to the value, which may be a mirror. */
void pl_note_raw_write(lua_State *L, int index);

/* The fields that were nil are fetched again. */
void pl_forget_absent_fields(lua_State *L);

/* Raises if a field differs from what was fetched. */
void pl_refuse_changed_mirrors(lua_State *L);

/* Neither allocates nor raises. The first keeps the lasting fields (see caller.h), and so is only
 * for mirrors that have passed that check. */
void pl_forget_passing_fields(lua_State *L);
void pl_empty_mirrors(lua_State *L);

#endif
