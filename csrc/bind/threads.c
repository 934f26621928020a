#include "bind/threads.h"

#include <string.h>

#include "base/isa.h"
#include "bind/workloads.h"
#include "lua/array.h"
#include "lua/binding.h"
#include "lua/team.h"

static const pl_variant *check_variant(pl_args args, int index, const pl_kernel *kernel) {
    const char *names[PL_COUNT(kernel->variants)] = {0};
    for (int i = 0; kernel->variants[i].name != NULL; i++)
        names[i] = kernel->variants[i].name;
    return &kernel->variants[pl_check_choice(args, index, "variant", names)];
}

/* A partition picks the variant that runs on one, and a ready-made one also fixes p. */
static void follow_partition(pl_args args, const pl_grid *grid, bool names_variant, pl_job *job,
                             lua_Integer *p) {
    const pl_variant *partitioned = job->kernel->variants;
    while (strcmp(partitioned->name, "partitioned") != 0)
        partitioned++;
    if (names_variant && job->variant != partitioned)
        pl_raise(args, "partition goes with the variant partitioned");
    job->variant = partitioned;
    if (grid == NULL)
        return;
    lua_Integer workers = grid->down.p * grid->across.p;
    if (*p != 0 && *p != workers)
        pl_raise(args, "p is %I, but the partition is for %I workers", *p, workers);
    *p = workers;
}

/* It leaves p at 0 if the size of the job is to decide. */
static void choose_team(pl_args args, const pl_setting *settings, pl_call *call) {
    pl_job *job = &call->job;
    pl_team *team = &call->team;
    int variant = (int)settings[PL_THREADS_VARIANT].integer;
    int64_t scheme = settings[PL_THREADS_SCHEDULE].integer;
    lua_Integer p = settings[PL_THREADS_P].integer;
    if (variant != 0)
        job->variant = check_variant(args, variant, job->kernel);
    for (int i = 0; job->kernel->options[i].name != NULL; i++)
        if (job->kernel->options[i].type == PL_OPTION_PARTITION &&
            job->options[i].partition.is_given)
            follow_partition(args, job->options[i].partition.grid, variant != 0, job, &p);
    job->mode = job->variant->mode;
    team->p = pl_limit_workers(args, p);
    team->backend = pl_load_backend(args, (int)settings[PL_THREADS_BACKEND].integer);
    team->chunk = settings[PL_THREADS_CHUNK].integer;
    team->scheme = scheme < 0 ? job->kernel->default_scheme
                              : pl_settle_scheme((pl_scheme)scheme, team->chunk > 0);
    if (team->chunk > 0 && !pl_takes_chunk(team->scheme))
        pl_raise(args, "chunk goes with the schedules static, block_cyclic, dynamic and guided");
    if (settings[PL_THREADS_PIN].integer)
        team->places = pl_push_places(args.L);
}

static void find_room_for_result(pl_args args, int first, int given, pl_call *call) {
    if (call->job.kernel->in_place) {
        call->out = first;
        call->job.out = pl_check_operand(args, first, "a", &call->job.strided_out);
    } else if (given != 0) {
        call->out = given;
        call->job.out = pl_check_operand(args, given, "out", &call->job.strided_out);
        pl_check_out(args, call);
    } else if (call->plan.result.rank > 0 && call->out == 0) {
        call->job.out = pl_push_array(args, call->plan.result);
        call->out = lua_gettop(args.L);
    }
}

static pl_status prepare(pl_args args, int first, const pl_setting *settings, pl_call *call,
                         pl_error *error) {
    pl_job *job = &call->job;
    const pl_kernel *kernel = job->kernel;
    for (int i = 0; kernel->inputs[i] != NULL; i++)
        job->in[i] = pl_check_operand(args, first + i, kernel->inputs[i], &job->strided_in[i]);
    if (kernel->compiled != NULL)
        pl_read_binding(args, first, NULL, call);
    else if (kernel->inputs[0] == NULL)
        job->size = (int64_t)pl_check_number(args, first, "n", PL_COUNT_FROM_0);
    choose_team(args, settings, call);
    call->profile = pl_check_profile(args, settings[PL_THREADS_PROFILE]);
    if (kernel->native != NULL)
        pl_prepare_workload(args, job);
    if (pl_check_isa(error) != PL_OK)
        pl_raise(args, "%s", error->message);
    pl_plan_call(args, call);
    find_room_for_result(args, first, (int)settings[PL_THREADS_OUT].integer, call);
    bool may_race = kernel->compiled != NULL && kernel->compiled->may_race[0];
    if (call->team.p == 0)
        call->team.p = may_race || call->team.backend == pl_run_serial
                           ? 1
                           : pl_worthwhile_workers(&call->plan);
    return PL_OK;
}

static void profile(lua_State *L, const pl_call *call, double seconds, double runs) {
    pl_set_profile(L, &call->team, seconds, runs);
}

const pl_driver pl_threads_driver = {&pl_threads_backend, prepare, pl_run_on_threads, profile};
