#include "lua/array.h"

#include <string.h>

#include "base/memory.h"
#include "lua/results.h"

#define STRIDED_METATABLE PARLAB_ARRAY_METATABLE " with gaps"

typedef struct {
    pl_view view;
    bool is_borrowed;
} header;

/* The user values of an array that does not hold its elements. A view's owner is never a view. A
 * borrowed array has a weak set of its views, since they must be emptied with it. */
enum { OWNER = 1, VIEWS };

/* Its address is a key in the arrays' metatables, which is quicker than finding those by name. */
static char array_key;

pl_view *pl_test_view(lua_State *L, int index) {
    pl_view *view = lua_touserdata(L, index);
    if (view == NULL || !lua_getmetatable(L, index))
        return NULL;
    bool has_key = lua_rawgetp(L, -1, &array_key) != LUA_TNIL;
    lua_pop(L, 2);
    /* A back end in a host that links parlab statically may have another key. */
    if (has_key || luaL_testudata(L, index, PARLAB_ARRAY_METATABLE))
        return view;
    return luaL_testudata(L, index, STRIDED_METATABLE);
}

pl_view *pl_check_view(pl_args args, int index, const char *name) {
    pl_view *view = pl_test_view(args.L, index);
    if (view == NULL)
        pl_raise_expected(args, index, name, "an array (see pl.array)");
    return view;
}

parlab_array *pl_check_array(pl_args args, int index, const char *name) {
    pl_view *view = pl_check_view(args, index, name);
    if (!pl_is_contiguous(view))
        pl_raise_kind(args, PL_MISUSE, name,
                      "must be contiguous, unlike this view of columns or transpose: use a copy");
    return &view->array;
}

const parlab_array *pl_check_elements(pl_args args, int index, const char *name) {
    const pl_view *view = pl_check_view(args, index, name);
    if (pl_is_contiguous(view))
        return &view->array;
    index = lua_absindex(args.L, index);
    const parlab_array *copy = pl_push_copy(args, view);
    lua_replace(args.L, index);
    return copy;
}

pl_view *pl_check_self(pl_args args) {
    pl_view *view = pl_test_view(args.L, 1);
    if (view == NULL)
        pl_raise(args, "call it on an array, with a colon");
    return view;
}

/* Makes an array of the userdata at the top. */
static pl_view *set_header(lua_State *L, pl_view view, bool is_borrowed) {
    header *self = lua_touserdata(L, -1);
    *self = (header){view, is_borrowed};
    luaL_setmetatable(L, pl_is_contiguous(&view) ? PARLAB_ARRAY_METATABLE : STRIDED_METATABLE);
    return &self->view;
}

static void *align(void *room) {
    return (char *)room + -(uintptr_t)room % PARLAB_ALIGNMENT;
}

parlab_array *pl_push_array(pl_args args, parlab_array layout) {
    double bytes = (double)layout.rows * (double)layout.cols * (double)pl_dtype_size(layout.dtype);
    header *self = pl_push_room(args, sizeof *self + PARLAB_ALIGNMENT + bytes, "the array");
    layout.data = align(self + 1);
    pl_memory_prefer_huge_pages(layout.data, (size_t)bytes);
    return &set_header(args.L, pl_whole_view(layout), false)->array;
}

parlab_array *pl_push_array_in(lua_State *L, int room, parlab_array layout) {
    room = lua_absindex(L, room);
    layout.data = align(lua_touserdata(L, room));
    lua_newuserdatauv(L, sizeof(header), OWNER);
    lua_pushvalue(L, room);
    lua_setiuservalue(L, -2, OWNER);
    return &set_header(L, pl_whole_view(layout), false)->array;
}

parlab_array *pl_push_copy(pl_args args, const pl_view *view) {
    parlab_array *copy = pl_push_array(args, view->array);
    pl_view_gather(view, copy->data);
    return copy;
}

/* Lists the view at the top in its owner's set. */
static void remember_view(lua_State *L, int owner) {
    if (lua_getiuservalue(L, owner, VIEWS) != LUA_TTABLE) {
        lua_pop(L, 1);
        pl_push_weak_table(L, "k");
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, owner, VIEWS);
    }
    lua_pushvalue(L, -2);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

pl_view *pl_push_view(lua_State *L, int parent, pl_view elements) {
    parent = lua_absindex(L, parent);
    bool is_borrowed = pl_is_borrowed(L, parent);
    lua_getiuservalue(L, parent, OWNER);
    if (pl_test_view(L, -1) == NULL)
        lua_copy(L, parent, -1);
    int owner = lua_gettop(L);
    lua_newuserdatauv(L, sizeof(header), OWNER);
    pl_view *view = set_header(L, elements, is_borrowed);
    if (is_borrowed)
        remember_view(L, owner);
    lua_insert(L, owner);
    lua_setiuservalue(L, -2, OWNER);
    return view;
}

parlab_array *pl_push_borrowed(lua_State *L, pl_view elements) {
    lua_newuserdatauv(L, sizeof(header), VIEWS);
    return &set_header(L, elements, true)->array;
}

bool pl_is_borrowed(lua_State *L, int index) {
    return ((const header *)lua_touserdata(L, index))->is_borrowed;
}

static void make_empty(pl_view *view) {
    parlab_dtype dtype = view->array.dtype;
    *view = pl_whole_view(view->array.rank == 1 ? pl_vector_layout(dtype, 0)
                                                : pl_matrix_layout(dtype, 0, 0));
    view->array.data = view; /* memcpy wants an address, even for no bytes */
}

void pl_detach_array(lua_State *L, int index) {
    make_empty(lua_touserdata(L, index));
    if (lua_getiuservalue(L, index, VIEWS) == LUA_TTABLE)
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
            make_empty(lua_touserdata(L, -2));
    lua_pop(L, 1);
}

void pl_retire_array(lua_State *L, int index, int metatable) {
    if (lua_getiuservalue(L, index, VIEWS) == LUA_TTABLE)
        for (lua_pushnil(L); lua_next(L, -2);) {
            lua_copy(L, metatable, -1);
            lua_setmetatable(L, -2);
        }
    lua_copy(L, metatable, -1);
    lua_setmetatable(L, index);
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

void pl_push_element(lua_State *L, const pl_view *view, int64_t at) {
    const parlab_array *array = &view->array;
    int64_t offset = pl_view_offset(view, at);
    if (array->dtype == PARLAB_F64)
        lua_pushnumber(L, ((const double *)array->data)[offset]);
    else
        pl_push_scalar(L, array->dtype, pl_array_get(array, offset));
}

int64_t pl_check_position(pl_args args, int index, const char *name, int64_t count) {
    lua_Integer position =
        lua_type(args.L, index) == LUA_TNUMBER ? lua_tointeger(args.L, index) : 0;
    if (position >= 1 && position <= count)
        return position - 1;
    const char *given = pl_push_description(args.L, index);
    pl_raise(args, "%s %s is out of range: it must be a whole number from 1 to %I", name, given,
             (lua_Integer)count);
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

/* ipairs finds the end by reading past it, which is a mistake only in Lua code. */
static bool is_read_from_c(lua_State *L) {
    lua_Debug reader;
    return lua_getstack(L, 1, &reader) && lua_getinfo(L, "S", &reader) && reader.what[0] == 'C';
}

/* The metatable is hidden from Lua code, so a metamethod's first argument is always an array. */
static int read_field(lua_State *L) {
    const pl_view *view = lua_touserdata(L, 1);
    const parlab_array *array = &view->array;
    if (lua_isinteger(L, 2)) { /* the loop's path, with the fewest calls */
        lua_Unsigned at = (lua_Unsigned)lua_tointeger(L, 2) - 1;
        if (at < (lua_Unsigned)array->length) {
            pl_push_element(L, view, (int64_t)at);
            return 1;
        }
        if (at == (lua_Unsigned)array->length && is_read_from_c(L))
            return 0;
    }
    if (lua_type(L, 2) != LUA_TSTRING) {
        pl_args args = {L, "array"};
        pl_push_element(L, view, pl_check_position(args, 2, "index", array->length));
        return 1;
    }
    const char *key = lua_tostring(L, 2);
    if (strcmp(key, "shape") == 0)
        return pl_push_shape(L, array);
    if (strcmp(key, "dtype") == 0)
        lua_pushstring(L, pl_dtype_names[array->dtype]);
    else if (strcmp(key, "contiguous") == 0)
        lua_pushboolean(L, pl_is_contiguous(view));
    else
        lua_gettable(L, lua_upvalueindex(1));
    return 1;
}

static int write_field(lua_State *L) {
    pl_args args = {L, "array"};
    pl_view *view = lua_touserdata(L, 1);
    if (lua_type(L, 2) == LUA_TSTRING)
        pl_raise(args, "only elements can be assigned, not the field %s",
                 pl_push_description(L, 2));
    int64_t at = pl_check_position(args, 2, "index", view->array.length);
    if (!pl_store_element(L, 3, &view->array, pl_view_offset(view, at)))
        pl_raise_element(args, 3, "the value", view->array.dtype);
    return 0;
}

static int length(lua_State *L) {
    lua_pushinteger(L, ((const parlab_array *)lua_touserdata(L, 1))->length);
    return 1;
}

static int next_element(lua_State *L) {
    const pl_view *view = pl_check_view((pl_args){L, "pairs"}, 1, "the state");
    lua_Integer done = luaL_optinteger(L, 2, 0);
    if (done < 0 || done >= view->array.length)
        return 0;
    lua_pushinteger(L, done + 1);
    pl_push_element(L, view, done);
    return 2;
}

static int pairs(lua_State *L) {
    lua_pushcfunction(L, next_element);
    lua_pushvalue(L, 1);
    return 2;
}

void pl_push_array_methods(lua_State *L) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, PARLAB_ARRAY_METATABLE ".methods");
}

static const char *const metatables[] = {PARLAB_ARRAY_METATABLE, STRIDED_METATABLE};

void pl_set_array_metamethod(lua_State *L, const char *event) {
    for (size_t i = 0; i < PL_COUNT(metatables); i++) {
        luaL_getmetatable(L, metatables[i]);
        lua_pushvalue(L, -2);
        lua_setfield(L, -2, event);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

void pl_register_array_type(lua_State *L) {
    static const luaL_Reg metamethods[] = {
        {"__index", read_field},
        {"__newindex", write_field},
        {"__len", length},
        {"__pairs", pairs},
        {NULL, NULL},
    };
    for (size_t i = 0; i < PL_COUNT(metatables); i++) {
        luaL_newmetatable(L, metatables[i]);
        lua_pushboolean(L, true);
        lua_rawsetp(L, -2, &array_key);
        pl_set_string(L, "__metatable", PARLAB_ARRAY_METATABLE);
        pl_push_array_methods(L);
        luaL_setfuncs(L, metamethods, 1);
        lua_pop(L, 1);
    }
}
