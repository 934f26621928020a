/* parlab's public C interface, for a host or another C module: share arrays with Lua without a
 * copy, and add loops of your own as kernels. It needs no library at link time. Include <lua.h>
 * first to get the functions. docs/embedding.md has an example. */
#ifndef PARLAB_H
#define PARLAB_H

#include <stddef.h>
#include <stdint.h>

#define PARLAB_VERSION "0.2.0"

/* An array is a full userdata with this metatable, and starts with a parlab_array. Its elements may
 * be read and written for as long as the Lua value is reachable. A view whose elements have gaps
 * has another metatable, and parlab_check_array refuses it. */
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

/* An argument of a parlab_kernel. Its type in `args` says which member holds it. */
typedef union {
    void *data; /* an array's elements: row-major, without padding */
    double f64;
    float f32;
    int64_t i64;
    int32_t i32;
    uint8_t u8;
} parlab_argument;

/* A part of a call that one worker is to do. Indices count from 0, and ends are past the last. */
typedef struct {
    void *context;               /* the kernel's */
    const parlab_argument *args; /* in the order of the kernel's `args` */
    const int64_t *sizes;        /* those named in its brackets, in the order of first mention */
    int64_t first, end;          /* of i: the elements of the first array, or its rows */
    int64_t first_j, end_j;      /* of j, its columns; 0 and 1 unless the kernel `uses_j` */
    int worker, p;               /* `worker` counts from 0 */
    double result;               /* of this part; it starts as the result of no iterations */
} parlab_part;

typedef enum { PARLAB_NO_REDUCTION, PARLAB_SUM, PARLAB_MIN, PARLAB_MAX } parlab_reduction;

/* A workload that takes arrays and numbers, as one from pl.kernel does. */
typedef struct {
    const char *name; /* up to 31 letters, digits and underscores */
    const char *args; /* as for pl.kernel, such as "double y[n], const double x[n], double a" */

    /* Called from several threads at once, so it must not use the Lua state. Returns NULL, or a
     * message that ends the run. The message must outlive the call. */
    const char *(*run)(parlab_part *part);

    /* The rest may be zero. */
    void *context;
    parlab_reduction reduce; /* how the parts' results are joined */
    int uses_j;              /* an iteration is a cell of the first array, and not a row */
    int64_t margin;          /* the indices stay at least so far from that array's edges */
    int64_t default_n;
    double flops, bytes; /* of each iteration, for the roofline */

    /* Sets those two where they depend on the arguments. It gets the whole call as one part. */
    void (*count)(const parlab_part *whole, double *flops, double *bytes);
} parlab_kernel;

struct lua_State;

/* What the functions below call. A later release only adds to its end. */
typedef struct {
    size_t size;
    parlab_array *(*check_array)(struct lua_State *L, int index);
    parlab_array *(*push_array)(struct lua_State *L, const parlab_array *layout,
                                void (*release)(void *context), void *context);
    void (*detach)(struct lua_State *L, int index);
    void (*add_workload)(struct lua_State *L, const parlab_workload *workload, size_t size);
    /* It pops the function that reads `args`. */
    void (*add_kernel)(struct lua_State *L, const parlab_kernel *kernel, size_t size);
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

/* Takes your buffer back from an array, which is then empty, as are its views. No call may be
 * using them. */
static inline void parlab_detach(lua_State *L, int index) {
    parlab_open(L)->detach(L, index);
}

/* Copies the description, and makes it a kernel of this state: for pl.kernels, pl.measure and the
 * tasks of graphs. */
static inline void parlab_add_workload(lua_State *L, const parlab_workload *workload) {
    parlab_open(L)->add_workload(L, workload, sizeof *workload);
}

/* Likewise for a workload with arguments. */
static inline void parlab_add_kernel(lua_State *L, const parlab_kernel *kernel) {
    const parlab_api *api = parlab_open(L);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "parlab.kernel.host_args");
    lua_call(L, 1, 1);
    api->add_kernel(L, kernel, sizeof *kernel);
}

#endif
