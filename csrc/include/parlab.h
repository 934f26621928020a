/* parlab's public C interface, for a host or another C module: share arrays with Lua without a
 * copy, and add native workloads. It needs no library at link time. Include <lua.h> first to get
 * the functions. docs/embedding.md has an example. */
#ifndef PARLAB_H
#define PARLAB_H

#include <stddef.h>
#include <stdint.h>

#define PARLAB_VERSION "0.2.0"

/* An array is a full userdata with this metatable, and starts with a parlab_array. Its elements may
 * be read and written for as long as the Lua value is reachable. A view whose elements have gaps has
 * another metatable, and parlab_check_array refuses it. */
#define PARLAB_ARRAY_METATABLE "parlab.array"

/* The elements of every array that parlab allocates start at a multiple of this many bytes. */
#define PARLAB_ALIGNMENT 64

typedef enum { PARLAB_F64, PARLAB_F32, PARLAB_I64, PARLAB_I32, PARLAB_U8 } parlab_dtype;

typedef struct {
    void *data;     /* row-major, without padding */
    int64_t length; /* rows * cols */
    int64_t rows;   /* 1 for a vector */
    int64_t cols;
    int rank; /* 1 for a vector, 2 for a matrix */
    parlab_dtype dtype;
} parlab_array;

/* Iterations from `first` up to `end`, of the n from 0, that one worker is to do. */
typedef struct {
    void *context; /* the workload's */
    void *data;    /* what `prepare` filled in */
    int64_t n, first, end;
    int worker, p; /* `worker` counts from 0 */
    double sum;    /* starts at 0; the kernel returns the total of these */
} parlab_range;

/* A loop of n iterations that may run in any order. parlab splits, times and studies it. */
typedef struct {
    const char *name; /* up to 31 letters, digits and underscores */

    /* Called from several threads at once, so it must not use the Lua state. Returns NULL, or a
     * message that ends the run. The message must outlive the call. */
    const char *(*run)(parlab_range *range);

    /* The rest may be zero. */
    void *context;
    int64_t default_n;
    double flops, bytes; /* of each iteration, for the roofline */

    /* parlab allocates so many zeroed bytes for each iteration, and has `prepare` fill them outside
     * the timing, on the calling thread. It returns as `run` does. */
    size_t data_bytes;
    const char *(*prepare)(void *context, void *data, int64_t n);
} parlab_workload;

struct lua_State;

/* What the functions below call. A later release only adds to its end. */
typedef struct {
    size_t size;
    parlab_array *(*check_array)(struct lua_State *L, int index);
    parlab_array *(*push_array)(struct lua_State *L, const parlab_array *layout,
                                void (*release)(void *context), void *context);
    void (*detach)(struct lua_State *L, int index);
    void (*add_workload)(struct lua_State *L, const parlab_workload *workload, size_t size);
} parlab_api;

#define PARLAB_API_KEY "parlab.api" /* in the registry */

#ifdef __cplusplus
extern "C" {
#endif

/* Only in libparlab.a: puts all of parlab in package.preload. */
void parlab_preload(struct lua_State *L);

#ifdef __cplusplus
}
#endif

#endif

/* Like those of Lua's own API, these raise a Lua error for misuse, or when memory runs out. */
#if defined(LUA_VERSION_NUM) && !defined(PARLAB_FUNCTIONS_H)
#define PARLAB_FUNCTIONS_H

/* Requires parlab.core if it is not loaded yet. */
static inline const parlab_api *parlab_open(lua_State *L) {
    if (lua_getfield(L, LUA_REGISTRYINDEX, PARLAB_API_KEY) == LUA_TNIL) {
        lua_getglobal(L, "require");
        lua_pushliteral(L, "parlab.core");
        lua_call(L, 1, 0);
        lua_pop(L, 1);
        lua_getfield(L, LUA_REGISTRYINDEX, PARLAB_API_KEY);
    }
    const parlab_api *api = (const parlab_api *)lua_touserdata(L, -1);
    lua_pop(L, 1);
    if (api == NULL || api->size < sizeof *api) {
        lua_pushliteral(L, "this program needs parlab " PARLAB_VERSION " or later");
        lua_error(L);
    }
    return api;
}

/* The layout of a vector or a matrix at `data`. With NULL, parlab allocates it, zeroed. */
static inline parlab_array parlab_vector(void *data, parlab_dtype dtype, int64_t length) {
    parlab_array layout = {data, length, 1, length, 1, dtype};
    return layout;
}

static inline parlab_array parlab_matrix(void *data, parlab_dtype dtype, int64_t rows,
                                         int64_t cols) {
    parlab_array layout = {data, (int64_t)((uint64_t)rows * (uint64_t)cols), rows, cols, 2, dtype};
    return layout;
}

/* The array at a stack index. */
static inline parlab_array *parlab_check_array(lua_State *L, int index) {
    return parlab_open(L)->check_array(L, index);
}

/* Pushes an array. Your own buffer is not copied, and must last until the array is collected or
 * detached. `release`, unless it is NULL, is called once at that point; never after an error. */
static inline parlab_array *parlab_push_array(lua_State *L, parlab_array layout,
                                              void (*release)(void *context), void *context) {
    return parlab_open(L)->push_array(L, &layout, release, context);
}

/* Takes your buffer back from an array, which is then empty with its views. No call may use them. */
static inline void parlab_detach(lua_State *L, int index) {
    parlab_open(L)->detach(L, index);
}

/* Copies the description, and makes it a kernel of this state: for pl.kernels, pl.measure and the
 * tasks of graphs. */
static inline void parlab_add_workload(lua_State *L, const parlab_workload *workload) {
    parlab_open(L)->add_workload(L, workload, sizeof *workload);
}

#endif
