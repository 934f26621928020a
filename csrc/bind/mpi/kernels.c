/* The driver that runs kernels on distributed arrays. lua/parlab/mpi/kernel_call.lua finds the room
 * for the result, between planning a call and running it. */
#include "mpi/kernels/kernels.h"

#include "base/isa.h"
#include "bind/mpi/arrays.h"
#include "bind/mpi/requests.h"
#include "bind/workloads.h"
#include "lua/array.h"
#include "lua/call.h"
#include "lua/results.h"
#include "lua/team.h"

#define ADDRESS(name) &pl_mpi_##name,

static const pl_mpi_kernel *implementation_of(const pl_kernel *kernel) {
    static const pl_mpi_kernel *const all[] = {PL_KERNEL_TABLE(PL_SKIP, PL_SKIP, ADDRESS)};
    return all[pl_position_of(&pl_mpi_backend, kernel)];
}

/* The plan is for the whole arrays, and the job for this rank's parts. */
static pl_status prepare(pl_args args, int first, const pl_setting *settings, pl_call *call,
                         pl_error *error) {
    const pl_kernel *kernel = call->job.kernel;
    pl_distributed_job *job = call->job.context = lua_newuserdatauv(args.L, sizeof *job, 0);
    *job = (pl_distributed_job){pl_check_group(args), .local = &call->job,
                                .halo = settings[PL_MPI_HALO].integer,
                                .overlap = settings[PL_MPI_OVERLAP].integer};
    call->team.p = (int)settings[PL_MPI_THREADS].integer;
    call->team.backend = pl_load_backend(args, (int)settings[PL_MPI_BACKEND].integer);
    for (int i = 0; kernel->inputs[i] != NULL; i++) {
        job->in[i] = pl_check_distributed(args, first + i, job->group);
        call->job.in[i] = &job->in[i].whole;
    }
    pl_raise_on_failure(args, pl_check_isa(error), error);
    pl_plan_call(args, call);
    for (int i = 0; kernel->inputs[i] != NULL; i++)
        call->job.in[i] = &job->in[i].part;
    for (int i = 0; implementation_of(kernel)->check != NULL && kernel->inputs[i] != NULL; i++)
        pl_raise_on_failure(args, implementation_of(kernel)->check(&job->in[i], error), error);
    return PL_OK;
}

static pl_status run(pl_job *local, pl_error *error) {
    pl_distributed_job *job = local->context;
    pl_status status = implementation_of(local->kernel)->run(job, error);
    job->group->is_midway = status != PL_OK && !job->is_refused;
    return status;
}

/* It has no profile of its own: world:profile times all ranks together. */
static const pl_driver driver = {&pl_mpi_backend, prepare, run, NULL};

enum { NUMBER = 3 };

static pl_distributed_job *check_call(pl_args args, int first, pl_call *call) {
    pl_error error;
    luaL_checkstack(args.L, 2 * LUA_MINSTACK, NULL);
    const pl_kernel *kernel = pl_check_kernel(args.L, NUMBER);
    pl_raise_on_failure(args, pl_prepare_call(args, &driver, kernel, first, call, &error), &error);
    call->team.stop = (pl_stop){0}; /* a rank that stopped alone would leave the others waiting */
    return call->job.context;
}

/* plan_kernel(fn, communicator, number, inputs..., options) */
static int plan_kernel(lua_State *L) {
    pl_call call;
    check_call(pl_begin_call(L), NUMBER + 1, &call);
    if (call.plan.result.rank == 0)
        return 0;
    pl_push_shape(L, &call.plan.result);
    lua_pushstring(L, pl_dtype_names[call.plan.result.dtype]);
    return 2;
}

/* run_kernel(fn, communicator, number, details, out, inputs..., options) */
static int run_kernel(lua_State *L) {
    enum { DETAILS = NUMBER + 1, OUT, FIRST_INPUT };
    pl_args args = pl_begin_call(L);
    pl_call call;
    pl_distributed_job *job = check_call(args, FIRST_INPUT, &call);
    if (!lua_isnil(L, OUT)) {
        job->out = pl_check_distributed(args, OUT, job->group);
        call.job.out = &job->out.part;
    }
    pl_meet(args, job->group,
            lua_pushfstring(L, "%s%s", args.function, luaL_checkstring(L, DETAILS)), false);
    pl_error error;
    pl_status status = driver.run(&call.job, &error);
    pl_raise_on_mpi_failure(args);
    if (job->is_refused)
        return pl_push_failure(L, &error);
    pl_raise_on_failure(args, status, &error);
    pl_push_scalar(L, call.plan.result.dtype, call.job.result);
    return 1;
}

/* shape_input(number, part) */
static int shape_input(lua_State *L) {
    const pl_kernel *kernel = pl_check_kernel(L, 1);
    parlab_array *part = pl_check_array((pl_args){L, "pl.measure"}, 2, "part");
    if (kernel->shape_input != NULL)
        kernel->shape_input(part);
    return 0;
}

const luaL_Reg pl_kernel_functions[] = {
    {"plan_kernel", plan_kernel},
    {"run_kernel", run_kernel},
    {"shape_input", shape_input},
    {NULL, NULL},
};
