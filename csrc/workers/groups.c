#include "workers/groups.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "lua/results.h"

enum { PAGE = 512, SLOTS_FOR_EACH = 2, FIRST_ROOM = 40, FIRST_GROUPS = 64 };

/* The default partition, from 1: FNV-1a, mixed so that its low bits are as good. */
static lua_Integer hash_key(lua_State *L, int key, lua_Integer partitions) {
    bool is_number = lua_type(L, key) == LUA_TNUMBER;
    double number = is_number ? lua_tonumber(L, key) : 0;
    size_t size = sizeof number;
    const char *bytes = is_number ? (const char *)&number : luaL_checklstring(L, key, &size);
    uint64_t sum = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ (unsigned char)bytes[i]) * 0x100000001b3;
    return 1 + (lua_Integer)(pl_random_bits(sum, 0) % (uint64_t)partitions);
}

static void *resize(lua_State *L, void *block, size_t size) {
    void *larger = realloc(block, size);
    if (larger == NULL) {
        luaL_error(L, "not enough memory");
        __builtin_unreachable();
    }
    return larger;
}

uint8_t *pl_end_of_tokens(lua_State *L, pl_key_group *self) {
    if (self->tokens == NULL || self->room - self->size < 2 * (size_t)PL_MOST_TOKEN_BYTES) {
        size_t room = self->room + self->room / 2 + FIRST_ROOM;
        self->tokens = resize(L, self->tokens, room);
        self->room = room;
    }
    return self->tokens + self->size;
}

void pl_write_run(lua_State *L, pl_key_group *self) {
    uint8_t *end = pl_write_value(pl_end_of_tokens(L, self), self->value);
    if (self->run > 1)
        end = pl_write_token(end, PL_TOKEN_REPEAT, self->run - 1);
    self->size = (size_t)(end - self->tokens);
}

/* The one that has the key, or else an empty one. Each key is kept alive, so no other value can
 * have its address. */
static pl_key_slot *find_slot(const pl_groups *self, const void *address) {
    size_t last = SLOTS_FOR_EACH * self->room - 1;
    size_t at = ((uintptr_t)address * 0x9E3779B97F4A7C15 >> 32) & last;
    while (self->slots[at].key != address && self->slots[at].key != NULL)
        at = (at + 1) & last;
    return &self->slots[at];
}

static void grow(lua_State *L, pl_groups *self) {
    size_t room = self->room > 0 ? 2 * self->room : FIRST_GROUPS;
    if (room > UINT32_MAX / SLOTS_FOR_EACH)
        luaL_error(L, "emit: there are too many keys");
    size_t slot_bytes = SLOTS_FOR_EACH * room * sizeof *self->slots;
    self->all = resize(L, self->all, room * sizeof *self->all);
    self->touched = resize(L, self->touched, room * sizeof *self->touched);
    self->slots = memset(resize(L, self->slots, slot_bytes), 0, slot_bytes);
    self->room = room;
    for (size_t i = 0; i < self->count; i++)
        if (self->all[i].key != NULL)
            *find_slot(self, self->all[i].key) = (pl_key_slot){self->all[i].key, (uint32_t)i + 1};
}

void pl_push_key(lua_State *L, int keys, size_t index) {
    lua_rawgeti(L, keys, (lua_Integer)(index / PAGE) + 1);
    lua_rawgeti(L, -1, (lua_Integer)(index % PAGE) + 1);
    lua_replace(L, -2);
}

static bool is_short_string(lua_State *L, int key) {
    enum { LONGEST_SHORT_STRING = 40 };
    return lua_type(L, key) == LUA_TSTRING && lua_rawlen(L, key) <= LONGEST_SHORT_STRING;
}

/* Lua makes only one string of each short text. */
static bool is_identified_by_address(lua_State *L, int key) {
    return is_short_string(L, key) &&
           lua_pushlstring(L, lua_tostring(L, key), lua_rawlen(L, key)) == lua_tostring(L, key);
}

/* The arguments and the upvalue of `emit`. */
enum { KEY = 1, VALUE };
#define OWNER lua_upvalueindex(1)

static uint32_t add_group(lua_State *L, pl_groups *self) {
    int is_whole = false;
    lua_Integer whole = lua_type(L, KEY) == LUA_TNUMBER ? lua_tointegerx(L, KEY, &is_whole) : 0;
    if (is_whole) { /* as a table would have it */
        lua_pushinteger(L, whole);
        lua_replace(L, KEY);
    }
    if (self->count == self->room)
        grow(L, self);
    lua_Integer count = (lua_Integer)self->count;
    lua_getiuservalue(L, OWNER, PL_KEYS);
    if (count % PAGE == 0) {
        lua_createtable(L, PAGE, 0);
        lua_rawseti(L, -2, count / PAGE + 1);
    }
    lua_rawgeti(L, -1, count / PAGE + 1);
    lua_pushvalue(L, KEY);
    lua_rawseti(L, -2, count % PAGE + 1);
    pl_key_group *added = &self->all[count];
    *added = (pl_key_group){.partition = (int16_t)hash_key(L, KEY, self->partitions)};
    if (is_identified_by_address(L, KEY)) {
        added->key = lua_topointer(L, KEY);
        *find_slot(self, added->key) = (pl_key_slot){added->key, (uint32_t)count + 1};
    } else {
        lua_getiuservalue(L, OWNER, PL_POSITIONS);
        lua_pushvalue(L, KEY);
        lua_pushinteger(L, count + 1);
        lua_rawset(L, -3);
    }
    return (uint32_t)++self->count;
}

/* The position of a key whose address is in no slot. */
static uint32_t find_group(lua_State *L, pl_groups *self) {
    int type = lua_type(L, KEY);
    if (type != LUA_TSTRING && (type != LUA_TNUMBER || isnan(lua_tonumber(L, KEY))))
        luaL_error(L, "emit: the key must be a string or a number, got %s",
                   luaL_tolstring(L, KEY, NULL));
    self->is_mapping = false;
    uint32_t position = 0;
    if (is_short_string(L, KEY)) { /* what a large buffer gave is not that one string in Lua 5.5 */
        lua_pushlstring(L, lua_tostring(L, KEY), lua_rawlen(L, KEY));
        lua_replace(L, KEY);
        position = find_slot(self, lua_topointer(L, KEY))->position;
    }
    if (position == 0) {
        lua_getiuservalue(L, OWNER, PL_POSITIONS);
        position = (uint32_t)pl_number_for(L, lua_gettop(L), KEY);
    }
    if (position == 0)
        position = add_group(L, self);
    self->is_mapping = true;
    return position;
}

static void add_value(lua_State *L, pl_groups *self, pl_key_group *to, pl_value value) {
    if (to->run == 0) {
        self->touched[self->touched_count++] = (uint32_t)(to - self->all);
    } else if (!pl_is_same_value(value, to->value)) {
        pl_write_run(L, to);
        to->run = 0;
    }
    to->value = value;
    to->run++;
}

void pl_add_batch(lua_State *L, pl_groups *self) {
    if (!self->is_mapping)
        luaL_error(L, "emit: not enough memory");
    self->is_mapping = false;
    for (int i = 0; i < self->waiting; i++)
        add_value(L, self, &self->all[self->batch[i].index], self->batch[i].value);
    self->is_mapping = true;
    self->waiting = 0;
}

/* An object that is emitted again at once keeps its position, and so makes a run. */
static pl_value emitted_value(lua_State *L, pl_groups *self) {
    if (lua_isinteger(L, VALUE))
        return (pl_value){PL_IS_INTEGER, .integer = lua_tointeger(L, VALUE)};
    if (lua_isnoneornil(L, VALUE))
        luaL_error(L, "emit: the value is nil");
    pl_value value;
    if (pl_to_plain_value(L, VALUE, &value))
        return value;
    lua_getiuservalue(L, OWNER, PL_OBJECTS);
    lua_rawgeti(L, -1, self->objects);
    if (!lua_rawequal(L, -1, VALUE)) {
        lua_pushvalue(L, VALUE);
        lua_rawseti(L, -3, self->objects + 1);
        self->objects++;
    }
    return pl_object(self->objects);
}

static int emit(lua_State *L) {
    pl_groups *self = lua_touserdata(L, OWNER);
    if (!self->is_mapping)
        return luaL_error(L, "emit: its map task has ended");
    pl_value value = emitted_value(L, self);
    uint32_t position = find_slot(self, lua_topointer(L, KEY))->position;
    if (position == 0)
        position = find_group(L, self);
    __builtin_prefetch(&self->all[position - 1]);
    self->batch[self->waiting++] = (pl_emission){position - 1, value};
    if (self->waiting == PL_BATCH)
        pl_add_batch(L, self);
    return 0;
}

static int close_groups(lua_State *L) {
    pl_groups *self = luaL_checkudata(L, 1, PL_GROUPS_METATABLE);
    for (size_t i = 0; i < self->count; i++)
        free(self->all[i].tokens);
    free(self->all);
    free(self->touched);
    free(self->slots);
    *self = (pl_groups){0};
    return 0;
}

void pl_push_groups(lua_State *L, lua_Integer partitions, const luaL_Reg *methods) {
    pl_groups *self = lua_newuserdatauv(L, sizeof *self, PL_OBJECTS);
    *self = (pl_groups){.partitions = partitions};
    int owner = lua_gettop(L);
    pl_set_finalizer(L, PL_GROUPS_METATABLE, close_groups);
    lua_newtable(L);
    luaL_setfuncs(L, methods, 0);
    pl_set_metafield(L, "__index");
    grow(L, self);
    for (int each = PL_KEYS; each <= PL_OBJECTS; each++) {
        lua_newtable(L);
        lua_setiuservalue(L, owner, each);
    }
    lua_pushvalue(L, owner);
    lua_pushcclosure(L, emit, 1);
}
