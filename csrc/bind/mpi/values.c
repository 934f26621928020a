#include "bind/mpi/values.h"

#include <string.h>

#include "bind/mpi/call.h"
#include "lua/array.h"

enum { NIL, INTEGER, FLOAT, STRING, ARRAY, PACKED };

/* Replaces the value at the top by packing.encode's or packing.decode's result. */
static void call_packing(pl_args args, const char *direction) {
    lua_State *L = args.L;
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (pl_push_option(L, lua_gettop(L), "parlab.core") != LUA_TTABLE)
        pl_raise(args, "parlab.core is not loaded");
    lua_getfield(L, -1, "packing");
    lua_getfield(L, -1, direction);
    lua_pushstring(L, args.function);
    lua_pushvalue(L, -6);
    lua_call(L, 2, 1);
    lua_replace(L, -5);
    lua_pop(L, 3);
}

static parlab_array as_bytes(const void *data, size_t count) {
    parlab_array bytes = pl_vector_layout(PARLAB_U8, (int64_t)count);
    bytes.data = (void *)data;
    return bytes;
}

void pl_pack_value(pl_args args, int index, pl_outgoing *packed) {
    lua_State *L = args.L;
    lua_pushvalue(L, index);
    if (pl_test_view(L, -1) != NULL) {
        *packed = (pl_outgoing){ARRAY, .contents = *pl_check_elements(args, -1, "the value")};
    } else if (lua_isnil(L, -1)) {
        *packed = (pl_outgoing){NIL, .contents = as_bytes(NULL, 0)};
    } else if (lua_isinteger(L, -1)) {
        *packed = (pl_outgoing){INTEGER, as_bytes(&packed->number, sizeof packed->number),
                                .number.integer = lua_tointeger(L, -1)};
    } else if (lua_type(L, -1) == LUA_TNUMBER) {
        *packed = (pl_outgoing){FLOAT, as_bytes(&packed->number, sizeof packed->number),
                                .number.real = lua_tonumber(L, -1)};
    } else {
        packed->kind = lua_type(L, -1) == LUA_TSTRING ? STRING : PACKED;
        if (packed->kind == PACKED)
            call_packing(args, "encode");
        packed->contents = as_bytes(lua_tostring(L, -1), lua_rawlen(L, -1));
    }
}

void *pl_push_room_for(pl_args args, pl_envelope *envelope, int into) {
    parlab_array contents = pl_contents_of(envelope);
    if (envelope->kind != ARRAY && contents.data != NULL) {
        lua_pushnil(args.L);
        return contents.data;
    }
    const pl_view *given = lua_touserdata(args.L, into);
    if (envelope->kind != ARRAY || given == NULL || !pl_same_layout(&given->array, &contents) ||
        !pl_is_contiguous(given))
        return pl_push_array(args, contents)->data;
    lua_pushvalue(args.L, into);
    return given->array.data;
}

/* The room at the top is not `into`, because the message does not fit that, or that has gaps. */
static void move_into(pl_args args, pl_envelope *envelope, int into) {
    char wanted[PL_LAYOUT_TEXT], given[PL_LAYOUT_TEXT];
    parlab_array contents = pl_contents_of(envelope);
    const pl_view *target = pl_check_view(args, into, "into");
    pl_describe_layout(&target->array, wanted);
    if (envelope->kind != ARRAY)
        pl_raise(args, "into is an %s, but the message is no array", wanted);
    if (!pl_same_layout(&target->array, &contents))
        pl_raise(args, "into is an %s, but the message is an %s", wanted,
                 pl_describe_layout(&contents, given));
    pl_view_scatter(pl_check_array(args, -1, "the room")->data, target);
    lua_copy(args.L, into, -1);
}

void pl_unpack_value(pl_args args, pl_envelope *envelope, int into) {
    lua_State *L = args.L;
    if (!lua_isnil(L, into) && !lua_rawequal(L, into, -1))
        move_into(args, envelope, into);
    if (envelope->kind == ARRAY || envelope->kind == NIL)
        return;
    parlab_array bytes =
        lua_isnil(L, -1) ? pl_contents_of(envelope) : *pl_check_array(args, -1, "the room");
    pl_scalar number;
    memcpy(&number, envelope->enclosed, sizeof number);
    if (envelope->kind == INTEGER)
        lua_pushinteger(L, number.integer);
    else if (envelope->kind == FLOAT)
        lua_pushnumber(L, number.real);
    else
        lua_pushlstring(L, bytes.data, (size_t)bytes.length);
    lua_replace(L, -2);
    if (envelope->kind == PACKED)
        call_packing(args, "decode");
}
