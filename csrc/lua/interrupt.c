#include "lua/interrupt.h"

#include <math.h>

#include "base/clock.h"
#include "workers/state.h"

bool pl_was_interrupted(const pl_watch *watch) {
    return lua_gethook(watch->main_thread) != watch->hook;
}

static bool should_stop(const void *context) {
    const pl_watch *watch = context;
    return pl_was_interrupted(watch) || (isfinite(watch->deadline) && pl_clock() > watch->deadline);
}

pl_stop pl_watch_for_interrupt(lua_State *L, pl_watch *watch) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State *main_thread = lua_tothread(L, -1);
    lua_pop(L, 1);
    lua_Hook hook = lua_gethook(main_thread);
    /* A worker that is cancelled already must not wait for a further change. */
    *watch = (pl_watch){main_thread, pl_is_cancelling_hook(hook) ? NULL : hook, INFINITY};
    return (pl_stop){should_stop, watch};
}

static int do_nothing(lua_State *L) {
    (void)L;
    return 0;
}

void pl_raise_interrupted(pl_args args) {
    lua_pushcfunction(args.L, do_nothing);
    lua_call(args.L, 0, 0);
    pl_raise_kind(args, PL_INTERRUPT, NULL, "interrupted!");
}
