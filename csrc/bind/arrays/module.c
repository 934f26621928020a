/* Making arrays: pl.array, pl.zeros and pl.random. */
#include <string.h>

#include "base/clock.h"
#include "base/random.h"
#include "bind/arrays/parts.h"
#include "bind/modules.h"

static parlab_dtype check_dtype(pl_args args, int index) {
    if (lua_isnoneornil(args.L, index))
        return PARLAB_F64;
    return (parlab_dtype)pl_check_choice(args, index, "dtype", pl_dtype_names);
}

/* The length of the table at the positive `index`, which may hold nothing but a list. */
static int64_t list_length(pl_args args, int index, const char *name) {
    lua_State *L = args.L;
    lua_Integer length = (lua_Integer)lua_rawlen(L, index), entries = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1), entries++)
        if (!lua_isinteger(L, -2) || lua_tointeger(L, -2) < 1 || lua_tointeger(L, -2) > length)
            pl_raise(args, "%s must be a list without holes, but it has the key %s", name,
                     pl_push_description(L, -2));
    for (lua_Integer i = 1; entries < length && i <= length; i++, lua_pop(L, 1))
        if (lua_rawgeti(L, index, i) == LUA_TNIL)
            pl_raise(args, "%s must be a list without holes, but its item %I is nil", name, i);
    return length;
}

parlab_array pl_check_shape(pl_args args, int index, parlab_dtype dtype) {
    lua_State *L = args.L;
    if (lua_type(L, index) == LUA_TNUMBER)
        return pl_vector_layout(dtype,
                                (int64_t)pl_check_number(args, index, "shape", PL_COUNT_FROM_0));
    if (!lua_istable(L, index))
        pl_raise_expected(args, index, "shape", "n or {rows, cols}");
    int64_t rank = list_length(args, index, "shape");
    if (rank != 1 && rank != 2)
        pl_raise(args, "shape must be n or {rows, cols}, got a list of %I", (lua_Integer)rank);
    lua_rawgeti(L, index, 1);
    lua_rawgeti(L, index, 2);
    int64_t first = (int64_t)pl_check_number(args, -2, rank == 1 ? "n" : "rows", PL_COUNT_FROM_0);
    if (rank == 1)
        return pl_vector_layout(dtype, first);
    return pl_matrix_layout(dtype, first,
                            (int64_t)pl_check_number(args, -1, "cols", PL_COUNT_FROM_0));
}

parlab_array pl_check_layout(pl_args args) {
    return pl_check_shape(args, 1, check_dtype(args, 2));
}

/* One walk both copies the values and finds any other key. */
static void read_row(pl_args args, int list, const char *values, parlab_array *array, int64_t row) {
    lua_State *L = args.L;
    int64_t entries = 0;
    for (lua_pushnil(L); lua_next(L, list); lua_pop(L, 1), entries++) {
        lua_Integer col = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
        if (col < 1 || col > array->cols) {
            entries = -1;
            break;
        }
        if (!pl_store_element(L, -1, array, row * array->cols + col - 1)) {
            const char *name = array->rank == 1 ? lua_pushfstring(L, "%s[%I]", values, col)
                                                : lua_pushfstring(L, "%s[%I][%I]", values,
                                                                  (lua_Integer)row + 1, col);
            pl_raise_element(args, -2, name, array->dtype);
        }
    }
    if (entries != array->cols)
        list_length(args, list, array->rank == 1 ? values : "each row"); /* says what is wrong */
}

static void read_matrix(pl_args args, int list, const char *values, parlab_array *array) {
    lua_State *L = args.L;
    for (lua_Integer row = 1; row <= array->rows; row++) {
        if (lua_rawgeti(L, list, row) != LUA_TTABLE)
            pl_raise_expected(args, -2, lua_pushfstring(L, "row %I", row), "a list of numbers");
        if ((int64_t)lua_rawlen(L, -1) != array->cols)
            pl_raise(args, "row %I has %I values, but row 1 has %I", row,
                     (lua_Integer)list_length(args, lua_gettop(L), "each row"),
                     (lua_Integer)array->cols);
        read_row(args, lua_gettop(L), values, array, row - 1);
        lua_pop(L, 1);
    }
}

parlab_array *pl_push_from_table(pl_args args, int index, const char *name, parlab_dtype dtype) {
    lua_State *L = args.L;
    if (!lua_istable(L, index))
        pl_raise_expected(args, index, name, "a list of numbers or of rows");
    parlab_array *array;
    if (lua_rawgeti(L, index, 1) == LUA_TTABLE) {
        int64_t count = list_length(args, index, name), cols = (int64_t)lua_rawlen(L, -1);
        array = pl_push_array(args, pl_matrix_layout(dtype, count, cols));
        read_matrix(args, index, name, array);
    } else {
        array = pl_push_array(args, pl_vector_layout(dtype, (int64_t)lua_rawlen(L, index)));
        read_row(args, index, name, array, 0);
    }
    return array;
}

static void push_from_string(pl_args args, parlab_dtype dtype) {
    size_t bytes, size = pl_dtype_size(dtype);
    const char *text = lua_tolstring(args.L, 1, &bytes);
    if (bytes % size != 0)
        pl_raise(args, "a string of %I bytes is no whole number of %s, which takes %I",
                 (lua_Integer)bytes, pl_dtype_names[dtype], (lua_Integer)size);
    memcpy(pl_push_array(args, pl_vector_layout(dtype, (int64_t)(bytes / size)))->data, text,
           bytes);
}

static int from_values(lua_State *L) {
    pl_args args = {L, "pl.array"};
    if (lua_type(L, 1) == LUA_TSTRING)
        push_from_string(args, lua_isnoneornil(L, 2) ? PARLAB_U8 : check_dtype(args, 2));
    else
        pl_push_from_table(args, 1, "values", check_dtype(args, 2));
    return 1;
}

/* array_for(values, fn, name) */
static int array_for(lua_State *L) {
    pl_push_from_table((pl_args){L, luaL_checkstring(L, 2)}, 1, luaL_checkstring(L, 3), PARLAB_F64);
    return 1;
}

static int push_zeros(pl_args args, parlab_dtype dtype) {
    parlab_array *array = pl_push_array(args, pl_check_shape(args, 1, dtype));
    memset(array->data, 0, pl_array_bytes(array));
    return 1;
}

static int zeros(lua_State *L) {
    pl_args args = {L, "pl.zeros"};
    return push_zeros(args, check_dtype(args, 2));
}

/* zeros_for(shape, fn) */
static int zeros_for(lua_State *L) {
    return push_zeros((pl_args){L, luaL_checkstring(L, 2)}, PARLAB_F64);
}

/* Without a seed each call gives other numbers: the upvalue is the seed that was used last. */
static uint64_t check_seed(pl_args args, int index) {
    lua_State *L = args.L;
    if (lua_isnoneornil(L, index)) {
        uint64_t *last = lua_touserdata(L, lua_upvalueindex(1));
        return ++*last;
    }
    return (uint64_t)pl_check_integer(args, index, "seed", INT64_MIN, INT64_MAX);
}

static int random_array(lua_State *L) {
    pl_args args = {L, "pl.random"};
    uint64_t seed = check_seed(args, 3);
    pl_array_fill_random(pl_push_array(args, pl_check_layout(args)), seed);
    return 1;
}

/* set_bytes(array, string, position) */
static int set_bytes(lua_State *L) {
    pl_args args = {L, "set_bytes"};
    const parlab_array *array = pl_check_array(args, 1, "array");
    size_t length;
    const char *bytes = luaL_checklstring(L, 2, &length);
    int64_t last = (int64_t)length - (int64_t)pl_array_bytes(array) + 1;
    memcpy(array->data, bytes + pl_check_integer(args, 3, "position", 1, last) - 1,
           pl_array_bytes(array));
    return 0;
}

/* list_length(fn, name, table) */
static int check_list(lua_State *L) {
    luaL_checktype(L, 3, LUA_TTABLE);
    lua_pushinteger(L,
                    list_length((pl_args){L, luaL_checkstring(L, 1)}, 3, luaL_checkstring(L, 2)));
    return 1;
}

void pl_open_arrays(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"array", from_values},   {"range", pl_range_array}, {"zeros", zeros},
        {"random", random_array}, {"set_bytes", set_bytes},  {"list_length", check_list},
        {"array_for", array_for}, {"zeros_for", zeros_for},  {NULL, NULL},
    };
    pl_register_array_type(L);
    lua_pushcfunction(L, pl_print_array);
    pl_set_array_metamethod(L, "__tostring");
    pl_add_arithmetic(L);
    luaL_newlibtable(L, functions);
    uint64_t *last_seed = lua_newuserdatauv(L, sizeof *last_seed, 0);
    *last_seed = pl_random_bits((uintptr_t)last_seed, (uint64_t)(pl_clock() * 1e9));
    luaL_setfuncs(L, functions, 1);
    pl_push_array_methods(L);
    luaL_setfuncs(L, pl_element_methods, 0);
    luaL_setfuncs(L, pl_view_methods, 0);
    lua_setfield(L, -2, "methods");
}
