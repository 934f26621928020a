/* core.packing: a value as a string, for another worker or another process. */
#include "bind/modules.h"
#include "workers/pack.h"
#include "workers/paths.h"
#include "workers/unpack.h"

/* encode(fn, value, what it is) */
static int encode(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    lua_settop(L, 3);
    pl_packed packed = pl_push_packed(args, 2, luaL_optstring(L, 3, "the value"));
    lua_pushlstring(L, packed.bytes, packed.size);
    return 1;
}

/* decode(fn, string, the captured objects that it refers to) */
static int decode(lua_State *L) {
    pl_packed packed;
    packed.bytes = luaL_checklstring(L, 2, &packed.size);
    lua_settop(L, 3);
    lua_newtable(L);
    pl_unpacker unpacker = pl_start_unpacking((pl_args){L, luaL_checkstring(L, 1)}, packed, 0, 4);
    unpacker.originals = lua_istable(L, 3) ? 3 : 0;
    unpacker.stride = 1;
    pl_unpack(&unpacker, 0);
    return 1;
}

/* name_class(metatable, name) */
static int name_class(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    pl_name_class(L, 1, luaL_checkstring(L, 2));
    return 0;
}

void pl_open_packing(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"encode", encode}, {"decode", decode}, {"name_class", name_class}, {NULL, NULL}};
    luaL_newlib(L, functions);
}
