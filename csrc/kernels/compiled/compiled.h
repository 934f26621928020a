/* A user's loop body in C as a kernel: pl.kernel. */
#ifndef PL_KERNELS_COMPILED_COMPILED_H
#define PL_KERNELS_COMPILED_COMPILED_H

#include "kernels/kernel.h"

/* Its options. `margin` and `check` are -1 unless they are given. */
enum { PL_COMPILED_MARGIN, PL_COMPILED_RANGE, PL_COMPILED_CHECK, PL_COMPILED_PARTITION };

pl_kernel pl_compiled_kernel(pl_compiled *compiled);

/* Plans a job from the flops, the bytes and the rough time of one iteration. The bytes are -1 where
 * they are not known. */
pl_status pl_plan_iterations(const pl_job *job, const double each[2], double seconds, pl_plan *plan,
                             pl_error *error);

/* Given the arrays and the scalars, it fills in all but the indices. PL_INVALID if they do not suit
 * the parameters, or each other. */
pl_status pl_bind_arguments(const pl_compiled *compiled, pl_binding *binding, pl_error *error);

static inline int64_t pl_index_count(const pl_indices *indices, int index) {
    return indices->end[index] - indices->first[index];
}

/* How much of its subscripts a job checks, and what vouches for later ones if it passes. */
typedef struct {
    int level;
    uint64_t signature; /* 0 for nothing */
} pl_checks;

pl_checks pl_choose_checks(const pl_job *job);
void pl_note_passed(const pl_job *job, pl_checks checks);

/* PL_INVALID, with the fault in words. */
pl_status pl_fail_at(const pl_fault *fault, pl_error *error);

/* The result of no iterations, and that of two parts, by the rules of the built-in reductions. */
pl_scalar pl_empty_result(const pl_compiled *compiled);
pl_scalar pl_join_results(const pl_compiled *compiled, pl_scalar a, pl_scalar b);

pl_job_runner pl_run_compiled;

/* What does some iterations in place of a compiled loop, and joins their result to `result`. It
 * returns false to end the job. */
typedef bool pl_piece_runner(void *context, int worker, const pl_indices *piece, pl_scalar *result);

/* As pl_run_compiled. PL_OK or PL_STOPPED if `run` has ended the job. */
pl_status pl_run_pieces(pl_job *job, pl_piece_runner *run, void *context, pl_error *error);

/* What a library calls at a fault. It leaves the loop that this thread is in. */
_Noreturn void pl_leave_loop(const pl_fault *fault);

#endif
