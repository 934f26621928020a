/* The peers of spec/bench/run.lua, as a Lua module that works on parlab's arrays. */
#include <string.h>

#include <cblas.h>
#include <lauxlib.h>

#include "base/vector.h"
#include "parlab.h"
#include "peers_cxx.h"

__attribute__((visibility("default"))) int luaopen_peers(lua_State *L);

static const parlab_array *check_array(lua_State *L, int index) {
    return luaL_checkudata(L, index, PARLAB_ARRAY_METATABLE);
}

void dpotrf_(const char *triangle, const int *n, double *a, const int *stride, int *info);

/* cholesky(a, p). LAPACK goes by columns, so its lower triangle is our upper one. */
static int cholesky(lua_State *L) {
    const parlab_array *a = check_array(L, 1);
    int n = (int)a->rows, info;
    openblas_set_num_threads((int)luaL_checkinteger(L, 2));
    dpotrf_("L", &n, a->data, &n, &info);
    return info == 0 ? 0 : luaL_error(L, "dpotrf failed with %d", info);
}

/* wavefront(n, p) */
static int wavefront(lua_State *L) {
    peer_tbb_wavefront((int)luaL_checkinteger(L, 1), (int)luaL_checkinteger(L, 2));
    return 0;
}

static int openblas(lua_State *L) {
    lua_pushstring(L, openblas_get_config());
    return 1;
}

/* sum(a, p), for f64 */
static int sum(lua_State *L) {
    const parlab_array *a = check_array(L, 1);
    const double *values = a->data;
    double total = 0;
#pragma omp parallel for reduction(+ : total) num_threads((int)luaL_checkinteger(L, 2))
    for (int64_t i = 0; i < a->length; i++)
        total += values[i];
    lua_pushnumber(L, total);
    return 1;
}

/* touch(a, p) loads one f64 of each cache line and adds nothing: the memory's own pace. */
static int touch(lua_State *L) {
    enum { STREAMS = 4, LINE = 8 };
    const parlab_array *a = check_array(L, 1);
    const volatile double *values = a->data;
    int64_t stream_length = (a->length / STREAMS / LINE - 1) * LINE;
#pragma omp parallel for num_threads((int)luaL_checkinteger(L, 2))
    for (int64_t i = 0; i < stream_length; i += LINE)
        for (int64_t stream = 0; stream < STREAMS; stream++)
            (void)values[stream * stream_length + i];
    return 0;
}

static inline float box(const float *above, const float *here, const float *below, int64_t left,
                        int64_t col, int64_t right) {
    return (above[left] + above[col] + above[right] + here[left] + here[col] + here[right] +
            below[left] + below[col] + below[right]) *
           (1.0F / 9);
}

static inline float cross(const float *above, const float *here, const float *below, int64_t left,
                          int64_t col, int64_t right) {
    return (above[col] + below[col] + here[left] + here[right]) * 0.25F;
}

static inline uint8_t conway(const uint8_t *above, const uint8_t *here, const uint8_t *below,
                             int64_t left, int64_t col, int64_t right) {
    uint8_t alive = above[left] + above[col] + above[right] + here[left] + here[right] +
                    below[left] + below[col] + below[right];
    return (alive | here[col]) == 3;
}

/* name(a, out, spare, steps, p), for square matrices with a clamped boundary. The edges are peeled
 * off, so that the compiler vectorises the inner loop. */
#define STENCIL(name, T, rule)                                                                     \
    static void name##_step(const T *restrict from, T to[restrict], int64_t n, int p) {            \
        _Pragma("omp parallel for num_threads(p)") for (int64_t row = 0; row < n; row++) {         \
            const T *here = from + row * n;                                                        \
            const T *above = row > 0 ? here - n : here, *below = row < n - 1 ? here + n : here;    \
            const int64_t width = n;                                                               \
            __typeof__(T) *restrict line = to + row * n;                                           \
            line[0] = rule(above, here, below, 0, 0, 1);                                           \
            for (int64_t col = 1; col < width - 1; col++)                                          \
                line[col] = rule(above, here, below, col - 1, col, col + 1);                       \
            line[width - 1] = rule(above, here, below, width - 2, width - 1, width - 1);           \
        }                                                                                          \
    }                                                                                              \
    static int name(lua_State *L) {                                                                \
        const parlab_array *a = check_array(L, 1);                                                 \
        const void *from = a->data;                                                                \
        void *buffers[] = {check_array(L, 3)->data, check_array(L, 2)->data};                      \
        for (lua_Integer left = luaL_checkinteger(L, 4); left > 0; left--) {                       \
            name##_step(from, buffers[left % 2], a->rows, (int)luaL_checkinteger(L, 5));           \
            from = buffers[left % 2];                                                              \
        }                                                                                          \
        return 0;                                                                                  \
    }
STENCIL(blur, float, box)
STENCIL(jacobi, float, cross)
STENCIL(life, uint8_t, conway)

/* copy(from, to) */
static int copy(lua_State *L) {
    const parlab_array *from = check_array(L, 1); /* of f64 or i64 */
    memcpy(check_array(L, 2)->data, from->data, (size_t)from->length * sizeof(double));
    return 0;
}

/* floyd_warshall(d, out, p), for f64 */
static int floyd_warshall(lua_State *L) {
    copy(L);
    int64_t n = check_array(L, 2)->rows;
    double *d = check_array(L, 2)->data;
    for (int64_t k = 0; k < n; k++) {
#pragma omp parallel for num_threads((int)luaL_checkinteger(L, 3))
        for (int64_t i = 0; i < n; i++) {
            double to_k = d[i * n + k], *row = d + i * n;
            for (int64_t j = 0, end = i == k ? 0 : n; j < end; j++)
                row[j] = to_k + d[k * n + j] < row[j] ? to_k + d[k * n + j] : row[j];
        }
    }
    return 0;
}

/* scan(a, out, p), for f64 */
static int scan(lua_State *L) {
    const parlab_array *a = check_array(L, 1);
    peer_tbb_scan(a->data, check_array(L, 2)->data, a->length, (int)luaL_checkinteger(L, 3));
    return 0;
}

/* sort(a, p) */
static int sort(lua_State *L) {
    peer_sort(check_array(L, 1), (int)luaL_checkinteger(L, 2));
    return 0;
}

/* empty_team(p) */
static int empty_team(lua_State *L) {
#pragma omp parallel num_threads((int)luaL_checkinteger(L, 1))
    __asm__ volatile(""); /* or the compiler drops the region */
    return 0;
}

/* barriers(count, p) */
static int barriers(lua_State *L) {
    lua_Integer count = luaL_checkinteger(L, 1);
#pragma omp parallel num_threads((int)luaL_checkinteger(L, 2))
    for (lua_Integer i = 0; i < count; i++) {
#pragma omp barrier
    }
    return 0;
}

/* Of each three additions, so many are multiply-adds: some cores have other units for those. */
PL_ALWAYS_INLINE void add_and_compare(int64_t pairs, int fused) {
    enum { CHAINS = 12 };
    vector_double least[CHAINS], x = {0}, one = x + 1;
    __asm__("" : "+v"(one));
    PL_UNROLLED
    for (int i = 0; i < CHAINS; i++)
        least[i] = one * i;
    for (; pairs > 0; pairs -= CHAINS * PL_LANES(double)) {
        PL_UNROLLED
        for (int i = 0; i < CHAINS; i++) {
            __asm__ volatile("" : "+v"(x));
            least[i] = pl_least_double(least[i], i % 3 < fused ? x * one + one : x + one);
        }
    }
    PL_UNROLLED
    for (int i = 0; i < CHAINS; i++)
        __asm__ volatile("" ::"v"(least[i]));
}

/* add_and_min(pairs, fused, p) does Floyd-Warshall's arithmetic in registers. */
static int add_and_min(lua_State *L) {
    int64_t pairs = luaL_checkinteger(L, 1), fused = luaL_checkinteger(L, 2);
    int p = (int)luaL_checkinteger(L, 3);
#pragma omp parallel num_threads(p)
    if (fused == 0)
        add_and_compare(pairs / p, 0);
    else if (fused < 3)
        add_and_compare(pairs / p, 2);
    else
        add_and_compare(pairs / p, 3);
    return 0;
}

int luaopen_peers(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"openblas", openblas},
        {"cholesky", cholesky},
        {"wavefront", wavefront},
        {"sum", sum},
        {"blur", blur},
        {"touch", touch},
        {"jacobi", jacobi},
        {"life", life},
        {"copy", copy},
        {"floyd_warshall", floyd_warshall},
        {"scan", scan},
        {"sort", sort},
        {"empty_team", empty_team},
        {"barriers", barriers},
        {"add_and_min", add_and_min},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}
