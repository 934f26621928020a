/* Distributed arrays and their kernels. The arrays are tables, which lua/parlab/mpi/array.lua
 * describes. */
#include <string.h>

#include "bind/mpi/requests.h"
#include "kernels/stencil/stencil.h"
#include "lua/array.h"
#include "lua/results.h"
#include "lua/team.h"
#include "mpi/kernels/kernels.h"

static const struct {
    const char *name; /* of the kernel for one process, too */
    pl_distributed_kernel *run;
} distributed_kernels[] = {
    {"sum", pl_distributed_reduce},
    {"dot", pl_distributed_reduce},
    {"min", pl_distributed_reduce},
    {"max", pl_distributed_reduce},
    {"scan", pl_distributed_scan},
    {"sort", pl_distributed_sort},
    {"matmul", pl_distributed_matmul},
    {"jacobi", pl_distributed_jacobi},
    {"floyd_warshall", pl_distributed_floyd},
};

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
    int64_t rows = pl_length(pl_rows_of(&array, group->rank)),
            cols = pl_length(pl_cols_of(&array, group->rank));
    array.part = whole.rank == 1 ? pl_vector_layout(whole.dtype, cols)
                                 : pl_matrix_layout(whole.dtype, rows, cols);
    return array;
}

/* The part stays on the stack. */
static pl_distributed check_distributed(pl_args args, int index, const pl_group *group) {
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
    pl_distributed from = check_distributed(args, 3, group), to = check_distributed(args, 4, group);
    pl_error error;
    pl_raise_on_failure(args, pl_redistribute(group, &from, &to, &error), &error);
    group->is_midway = false;
    pl_raise_on_mpi_failure(args);
    return 0;
}

/* All take (fn, communicator, name, a, b, out, options). */
enum { NAME = 3, FIRST_INPUT, OUT = FIRST_INPUT + PL_MOST_INPUTS, OPTIONS, DETAILS };

static const pl_kernel *check_kernel(lua_State *L, pl_distributed_kernel **run) {
    const char *name = luaL_checkstring(L, NAME);
    *run = NULL;
    for (size_t i = 0; i < PL_COUNT(distributed_kernels); i++)
        *run = strcmp(distributed_kernels[i].name, name) == 0 ? distributed_kernels[i].run : *run;
    luaL_argcheck(L, *run != NULL, NAME, "no such kernel");
    const pl_kernel *const *kernel = pl_kernels;
    while (strcmp((*kernel)->name, name) != 0)
        kernel++;
    return *kernel;
}

/* Refuses the whole inputs as the kernel for one process would. */
static int check_inputs(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_distributed_kernel *unused;
    const pl_kernel *kernel = check_kernel(L, &unused);
    parlab_array wholes[PL_MOST_INPUTS];
    pl_job job = {.mode = kernel->variants->mode};
    for (int i = 0; kernel->inputs[i]; i++) {
        wholes[i] = check_whole(args, FIRST_INPUT + i);
        job.in[i] = &wholes[i];
    }
    pl_plan plan;
    pl_error error;
    pl_raise_on_failure(args, pl_check_isa(&error), &error);
    pl_raise_on_failure(args, kernel->plan(&job, &plan, &error), &error);
    return 0;
}

static pl_team read_team(pl_args args) {
    pl_team team = {.p = (int)pl_integer_option(args, OPTIONS, "threads", 1, PL_MOST_WORKERS)};
    pl_push_option(args.L, OPTIONS, "backend");
    team.backend = pl_check_backend(args, lua_gettop(args.L));
    return team;
}

static void read_options(pl_args args, pl_distributed_job *job, const pl_team *team) {
    lua_State *L = args.L;
    job->local.team = team;
    job->local.workspace = pl_push_workspace(L);
    job->local.mode = job->kernel->variants->mode;
    job->local.steps = (int64_t)pl_number_option(args, OPTIONS, "steps", PL_COUNT_FROM_0, 1);
    job->local.boundary =
        (pl_boundary)pl_choice_option(args, OPTIONS, "boundary", pl_boundary_names, PL_CLAMP);
    job->local.exclusive = pl_flag_option(args, OPTIONS, "exclusive");
    job->overlap = pl_flag_option(args, OPTIONS, "overlap");
    if (pl_push_option(L, OPTIONS, "halo") != LUA_TNIL)
        job->halo = pl_check_integer(args, -1, "halo", 1, PL_MOST_STEPS_PER_PASS);
}

/* It meets with these details once the arguments are checked, and gives the kernel's number, or nil
 * and a message. */
static int run_kernel(lua_State *L) {
    pl_args args = pl_begin_call(L);
    lua_settop(L, DETAILS);
    pl_group *group = pl_check_group(args);
    pl_distributed_kernel *run;
    pl_distributed_job job = {group, .kernel = check_kernel(L, &run)};
    for (int i = 0; job.kernel->inputs[i]; i++) {
        job.in[i] = check_distributed(args, FIRST_INPUT + i, job.group);
        job.local.in[i] = &job.in[i].part;
    }
    if (!lua_isnil(L, OUT)) {
        job.out = check_distributed(args, OUT, job.group);
        job.local.out = &job.out.part;
    }
    pl_team team = read_team(args);
    read_options(args, &job, &team);
    pl_meet(args, group, lua_pushfstring(L, "%s%s", args.function, luaL_checkstring(L, DETAILS)),
            false);
    pl_error error;
    pl_status status = run(&job, &error);
    group->is_midway = status != PL_OK && !job.is_refused;
    pl_raise_on_mpi_failure(args);
    if (job.is_refused)
        return pl_push_failure(L, &error);
    pl_raise_on_failure(args, status, &error);
    pl_push_scalar(L, job.in[0].part.dtype, job.local.result);
    return 1;
}

/* Here the arrays are whole ones, and a number may stand for `out`. Raises if that is wrong. */
static int verify(lua_State *L) {
    pl_args args = pl_begin_call(L);
    lua_settop(L, OPTIONS);
    pl_distributed_kernel *unused;
    pl_distributed_job job = {.kernel = check_kernel(L, &unused)};
    for (int i = 0; job.kernel->inputs[i]; i++)
        job.local.in[i] = pl_check_array(args, FIRST_INPUT + i, job.kernel->inputs[i]);
    if (lua_isinteger(L, OUT))
        job.local.result.integer = lua_tointeger(L, OUT);
    else if (lua_type(L, OUT) == LUA_TNUMBER)
        job.local.result.real = lua_tonumber(L, OUT);
    else
        job.local.out = pl_check_array(args, OUT, "out");
    pl_team team = {.p = 1};
    read_options(args, &job, &team);
    pl_error error;
    pl_raise_on_failure(args, job.kernel->verify(&job.local, &error), &error);
    return 0;
}

const luaL_Reg pl_distributed_functions[] = {
    {"split_ranks", split_ranks},
    {"new_part", new_part},
    {"redistribute", redistribute},
    {"check_inputs", check_inputs},
    {"run_kernel", run_kernel},
    {"verify", verify},
    {NULL, NULL},
};
