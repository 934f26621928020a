#include "kernels/matmul/matmul.h"

#include <string.h>

#include "opencl/run.h"

PL_CL_EMBED(matmul);

enum { BAND = 8 }; /* as in matmul.cl */

/* A launch takes only integers, so a factor goes as its bits in the elements' type. */
static cl_long bits_of(double factor, parlab_dtype dtype) {
    float narrow = (float)factor;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return dtype == PARLAB_F32 ? bits : (pl_scalar){.real = factor}.integer;
}

static void run_matmul(pl_cl_run *run) {
    pl_product product = pl_product_of(run->job);
    int64_t rows = product.c.array.rows, depth = product.a.array.cols, cols = product.c.array.cols;
    cl_long alpha = bits_of(product.factors.alpha, run->dtype);
    cl_long beta = bits_of(product.factors.beta, run->dtype);
    int64_t tile = run->shape.tile;
    int64_t height = pl_cl_down(run) * tile, width = pl_cl_across(run) * tile;
    cl_mem a = run->in[0], b = run->in[1];
    if (run->job->out->length == 0)
        return;
    if (run->variant == PL_CL_FOR_CPU) {
        height = BAND * tile;
        width = 2 * pl_cl_lanes(run);
        double line_bytes = (double)depth * (double)pl_dtype_size(run->dtype);
        a = pl_cl_scratch(run, 0, (double)pl_round_up(rows, tile) * line_bytes);
        b = pl_cl_scratch(run, 1, (double)pl_round_up(cols, width) * line_bytes);
        pl_cl_launch(run, "pack", pl_ceil_div(rows, tile) + depth,
                     (pl_cl_arguments){{run->in[0], run->in[1], a, b}, {rows, depth, cols}});
    }
    pl_cl_launch(run, "multiply", pl_ceil_div(rows, height) * pl_ceil_div(cols, width),
                 (pl_cl_arguments){{a, b, run->out}, {rows, depth, cols, alpha, beta}});
}

const pl_cl_kernel pl_cl_matmul = {
    .name = "matmul",
    .sources = {pl_cl_matmul_source},
    .run = run_matmul,
    .variants = {{"vector", {{1, 12}, {1, 6}, {1, 8}}},
                 {"registers", {{256, 4}, {256, 8}, {128, 8}, {64, 8}}},
                 {"tiled", {{256, 1}}},
                 {"naive", {{256, 1}}}},
    .tuning_n = 1024,
};
