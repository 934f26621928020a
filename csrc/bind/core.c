/* require "parlab.core": everything that parlab does in C. */
#include "base/common.h"
#include "bind/modules.h"
#include "lua/args.h"
#include "lua/results.h"
#include "parlab.h"

static const struct {
    const char *name;
    void (*open)(lua_State *L);
} parts[] = {
    {"arrays", pl_open_arrays},
    {"atomic", pl_open_atomics},
    {"compiled", pl_open_compiled},
    {"check", pl_open_check},
    {"dependence", pl_open_dependence},
    {"execution", pl_open_execution},
    {"accesses", pl_open_accesses},
    {"forecast", pl_open_forecast},
    {"graph", pl_open_graph},
    {"grid", pl_open_grid},
    {"kernels", pl_open_kernels},
    {"laws", pl_open_laws},
    {"loop", pl_open_loop},
    {"machine", pl_open_machine},
    {"models", pl_open_models},
    {"network", pl_open_network},
    {"parallel", pl_open_parallel},
    {"packing", pl_open_packing},
    {"probe", pl_open_probe},
    {"process", pl_open_process},
    {"scenario", pl_open_scenario},
    {"schedule", pl_open_schedule},
    {"shuffle", pl_open_shuffle},
    {"stats", pl_open_stats},
    {"text", pl_open_text},
    {"trials", pl_open_trials},
    {"load", pl_open_load},
    {"signals", pl_open_signals},
    {"trace", pl_open_trace},
    {"builds", pl_open_builds},
};

int luaopen_parlab_core(lua_State *L) {
    luaL_checkversion(L);
    lua_newtable(L);
    for (size_t i = 0; i < PL_COUNT(parts); i++) {
        parts[i].open(L);
        lua_setfield(L, -2, parts[i].name);
    }
    pl_set_string(L, "version", PARLAB_VERSION);
    pl_set_string(L, "interpreter", PL_INTERPRETER);
    pl_serve_host(L);
    return 1;
}
