/* A C program that embeds Lua, lends parlab a buffer, and has its own loops studied.
 *
 *     cc host.c $(pkg-config --cflags --libs parlab) -lm
 *
 * Unless PREFIX is /usr/local, run it with LUA_PATH_5_4 and LUA_CPATH_5_4 set to find parlab.
 * With -DSTATIC_PARLAB, libparlab.a and -lhwloc -pthread, it needs no file of parlab's to run. */
#include <math.h>
#include <stdio.h>

#include <lauxlib.h>
#include <lualib.h>

#include <parlab.h>

enum { READINGS = 1000 };

/* The workload: the midpoint rule for the area of a quarter circle. */
static const char *integrate(parlab_range *range) {
    double sum = 0, step = 1.0 / (double)range->n;
    for (int64_t i = range->first; i < range->end; i++) {
        double x = ((double)i + 0.5) * step;
        sum += sqrt(1 - x * x) * step;
    }
    range->sum = sum;
    return NULL;
}

/* A kernel with arguments: it multiplies a vector by a number. */
static const char *multiply(parlab_part *part) {
    double *x = part->args[0].data, factor = part->args[1].f64;
    for (int64_t i = part->first; i < part->end; i++)
        x[i] *= factor;
    return NULL;
}

static const char script[] = "local pl, readings = require 'parlab', ...\n"
                             "print(('pi is %.6f'):format(4 * pl.kernels.circle(1e6)))\n"
                             "print(pl.measure { kernel = 'circle', p = { 1, 2 }, budget = 1 })\n"
                             "pl.kernels.multiply(readings, 4)\n"
                             "pl.parallel.loop(#readings, function(first, last)\n"
                             "  for i = first, last do readings[i] = readings[i] / 2 end\n"
                             "end)\n"
                             "return pl.kernels.scan(readings)";

/* parlab's functions raise Lua errors, so they are called in protected mode. */
static int run(lua_State *L) {
    static double readings[READINGS];
    for (int i = 0; i < READINGS; i++)
        readings[i] = i + 1;
    luaL_openlibs(L);
#ifdef STATIC_PARLAB
    parlab_preload(L);
#endif
    parlab_add_workload(
        L,
        &(parlab_workload){.name = "circle", .run = integrate, .default_n = 2000000, .flops = 7});
    parlab_add_kernel(L, &(parlab_kernel){.name = "multiply",
                                          .args = "double x[n], double factor",
                                          .run = multiply});
    if (luaL_loadstring(L, script) != LUA_OK)
        return lua_error(L);
    parlab_push_array(L, parlab_vector(readings, PARLAB_F64, READINGS), NULL, NULL);
    lua_call(L, 1, 1);
    const parlab_array *sums = parlab_check_array(L, -1);
    printf("The last reading is now %g, and they add up to %.0f.\n", readings[READINGS - 1],
           ((const double *)sums->data)[sums->length - 1]);
    return 0;
}

int main(void) {
    lua_State *L = luaL_newstate();
    if (L == NULL)
        return 1;
    lua_pushcfunction(L, run);
    int failed = lua_pcall(L, 0, 0, 0) != LUA_OK;
    if (failed)
        (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failed;
}
