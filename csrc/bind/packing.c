/* core.packing: a value as a string, for another worker or another process. */
#include "bind/modules.h"
#include "workers/pack.h"
#include "workers/paths.h"
#include "workers/unpack.h"

/* The arguments of `encode` and `export`. */
enum { FUNCTION = 1, VALUE, WHAT, KNOWN };

static pl_packer push_bytes(lua_State *L, bool is_export) {
    pl_args args = {L, luaL_checkstring(L, FUNCTION)};
    lua_settop(L, KNOWN);
    pl_packer packer = pl_start_packing(args, 0, PL_COPY);
    packer.known = lua_istable(L, KNOWN) ? KNOWN : 0;
    packer.is_export = is_export;
    pl_pack(&packer, VALUE, luaL_optstring(L, WHAT, "the value"));
    pl_packed packed = pl_end_packing(&packer);
    lua_pushlstring(L, packed.bytes, packed.size);
    return packer;
}

static int encode(lua_State *L) {
    push_bytes(L, false);
    return 1;
}

/* It gives the bytes, the objects by their numbers, and likewise what the receiver must supply. */
static int export(lua_State *L) {
    if (pl_state_of(L) != NULL) /* which sees only what it has read of its caller's globals */
        pl_raise((pl_args){L, luaL_checkstring(L, FUNCTION)},
                 "a worker cannot send a job to other processes: do that in its caller");
    pl_packer packer = push_bytes(L, true);
    lua_newtable(L);
    lua_newtable(L);
    int lacking = lua_gettop(L), objects = lacking - 1;
    for (int64_t number = 1; number <= packer.trailer.objects; number++, lua_settop(L, lacking)) {
        pl_record_kind kind = pl_take_turn(&packer, number).kind;
        bool is_copied =
            kind == PL_TABLE || kind == PL_FUNCTION || kind == PL_ARRAY || kind == PL_PATTERN;
        if (!is_copied && kind != PL_FOREIGN && kind != PL_ENVIRONMENT)
            continue;
        lua_rawseti(L, objects, number);
        if (is_copied)
            continue;
        if (kind == PL_FOREIGN)
            lua_pushvalue(L, packer.source);
        else
            lua_pushboolean(L, true);
        lua_rawseti(L, lacking, number);
    }
    return 3;
}

/* decode(fn, string, the objects that it refers to, the table for an export's objects) */
static int decode(lua_State *L) {
    enum { BYTES = 2, ORIGINALS, MADE };
    pl_args args = {L, luaL_checkstring(L, FUNCTION)};
    pl_packed packed;
    packed.bytes = luaL_checklstring(L, BYTES, &packed.size);
    lua_settop(L, MADE);
    bool is_export = lua_istable(L, MADE);
    if (!is_export)
        lua_newtable(L);
    pl_unpacker unpacker = pl_start_unpacking(args, packed, 0, lua_gettop(L));
    unpacker.originals = lua_istable(L, ORIGINALS) ? ORIGINALS : 0;
    unpacker.stride = 1;
    unpacker.is_export = is_export;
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
        {"encode", encode},         {"export", export}, {"decode", decode},
        {"name_class", name_class}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
}
