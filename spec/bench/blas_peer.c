/* Any BLAS as a peer of spec/bench/matmul.lua. They all export the same names, so each is loaded
 * apart, while the program runs. */
#include <dlfcn.h>

#include <lauxlib.h>

#include "parlab.h"

__attribute__((visibility("default"))) int luaopen_blas_peer(lua_State *L);

enum { ROW_MAJOR = 101, PLAIN = 111, TRANSPOSED = 112 };

#define DECLARE(T, gemm, gemv)                                                                     \
    void (*(gemm))(int, int, int, int, int, int, T, const T *, int, const T *, int, T, void *,     \
                   int);                                                                           \
    void (*(gemv))(int, int, int, int, T, const T *, int, const T *, int, T, void *, int)

typedef struct {
    DECLARE(double, dgemm, dgemv);
    DECLARE(float, sgemm, sgemv);
    void (*set_threads)(int64_t);
} library;

/* multiply(a, b, out, form). The form says which operands hold their transposes: 1 for a, 2 for b.
 * Nothing is checked, so that a call costs the peer as little as it can. */
static int multiply(lua_State *L) {
    const library *blas = lua_touserdata(L, lua_upvalueindex(1));
    const parlab_array *a = lua_touserdata(L, 1), *b = lua_touserdata(L, 2),
                       *c = lua_touserdata(L, 3);
    if (c->rank == 1) {
        const parlab_array *matrix = a->rank == 2 ? a : b, *x = a->rank == 2 ? b : a;
        int way = matrix == a ? PLAIN : TRANSPOSED, m = (int)matrix->rows, n = (int)matrix->cols;
        if (c->dtype == PARLAB_F64)
            blas->dgemv(ROW_MAJOR, way, m, n, 1, matrix->data, n, x->data, 1, 0, c->data, 1);
        else
            blas->sgemv(ROW_MAJOR, way, m, n, 1, matrix->data, n, x->data, 1, 0, c->data, 1);
        return 0;
    }
    lua_Integer form = lua_tointeger(L, 4);
    int left = form & 1 ? TRANSPOSED : PLAIN, right = form & 2 ? TRANSPOSED : PLAIN;
    int m = (int)c->rows, n = (int)c->cols, k = (int)(form & 1 ? a->rows : a->cols);
    if (c->dtype == PARLAB_F64)
        blas->dgemm(ROW_MAJOR, left, right, m, n, k, 1, a->data, (int)a->cols, b->data,
                    (int)b->cols, 0, c->data, n);
    else
        blas->sgemm(ROW_MAJOR, left, right, m, n, k, 1, a->data, (int)a->cols, b->data,
                    (int)b->cols, 0, c->data, n);
    return 0;
}

static int set_threads(lua_State *L) {
    const library *blas = lua_touserdata(L, lua_upvalueindex(1));
    blas->set_threads(luaL_checkinteger(L, 1));
    return 0;
}

static void *find(lua_State *L, void *handle, const char *name) {
    void *address = dlsym(handle, name);
    if (address == NULL)
        luaL_error(L, "%s", dlerror());
    return address;
}

/* open(file, the name of its function that sets the threads) gives multiply and set_threads, or
 * nothing if there is no such library. */
static int open_library(lua_State *L) {
    const char *setter = luaL_checkstring(L, 2);
    void *handle = dlopen(luaL_checkstring(L, 1), RTLD_NOW | RTLD_LOCAL);
    if (handle == NULL)
        return 0;
    library *blas = lua_newuserdatauv(L, sizeof *blas, 0);
    *blas = (library){find(L, handle, "cblas_dgemm"), find(L, handle, "cblas_dgemv"),
                      find(L, handle, "cblas_sgemm"), find(L, handle, "cblas_sgemv"),
                      find(L, handle, setter)};
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, multiply, 1);
    lua_insert(L, -2);
    lua_pushcclosure(L, set_threads, 1);
    return 2;
}

int luaopen_blas_peer(lua_State *L) {
    static const luaL_Reg functions[] = {{"open", open_library}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
