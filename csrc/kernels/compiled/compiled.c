/* The descriptor of a compiled kernel, and the rules that hold on every back end. */
#include "kernels/compiled/compiled.h"

#include <inttypes.h>
#include <math.h>

#include "base/random.h"
#include "kernels/reduce/reduce.h"

/* Only to choose the number of workers. A body with a loop is taken to repay one for itself. */
static double seconds_of_iteration(const pl_compiled *compiled) {
    const double for_a_loop = 1e-4, for_a_call = 5e-9, for_an_argument = 2e-10;
    if (compiled->has_loops)
        return for_a_loop;
    return compiled->calls * for_a_call + compiled->parameter_count * for_an_argument;
}

static bool has_sides(const pl_grid *grid, int64_t rows, int64_t cols) {
    return grid->down.count == rows && grid->across.count == cols;
}

/* A grid is either that of the indices, or that of the first array, in which they lie. */
static bool fits(const pl_grid *grid, const pl_binding *binding) {
    const pl_indices *indices = &binding->indices;
    return has_sides(grid, pl_index_count(indices, 0), pl_index_count(indices, 1)) ||
           (has_sides(grid, binding->extent[0], binding->extent[1]) &&
            indices->end[0] <= binding->extent[0] && indices->end[1] <= binding->extent[1]);
}

pl_status pl_plan_iterations(const pl_job *job, const double each[2], double seconds, pl_plan *plan,
                             pl_error *error) {
    const pl_compiled *compiled = job->kernel->compiled;
    const pl_binding *binding = job->binding;
    int64_t rows = pl_index_count(&binding->indices, 0);
    int64_t cols = pl_index_count(&binding->indices, 1);
    double iterations = (double)rows * (double)cols, all = 0, written = 0;
    for (int i = 0; i < compiled->parameter_count; i++) {
        double bytes = (double)pl_array_bytes(&binding->views[i].array);
        all += bytes;
        written += compiled->parameters[i].is_written ? bytes : 0;
    }
    if (!(each[0] >= 0 && isfinite(each[0] + each[1])))
        return pl_fail(error, PL_INVALID, "flops and bytes must be finite, and at least 0");
    /* Where only the flops are known, each array is taken to be moved once. */
    double bytes = each[1] >= 0 ? each[1] * iterations : each[0] > 0 ? all : 0;
    *plan = (pl_plan){
        job->out != NULL ? *job->out : (parlab_array){.dtype = compiled->result_dtype},
        {each[0] * iterations, bytes, all > 0 ? bytes * written / all : 0},
        iterations * seconds,
    };
    const pl_grid *grid = job->options[PL_COMPILED_PARTITION].partition.grid;
    if (grid != NULL && !fits(grid, binding))
        return pl_fail(error, PL_INVALID,
                       "the partition is for %" PRId64 "x%" PRId64 " cells, but the kernel runs "
                       "over %" PRId64 "x%" PRId64,
                       grid->down.count, grid->across.count, rows, cols);
    return PL_OK;
}

static pl_status plan_compiled(const pl_job *job, pl_plan *plan, pl_error *error) {
    const pl_compiled *compiled = job->kernel->compiled;
    double each[2] = {0, -1};
    compiled->count(job->binding->arguments, job->binding->sizes, each);
    return pl_plan_iterations(job, each, seconds_of_iteration(compiled), plan, error);
}

pl_kernel pl_compiled_kernel(pl_compiled *compiled) {
    return (pl_kernel){
        .name = compiled->name,
        .options =
            {
                [PL_COMPILED_MARGIN] = {"margin", PL_OPTION_COUNT,
                                        "the elements that are left out on each side",
                                        .fallback = {-1}},
                [PL_COMPILED_RANGE] = {"range", PL_OPTION_OBJECT,
                                       .help = "what the indices run over"},
                [PL_COMPILED_CHECK] = {"check", PL_OPTION_FLAG, "check every subscript, or none",
                                       .fallback = {-1}, .needs = PL_CHECKS},
                [PL_COMPILED_PARTITION] = {"partition", PL_OPTION_PARTITION,
                                           "how the cells are dealt", .needs = PL_ON_THREADS},
            },
        .traits = PL_HAS_LOOP | PL_CHECKS,
        .variants = {{"compiled", pl_run_compiled, 0}, {"partitioned", pl_run_compiled, 0}},
        .compiled = compiled,
        .plan = plan_compiled,
        .rank = compiled->index_count,
        .work_exponent = compiled->index_count,
    };
}

/* A hash of all that the subscripts of PL_ONE_CHECKED_CALL can depend on. It is never 0. */
static uint64_t signature_of(const pl_compiled *compiled, const pl_binding *binding) {
    uint64_t hash = 0;
    for (int i = 0; i < 2; i++) {
        hash = pl_random_bits(hash, (uint64_t)binding->indices.first[i]);
        hash = pl_random_bits(hash, (uint64_t)binding->indices.end[i]);
    }
    for (int i = 0; i < compiled->size_count; i++)
        hash = pl_random_bits(hash, (uint64_t)binding->sizes[i]);
    for (int i = 0; i < compiled->parameter_count; i++)
        if (compiled->parameters[i].rank == 0 && !pl_dtype_is_float(compiled->parameters[i].dtype))
            hash = pl_random_bits(hash, (uint64_t)binding->arguments[i].i64);
    return hash | (uint64_t)1 << 63;
}

pl_checks pl_choose_checks(const pl_job *job) {
    const pl_compiled *compiled = job->kernel->compiled;
    const pl_binding *binding = job->binding;
    int64_t wish = job->options[PL_COMPILED_CHECK].integer;
    if (wish >= 0)
        return (pl_checks){wish ? PL_CHECK_ALL : PL_CHECK_NONE, 0};
    int need = compiled->review(binding->arguments, binding->sizes, &binding->indices);
    if (need != PL_ONE_CHECKED_CALL)
        return (pl_checks){need == PL_NOTHING ? PL_CHECK_DATA : PL_CHECK_ALL, 0};
    uint64_t signature = signature_of(compiled, binding);
    if (compiled->passed[signature % PL_REMEMBERED_CALLS] == signature)
        return (pl_checks){PL_CHECK_DATA, 0};
    return (pl_checks){PL_CHECK_ALL, signature};
}

void pl_note_passed(const pl_job *job, pl_checks checks) {
    if (checks.signature != 0)
        job->kernel->compiled->passed[checks.signature % PL_REMEMBERED_CALLS] = checks.signature;
}

pl_status pl_fail_at(const pl_fault *fault, pl_error *error) {
    if (fault->size < 0)
        return pl_fail(error, PL_INVALID, "%s:%d: %s", fault->part, fault->line, fault->what);
    if (fault->size == 0)
        return pl_fail(error, PL_INVALID, "%s:%d: %s is out of range, for the array is empty",
                       fault->part, fault->line, fault->what);
    return pl_fail(error, PL_INVALID, "%s:%d: %s is %" PRId64 ", out of the range 0 to %" PRId64,
                   fault->part, fault->line, fault->what, fault->index, fault->size - 1);
}

static const pl_reduction OPERATIONS[] = {[PL_NO_REDUCTION] = PL_SUM,
                                          [PL_REDUCE_SUM] = PL_SUM,
                                          [PL_REDUCE_MIN] = PL_MIN,
                                          [PL_REDUCE_MAX] = PL_MAX};

pl_scalar pl_empty_result(const pl_compiled *compiled) {
    return pl_identity_of(OPERATIONS[compiled->reduction], compiled->result_dtype);
}

pl_scalar pl_join_results(const pl_compiled *compiled, pl_scalar a, pl_scalar b) {
    bool is_float = compiled->result_dtype == PARLAB_F64;
    return pl_unify_nan(compiled->result_dtype,
                        pl_join_totals(OPERATIONS[compiled->reduction], is_float, a, b));
}
