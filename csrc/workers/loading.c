#include "workers/loading.h"

#include "workers/environment.h"
#include "workers/parcel/standard.h"

static _Thread_local const pl_region *loading_for;

static uint64_t hash_of(lua_State *L, int index) {
    pl_value value;
    if (!pl_to_plain_value(L, index, &value))
        value = (pl_value){PL_IS_OBJECT, .address = lua_topointer(L, index)};
    uint64_t hash = ((uint64_t)value.integer + value.tag) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 29);
}

/* Of the value at the top, without what lies deeper. */
static uint64_t hash_of_contents(lua_State *L) {
    uint64_t sum = 0;
    if (lua_isfunction(L, -1)) {
        for (int i = 1; lua_getupvalue(L, -1, i) != NULL; i++, lua_pop(L, 1))
            sum += hash_of(L, -1) * (2 * (uint64_t)i + 1);
    } else if (lua_istable(L, -1)) {
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
            sum += (hash_of(L, -2) | 1) * (hash_of(L, -1) + 1);
    }
    return sum;
}

static uint64_t hash_of_job(lua_State *L, int queue, int64_t objects) {
    uint64_t hash = 0;
    for (int64_t number = 1; number <= objects; number++, lua_pop(L, 1)) {
        pl_record_kind kind = pl_push_queued(L, queue, number);
        if (kind == PL_TABLE || kind == PL_FUNCTION)
            hash = 31 * hash + hash_of_contents(L);
    }
    return hash;
}

/* Pushes a list with the table, the key and the value of each entry of the standard library. */
static void push_library_entries(lua_State *L) {
    lua_newtable(L);
    int list = lua_gettop(L), library = list + 2;
    lua_Integer count = 0;
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    for (const luaL_Reg *each = pl_standard_libraries; each->name; each++, lua_pop(L, 1)) {
        if (lua_getfield(L, list + 1, each->name) != LUA_TTABLE)
            continue;
        for (lua_pushnil(L); lua_next(L, library); lua_pop(L, 1))
            for (int part = library; part <= library + 2; part++) {
                lua_pushvalue(L, part);
                lua_rawseti(L, list, ++count);
            }
    }
    lua_settop(L, list);
}

static bool has_replaced_entry(lua_State *L, int list) {
    bool replaced = false;
    for (lua_Integer i = 1; !replaced && i < (lua_Integer)lua_rawlen(L, list); i += 3) {
        lua_rawgeti(L, list, i);
        lua_rawgeti(L, list, i + 1);
        lua_rawget(L, -2);
        lua_rawgeti(L, list, i + 2);
        replaced = hash_of(L, -1) != hash_of(L, -2);
        lua_pop(L, 3);
    }
    return replaced;
}

/* A coroutine that the module makes inherits this hook, and may outlive the call. */
static void raise_if_cancelled(lua_State *L, lua_Debug *event) {
    (void)event;
    if (loading_for == NULL)
        lua_sethook(L, NULL, 0, 0);
    else if (loading_for->group.cancelled)
        luaL_error(L, "cancelled");
}

static void call_require(lua_State *L, const pl_region *region, const char *name) {
    enum { INSTRUCTIONS_BETWEEN_LOOKS = 10000 };
    pl_push_environment(L);
    lua_getfield(L, -1, "require");
    lua_pushstring(L, name);
    const pl_region *outer = loading_for;
    loading_for = region;
    lua_sethook(L, raise_if_cancelled, LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_LOOKS);
    int status = lua_pcall(L, 1, 0, 0);
    lua_sethook(L, NULL, 0, 0);
    loading_for = outer;
    if (status != LUA_OK)
        lua_error(L);
    lua_pop(L, 1);
}

void pl_load_for_worker(lua_State *L, pl_region *region, const char *name, int queue) {
    if (region->parent != NULL) { /* it asks its own caller, who does the checking */
        call_require(L, region, name);
        return;
    }
    uint64_t before = hash_of_job(L, queue, region->objects);
    push_library_entries(L);
    call_require(L, region, name);
    if (hash_of_job(L, queue, region->objects) != before || has_replaced_entry(L, lua_gettop(L)))
        (void)snprintf(region->meddling_module, sizeof region->meddling_module, "%s", name);
}
