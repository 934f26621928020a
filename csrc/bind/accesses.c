/* core.accesses: the edges that follow from the arrays that tasks read and write. */
#include "bind/graph.h"
#include "bind/modules.h"
#include "dag/bernstein.h"
#include "lua/array.h"
#include "lua/call.h"
#include "lua/results.h"

enum { MOST_EDGES = 20000000 };

/* A device array has no views, so its handle stands for its elements. */
static pl_view check_data(pl_args args, int index, const char *name) {
    const pl_view *view = pl_test_view(args.L, index);
    if (view != NULL)
        return *view;
    parlab_array handle = pl_vector_layout(PARLAB_U8, 1);
    handle.data = luaL_testudata(args.L, index, PL_DEVICE_ARRAY_METATABLE);
    if (handle.data == NULL)
        pl_raise_expected(args, index, name, "an array or a view");
    return pl_whole_view(handle);
}

/* check(fn, name, value) */
static int check(lua_State *L) {
    lua_settop(L, 3);
    check_data((pl_args){L, luaL_checkstring(L, 1)}, 3, luaL_checkstring(L, 2));
    return 1;
}

/* Reads the lists in the table at `lists`, which has them by task. Without room it only counts. */
static int64_t read_lists(pl_args args, int lists, pl_task task, bool writes, pl_access *room) {
    lua_State *L = args.L;
    int64_t count = 0;
    if (lua_rawgeti(L, lists, task + 1) == LUA_TTABLE)
        count = (int64_t)pl_list_length(L, lua_gettop(L));
    for (int64_t i = 0; room != NULL && i < count; i++) {
        lua_rawgeti(L, -1, i + 1);
        room[i] = (pl_access){check_data(args, lua_gettop(L), "what a task uses"), task, writes};
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return count;
}

static int64_t read_accesses(pl_args args, int reads, int32_t tasks, pl_access *room) {
    int64_t count = 0;
    for (pl_task t = 0; t < tasks; t++)
        for (int writes = 0; writes < 2; writes++)
            count += read_lists(args, reads + writes, t, writes, room ? room + count : NULL);
    return count;
}

/* edges(fn, tasks, reads, writes) gives the lists from and to. */
static int edges(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    int32_t tasks = (int32_t)pl_check_integer(args, 2, "the number of tasks", 0, PL_MOST_TASKS);
    luaL_checktype(L, 3, LUA_TTABLE);
    luaL_checktype(L, 4, LUA_TTABLE);
    int64_t count = read_accesses(args, 3, tasks, NULL);
    if (count > PL_MOST_EDGES)
        pl_raise(args, "the tasks can read and write at most %d arrays in all", PL_MOST_EDGES);
    pl_access *accesses = pl_push_room(args, (double)count * sizeof *accesses, "the graph");
    read_accesses(args, 3, tasks, accesses);
    pl_watch watch;
    pl_stop stop = pl_watch_for_interrupt(L, &watch);
    /* Most graphs have room at the first try. */
    pl_derived_edges found = {.count = pl_min(2 * count, MOST_EDGES), .room = -1};
    while (found.count > found.room) {
        if (found.count > MOST_EDGES)
            pl_raise(args, "the reads and writes give more than %d edges, which is the limit",
                     MOST_EDGES);
        found.room = found.count;
        found.from = pl_push_room(args, 2.0 * (double)found.room * sizeof(pl_task), "the graph");
        found.to = found.from + found.room;
        pl_check_graph_status(args, pl_derive_edges(accesses, (int32_t)count, &stop, &found));
    }
    pl_push_integers(L, found.from, (int32_t)found.count, 1);
    pl_push_integers(L, found.to, (int32_t)found.count, 1);
    return 2;
}

void pl_open_accesses(lua_State *L) {
    static const luaL_Reg functions[] = {{"check", check}, {"edges", edges}, {NULL, NULL}};
    luaL_newlib(L, functions);
}
