/* Raising errors. Users get text; its kind, function and option are kept beside it, for
 * lua/parlab/base/errors.lua, so that nothing has to read a message.
 *
 * Raising unwinds the C stack, so a binding holds no malloc'd memory and no lock across these
 * calls: its buffers are userdata. */
#ifndef PL_LUA_ERRORS_H
#define PL_LUA_ERRORS_H

#include <lua.h>

#define PL_LATEST_ERROR "parlab.latest_error" /* its key in the registry */

/* One call from Lua: the state, and the name by which the user knows the function. */
typedef struct {
    lua_State *L;
    const char *function;
} pl_args;

typedef enum { PL_MISUSE, PL_OUT_OF_MEMORY, PL_INTERRUPT } pl_error_kind;

/* Raises "FUNCTION: OPTION REASON". `option` may be NULL. */
_Noreturn void pl_raise_kind(pl_args args, pl_error_kind kind, const char *option,
                             const char *reason);

/* A misuse. The format is lua_pushfstring's. */
_Noreturn void pl_raise(pl_args args, const char *format, ...);

/* A message handler that returns its argument. A host answers Ctrl-C with a hook that raises an
 * error, and only a handler can see that an error came from one. */
int pl_note_interrupt(lua_State *L);

#endif
