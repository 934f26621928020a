#include "lua/errors.h"

#include <stdarg.h>
#include <string.h>

#include "lua/results.h"

/* Keeps the parts of the error at the top, as the fields of a parlab.Error. */
static void keep_parts(pl_args args, pl_error_kind kind, const char *option, const char *reason) {
    static const char *const kinds[] = {"misuse", "memory", "interrupt"};
    lua_State *L = args.L;
    lua_createtable(L, 0, 5);
    pl_set_string(L, "kind", kinds[kind]);
    pl_set_string(L, "fn", args.function);
    pl_set_string(L, "option", option);
    pl_set_string(L, "text", reason);
    lua_pushvalue(L, -2);
    lua_setfield(L, -2, "value");
    lua_setfield(L, LUA_REGISTRYINDEX, PL_LATEST_ERROR);
}

void pl_raise_kind(pl_args args, pl_error_kind kind, const char *option, const char *reason) {
    lua_checkstack(args.L, 4);
    lua_pushfstring(args.L, "%s: %s%s%s", args.function, option ? option : "", option ? " " : "",
                    reason);
    keep_parts(args, kind, option, reason);
    lua_error(args.L);
    __builtin_unreachable();
}

void pl_raise(pl_args args, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *reason = lua_pushvfstring(args.L, format, arguments);
    va_end(arguments);
    pl_raise_kind(args, PL_MISUSE, NULL, reason);
}

/* After a hook in C has raised, Lua says that the hook called the outermost handler. A hook in Lua
 * raises through `error`, a C function, and its errors are the user's own. */
int pl_note_interrupt(lua_State *L) {
    enum { MOST_HANDLERS = 4 };
    lua_settop(L, 1);
    lua_Debug frame;
    for (int level = 0; level < MOST_HANDLERS && lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "nS", &frame);
        if (level > 0 && strcmp(frame.what, "C") == 0)
            break;
        if (strcmp(frame.namewhat, "hook") == 0)
            keep_parts((pl_args){L, NULL}, PL_INTERRUPT, NULL, "interrupted!");
    }
    return 1;
}
