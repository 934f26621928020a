/* What a kernel is. Adding one takes a file for each back end, and a line in kernels/table.h. */
#ifndef PL_KERNELS_KERNEL_H
#define PL_KERNELS_KERNEL_H

#include "base/memory.h"
#include "base/view.h"
#include "kernels/compiled/interface.h"
#include "kernels/option.h"
#include "laws/limits.h"
#include "team/team.h"

enum { PL_MOST_INPUTS = 2, PL_MOST_VARIANTS = 8, PL_MOST_KERNEL_OPTIONS = 4 };

/* In a study, a kernel that works in place gets pl_array_fill_random with this seed. */
enum { PL_STUDY_SEED = 1 };

/* The arguments of a compiled kernel, in the order of its parameters and of its sizes. */
typedef struct {
    pl_view *views; /* empty, and of rank 0, for a scalar */
    pl_argument *arguments;
    int64_t *sizes;
    int64_t extent[2]; /* what the first array offers each index; -1 for nothing */
    pl_indices indices;
} pl_binding;

/* One call of a kernel. */
typedef struct {
    const struct pl_kernel *kernel;
    const struct pl_variant *variant;
    int mode; /* the variant's */
    const parlab_array *in[PL_MOST_INPUTS];
    int64_t size;                               /* the input of a kernel that takes no array */
    pl_setting options[PL_MOST_KERNEL_OPTIONS]; /* in the order of the kernel's */
    const pl_binding *binding; /* a compiled kernel's arguments, in place of `in` */

    /* For the tuned variants, where the job is one rank's part of a larger one. */
    const pl_scalar *carried;   /* NULL, or what a scan starts from */
    const struct pl_halo *halo; /* NULL, or the cells around a stencil's grid */

    parlab_array *out; /* shares no memory with an input; NULL if the result is a number */
    pl_scalar result;
    int64_t passes; /* through the grid, that a stencil has made */

    /* NULL, unless that array is not contiguous. kernels/staging.h hides this from the variants. */
    const pl_view *strided_in[PL_MOST_INPUTS], *strided_out;
    bool narrows; /* `out` has the input's type, and not the planned i64; likewise */

    const pl_team *team;
    pl_workspace *workspace;
    void *context;  /* the back end's own */
    bool lacks_f64; /* it runs on a device without f64, so its totals are in f32 */
} pl_job;

/* What a job will do, known before it runs. */
typedef struct {
    parlab_array result;   /* its layout; of rank 0 for a number */
    pl_work work;          /* docs/machine.md says what counts */
    double unseen_seconds; /* a rough time for work that is neither flops nor bytes */
} pl_plan;

typedef pl_status pl_job_runner(pl_job *job, pl_error *error);

typedef struct pl_variant {
    const char *name;
    pl_job_runner *run;
    int mode; /* tells apart the variants that share a function */
} pl_variant;

typedef struct pl_kernel {
    const char *name;
    const char *inputs[PL_MOST_INPUTS + 1]; /* the arrays' names; none: it takes `size` */
    pl_option options[PL_MOST_KERNEL_OPTIONS + 1];
    unsigned traits; /* they decide which of a back end's options it has */
    pl_variant variants[PL_MOST_VARIANTS + 1]; /* on threads, the default first */

    const parlab_workload *native; /* NULL, unless a host added it; in[0] is then its data */
    pl_compiled *compiled;         /* NULL, unless it is from pl.kernel, or `hosted` */
    const parlab_kernel *hosted;   /* NULL, unless a host's function stands for the body */
    pl_scheme default_scheme;
    bool in_place;        /* the result is the first input, changed */
    bool shortens_result; /* the planned length is only the most that it may have */

    /* PL_INVALID if the inputs do not suit the kernel. */
    pl_status (*plan)(const pl_job *job, pl_plan *plan, pl_error *error);

    /* NULL, or whether the job starts from what `out` holds. */
    bool (*reads_out)(const pl_job *job);

    /* NULL, or what corrects the planned work by what only a finished job shows. */
    void (*recount)(const pl_job *job, pl_work *work);

    /* NULL, or what runs after any variant and leaves a second result, a float, in job->result. */
    pl_job_runner *measure_result;

    /* NULL, or what turns random elements into a typical input for a study. */
    void (*shape_input)(parlab_array *input);

    /* NULL for a host's kernel. Checks a finished job on such inputs, by other means than the
     * variants use. PL_SYSTEM if the result is wrong. */
    pl_status (*verify)(const pl_job *job, pl_error *error);

    /* For studies: the rank of the inputs, whose sides are all n; the power of n that the work
     * grows with (0 if there is none); and an n that takes some tens of milliseconds. */
    int rank, work_exponent;
    int64_t default_n;
    parlab_dtype default_dtype;
} pl_kernel;

/* How many arguments precede its options. A kernel without arrays has one: its size. */
static inline int pl_count_arguments(const pl_kernel *kernel) {
    if (kernel->compiled != NULL)
        return kernel->compiled->parameter_count;
    int count = 1;
    while (kernel->inputs[count] != NULL)
        count++;
    return count;
}

/* Gives a zeroed job its kernel, with the default variant and options. */
void pl_start_job(const pl_kernel *kernel, pl_job *job);

static inline bool pl_reads_out(const pl_job *job) {
    return job->kernel->reads_out != NULL && job->kernel->reads_out(job);
}

/* Makes an array a typical input for a study. */
void pl_fill_input(const pl_kernel *kernel, parlab_array *input, uint64_t seed);

/* The work of reading an array `reads` times and writing as much `writes` times, with so many
 * operations for each element. Those on integers are no flops. */
pl_work pl_work_on(const parlab_array *a, double operations, double reads, double writes);

/* The exact work of a finished job. */
pl_work pl_work_done(const pl_job *job, const pl_plan *plan);

/* The bytes of its inputs and its result. */
double pl_footprint(const pl_job *job);

/* How many workers a job repays when the caller does not say: small ones are slower on threads. */
int pl_worthwhile_workers(const pl_plan *plan);

/* Whether memory, not arithmetic, is what the job presses on, by the rates of a typical machine. */
bool pl_is_memory_bound(const pl_plan *plan, double footprint);

/* Whether a result is too large to stay in cache, and aligned so that it can be stored past it. */
bool pl_should_stream(const parlab_array *out);

pl_status pl_verdict_on_result(bool right, pl_error *error);
pl_status pl_require_same_layout(const pl_job *job, pl_error *error); /* of the two inputs */
pl_status pl_require_float_matrix(const parlab_array *array, const char *name, pl_error *error);

#endif
