/* What a worker fetches from its caller during the call: a global or a library's field when it is
 * first read, and a module. The caller's state stands still meanwhile, so one worker at a time may
 * use it, on a coroutine of its own. No finalizer of the caller's runs there. */
#ifndef PL_WORKERS_FETCH_H
#define PL_WORKERS_FETCH_H

#include "workers/state.h"

/* In the caller, before the workers start: pushes that coroutine. */
lua_State *pl_push_fetcher(lua_State *L);

/* `table` is the stack index of a path, or of the number of an object of the job, or of this. */
enum { PL_STRING_METATABLE = 0 };

typedef enum {
    PL_NO_SUCH_TABLE, /* nothing is pushed then */
    PL_FOR_THIS_CALL,
    PL_LASTING, /* see caller.h */
} pl_fetched;

/* Who reads a field. A strict table refuses an unknown key only to Lua code. */
typedef enum {
    PL_LUA_CODE,
    PL_C_CODE,
    PL_TRAVERSAL, /* it gets a stand-in for what cannot be copied, and no error */
} pl_reader;

pl_fetched pl_fetch_field(lua_State *L, int table, int key, pl_reader reader);

/* `fill` completes the table first, in a caller that is a worker itself and has only a mirror. */
pl_fetched pl_fetch_keys(lua_State *L, int table, void (*fill)(lua_State *L, int index));

/* Makes the caller require the module whose name is at `index`. */
void pl_require_in_caller(lua_State *L, int index);

#endif
