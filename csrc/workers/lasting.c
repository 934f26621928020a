#include "workers/lasting.h"

#include <string.h>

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
