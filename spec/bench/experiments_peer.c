/* The loops of the five experiments in examples/, in C with OpenMP, on two threads. */
#include <math.h>

#include <lauxlib.h>

#include "parlab.h"

__attribute__((visibility("default"))) int luaopen_experiments_peer(lua_State *L);

static const parlab_array *array(lua_State *L, int index) {
    return luaL_checkudata(L, index, PARLAB_ARRAY_METATABLE);
}

/* heat(v, u, alpha) */
static int heat(lua_State *L) {
    double *restrict v = array(L, 1)->data, alpha = luaL_checknumber(L, 3);
    const double *restrict u = array(L, 2)->data;
    int64_t rows = array(L, 1)->rows, cols = array(L, 1)->cols;
#pragma omp parallel for num_threads(2) firstprivate(u, v, alpha, cols)
    for (int64_t i = 1; i < rows - 1; i++) {
        for (int64_t at = i * cols + 1; at < (i + 1) * cols - 1; at++) {
            double around = u[at - cols] + u[at + cols] + u[at - 1] + u[at + 1];
            v[at] = u[at] + alpha * (around - 4 * u[at]);
        }
    }
    return 0;
}

/* distance(x, y) */
static int distance(lua_State *L) {
    const double *x = array(L, 1)->data, *y = array(L, 2)->data;
    int64_t n = array(L, 1)->length;
    double result = 0;
#pragma omp parallel for num_threads(2) reduction(+ : result)
    for (int64_t i = 0; i < n; i++)
        result += (x[i] - y[i]) * (x[i] - y[i]);
    lua_pushnumber(L, result);
    return 1;
}

/* product(y, start, column, value, x) */
static int product(lua_State *L) {
    double *restrict y = array(L, 1)->data;
    const int64_t *start = array(L, 2)->data, n = array(L, 1)->length;
    const int32_t *column = array(L, 3)->data;
    const double *value = array(L, 4)->data, *x = array(L, 5)->data;
#pragma omp parallel for num_threads(2) firstprivate(y, start, column, value, x)
    for (int64_t i = 0; i < n; i++) {
        double sum = 0;
        for (int64_t k = start[i]; k < start[i + 1]; k++)
            sum += value[k] * x[column[k]];
        y[i] = sum;
    }
    return 0;
}

/* lcs_in_tiles(t, a, b), in one piece as a user would write it. */
/* NOLINTNEXTLINE(readability-function-cognitive-complexity) */
static int lcs_in_tiles(lua_State *L) {
    enum { T = 128 };
    int32_t *restrict t = array(L, 1)->data;
    const uint8_t *a = array(L, 2)->data, *b = array(L, 3)->data;
    int64_t n = array(L, 2)->length, m = array(L, 3)->length;
    int64_t down = (n + T - 1) / T, across = (m + T - 1) / T;
    for (int64_t d = 0; d <= down + across - 2; d++) {
        int64_t first = d < across ? 0 : d - across + 1, last = d < down ? d : down - 1;
#pragma omp parallel for num_threads(2) firstprivate(t, a, b, d, n, m)
        for (int64_t i = first; i <= last; i++) {
            int64_t bottom = (i + 1) * T < n ? (i + 1) * T : n;
            int64_t right = (d - i + 1) * T < m ? (d - i + 1) * T : m;
            for (int64_t r = i * T; r < bottom; r++) {
                int32_t *above = t + r * (m + 1), *row = above + m + 1;
                for (int64_t c = (d - i) * T; c < right; c++)
                    row[c + 1] = a[r] == b[c]            ? above[c] + 1
                                 : above[c + 1] > row[c] ? above[c + 1]
                                                         : row[c];
            }
        }
    }
    return 0;
}

/* lcs_in_cells(t, a, b) is the whole wavefront, with no Lua between its diagonals. */
static int lcs_in_cells(lua_State *L) {
    int32_t *restrict t = array(L, 1)->data;
    const uint8_t *a = array(L, 2)->data, *b = array(L, 3)->data;
    int64_t n = array(L, 2)->length, m = array(L, 3)->length;
    for (int64_t d = 2; d <= n + m; d++) {
        int64_t first = d - m > 1 ? d - m : 1, last = d - 1 < n ? d - 1 : n;
#pragma omp parallel for num_threads(2) firstprivate(t, a, b, d, m)
        for (int64_t i = first; i <= last; i++) {
            int64_t j = d - i, at = i * (m + 1) + j;
            int32_t up = t[at - m - 1], left = t[at - 1];
            t[at] = a[i - 1] == b[j - 1] ? t[at - m - 2] + 1 : up > left ? up : left;
        }
    }
    return 0;
}

/* assign(of, x, c) */
static int assign(lua_State *L) {
    int32_t *restrict of = array(L, 1)->data;
    const double *x = array(L, 2)->data, *c = array(L, 3)->data;
    int64_t n = array(L, 2)->rows, d = array(L, 2)->cols, k = array(L, 3)->rows;
    double result = 0;
#pragma omp parallel for num_threads(2) firstprivate(of, x, c, d, k) reduction(+ : result)
    for (int64_t i = 0; i < n; i++) {
        double least = INFINITY;
        int nearest = 0;
        for (int m = 0; m < k; m++) {
            double s = 0;
            for (int t = 0; t < d; t++)
                s += (x[i * d + t] - c[m * d + t]) * (x[i * d + t] - c[m * d + t]);
            if (s < least)
                least = s, nearest = m;
        }
        of[i] = nearest;
        result += least;
    }
    lua_pushnumber(L, result);
    return 1;
}

/* move(c, x, of) */
static int move(lua_State *L) {
    double *restrict c = array(L, 1)->data;
    const double *x = array(L, 2)->data;
    const int32_t *of = array(L, 3)->data;
    int64_t n = array(L, 2)->rows, d = array(L, 2)->cols, k = array(L, 1)->rows;
#pragma omp parallel for num_threads(2) firstprivate(of, x, c, n, d)
    for (int64_t i = 0; i < k; i++) {
        for (int64_t j = 0; j < d; j++) {
            double sum = 0, count = 0;
            for (int64_t r = 0; r < n; r++)
                if (of[r] == i)
                    sum += x[r * d + j], count++;
            if (count > 0)
                c[i * d + j] = sum / count;
        }
    }
    return 0;
}

int luaopen_experiments_peer(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"heat", heat},
        {"distance", distance},
        {"product", product},
        {"lcs_in_cells", lcs_in_cells},
        {"assign", assign},
        {"move", move},
        {"lcs_in_tiles", lcs_in_tiles},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}
