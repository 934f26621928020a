#include "lua/array.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/text.h"
#include "lua/results.h"

/* Its address is a key in the arrays' metatable, which is quicker to find than that by its name. */
static char array_key;

static parlab_array *test_array(lua_State *L, int index) {
    parlab_array *array = lua_touserdata(L, index);
    if (array == NULL || !lua_getmetatable(L, index))
        return NULL;
    bool has_key = lua_rawgetp(L, -1, &array_key) != LUA_TNIL;
    lua_pop(L, 2);
    /* A back end in a host that links parlab statically may have another key. */
    return has_key ? array : luaL_testudata(L, index, PARLAB_ARRAY_METATABLE);
}

parlab_array *pl_check_array(pl_args args, int index, const char *name) {
    parlab_array *array = test_array(args.L, index);
    if (array == NULL)
        pl_raise_expected(args, index, name, "an array (see pl.array)");
    return array;
}

parlab_array *pl_push_array(pl_args args, parlab_array layout) {
    double bytes = (double)layout.rows * (double)layout.cols * (double)pl_dtype_size(layout.dtype);
    parlab_array *array = pl_push_room(args, sizeof *array + PARLAB_ALIGNMENT + bytes, "the array");
    char *room = (char *)(array + 1);
    *array = layout;
    array->data = room + -(uintptr_t)room % PARLAB_ALIGNMENT;
    pl_memory_prefer_huge_pages(array->data, (size_t)bytes);
    luaL_setmetatable(args.L, PARLAB_ARRAY_METATABLE);
    return array;
}

parlab_array *pl_push_view(lua_State *L, parlab_array elements) {
    parlab_array *array = lua_newuserdatauv(L, sizeof *array, 1);
    *array = elements;
    luaL_setmetatable(L, PARLAB_ARRAY_METATABLE);
    return array;
}

void pl_detach_array(parlab_array *array) {
    *array =
        array->rank == 1 ? pl_vector_layout(array->dtype, 0) : pl_matrix_layout(array->dtype, 0, 0);
    array->data = array; /* memcpy wants an address, even for no bytes */
}

bool pl_store_element(lua_State *L, int index, parlab_array *array, int64_t at) {
    if (array->dtype == PARLAB_F64 && lua_type(L, index) == LUA_TNUMBER) {
        ((double *)array->data)[at] = lua_tonumber(L, index);
        return true;
    }
    if (lua_isinteger(L, index))
        return pl_array_set_integer(array, at, lua_tointeger(L, index));
    return lua_type(L, index) == LUA_TNUMBER &&
           pl_array_set_real(array, at, lua_tonumber(L, index));
}

void pl_raise_element(pl_args args, int index, const char *name, parlab_dtype dtype) {
    static const char *const expected[PL_DTYPE_COUNT] = {
        [PARLAB_F64] = "a number",
        [PARLAB_F32] = "a number that f32 can hold",
        [PARLAB_I64] = "a whole number that i64 can hold",
        [PARLAB_I32] = "a whole number that i32 can hold",
        [PARLAB_U8] = "a whole number from 0 to 255",
    };
    pl_raise_expected(args, index, name, expected[dtype]);
}

static inline void push_element(lua_State *L, const parlab_array *array, int64_t at) {
    if (array->dtype == PARLAB_F64)
        lua_pushnumber(L, ((const double *)array->data)[at]);
    else
        pl_push_scalar(L, array->dtype, pl_array_get(array, at));
}

/* Returns the position from 0. */
static int64_t check_position(pl_args args, int index, const char *name, int64_t count) {
    lua_Integer position =
        lua_type(args.L, index) == LUA_TNUMBER ? lua_tointeger(args.L, index) : 0;
    if (position >= 1 && position <= count)
        return position - 1;
    const char *given = pl_push_description(args.L, index);
    pl_raise(args, "%s %s is out of range: it must be a whole number from 1 to %I", name, given,
             (lua_Integer)count);
}

static parlab_array *check_self(pl_args args) {
    parlab_array *array = luaL_testudata(args.L, 1, PARLAB_ARRAY_METATABLE);
    if (array == NULL)
        pl_raise(args, "call it on an array, with a colon");
    return array;
}

static int64_t check_cell(pl_args args, const parlab_array *array) {
    if (array->rank != 2)
        pl_raise(args, "this is a vector: index it with a[i]");
    int64_t row = check_position(args, 2, "row", array->rows);
    return row * array->cols + check_position(args, 3, "column", array->cols);
}

static int get(lua_State *L) {
    pl_args args = {L, "array:get"};
    const parlab_array *array = check_self(args);
    push_element(L, array, check_cell(args, array));
    return 1;
}

static int set(lua_State *L) {
    pl_args args = {L, "array:set"};
    parlab_array *array = check_self(args);
    if (!pl_store_element(L, 4, array, check_cell(args, array)))
        pl_raise_element(args, 4, "the value", array->dtype);
    return 0;
}

static int copy(lua_State *L) {
    pl_args args = {L, "array:copy"};
    const parlab_array *array = check_self(args);
    parlab_array layout = *array;
    if (!lua_isnoneornil(L, 2))
        layout.dtype = (parlab_dtype)pl_check_choice(args, 2, "dtype", pl_dtype_names);
    int64_t refused = pl_array_convert(array, pl_push_array(args, layout));
    if (refused >= 0) {
        const char *name = lua_pushfstring(L, "element %I", (lua_Integer)refused + 1);
        push_element(L, array, refused);
        pl_raise_element(args, -1, name, layout.dtype);
    }
    return 1;
}

static void push_row(lua_State *L, const parlab_array *array, int64_t row) {
    lua_createtable(L, (int)array->cols, 0);
    for (int64_t col = 0; col < array->cols; col++) {
        push_element(L, array, row * array->cols + col);
        lua_rawseti(L, -2, col + 1);
    }
}

static int to_table(lua_State *L) {
    enum { BYTES_PER_VALUE = 16, BYTES_PER_TABLE = 80 };
    pl_args args = {L, "array:totable"};
    const parlab_array *array = check_self(args);
    double bytes = (double)array->rows * (BYTES_PER_TABLE + (double)array->cols * BYTES_PER_VALUE);
    pl_error error;
    if (pl_memory_admit(bytes, "the table", &error) != PL_OK)
        pl_raise_kind(args, PL_OUT_OF_MEMORY, NULL, error.message);
    if (array->rows > INT_MAX || (array->rows > 0 && array->cols > INT_MAX))
        pl_raise(args, "a Lua table cannot hold this many elements");
    if (array->rank == 1) {
        push_row(L, array, 0);
        return 1;
    }
    lua_createtable(L, (int)array->rows, 0);
    for (int64_t row = 0; row < array->rows; row++) {
        push_row(L, array, row);
        lua_rawseti(L, -2, row + 1);
    }
    return 1;
}

int pl_push_shape(lua_State *L, const parlab_array *array) {
    if (array->rank == 1) {
        lua_pushinteger(L, array->length);
        return 1;
    }
    lua_createtable(L, 2, 0);
    pl_set_item(L, 1, array->rows);
    pl_set_item(L, 2, array->cols);
    return 1;
}

/* The metatable is hidden from Lua code, so a metamethod's first argument is always an array. */
static int read_field(lua_State *L) {
    const parlab_array *array = lua_touserdata(L, 1);
    if (lua_isinteger(L, 2)) { /* the loop's path, with the fewest calls */
        lua_Unsigned at = (lua_Unsigned)lua_tointeger(L, 2) - 1;
        if (at < (lua_Unsigned)array->length) {
            push_element(L, array, (int64_t)at);
            return 1;
        }
    }
    if (lua_type(L, 2) != LUA_TSTRING) {
        push_element(L, array, check_position((pl_args){L, "array"}, 2, "index", array->length));
        return 1;
    }
    const char *key = lua_tostring(L, 2);
    if (strcmp(key, "shape") == 0)
        return pl_push_shape(L, array);
    if (strcmp(key, "dtype") == 0)
        lua_pushstring(L, pl_dtype_names[array->dtype]);
    else
        lua_gettable(L, lua_upvalueindex(1));
    return 1;
}

static int write_field(lua_State *L) {
    pl_args args = {L, "array"};
    parlab_array *array = lua_touserdata(L, 1);
    if (lua_type(L, 2) == LUA_TSTRING)
        pl_raise(args, "only elements can be assigned, not the field %s",
                 pl_push_description(L, 2));
    if (!pl_store_element(L, 3, array, check_position(args, 2, "index", array->length)))
        pl_raise_element(args, 3, "the value", array->dtype);
    return 0;
}

static int length(lua_State *L) {
    lua_pushinteger(L, ((const parlab_array *)lua_touserdata(L, 1))->length);
    return 1;
}

static int next_element(lua_State *L) {
    const parlab_array *array = pl_check_array((pl_args){L, "pairs"}, 1, "the state");
    lua_Integer done = luaL_optinteger(L, 2, 0);
    if (done < 0 || done >= array->length)
        return 0;
    lua_pushinteger(L, done + 1);
    push_element(L, array, done);
    return 2;
}

static int pairs(lua_State *L) {
    lua_pushcfunction(L, next_element);
    lua_pushvalue(L, 1);
    return 2;
}

/* Of more than 2 * SHOWN rows or columns, only that many at each end are printed. */
enum { SHOWN = 4 };

static int64_t next_shown(int64_t position, int64_t count) {
    return position + 1 == SHOWN && count > (int64_t)2 * SHOWN ? count - SHOWN : position + 1;
}

/* Right-aligned in `width` characters. Returns its length. */
static int format_element(char number[PL_NUMBER_TEXT], int width, const parlab_array *array,
                          int64_t at) {
    pl_scalar value = pl_array_get(array, at);
    locale_t host_locale = pl_enter_c_locale();
    int written = pl_dtype_is_float(array->dtype)
                      ? snprintf(number, PL_NUMBER_TEXT, "%*.6g", width, value.real)
                      : snprintf(number, PL_NUMBER_TEXT, "%*lld", width, (long long)value.integer);
    pl_leave_c_locale(host_locale);
    return written;
}

static int column_width(const parlab_array *array, int64_t col) {
    char number[PL_NUMBER_TEXT];
    int width = 0;
    for (int64_t row = 0; row < array->rows; row = next_shown(row, array->rows))
        width = format_element(number, width, array, row * array->cols + col);
    return width;
}

static void add_row(luaL_Buffer *text, const parlab_array *array, int64_t row) {
    char number[PL_NUMBER_TEXT];
    luaL_addchar(text, '{');
    for (int64_t col = 0, last = -1; col < array->cols; col = next_shown(col, array->cols)) {
        luaL_addstring(text, col == 0 ? "" : col == last + 1 ? ", " : ", ..., ");
        format_element(number, column_width(array, col), array, row * array->cols + col);
        luaL_addstring(text, number);
        last = col;
    }
    luaL_addchar(text, '}');
}

static int to_string(lua_State *L) {
    const parlab_array *array = lua_touserdata(L, 1);
    char layout[PL_LAYOUT_TEXT];
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    luaL_addstring(&text, pl_describe_layout(array, layout));
    for (int64_t row = 0, last = -1; row < array->rows; row = next_shown(row, array->rows)) {
        luaL_addstring(&text, array->rank == 1 ? " " : row == last + 1 ? "\n  " : "\n  ...\n  ");
        add_row(&text, array, row);
        last = row;
    }
    luaL_pushresult(&text);
    return 1;
}

void pl_push_array_methods(lua_State *L) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, PARLAB_ARRAY_METATABLE ".methods");
}

void pl_register_array_type(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"get", get}, {"set", set}, {"copy", copy}, {"totable", to_table}, {NULL, NULL},
    };
    static const luaL_Reg metamethods[] = {
        {"__index", read_field}, {"__newindex", write_field}, {"__len", length},
        {"__pairs", pairs},      {"__tostring", to_string},   {NULL, NULL},
    };
    luaL_newmetatable(L, PARLAB_ARRAY_METATABLE);
    lua_pushboolean(L, true);
    lua_rawsetp(L, -2, &array_key);
    pl_set_string(L, "__metatable", PARLAB_ARRAY_METATABLE);
    pl_push_array_methods(L);
    luaL_setfuncs(L, methods, 0);
    luaL_setfuncs(L, metamethods, 1);
    lua_pop(L, 1);
}
