/* Checks the default variant of every kernel without Lua, of which Debian has no build for cross
 * compilers. A result must equal the textbook variant's, and pass the kernel's own test. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/backend.h"
#include "kernels/matmul/matmul.h"
#include "kernels/reduce/reduce.h"
#include "kernels/stencil/stencil.h"
#include "kernels/table.h"

static int checks, failures;

static void expect(bool holds, const pl_job *job, const char *what) {
    char layout[PL_LAYOUT_TEXT] = "number";
    checks++;
    if (holds)
        return;
    failures++;
    printf("%s, %s, on %d: %s\n", job->kernel->name,
           job->in[0] ? pl_describe_layout(job->in[0], layout) : layout, job->team->p, what);
}

static parlab_array allocate(parlab_array layout) {
    size_t bytes = pl_array_bytes(&layout);
    if (posix_memalign(&layout.data, PARLAB_ALIGNMENT, bytes + (bytes == 0)) != 0)
        abort();
    memset(layout.data, 0xFF, bytes);
    return layout;
}

static parlab_array make_input(const pl_kernel *kernel, parlab_array layout, uint64_t seed) {
    parlab_array input = allocate(layout);
    pl_fill_input(kernel, &input, seed);
    return input;
}

/* The inputs are positive, so nothing cancels. */
static bool are_close(parlab_dtype dtype, pl_scalar a, pl_scalar b) {
    double tolerance = dtype == PARLAB_F32 ? 1e-4 : 1e-12;
    return a.bits == b.bits ||
           (pl_dtype_is_float(dtype) && fabs(a.real - b.real) <= tolerance * b.real);
}

static bool have_same_result(const pl_job *a, const pl_job *b, parlab_dtype dtype) {
    if (a->out == NULL)
        return are_close(dtype, a->result, b->result);
    bool same = pl_same_layout(a->out, b->out);
    for (int64_t i = 0; same && i < a->out->length; i++)
        same = are_close(dtype, pl_array_get(a->out, i), pl_array_get(b->out, i));
    return same;
}

static const pl_variant *textbook_of(const pl_kernel *kernel) {
    const pl_variant *variant = kernel->variants;
    while (variant[1].name != NULL && strcmp(variant->name, "textbook") != 0)
        variant++;
    return variant; /* the last, if none has that name */
}

static void run(pl_job *job, const pl_plan *plan, parlab_array *out) {
    *out = allocate(plan->result);
    job->out = out->rank > 0 ? out : NULL;
    if (job->kernel->in_place)
        memcpy(out->data, job->in[0]->data, pl_array_bytes(out));
    if (pl_reads_out(job))
        pl_array_fill_random(out, 3);
    pl_error error;
    expect(pl_run_on_threads(job, &error) == PL_OK, job, error.message);
}

/* Returns false if the kernel does not take such inputs. */
static bool check_job(pl_job job) {
    pl_error error;
    pl_plan plan;
    if (job.kernel->plan(&job, &plan, &error) != PL_OK)
        return false;
    pl_workspace workspace = {0};
    pl_team team = {.backend = pl_run_pthreads, .p = 1, .scheme = job.kernel->default_scheme};
    parlab_array expected, found;
    job.team = &team;
    job.workspace = &workspace;
    pl_job textbook = job;
    textbook.variant = textbook_of(job.kernel);
    textbook.mode = textbook.variant->mode;
    run(&textbook, &plan, &expected);
    for (; team.p <= 3; team.p += 2) {
        pl_workspace_release(&workspace);
        run(&job, &plan, &found);
        if (job.variant != textbook.variant)
            expect(have_same_result(&job, &textbook, plan.result.dtype), &job,
                   "not the textbook's");
        if (team.p > 1 && !pl_reads_out(&job)) /* which the kernel's test does not allow for */
            expect(job.kernel->verify(&job, &error) == PL_OK, &job, error.message);
        free(found.data);
    }
    free(expected.data);
    pl_workspace_release(&workspace);
    return true;
}

static bool check_on(const pl_kernel *kernel, parlab_array layout, int64_t steps) {
    parlab_array a = make_input(kernel, layout, PL_STUDY_SEED), b = make_input(kernel, layout, 2);
    pl_job job = {.in = {&a, kernel->inputs[1] ? &b : NULL}};
    pl_start_job(kernel, &job);
    if (kernel->traits & PL_HAS_HALO)
        job.options[PL_STENCIL_STEPS].integer = steps;
    bool takes = check_job(job);
    free(a.data);
    free(b.data);
    return takes;
}

static void check_kernel(const pl_kernel *kernel) {
    static const int64_t lengths[] = {1, 37, 1000, 70001};
    static const struct {
        int64_t rows, cols, steps;
    } grids[] = {{1, 1, 1}, {5, 5, 2}, {70, 70, 1}, {131, 131, 3}, {41, 523, 9}};
    int before = checks;
    for (parlab_dtype dtype = 0; dtype < (int)PL_DTYPE_COUNT; dtype++) {
        for (size_t i = 0; kernel->rank == 1 && i < PL_COUNT(lengths); i++)
            check_on(kernel, pl_vector_layout(dtype, lengths[i]), 0);
        for (size_t i = 0; kernel->rank == 2 && i < PL_COUNT(grids); i++)
            check_on(kernel, pl_matrix_layout(dtype, grids[i].rows, grids[i].cols), grids[i].steps);
    }
    if (kernel->inputs[0] == NULL) {
        pl_job job = {.size = 2 * (int64_t)sqrt((double)kernel->default_n) + 1};
        pl_start_job(kernel, &job);
        check_job(job);
    }
    if (checks == before) {
        failures++;
        printf("%s took none of the inputs\n", kernel->name);
    }
}

/* Bits 0 and 1 of `transposes` are for A and B. */
static void check_product(parlab_dtype dtype, int64_t m, int64_t k, int64_t n, int transposes) {
    const int64_t sides[] = {m, k, n};
    pl_view views[2];
    pl_job job = {0};
    pl_start_job(&pl_matmul_kernel, &job);
    for (int i = 0; i < 2; i++) {
        int turned = transposes >> i & 1;
        parlab_array layout = pl_matrix_layout(dtype, sides[i + turned], sides[i + 1 - turned]);
        views[i] = pl_whole_view(make_input(job.kernel, layout, 1 + i));
        views[i] = turned ? pl_view_transpose(&views[i]) : views[i];
        job.in[i] = &views[i].array;
        job.strided_in[i] = pl_is_contiguous(&views[i]) ? NULL : &views[i];
    }
    job.options[PL_ALPHA].real = 2;
    job.options[PL_BETA].real = 0.5;
    if (!check_job(job))
        failures++;
    free(views[0].array.data);
    free(views[1].array.data);
}

static void check_products(parlab_dtype dtype) {
    static const int64_t shapes[][3] = {{19, 301, 101}, {3, 70, 1003}, {5, 9001, 3},
                                        {301, 67, 2},   {67, 301, 1},  {1, 67, 301}};
    for (int64_t rows = 1; rows <= 18; rows++)
        for (int64_t cols = 1; cols <= 13; cols++)
            check_product(dtype, rows, 7, cols, (int)(rows + cols / 2) % 4);
    for (size_t i = 0; i < PL_COUNT(shapes); i++)
        for (int transposes = 0; transposes < 4; transposes++)
            check_product(dtype, shapes[i][0], shapes[i][1], shapes[i][2], transposes);
}

/* One odd element among equal ones decides the result, in whichever lane it is. */
static void check_extreme(const pl_kernel *kernel, parlab_dtype dtype, double usual, double odd) {
    parlab_array a = allocate(pl_vector_layout(dtype, 203));
    pl_job job = {.in = {&a}, .team = &(pl_team){.p = 1}};
    pl_start_job(kernel, &job);
    for (int64_t at = 0; at < a.length; at++) {
        for (int64_t i = 0; i < a.length; i++)
            pl_array_set_real(&a, i, i == at ? odd : usual);
        double found =
            PL_FOR_CHOSEN_ISA(pl_reduce_tuned)(job.mode, &a, &a, (pl_range){0, a.length}).real;
        expect(isnan(odd) ? isnan(found) : found == odd && !signbit(found) == !signbit(odd), &job,
               "it missed a NaN or the sign of a zero");
    }
    free(a.data);
}

int main(void) {
    for (int i = 0; pl_threads_backend.kernels[i] != NULL; i++)
        check_kernel(pl_threads_backend.kernels[i]);
    for (parlab_dtype dtype = PARLAB_F64; dtype <= PARLAB_F32; dtype++) {
        check_products(dtype);
        check_extreme(&pl_min_kernel, dtype, 1, NAN);
        check_extreme(&pl_max_kernel, dtype, 1, NAN);
        check_extreme(&pl_min_kernel, dtype, 0.0, -0.0);
        check_extreme(&pl_max_kernel, dtype, -0.0, 0.0);
    }
    printf("%d checks of the kernels, of which %d failed\n", checks, failures);
    return failures > 0;
}
