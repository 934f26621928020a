/* What a worker may find out about the state that called it. That state stands still during the
 * call, so a worker reads it under a lock, in ways that neither allocate nor raise.
 * Asking only when there is need keeps a call cheap. */
#ifndef PL_BIND_PARALLEL_PEEK_H
#define PL_BIND_PARALLEL_PEEK_H

#include "workers/region.h"

/* Whether the caller has loaded this module; and with a `key`, whether that holds it. */
bool pl_caller_has(pl_region *region, const char *module, const char *key);

typedef struct {
    bool exists, has_upvalues; /* beyond _ENV */
    lua_CFunction function;    /* NULL for a Lua function */
    char *bytecode;            /* NULL, or room for it */
    size_t size;
} pl_loader;

/* Fills in what the caller's package.preload has under this name. */
void pl_find_callers_loader(pl_region *region, const char *name, pl_loader *loader);

#endif
