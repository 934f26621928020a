/* The parts of parlab.core. Each pushes its table of functions, and may be called repeatedly.
 * Their Lua signatures are declared in lua/parlab/meta. */
#ifndef PL_BIND_MODULES_H
#define PL_BIND_MODULES_H

#include <lua.h>

int luaopen_parlab_core(lua_State *L);
int luaopen_parlab_editor(lua_State *L);
int luaopen_parlab_mpi_core(lua_State *L);
int luaopen_parlab_openmp(lua_State *L);
int luaopen_parlab_opencl_core(lua_State *L);

/* Makes parlab.h work in this state, for the module at the top. */
void pl_serve_host(lua_State *L);

void pl_open_accesses(lua_State *L);
void pl_open_arrays(lua_State *L);
void pl_open_atomics(lua_State *L);
void pl_open_builds(lua_State *L);
void pl_open_check(lua_State *L);
void pl_open_compiled(lua_State *L);
void pl_open_dependence(lua_State *L);
void pl_open_execution(lua_State *L);
void pl_open_forecast(lua_State *L);
void pl_open_graph(lua_State *L);
void pl_open_grid(lua_State *L);
void pl_open_kernels(lua_State *L);
void pl_open_laws(lua_State *L);
void pl_open_load(lua_State *L);
void pl_open_loop(lua_State *L);
void pl_open_machine(lua_State *L);
void pl_open_models(lua_State *L);
void pl_open_parallel(lua_State *L);
void pl_open_packing(lua_State *L);
void pl_open_network(lua_State *L);
void pl_open_probe(lua_State *L);
void pl_open_process(lua_State *L);
void pl_open_scenario(lua_State *L);
void pl_open_schedule(lua_State *L);
void pl_open_shuffle(lua_State *L);
void pl_open_signals(lua_State *L);
void pl_open_stats(lua_State *L);
void pl_open_text(lua_State *L);
void pl_open_trace(lua_State *L);
void pl_open_trials(lua_State *L);

#endif
