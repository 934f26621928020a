#include "bind/mpi/arrays.h"

#include <string.h>

#include "bind/mpi/call.h"
#include "lua/array.h"

static parlab_array check_whole(pl_args args, int index) {
    const int64_t longest = INT64_C(1) << 53;
    lua_State *L = args.L;
    parlab_dtype dtype =
        (parlab_dtype)pl_choice_option(args, index, "dtype", pl_dtype_names, PARLAB_F64);
    parlab_array whole;
    if (pl_push_option(L, index, "shape") == LUA_TTABLE) {
        lua_geti(L, -1, 1);
        lua_geti(L, -2, 2);
        whole = pl_matrix_layout(dtype, pl_check_integer(args, -2, "rows", 0, longest),
                                 pl_check_integer(args, -1, "cols", 0, longest));
        lua_pop(L, 2);
    } else {
        whole = pl_vector_layout(dtype, pl_check_integer(args, -1, "shape", 0, longest));
    }
    lua_pop(L, 1);
    if (whole.length > longest)
        pl_raise(args, "an array has at most 2^53 elements");
    return whole;
}

/* Its part has a layout, but no data. */
static pl_distributed check_partition(pl_args args, int index, const pl_group *group) {
    parlab_array whole = check_whole(args, index);
    int64_t down = pl_integer_option(args, index, "down", 1, group->size),
            across = pl_integer_option(args, index, "across", 1, group->size / down);
    pl_distributed array = {
        {{PL_BLOCK, whole.rows, down, 1}, {PL_BLOCK, whole.cols, across, 1}, NULL},
        .first_rank =
            (int)pl_integer_option(args, index, "first_rank", 0, group->size - down * across)};
    array.whole = whole;
    int64_t rows = pl_length(pl_rows_of(&array, group->rank)),
            cols = pl_length(pl_cols_of(&array, group->rank));
    array.part = whole.rank == 1 ? pl_vector_layout(whole.dtype, cols)
                                 : pl_matrix_layout(whole.dtype, rows, cols);
    return array;
}

pl_distributed pl_check_distributed(pl_args args, int index, const pl_group *group) {
    pl_distributed array = check_partition(args, index, group);
    pl_push_option(args.L, index, "part");
    const parlab_array *part = pl_check_array(args, -1, "part");
    char wanted[PL_LAYOUT_TEXT], given[PL_LAYOUT_TEXT];
    if (!pl_same_layout(part, &array.part))
        pl_raise(args, "this rank's part must be an %s, got an %s",
                 pl_describe_layout(&array.part, wanted), pl_describe_layout(part, given));
    array.part.data = part->data;
    return array;
}

/* split_ranks(fn, communicator, array, scheme) gives the ranks down and across. */
static int split_ranks(lua_State *L) {
    static const char *const names[] = {"tiles", "rows", "columns", NULL};
    static const pl_grid_scheme schemes[] = {PL_TILES, PL_ROWS, PL_COLUMNS};
    pl_args args = pl_begin_call(L);
    const pl_group *group = pl_check_group(args);
    parlab_array whole = check_whole(args, 3);
    pl_grid_scheme scheme = schemes[pl_check_choice(args, 4, "partition", names)];
    pl_grid grid = pl_split_grid(whole.rank == 1 ? PL_COLUMNS : scheme, pl_max(1, whole.rows),
                                 pl_max(1, whole.cols), group->size, 1, 1);
    lua_pushinteger(L, grid.down.p);
    lua_pushinteger(L, grid.across.p);
    return 2;
}

/* new_part(fn, communicator, array, fill) gives the part, its first row and its first column. The
 * fill is "zeros", a seed, or nil for none. */
static int new_part(lua_State *L) {
    pl_args args = pl_begin_call(L);
    lua_settop(L, 4);
    const pl_group *group = pl_check_group(args);
    pl_distributed array = check_partition(args, 3, group);
    array.part = *pl_push_array(args, array.part);
    if (lua_type(L, 4) == LUA_TSTRING)
        memset(array.part.data, 0, pl_array_bytes(&array.part));
    else if (!lua_isnil(L, 4))
        pl_fill_part_random(&array, group->rank,
                            (uint64_t)pl_check_integer(args, 4, "seed", INT64_MIN, INT64_MAX));
    lua_pushinteger(L, pl_rows_of(&array, group->rank).first + 1);
    lua_pushinteger(L, pl_cols_of(&array, group->rank).first + 1);
    return 3;
}

/* redistribute(fn, communicator, from, to), after a meeting. */
static int redistribute(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_group *group = pl_check_group(args);
    group->is_midway = true;
    pl_distributed from = pl_check_distributed(args, 3, group),
                   to = pl_check_distributed(args, 4, group);
    pl_error error;
    pl_raise_on_failure(args, pl_redistribute(group, &from, &to, &error), &error);
    group->is_midway = false;
    pl_raise_on_mpi_failure(args);
    return 0;
}

const luaL_Reg pl_array_functions[] = {
    {"split_ranks", split_ranks},
    {"new_part", new_part},
    {"redistribute", redistribute},
    {NULL, NULL},
};
