#include "kernels/mandelbrot/mandelbrot.h"

enum { TUNED, TEXTBOOK, MOST_STEPS = 1000000 };

static int32_t escape_time(int64_t row, int64_t col, int64_t n, int64_t most) {
    double real = pl_mandelbrot_real(col, n), imaginary = pl_mandelbrot_imaginary(row, n), x = 0,
           y = 0;
    int32_t steps = 0;
    for (; steps < most && x * x + y * y <= 4; steps++) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
    }
    return steps;
}

static void draw_rows(void *context, int worker, pl_range rows) {
    (void)worker;
    const pl_job *job = context;
    for (int64_t row = rows.first; row < rows.end; row++) {
        if (job->mode == TUNED)
            PL_FOR_CHOSEN_ISA(pl_mandelbrot_tuned_row)(job, row);
        for (int64_t col = 0;
             job->mode == TEXTBOOK && col < job->size && !pl_stop_requested(&job->team->stop);
             col++)
            ((int32_t *)job->out->data)[row * job->size + col] =
                escape_time(row, col, job->size, pl_most_steps(job));
    }
}

static pl_status run_mandelbrot(pl_job *job, pl_error *error) {
    return pl_team_for(job->team, job->size, 1, draw_rows, job, error);
}

/* The flops depend on the picture. About a quarter of it lies in the set and takes every step. */
static pl_status plan_mandelbrot(const pl_job *job, pl_plan *plan, pl_error *error) {
    double cells = (double)job->size * (double)job->size;
    *plan = (pl_plan){pl_matrix_layout(PARLAB_I32, job->size, job->size),
                      {0, cells * sizeof(int32_t), cells * sizeof(int32_t)},
                      .unseen_seconds = cells * (double)pl_most_steps(job) * 1e-10};
    (void)error;
    return PL_OK;
}

/* A step takes 8 flops with its test, and the test that a cell escapes by takes 3. */
static void count_steps(const pl_job *job, pl_work *work) {
    if (job->out->data == NULL) /* it lies on a device */
        return;
    const int32_t *steps = job->out->data;
    int64_t flops = 0;
    for (int64_t i = 0; i < job->out->length; i++)
        flops += 8 * steps[i] + (steps[i] < pl_most_steps(job) ? 3 : 0);
    work->flops = (double)flops;
}

/* One cell of each row, along a diagonal that crosses the set. */
static pl_status verify_mandelbrot(const pl_job *job, pl_error *error) {
    bool right = true;
    for (int64_t i = 0; i < job->size; i++)
        right = right && pl_array_get(job->out, i * job->size + i).integer ==
                             escape_time(i, i, job->size, pl_most_steps(job));
    return pl_verdict_on_result(right, error);
}

const pl_kernel pl_mandelbrot_kernel = {
    .name = "mandelbrot",
    .options = {{"steps", PL_OPTION_INTEGER, "the most for a cell of mandelbrot", 0, MOST_STEPS,
                 .fallback = {256}}},
    .traits = PL_HAS_LOOP | PL_TAKES_OUT,
    .variants = {{"tuned", run_mandelbrot, TUNED}, {"textbook", run_mandelbrot, TEXTBOOK}},
    .plan = plan_mandelbrot,
    .recount = count_steps,
    .verify = verify_mandelbrot,
    .work_exponent = 2,
    .default_n = 1500,
};
