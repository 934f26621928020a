/* For the command, which owns its process: SIGTERM and SIGHUP interrupt it as Ctrl-C does. The
 * library never calls this. */
#include <signal.h>

#include "base/clock.h"
#include "base/common.h"
#include "bind/modules.h"
#include "lua/interrupt.h"
#include "lua/results.h"

#define METATABLE "parlab.signals"

static const int ENDINGS[] = {SIGTERM, SIGHUP};

/* Slurm, timeout(1) and a closing terminal each send more than one signal. Those that follow within
 * so many seconds must not cut the saving short. */
static const double TIME_TO_FINISH = 10;

/* A signal handler has no other way to reach these. */
static lua_State *volatile main_thread;
static volatile double first_signal;

static void on_ending(int number) {
    if (first_signal == 0) {
        first_signal = pl_clock();
        pl_interrupt(main_thread);
    } else if (pl_clock() - first_signal > TIME_TO_FINISH) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
}

static int restore(lua_State *L) {
    const struct sigaction *former = luaL_checkudata(L, 1, METATABLE);
    for (size_t i = 0; i < PL_COUNT(ENDINGS); i++)
        sigaction(ENDINGS[i], &former[i], NULL);
    return 0;
}

/* Returns a value whose closing restores the former handlers. */
static int interrupt_on_ending(lua_State *L) {
    struct sigaction *former = lua_newuserdatauv(L, PL_COUNT(ENDINGS) * sizeof *former, 0);
    pl_set_closer(L, METATABLE, restore);
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    main_thread = lua_tothread(L, -1);
    lua_pop(L, 1);
    first_signal = 0;
    /* Without SA_RESTART, a signal also ends a wait for input. */
    struct sigaction action = {.sa_handler = on_ending};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < PL_COUNT(ENDINGS); i++) {
        sigaction(ENDINGS[i], NULL, &former[i]);
        if (former[i].sa_handler == SIG_DFL) /* under nohup, SIGHUP stays ignored */
            sigaction(ENDINGS[i], &action, NULL);
    }
    return 1;
}

void pl_open_signals(lua_State *L) {
    static const luaL_Reg functions[] = {{"interrupt_on_ending", interrupt_on_ending},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
}
