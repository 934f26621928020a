#include "workers/unpack.h"

#include <string.h>

#include "base/array.h"
#include "lua/array.h"
#include "workers/expiry.h"
#include "workers/foreign.h"
#include "workers/names.h"
#include "workers/paths.h"
#include "workers/shared.h"

// NOLINTBEGIN(misc-no-recursion): a reply leads to the job, and an object to a string, but no
// further

static void push_array(pl_unpacker *self, pl_cursor at) {
    parlab_array layout;
    memcpy(&layout, pl_read_bytes(self, &at, sizeof layout), sizeof layout);
    pl_require_sound(self, (unsigned)layout.dtype < PL_DTYPE_COUNT && layout.rows >= 0 &&
                               layout.cols >= 0);
    layout = layout.rank == 1 ? pl_vector_layout(layout.dtype, layout.cols)
                              : pl_matrix_layout(layout.dtype, layout.rows, layout.cols);
    pl_require_sound(self, (uint64_t)layout.length <= self->packed.size);
    size_t bytes = pl_array_bytes(&layout);
    const char *elements = pl_read_bytes(self, &at, (int64_t)bytes);
    memcpy(pl_push_array(self->args, layout)->data, elements, bytes);
}

static pl_path read_path(const pl_unpacker *self, pl_record record, pl_cursor at) {
    const char *keys = pl_read_bytes(self, &at, record.size);
    pl_require_sound(self, record.size > 0 && keys[record.size - 1] == '\0');
    return (pl_path){keys, (size_t)record.size};
}

static void push_c_function(pl_unpacker *self, pl_record record, pl_cursor at) {
    pl_value address = pl_read_value(self, &at);
    pl_path path = read_path(self, record, at);
    pl_follow_path(self->args, path);
    if (address.tag != PL_IS_NIL &&
        address.integer != (int64_t)(intptr_t)lua_tocfunction(self->args.L, -1))
        pl_raise(self->args, "a C function of '%s' goes by its name, but a fresh '%s' has another",
                 path.keys, path.keys);
}

/* An operator is an address, which means nothing outside a parallel call. */
static void push_lpeg_value(pl_unpacker *self, pl_record record, pl_cursor at) {
    lua_State *L = self->args.L;
    pl_require_sound(self, self->shared != 0 || (self->is_export && record.kind == PL_PATTERN));
    pl_follow_path(self->args, (pl_path){"lpeg", sizeof "lpeg"});
    lua_pop(L, 1);
    if (record.kind == PL_PATTERN) {
        pl_read_value(self, &at);
        pl_push_lpeg_pattern(L, pl_read_bytes(self, &at, record.size), (size_t)record.size);
    } else {
        lua_CFunction function;
        memcpy(&function, pl_read_bytes(self, &at, sizeof function), sizeof function);
        lua_pushcfunction(L, function);
    }
}

static void push_original(pl_unpacker *self, pl_cursor at) {
    int64_t number = pl_read_value(self, &at).integer;
    if (self->job != NULL) {
        pl_push_value(self->job, pl_object(number));
        pl_fill_objects(self->job);
        return;
    }
    pl_require_sound(self, self->originals != 0 && number >= 1 && number <= INT64_MAX / 4);
    lua_geti(self->args.L, self->originals, (number - 1) * self->stride + 1);
}

static void push_function(pl_unpacker *self, pl_record record, pl_cursor at) {
    pl_read_bytes(self, &at, record.count * (int64_t)sizeof(pl_value));
    const char *bytecode = pl_read_bytes(self, &at, record.size);
    if (luaL_loadbufferx(self->args.L, bytecode, (size_t)record.size, "=copy", "b") != LUA_OK)
        lua_error(self->args.L);
}

void pl_set_object(pl_unpacker *self, int64_t number, pl_record record) {
    lua_State *L = self->args.L;
    lua_pushvalue(L, -1);
    lua_rawseti(L, self->made, number);
    if (self->whole == NULL || record.kind < PL_TABLE)
        return;
    lua_pushvalue(L, -1);
    lua_pushinteger(L, number);
    lua_rawset(L, self->made);
    if (record.path != 0) {
        pl_push_value(self, pl_object(record.path));
        pl_add_alias(L, -2);
    }
}

void pl_fill_later(pl_unpacker *self, int64_t number) {
    lua_pushinteger(self->args.L, number);
    lua_rawseti(self->args.L, self->unfilled, ++self->top);
}

static void make_object(pl_unpacker *self, int64_t number) {
    lua_State *L = self->args.L;
    pl_cursor at;
    pl_record record = pl_read_record(self, number, &at);
    switch (record.kind) {
    case PL_STRING:
        lua_pushlstring(L, pl_read_bytes(self, &at, record.size), (size_t)record.size);
        break;
    case PL_NAMED:
        pl_push_named(self->args, read_path(self, record, at));
        break;
    case PL_C_FUNCTION:
        push_c_function(self, record, at);
        break;
    case PL_ARRAY:
        push_array(self, at);
        break;
    case PL_TABLE:
        lua_createtable(L, (int)record.size, (int)record.count);
        break;
    case PL_FUNCTION:
        push_function(self, record, at);
        break;
    case PL_ORIGINAL:
        push_original(self, at);
        break;
    case PL_PATTERN:
    case PL_OPERATOR:
        push_lpeg_value(self, record, at);
        break;
    case PL_ENVIRONMENT:
        pl_require_sound(self, self->whole != NULL);
        pl_state_of(L)->library->push_environment(L, number);
        break;
    default:
        pl_require_sound(self, record.kind == PL_FOREIGN && self->whole != NULL);
        pl_read_value(self, &at);
        pl_push_value(self, pl_read_value(self, &at));
        pl_make_stand_in(L, record.type == LUA_TFUNCTION);
    }
    pl_set_object(self, number, record);
    if (self->whole != NULL && (record.kind == PL_TABLE || record.kind == PL_FUNCTION))
        pl_note_copy(L);
    if (record.kind == PL_TABLE || record.kind == PL_FUNCTION || record.kind == PL_PATTERN)
        pl_fill_later(self, number);
}

void pl_push_value(pl_unpacker *self, pl_value value) {
    lua_State *L = self->args.L;
    switch (value.tag) {
    case PL_IS_NIL:
        lua_pushnil(L);
        return;
    case PL_IS_FLAG:
        lua_pushboolean(L, value.integer != 0);
        return;
    case PL_IS_INTEGER:
        lua_pushinteger(L, value.integer);
        return;
    case PL_IS_FLOAT:
        lua_pushnumber(L, value.real);
        return;
    case PL_IS_GLOBALS:
        pl_push_environment(L);
        return;
    case PL_IS_OBJECT:
        if (lua_rawgeti(L, self->made, value.integer) == LUA_TNIL) {
            lua_pop(L, 1);
            make_object(self, value.integer);
        }
        return;
    default:
        pl_require_sound(self, value.tag < PL_IS_SHORT_STRING
                                   ? self->shared != 0
                                   : value.tag <= PL_IS_SHORT_STRING + sizeof value.text);
        if (value.tag < PL_IS_SHORT_STRING)
            pl_push_shared(L, self->shared, value.tag - PL_IS_SHARED, value.address);
        else
            lua_pushlstring(L, value.text, value.tag - PL_IS_SHORT_STRING);
    }
}

/* Lua 5.5 looks for a table's length where it last found it, so it is asked before there are holes.
 * The table is under the top. */
static void settle_length(lua_State *L, int64_t first_hole, int64_t length) {
    for (int64_t i = first_hole; i <= length; i++) {
        lua_pushboolean(L, false);
        lua_rawseti(L, -3, i);
    }
    (void)lua_rawlen(L, -2);
}

static void fill_table(pl_unpacker *self, pl_record record, pl_cursor at) {
    lua_State *L = self->args.L;
    pl_push_value(self, pl_read_value(self, &at));
    pl_require_sound(self, lua_isnil(L, -1) || lua_istable(L, -1));
    lua_setmetatable(L, -2);
    bool has_holes = false;
    for (int64_t i = 1; i <= record.size; i++) {
        pl_push_value(self, pl_read_value(self, &at));
        if (!has_holes && lua_isnil(L, -1)) {
            settle_length(L, i, record.size);
            has_holes = true;
        }
        lua_rawseti(L, -2, i);
    }
    for (int64_t i = 0; i < record.count; i++) {
        pl_push_value(self, pl_read_value(self, &at));
        pl_push_value(self, pl_read_value(self, &at));
        lua_rawset(L, -3);
    }
}

/* Of the function at the top, which is the first to have this upvalue. */
static void fill_upvalue(pl_unpacker *self, int position, int64_t number, pl_cursor at) {
    lua_State *L = self->args.L;
    pl_push_value(self, pl_read_value(self, &at));
    lua_setupvalue(L, -2, position);
    lua_pushinteger(L, position);
    lua_rawseti(L, self->made, -number);
    lua_pushvalue(L, -1);
    lua_rawseti(L, self->made, number);
    if (self->whole != NULL) {
        void *identity = lua_upvalueid(L, -1, position);
        lua_pushinteger(L, number);
        lua_rawsetp(L, self->made, identity);
    }
}

static void fill_function(pl_unpacker *self, pl_record record, pl_cursor at) {
    lua_State *L = self->args.L;
    int function = lua_gettop(L), other = function + 1;
    for (int i = 1; i <= record.count; i++, lua_settop(L, function)) {
        int64_t number = pl_read_value(self, &at).integer;
        pl_cursor value;
        pl_record upvalue = pl_read_record(self, number, &value);
        pl_require_sound(self, (upvalue.kind == PL_UPVALUE || upvalue.kind == PL_JOINED) &&
                                   lua_upvalueid(L, function, i) != NULL);
        if (upvalue.kind == PL_JOINED) {
            pl_push_value(self, pl_read_value(self, &value));
            pl_require_sound(self, lua_isfunction(L, other) && !lua_iscfunction(L, other) &&
                                       lua_upvalueid(L, other, (int)upvalue.count) != NULL);
            lua_upvaluejoin(L, function, i, other, (int)upvalue.count);
        } else if (lua_rawgeti(L, self->made, number) != LUA_TNIL) {
            lua_rawgeti(L, self->made, -number);
            lua_upvaluejoin(L, function, i, other, (int)lua_tointeger(L, -1));
        } else {
            lua_pop(L, 1);
            fill_upvalue(self, i, number, value);
        }
    }
}

void pl_fill_object(pl_unpacker *self, int64_t number) {
    lua_State *L = self->args.L;
    pl_cursor at;
    pl_record record = pl_read_record(self, number, &at);
    lua_rawgeti(L, self->made, number);
    if (record.kind == PL_TABLE) {
        fill_table(self, record, at);
    } else if (record.kind == PL_FUNCTION) {
        fill_function(self, record, at);
    } else if (lua_type(L, -1) == LUA_TUSERDATA) {
        pl_push_value(self, pl_read_value(self, &at));
        lua_setiuservalue(L, -2, 1);
    }
    lua_pop(L, 1);
}

void pl_fill_objects(pl_unpacker *self) {
    lua_State *L = self->args.L;
    while (self->top > self->bottom) {
        lua_rawgeti(L, self->unfilled, self->top--);
        int64_t number = lua_tointeger(L, -1);
        lua_pop(L, 1);
        pl_fill_object(self, number);
    }
}

// NOLINTEND(misc-no-recursion)

void pl_unpack(pl_unpacker *unpacker, int64_t position) {
    pl_require_sound(unpacker, position >= 0 && position < unpacker->trailer.values);
    luaL_checkstack(unpacker->args.L, LUA_MINSTACK, NULL);
    pl_cursor at = pl_cursor_at(unpacker, unpacker->packed, position * (int64_t)sizeof(pl_value));
    pl_push_value(unpacker, pl_read_value(unpacker, &at));
    pl_fill_objects(unpacker);
}

void pl_unpack_one(pl_args args, pl_packed packed) {
    lua_newtable(args.L);
    pl_unpacker unpacker = pl_start_unpacking(args, packed, 0, lua_gettop(args.L));
    pl_unpack(&unpacker, 0);
    lua_remove(args.L, -2);
}
