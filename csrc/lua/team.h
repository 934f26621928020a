/* The options that choose a team, and what a Lua state keeps for its teams. */
#ifndef PL_LUA_TEAM_H
#define PL_LUA_TEAM_H

#include "base/memory.h"
#include "lua/args.h"
#include "team/team.h"

/* The back end at this position in pl_backend_names. It loads OpenMP on first use. */
pl_backend pl_load_backend(pl_args args, int choice);

/* Each raises if p is more than a team can have. */
int pl_limit_workers(pl_args args, lua_Integer p);
int pl_check_workers(pl_args args, int index);

/* Each pushes a userdata that holds the result. */
const pl_places *pl_push_places(lua_State *L);
pl_profile *pl_push_profile(lua_State *L, int p);

/* Pushes the state's scratch space. The collector frees it once no call is using it. */
pl_workspace *pl_push_workspace(lua_State *L);

/* Sets time, p, serial, overhead and busy in the table at the top, for the mean of `runs`
 * runs that took `seconds` in all. */
void pl_set_profile(lua_State *L, const pl_team *team, double seconds, double runs);

/* While pl.measure times a Lua function, the state records what the teams in it do. A team that
 * keeps its `own` profile, or has more workers than the recording, ends that without a result.
 * pl_choose_profile may push values, and returns NULL if nobody wants the times. */
pl_profile *pl_choose_profile(lua_State *L, int p, bool own);
void pl_start_recording(lua_State *L, int p);

/* Ends it, and does as pl_set_profile if any team was recorded. */
void pl_set_recording(lua_State *L, double seconds);

/* The state's one userdata for this key, zeroed at first. `finalize` may be NULL. */
void *pl_find_singleton(lua_State *L, const void *key, size_t size, lua_CFunction finalize);

/* Makes closing this state end the idle threads. */
void pl_end_threads_on_close(lua_State *L);

#endif
