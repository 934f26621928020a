/* What is done in a caller's state on its workers' behalf. That state stands still during the call,
 * so one worker at a time may use it, under the region's `caller_lock`. */
#ifndef PL_WORKERS_CALLER_H
#define PL_WORKERS_CALLER_H

#include "workers/state.h"

/* Whether the caller has loaded this module; and with a `key`, whether that holds it. This and the
 * next take the lock themselves, and neither allocate nor raise. */
bool pl_caller_has(pl_region *region, const char *module, const char *key);

typedef struct {
    bool exists, has_upvalues; /* beyond _ENV */
    lua_CFunction function;    /* NULL for a Lua function */
    char *bytecode;            /* NULL, or room for it */
    size_t size;
} pl_loader;

/* Fills in what the caller's package.preload has under this name. */
void pl_find_callers_loader(pl_region *region, const char *name, pl_loader *loader);

/* A module that a worker is the first to require is loaded in the caller, as in plain Lua. It runs
 * on the region's fetcher, where `queue` is the stack index of the job's. If the module changes
 * what the workers have copies of, it leaves its name in the region. */
void pl_load_for_worker(lua_State *L, pl_region *region, const char *name, int queue);

/* Most of what workers fetch is the standard library as Lua made it. They keep such fields from one
 * call to the next. The caller lists them, and looks before each call whether any has changed. */

/* A number that changes whenever the workers have to forget them. `paths` is the stack index of
 * what pl_push_module_path knows, which is new when any module is. */
int64_t pl_check_lasting_fields(lua_State *L, int paths);

/* Whether the list has the field of the table at this index. It neither allocates nor raises. */
bool pl_is_lasting_field(lua_State *L, int table, const char *key);

bool pl_has_room_for_lasting_field(lua_State *L);
void pl_add_lasting_field(lua_State *L, int table, const char *key);

#endif
