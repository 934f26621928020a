/* The test host's kernels with arguments. Built as a C module, it adds axpy. */
#include <math.h>
#include <string.h>

#include "host.h"
#include "parlab.h"

static const char *axpy(parlab_part *part) {
    double *y = part->args[0].data, a = part->args[2].f64;
    const double *x = part->args[1].data;
    for (int64_t i = part->first; i < part->end; i++)
        y[i] += a * x[i];
    return a == 13 ? "thirteen is unlucky" : NULL;
}

static const char *neighbours(parlab_part *part) {
    int32_t *v = part->args[0].data;
    const int32_t *u = part->args[1].data;
    int64_t cols = part->sizes[1];
    for (int64_t i = part->first; i < part->end; i++)
        for (int64_t at = i * cols + part->first_j; at < i * cols + part->end_j; at++)
            v[at] += u[at - cols] + u[at + cols] + u[at - 1] + u[at + 1];
    return NULL;
}

static const char *largest_row(parlab_part *part) {
    const float *m = part->args[0].data;
    for (int64_t i = part->first; i < part->end; i++) {
        double sum = 0;
        for (int64_t j = 0; j < part->sizes[1]; j++)
            sum += m[i * part->sizes[1] + j];
        part->result = fmax(part->result, sum);
    }
    return NULL;
}

static void count_row(const parlab_part *whole, double *flops, double *bytes) {
    *flops = (double)whole->sizes[1];
    *bytes = *flops * sizeof(float);
}

static const char *scalars(parlab_part *part) {
    const parlab_argument *args = part->args;
    double each = args[0].f64 + args[1].f32 + (double)args[2].i64 + args[3].i32 + args[4].u8;
    part->result = (double)(part->end - part->first) * each * *(const int *)part->context;
    return part->worker < part->p ? NULL : "no such worker";
}

static int twice = 2;

static const parlab_kernel kernels[] = {
    {"axpy", "double y[n], const double x[n], double a", axpy, .default_n = 1000, .flops = 2,
     .bytes = 24},
    {"neighbours", "int v[rows][cols], const int u[rows][cols]", neighbours, .uses_j = 1,
     .margin = 1},
    {"largest_row", "const float m[rows][cols]", largest_row, .reduce = PARLAB_MAX,
     .count = count_row},
    {"scalars", "double a, float b, long c, int d, uint8_t e", scalars, .context = &twice,
     .reduce = PARLAB_SUM},
};

int add_kernel(lua_State *L) {
    parlab_kernel kernel = {.name = luaL_checkstring(L, 1)};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(kernels[i].name, kernel.name) == 0)
            kernel = kernels[i];
    kernel.args = luaL_optstring(L, 2, kernel.args);
    int top = lua_gettop(L);
    parlab_add_kernel(L, &kernel);
    return lua_gettop(L) == top ? 0 : luaL_error(L, "the stack has changed");
}

int luaopen_axpy(lua_State *L) {
    parlab_add_kernel(L, &kernels[0]);
    return 0;
}
