/* Noticing Ctrl-C without touching the host's signal handlers. The stand-alone interpreter, and
 * hosts that follow it, answer the signal by setting a hook on the main thread. */
#ifndef PL_LUA_INTERRUPT_H
#define PL_LUA_INTERRUPT_H

#include "base/stop.h"
#include "lua/args.h"

typedef struct {
    lua_State *main_thread;
    lua_Hook hook;   /* the one that was there before any Ctrl-C */
    double deadline; /* on pl_clock; the caller may set it to stop then too */
} pl_watch;

/* These two are inline for the line editor, which is not linked with the rest. */
static inline void pl_interrupting_hook(lua_State *L, lua_Debug *event) {
    (void)event;
    lua_sethook(L, NULL, 0, 0);
    luaL_error(L, "interrupted!");
}

/* For a signal handler: it sets a hook as the interpreter does. */
static inline void pl_interrupt(lua_State *L) {
    lua_sethook(L, pl_interrupting_hook, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

/* The hook that interrupts a worker of a parallel call. */
void pl_cancelling_hook(lua_State *L, lua_Debug *event);

/* The result is good for as long as `watch` is. */
pl_stop pl_watch_for_interrupt(lua_State *L, pl_watch *watch);

bool pl_was_interrupted(const pl_watch *watch);

/* Lets the host's hook raise its own error, or else raises "interrupted!". */
_Noreturn void pl_raise_interrupted(pl_args args);

#endif
