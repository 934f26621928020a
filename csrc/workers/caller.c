#include "workers/caller.h"

#include <string.h>

#include "workers/names.h"
#include "workers/pack.h"
#include "workers/standard.h"

/* lua_getfield might allocate the key. It pushes the key and the value if it finds them. */
static bool find(lua_State *L, int table, const char *key) {
    table = lua_absindex(L, table);
    if (!lua_istable(L, table))
        return false;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && strcmp(lua_tostring(L, -2), key) == 0)
            return true;
    return false;
}

static int enter(pl_region *region) {
    pthread_mutex_lock(&region->caller_lock);
    return lua_gettop(region->args.L);
}

static void leave(pl_region *region, int top) {
    lua_settop(region->args.L, top);
    pthread_mutex_unlock(&region->caller_lock);
}

bool pl_caller_has(pl_region *region, const char *module, const char *key) {
    lua_State *L = region->args.L;
    int top = enter(region);
    bool has = find(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) && find(L, -1, module);
    if (has && key != NULL && !find(L, -1, key))
        has = lua_getmetatable(L, -1); /* which may supply it */
    leave(region, top);
    return has;
}

static int write_bytecode(lua_State *L, const void *bytes, size_t size, void *context) {
    (void)L;
    pl_loader *loader = context;
    if (loader->bytecode != NULL && size > 0)
        memcpy(loader->bytecode + loader->size, bytes, size);
    loader->size += size;
    return 0;
}

void pl_find_callers_loader(pl_region *region, const char *name, pl_loader *loader) {
    while (region->parent != NULL)
        region = region->parent;
    lua_State *L = region->args.L;
    int top = enter(region);
    loader->size = 0;
    loader->exists =
        find(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE) && find(L, -1, name) && lua_isfunction(L, -1);
    if (loader->exists) {
        loader->function = lua_tocfunction(L, -1);
        lua_dump(L, write_bytecode, loader, false);
        const char *upvalue;
        for (int i = 1; (upvalue = lua_getupvalue(L, -1, i)) != NULL; i++, lua_pop(L, 1))
            loader->has_upvalues |= strcmp(upvalue, "_ENV") != 0;
    }
    leave(region, top);
}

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

static uint64_t hash_of_object(lua_State *L, int queue, int64_t number) {
    pl_record_kind kind = pl_push_queued(L, queue, number);
    uint64_t hash = kind == PL_TABLE || kind == PL_FUNCTION ? hash_of_contents(L) : 0;
    lua_pop(L, 1);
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
    uint64_t *before = lua_newuserdatauv(L, (size_t)region->objects * sizeof *before, 0);
    for (int64_t number = 1; number <= region->objects; number++)
        before[number - 1] = hash_of_object(L, queue, number);
    push_library_entries(L);
    call_require(L, region, name);
    bool has_changed = has_replaced_entry(L, lua_gettop(L));
    lua_pushnil(L);
    int known = lua_gettop(L);
    for (int64_t number = 1; !has_changed && number <= region->objects; number++)
        has_changed = hash_of_object(L, queue, number) != before[number - 1] &&
                      !pl_has_become_module(L, queue, number, known);
    if (has_changed)
        (void)snprintf(region->meddling_module, sizeof region->meddling_module, "%s", name);
}

/* Every call pays for each field, so there are only so many. */
enum { MOST_FIELDS = 48 };

/* The user values of the list: the paths, and then the table, the key and the value of each. */
enum { PATHS = 1, FIRST_FIELD, PARTS = 3, USER_VALUES = PATHS + PARTS * MOST_FIELDS };

typedef struct {
    int64_t version;
    int count;
} field_list;

static char list_key; /* its address is a key in the registry */

static field_list *push_list(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &list_key);
    return lua_touserdata(L, -1);
}

static int place_of(int field) {
    return FIRST_FIELD + PARTS * field;
}

/* The list is at the top. A metatable may supply a field that is nil. */
static bool is_unchanged(lua_State *L, int field) {
    int list = lua_gettop(L);
    lua_getiuservalue(L, list, place_of(field));
    lua_getiuservalue(L, list, place_of(field) + 1);
    bool is_nil = lua_rawget(L, -2) == LUA_TNIL;
    lua_getiuservalue(L, list, place_of(field) + 2);
    bool same = lua_rawequal(L, -1, -2) && lua_isinteger(L, -1) == lua_isinteger(L, -2) &&
                !(is_nil && lua_getmetatable(L, list + 1) && lua_getfield(L, -1, "__index"));
    lua_settop(L, list);
    return same;
}

int64_t pl_check_lasting_fields(lua_State *L, int paths) {
    field_list *self = push_list(L);
    bool same = false;
    if (self != NULL) {
        lua_getiuservalue(L, -1, PATHS);
        same = !lua_isnil(L, paths) && lua_rawequal(L, -1, paths);
        lua_pop(L, 1);
    }
    for (int field = 0; same && field < self->count; field++)
        same = is_unchanged(L, field);
    int64_t version = self != NULL ? self->version : 0;
    if (!same) {
        *(field_list *)lua_newuserdatauv(L, sizeof *self, USER_VALUES) = (field_list){++version, 0};
        lua_pushvalue(L, paths);
        lua_setiuservalue(L, -2, PATHS);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &list_key);
    }
    lua_pop(L, 1);
    return version;
}

bool pl_is_lasting_field(lua_State *L, int table, const char *key) {
    const field_list *self = push_list(L);
    int list = lua_gettop(L);
    bool found = false;
    for (int field = 0; !found && field < self->count; field++, lua_settop(L, list)) {
        lua_getiuservalue(L, list, place_of(field));
        lua_getiuservalue(L, list, place_of(field) + 1);
        found = lua_rawequal(L, -2, table) && strcmp(lua_tostring(L, -1), key) == 0;
    }
    lua_pop(L, 1);
    return found;
}

bool pl_has_room_for_lasting_field(lua_State *L) {
    bool has_room = push_list(L)->count < MOST_FIELDS;
    lua_pop(L, 1);
    return has_room;
}

void pl_add_lasting_field(lua_State *L, int table, const char *key) {
    field_list *self = push_list(L);
    int list = lua_gettop(L), place = place_of(self->count);
    lua_pushvalue(L, table);
    lua_pushstring(L, key);
    lua_getfield(L, table, key);
    for (int part = PARTS - 1; part >= 0; part--)
        lua_setiuservalue(L, list, place + part);
    self->count++;
    lua_pop(L, 1);
}
