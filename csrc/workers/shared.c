#include "workers/shared.h"

#include "lua/array.h"
#include "workers/expiry.h"
#include "workers/state.h"

static char metatable_keys[PL_SYNC_KINDS]; /* their addresses are keys in the registry */

pl_sync_handle *pl_test_sync(lua_State *L, int index) {
    pl_sync_handle *handle = lua_type(L, index) == LUA_TUSERDATA ? lua_touserdata(L, index) : NULL;
    if (handle == NULL || !lua_getmetatable(L, index))
        return NULL;
    bool is_sync = lua_rawgetp(L, -1, metatable_keys) != LUA_TNIL;
    lua_pop(L, 2);
    return is_sync ? handle : NULL;
}

pl_sync_handle *pl_push_sync(lua_State *L, pl_sync own) {
    pl_sync_handle *handle = lua_newuserdatauv(L, sizeof *handle, 0);
    *handle = (pl_sync_handle){&handle->own, own};
    lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_keys[own.kind]);
    lua_setmetatable(L, -2);
    return handle;
}

void pl_set_sync_metatable(lua_State *L, pl_sync_kind kind) {
    lua_pushboolean(L, true);
    lua_rawsetp(L, -2, metatable_keys);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &metatable_keys[kind]);
}

void pl_add_shared(lua_State *L, int shared, const void *address, int index) {
    index = lua_absindex(L, index);
    lua_pushvalue(L, index);
    lua_rawsetp(L, shared, address);
    lua_pushvalue(L, index);
    lua_pushlightuserdata(L, (void *)address);
    lua_rawset(L, shared);
}

const void *pl_find_shared(lua_State *L, int shared, int index) {
    lua_pushvalue(L, index);
    lua_rawget(L, shared);
    const void *address = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return address;
}

void pl_push_closed_file(lua_State *L) {
    *(luaL_Stream *)lua_newuserdatauv(L, sizeof(luaL_Stream), 0) = (luaL_Stream){0};
    luaL_setmetatable(L, LUA_FILEHANDLE);
}

static int refuse_to_close(lua_State *L) {
    lua_pushliteral(L, "a worker cannot close a file of its caller's");
    return pl_refuse_in_worker(L);
}

static void push_file_view(lua_State *L, const luaL_Stream *file) {
    pl_push_closed_file(L);
    *(luaL_Stream *)lua_touserdata(L, -1) = (luaL_Stream){file->f, refuse_to_close};
}

void pl_push_shared(lua_State *L, int shared, pl_shared_kind kind, const void *address) {
    if (lua_rawgetp(L, shared, address) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    if (kind == PL_SHARED_ARRAY)
        pl_push_borrowed(L, *(const pl_view *)address);
    else if (kind == PL_SHARED_FILE)
        push_file_view(L, address);
    else
        pl_push_sync(L, (pl_sync){.kind = ((pl_sync *)address)->kind})->sync = (pl_sync *)address;
    pl_add_shared(L, shared, address, -1);
    if (kind == PL_SHARED_ARRAY)
        pl_note_copy(L);
}

_Static_assert(sizeof(parlab_array) > sizeof(luaL_Stream), "a view's size tells its kind");

void pl_empty_views(lua_State *L, int shared) {
    for (lua_pushnil(L); lua_next(L, shared); lua_pop(L, 1)) {
        if (lua_type(L, -1) != LUA_TUSERDATA)
            continue;
        pl_sync_handle *handle = pl_test_sync(L, -1);
        if (handle != NULL)
            handle->sync = NULL;
        else if (lua_rawlen(L, -1) == sizeof(luaL_Stream))
            ((luaL_Stream *)lua_touserdata(L, -1))->closef = NULL;
        else
            pl_detach_array(L, -1);
    }
}

pl_sync *pl_next_shared_sync(lua_State *L, int shared) {
    while (lua_next(L, shared)) {
        const pl_sync_handle *handle = pl_test_sync(L, -1);
        lua_pop(L, 1);
        if (handle != NULL)
            return handle->sync;
    }
    return NULL;
}

void pl_refuse_shared_sync(pl_args args, int shared) {
    lua_pushnil(args.L);
    if (pl_next_shared_sync(args.L, shared) != NULL)
        pl_raise(args, "tasks pass values along their edges, and cannot capture a lock, "
                       "a semaphore, a condition or a channel");
}
