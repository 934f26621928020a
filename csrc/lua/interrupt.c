#include "lua/interrupt.h"

#include <math.h>

#include "base/clock.h"

/* It stays in place, so no pcall can swallow it for long. */
void pl_cancelling_hook(lua_State *L, lua_Debug *event) {
    (void)event;
    lua_sethook(L, pl_cancelling_hook, LUA_MASKCOUNT, 1);
    lua_pushliteral(L, "cancelled");
    lua_error(L);
}

bool pl_was_interrupted(const pl_watch *watch) {
    return lua_gethook(watch->main_thread) != watch->hook;
}

static bool should_stop(const void *context) {
    const pl_watch *watch = context;
    return pl_was_interrupted(watch) || (isfinite(watch->deadline) && pl_clock() > watch->deadline);
}

static int do_nothing(lua_State *L) {
    (void)L;
    return 0;
}

/* Whether Ctrl-C came while the present C function was preparing its work. The hook may also be a
 * debugger's, so it is tried on a call, and put back if it raises. */
static bool is_interrupt_pending(lua_State *L, lua_Hook hook) {
    int mask = lua_gethookmask(L);
    if (hook == NULL || lua_gethookcount(L) != 1 || !lua_checkstack(L, 1))
        return false;
    lua_pushcfunction(L, do_nothing);
    if (lua_pcall(L, 0, 0, 0) == LUA_OK)
        return false;
    lua_pop(L, 1);
    lua_sethook(L, hook, mask, 1);
    return true;
}

pl_stop pl_watch_for_interrupt(lua_State *L, pl_watch *watch) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State *main_thread = lua_tothread(L, -1);
    lua_pop(L, 1);
    lua_Hook hook = lua_gethook(main_thread);
    /* In a coroutine, the hook may be left from a Ctrl-C that was raised and caught there. */
    bool is_due = hook == pl_cancelling_hook || (L == main_thread && is_interrupt_pending(L, hook));
    *watch = (pl_watch){main_thread, is_due ? NULL : hook, INFINITY};
    return (pl_stop){should_stop, watch};
}

void pl_raise_interrupted(pl_args args) {
    lua_pushcfunction(args.L, do_nothing);
    lua_call(args.L, 0, 0);
    pl_raise_kind(args, PL_INTERRUPT, NULL, "interrupted!");
}
