#include "workers/map_task.h"

#include <limits.h>

#include "base/common.h"
#include "workers/groups.h"
#include "workers/unpack.h"

int pl_begin_map_task(lua_State *L) {
    enum { MANY_KEYS = 4096 };
    pl_groups *self = luaL_checkudata(L, 1, PL_GROUPS_METATABLE);
    for (; self->touched_count > 0; self->touched_count--) {
        pl_key_group *each = &self->all[self->touched[self->touched_count - 1]];
        each->size = each->kept;
        each->run = 0;
    }
    lua_newtable(L);
    lua_setiuservalue(L, 1, PL_OBJECTS);
    self->objects = self->waiting = 0;
    self->is_mapping = true;
    if (self->count >= MANY_KEYS) /* they live long, and little else does */
        lua_gc(L, LUA_GCGEN, 0, 0);
    return 0;
}

/* The stack of pl_finish_map_task. */
enum { SELF = 1, SPLIT, COMBINE, PARTITION, ALL_KEYS, EMITTED, SENT };

/* Pushes a list of what the task has emitted for the key. Most often that is one run. */
static int64_t push_emitted(lua_State *L, const pl_key_group *self) {
    int64_t length = 0;
    if (self->size > self->kept) {
        pl_tokens tokens = {self->tokens + self->kept, self->tokens + self->size};
        lua_createtable(L, (int)pl_min(pl_count_values(L, tokens) + self->run, INT_MAX), 0);
        pl_append_values(L, &tokens, EMITTED, &length);
    } else {
        lua_createtable(L, (int)pl_min(self->run, INT_MAX), 0);
    }
    for (int64_t i = 0; i < self->run; i++) {
        if (self->value.tag == PL_IS_INTEGER)
            lua_pushinteger(L, self->value.integer);
        else if (self->value.tag == PL_IS_OBJECT)
            lua_rawgeti(L, EMITTED, self->value.integer);
        else
            pl_push_value(&(pl_unpacker){.args.L = L}, self->value);
        lua_rawseti(L, -2, ++length);
    }
    return length;
}

/* Pops a value. One that is not plain goes to the list of the group's partition. */
static pl_value sent_value(lua_State *L, const pl_key_group *self) {
    pl_value value;
    if (pl_to_plain_value(L, -1, &value)) {
        lua_pop(L, 1);
        return value;
    }
    if (lua_rawgeti(L, SENT, self->partition) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_rawseti(L, SENT, self->partition);
    }
    lua_Integer length = (lua_Integer)lua_rawlen(L, -1);
    lua_rawgeti(L, -1, length);
    if (!lua_rawequal(L, -1, -3)) {
        lua_pushvalue(L, -3);
        lua_rawseti(L, -3, ++length);
    }
    lua_pop(L, 3);
    return pl_object(length);
}

/* Puts the token of the split before the task's own. */
static void mark_split(lua_State *L, pl_key_group *self, lua_Integer split) {
    uint8_t token[PL_MOST_TOKEN_BYTES];
    size_t size = (size_t)(pl_write_token(token, PL_TOKEN_SPLIT, split - self->split) - token);
    pl_end_of_tokens(L, self);
    memmove(self->tokens + self->kept + size, self->tokens + self->kept, self->size - self->kept);
    memcpy(self->tokens + self->kept, token, size);
    self->size += size;
}

static void combine_group(lua_State *L, pl_key_group *self, size_t index, lua_Integer split) {
    lua_pushvalue(L, COMBINE);
    pl_push_key(L, ALL_KEYS, index);
    push_emitted(L, self);
    lua_call(L, 2, 2);
    self->size = self->kept;
    if (lua_isnil(L, -2)) {
        if (!lua_isnil(L, -1))
            lua_error(L);
        lua_pop(L, 2);
        return;
    }
    lua_pop(L, 1);
    pl_value value = sent_value(L, self);
    uint8_t *end = pl_write_token(pl_end_of_tokens(L, self), PL_TOKEN_SPLIT, split - self->split);
    self->size = (size_t)(pl_write_value(end, value) - self->tokens);
}

/* Its objects get their positions in the partition's list, in place of those in the task's. */
static void renumber_group(lua_State *L, pl_key_group *self) {
    int64_t length = push_emitted(L, self);
    self->size = self->kept;
    self->run = 0;
    for (int64_t i = 1; i <= length; i++) {
        lua_rawgeti(L, -1, i);
        pl_value value = sent_value(L, self);
        if (self->run > 0 && !pl_is_same_value(value, self->value)) {
            pl_write_run(L, self);
            self->run = 0;
        }
        self->value = value;
        self->run++;
    }
    lua_pop(L, 1);
}

static void prefetch_after(const pl_groups *self, size_t turn) {
    enum { AHEAD = 8 };
    if (turn + AHEAD >= self->touched_count)
        return;
    const pl_key_group *far = &self->all[self->touched[turn + AHEAD]];
    const pl_key_group *near = &self->all[self->touched[turn + AHEAD / 2]];
    __builtin_prefetch(far);
    __builtin_prefetch(&far->room);
    if (near->tokens != NULL)
        __builtin_prefetch(near->tokens + near->size);
}

int pl_finish_map_task(lua_State *L) {
    pl_groups *self = luaL_checkudata(L, SELF, PL_GROUPS_METATABLE);
    lua_Integer split = luaL_checkinteger(L, SPLIT);
    lua_settop(L, PARTITION);
    bool combines = !lua_isnil(L, COMBINE), partitions = !lua_isnil(L, PARTITION);
    lua_getiuservalue(L, SELF, PL_KEYS);
    lua_getiuservalue(L, SELF, PL_OBJECTS);
    lua_newtable(L);
    pl_add_batch(L, self);
    self->is_mapping = false;
    for (size_t i = 0; i < self->touched_count; i++) {
        prefetch_after(self, i);
        pl_key_group *each = &self->all[self->touched[i]];
        if (partitions) {
            lua_pushvalue(L, PARTITION);
            pl_push_key(L, ALL_KEYS, self->touched[i]);
            lua_call(L, 1, 1);
            each->partition = (int16_t)lua_tointeger(L, -1);
            lua_pop(L, 1);
        }
        if (combines) {
            combine_group(L, each, self->touched[i], split);
            continue;
        }
        if (self->objects > 0)
            renumber_group(L, each);
        pl_write_run(L, each);
        mark_split(L, each, split);
    }
    return 1;
}

int pl_commit_map_task(lua_State *L) {
    pl_groups *self = luaL_checkudata(L, SELF, PL_GROUPS_METATABLE);
    int32_t split = (int32_t)luaL_checkinteger(L, SPLIT);
    for (size_t i = 0; i < self->touched_count; i++) {
        pl_key_group *each = &self->all[self->touched[i]];
        if (each->size > each->kept)
            each->split = split;
        each->kept = each->size;
        each->run = 0;
    }
    self->touched_count = 0;
    return 0;
}
