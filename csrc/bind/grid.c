/* A grid partition as a userdata, which lua/parlab/partition/grid.lua wraps. */
#include "partition/grid.h"

#include <math.h>

#include "base/array.h"
#include "bind/modules.h"
#include "lua/array.h"
#include "lua/call.h"
#include "lua/results.h"

enum { MOST_WORKERS = 1 << 24, MOST_LISTED = 1 << 20, LONGEST_SIDE = 1 << 26 };

static const int32_t *push_map(pl_args args, const parlab_array *owners, int64_t *p) {
    int32_t *map = pl_push_room(args, (double)owners->length * sizeof *map, "the owners");
    int64_t most = *p > 0 ? *p : MOST_WORKERS;
    for (int64_t cell = 0; cell < owners->length; cell++) {
        double owner = pl_array_get_real(owners, cell);
        if (!(owner >= 1 && owner <= (double)most && owner == floor(owner))) {
            const char *name = lua_pushfstring(args.L, "the owner of row %I, column %I",
                                               (lua_Integer)(cell / owners->cols) + 1,
                                               (lua_Integer)(cell % owners->cols) + 1);
            pl_push_count(args.L, owner);
            pl_check_integer(args, -1, name, 1, most);
        }
        map[cell] = (int32_t)owner - 1;
        *p = pl_max(*p, map[cell] + 1);
    }
    return map;
}

static pl_grid check_map(pl_args args, int64_t rows, int64_t cols) {
    int64_t p = pl_push_option(args.L, 2, "p") == LUA_TNIL
                    ? 0
                    : pl_integer_option(args, 2, "p", 1, MOST_WORKERS);
    const parlab_array *owners = pl_check_elements(args, -2, "owners");
    if (owners->rows != rows || owners->cols != cols)
        pl_raise(args, "owners must have %I rows of %I", (lua_Integer)rows, (lua_Integer)cols);
    const int32_t *map = push_map(args, owners, &p);
    return (pl_grid){{PL_BLOCK, rows, p, 1}, {PL_BLOCK, cols, 1, 1}, map};
}

static pl_grid check_scheme(pl_args args, int64_t rows, int64_t cols) {
    int64_t p = pl_integer_option(args, 2, "p", 1, MOST_WORKERS);
    int scheme = pl_choice_option(args, 2, "scheme", pl_grid_scheme_names, PL_TILES);
    int64_t height = pl_integer_option(args, 2, "block_rows", 1, LONGEST_SIDE);
    return pl_split_grid((pl_grid_scheme)scheme, rows, cols, p, height,
                         pl_integer_option(args, 2, "block_cols", 1, LONGEST_SIDE));
}

/* new(function's name, { rows, cols, p, scheme, block_rows, block_cols, owners }) gives the grid,
 * and how many workers lie down it and across it. */
static int new_grid(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    lua_settop(L, 2);
    int64_t rows = pl_integer_option(args, 2, "rows", 1, LONGEST_SIDE),
            cols = pl_integer_option(args, 2, "cols", 1, LONGEST_SIDE);
    pl_grid grid = pl_push_option(L, 2, "owners") == LUA_TNIL ? check_scheme(args, rows, cols)
                                                              : check_map(args, rows, cols);
    *(pl_grid *)lua_newuserdatauv(L, sizeof grid, 1) = grid;
    luaL_setmetatable(L, PL_GRID_METATABLE);
    lua_insert(L, -2);
    lua_setiuservalue(L, -2, 1); /* the map, or nil */
    lua_pushinteger(L, grid.down.p);
    lua_pushinteger(L, grid.across.p);
    return 3;
}

static int owner(lua_State *L) {
    pl_args args = {L, "grid:owner"};
    const pl_grid *grid = luaL_checkudata(L, 1, PL_GRID_METATABLE);
    int64_t row = pl_check_integer(args, 2, "row", 1, grid->down.count);
    int64_t col = pl_check_integer(args, 3, "column", 1, grid->across.count);
    lua_pushinteger(L, pl_grid_owner(grid, row - 1, col - 1) + 1);
    return 1;
}

static int count(lua_State *L) {
    const pl_grid *grid = luaL_checkudata(L, 1, PL_GRID_METATABLE);
    int64_t worker =
        pl_check_integer((pl_args){L, "grid:count"}, 2, "worker", 1, grid->down.p * grid->across.p);
    lua_pushinteger(L, pl_grid_cells(grid, worker - 1));
    return 1;
}

/* The arguments of the two functions below: a grid, the function's name and the options. */
typedef struct {
    pl_args args;
    const pl_grid *grid;
    pl_stencil stencil;
    double cell_flops, cell_bytes;
} step;

static step check_step(lua_State *L) {
    const double most_steps = 2e9;
    const pl_grid *grid = luaL_checkudata(L, 1, PL_GRID_METATABLE);
    pl_args args = {L, luaL_checkstring(L, 2)};
    lua_settop(L, 3);
    pl_stencil stencil = {.cross = pl_choice_option(
                              args, 3, "stencil", (const char *const[]){"box", "cross", NULL}, 0)};
    stencil.radius = (int64_t)pl_number_option(args, 3, "radius", PL_COUNT_FROM_0, 1);
    stencil.boundary =
        (pl_boundary)pl_choice_option(args, 3, "boundary", pl_boundary_names, PL_CLAMP);
    double side = 2 * (double)stencil.radius + 1;
    double flops =
        pl_number_option(args, 3, "flops", PL_POSITIVE, stencil.cross ? 2 * side - 1 : side * side);
    double cell_bytes = pl_number_option(args, 3, "bytes", PL_POSITIVE, 4);
    if (pl_traffic_steps(grid, stencil) > most_steps)
        pl_raise(args,
                 "for a map of owners, the cells times the stencil's cells may be at most 2e9");
    return (step){args, grid, stencil, flops, cell_bytes};
}

static void push_traffic(const step *self, double cells, pl_traffic found) {
    lua_State *L = self->args.L;
    double bytes = (found.reads + found.writes) * self->cell_bytes;
    lua_newtable(L);
    pl_set_count(L, "reads", found.reads);
    pl_set_count(L, "writes", found.writes);
    pl_set_count(L, "cold_reads", found.reads + cells);
    pl_set_count(L, "bytes", bytes);
    pl_set_number(L, "intensity", cells > 0 ? self->cell_flops * cells / bytes : 0);
}

static int traffic(lua_State *L) {
    step self = check_step(L);
    const pl_grid *grid = self.grid;
    double workers = (double)pl_max(grid->down.p, grid->across.p);
    int64_t *room = pl_push_room(self.args, workers * sizeof *room, "the workers");
    double cells = (double)grid->down.count * (double)grid->across.count;
    push_traffic(&self, cells, pl_grid_traffic(grid, self.stencil, room));
    return 1;
}

static int worker_traffic(lua_State *L) {
    step self = check_step(L);
    int64_t p = self.grid->down.p * self.grid->across.p;
    if (p > MOST_LISTED)
        pl_raise(self.args, "it lists at most %d workers", MOST_LISTED);
    double entries = (double)pl_worker_traffic_room(self.grid), moved = 0;
    int64_t *room = pl_push_room(self.args, entries * sizeof *room, "the workers");
    pl_worker_traffic *each = pl_push_room(self.args, (double)p * sizeof *each, "the workers");
    pl_traffic_of_workers(self.grid, self.stencil, room, each);
    for (int64_t i = 0; i < p; i++)
        moved += each[i].traffic.reads + each[i].traffic.writes;
    lua_createtable(L, (int)p, 0);
    for (int64_t i = 0; i < p; i++) {
        pl_traffic own = each[i].traffic;
        push_traffic(&self, each[i].cells, own);
        pl_set_integer(L, "worker", i + 1);
        pl_set_count(L, "cells", each[i].cells);
        pl_set_number(L, "share", moved > 0 ? (own.reads + own.writes) / moved : 0);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

void pl_open_grid(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"new", new_grid},
        {"owner", owner},
        {"count", count},
        {"traffic", traffic},
        {"worker_traffic", worker_traffic},
        {NULL, NULL},
    };
    pl_register_cache(L, PL_GRID_METATABLE);
    luaL_newlib(L, functions);
}
