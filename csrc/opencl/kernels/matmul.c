#include "kernels/matmul/matmul.h"

#include <string.h>

#include "opencl/run.h"

PL_CL_EMBED(matmul);

enum { BAND = 8 }; /* as in matmul.cl */
enum { USUAL_SIDE = 1024, LEAST_TUNED = 256 * 256 * 256 };

/* A launch takes only integers, so a factor goes as its bits in the elements' type. */
static cl_long bits_of(double factor, parlab_dtype dtype) {
    float narrow = (float)factor;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return dtype == PARLAB_F32 ? bits : (pl_scalar){.real = factor}.integer;
}

/* A group's work grows with the depth, so a deep product is added up in stretches. */
static void multiply(pl_cl_run *run, cl_mem a, cl_mem b, int64_t height, int64_t width) {
    enum { GROUPS_FOR_A_UNIT = 4, SLICE = 16, LONGEST = 1 << 30 };
    pl_product product = pl_product_of(run->job);
    int64_t rows = product.c.array.rows, depth = product.a.array.cols, cols = product.c.array.cols;
    int64_t groups = pl_ceil_div(rows, height) * pl_ceil_div(cols, width);
    double step =
        (double)(height * width) * (run->shape.tile > 1 ? 1 : 8); /* one cell waits for loads */
    double most = pl_smaller(LONGEST, run->unit_work / (GROUPS_FOR_A_UNIT * step));
    int64_t stretch = pl_round_up((int64_t)most + 1, SLICE);
    cl_long alpha = bits_of(product.factors.alpha, run->dtype);
    for (int64_t start = 0; run->status == PL_OK && (start == 0 || start < depth);
         start += stretch) {
        int64_t end = pl_min(depth, start + stretch);
        cl_long beta = bits_of(start == 0 ? product.factors.beta : 1, run->dtype);
        pl_cl_launch(
            run, "multiply", groups, (double)groups * step * (double)(end - start + SLICE),
            (pl_cl_arguments){{a, b, run->out}, {rows, depth, cols, alpha, beta, start, end}});
    }
}

static void run_matmul(pl_cl_run *run) {
    pl_product product = pl_product_of(run->job);
    int64_t rows = product.c.array.rows, depth = product.a.array.cols, cols = product.c.array.cols;
    int64_t tile = run->shape.tile;
    if (run->job->out->length == 0)
        return;
    if (run->variant != PL_CL_FOR_CPU) {
        int64_t tile_cols = run->dtype == PARLAB_F64 ? pl_min(tile, 4) : tile;
        multiply(run, run->in[0], run->in[1], pl_cl_down(run) * tile,
                 pl_cl_across(run) * tile_cols);
        return;
    }
    int64_t panel = 2 * pl_cl_lanes(run);
    double line_bytes = (double)depth * (double)pl_dtype_size(run->dtype);
    cl_mem a = pl_cl_scratch(run, 0, (double)pl_round_up(rows, tile) * line_bytes);
    cl_mem b = pl_cl_scratch(run, 1, (double)pl_round_up(cols, panel) * line_bytes);
    pl_cl_launch(run, "pack", pl_ceil_div(rows, tile) + depth,
                 pl_cl_work_to_move(&product.a.array, 2) + pl_cl_work_to_move(&product.b.array, 2),
                 (pl_cl_arguments){{run->in[0], run->in[1], a, b}, {rows, depth, cols}});
    multiply(run, a, b, BAND * tile, panel);
}

/* Rounded down to a power of two. Fewer than 16 fill no group's tile, and are all alike. */
static int64_t class_of_side(int64_t side) {
    int64_t least = 4096;
    while (least > side)
        least /= 2;
    return least < 16 ? 1 : least;
}

/* The best tile depends on the shape of C: large ones save loads, but may leave units idle. */
static pl_cl_class class_of(const pl_job *job) {
    pl_product product = pl_product_of(job);
    int64_t rows = class_of_side(product.c.array.rows), cols = class_of_side(product.c.array.cols);
    int64_t depth = pl_min(USUAL_SIDE, pl_max(rows, cols));
    bool is_large = product.a.array.cols >= depth && rows * depth * cols >= LEAST_TUNED;
    return (pl_cl_class){rows, depth, cols, is_large};
}

const pl_cl_kernel pl_cl_matmul = {
    .name = "matmul",
    .sources = {pl_cl_matmul_source},
    .run = run_matmul,
    .variants = {{"vector", {{1, 12}, {1, 6}, {1, 8}}},
                 {"registers", {{256, 4}, {256, 8}, {128, 8}, {64, 8}, {64, 4}}},
                 {"tiled", {{256, 1}}},
                 {"naive", {{256, 1}}}},
    .tuning_n = USUAL_SIDE,
    .class_of = class_of,
};
