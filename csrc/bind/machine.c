/* The machine's description and its clocks. */
#include <signal.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/isa.h"
#include "base/memory.h"
#include "base/topology.h"
#include "bind/modules.h"
#include "lua/args.h"
#include "lua/interrupt.h"
#include "lua/results.h"

static void set_if_known(lua_State *L, const char *key, lua_Integer value) {
    if (value > 0)
        pl_set_integer(L, key, value);
}

static void set_caches(lua_State *L, const pl_topology *topology) {
    lua_newtable(L);
    for (int level = 1, count = 0; level <= PL_CACHE_LEVELS; level++) {
        if (topology->cache_bytes[level - 1] == 0)
            continue;
        lua_newtable(L);
        pl_set_integer(L, "level", level);
        pl_set_integer(L, "bytes", topology->cache_bytes[level - 1]);
        set_if_known(L, "cores", topology->cache_cores[level - 1]);
        lua_rawseti(L, -2, ++count);
    }
    lua_setfield(L, -2, "caches");
}

static int describe(lua_State *L) {
    pl_error error;
    if (pl_check_isa(&error) != PL_OK)
        pl_raise((pl_args){L, "pl.machine"}, "%s", error.message);
    const pl_topology *topology = pl_machine_topology();
    pl_places places;
    pl_find_places(&places);
    lua_newtable(L);
    pl_set_string(L, "cpu", topology->cpu);
    pl_set_integer(L, "processors", pl_usable_processors());
    set_if_known(L, "cores", places.cores);
    set_if_known(L, "threads", topology->threads);
    set_if_known(L, "packages", topology->packages);
    set_if_known(L, "memory", topology->memory);
    set_caches(L, topology);
    pl_set_string(L, "isa", pl_isa_names[pl_chosen_isa()]);
    struct utsname system;
    if (uname(&system) == 0) {
        lua_pushfstring(L, "%s %s %s", system.sysname, system.release, system.machine);
        lua_setfield(L, -2, "system");
    }
    return 1;
}

static int admit(lua_State *L) {
    pl_error error;
    pl_status status = pl_memory_admit(luaL_checknumber(L, 1), luaL_checkstring(L, 2), &error);
    return pl_push_success(L, status, &error);
}

static int wall_clock(lua_State *L) {
    lua_pushnumber(L, pl_clock());
    return 1;
}

static int cpu_clock(lua_State *L) {
    lua_pushnumber(L, pl_family_cpu_clock());
    return 1;
}

/* The interpreter answers Ctrl-C by setting a hook, and by dropping its handler of the signal. The
 * second still shows if the hook's error was caught. */
static int interrupt_state(lua_State *L) {
    pl_watch watch;
    pl_watch_for_interrupt(L, &watch);
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    lua_pushinteger(L, (lua_Integer)(uintptr_t)watch.hook ^ (action.sa_handler == SIG_DFL));
    return 1;
}

static int is_terminal(lua_State *L) {
    const luaL_Stream *stream = luaL_testudata(L, 1, LUA_FILEHANDLE);
    lua_pushboolean(L, stream != NULL && stream->closef != NULL && isatty(fileno(stream->f)));
    return 1;
}

void pl_open_machine(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"describe", describe},
        {"clock", wall_clock},
        {"cpu_clock", cpu_clock},
        {"interrupt_state", interrupt_state},
        {"is_terminal", is_terminal},
        {"admit", admit},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
}
