#include "workers/lent.h"

#include <string.h>

#include "workers/state.h"
#include "workers/unpack.h"

enum { MOST_ITEMS = 256, USUAL_BYTES = 16384 };

int pl_can_lend(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    lua_Integer length = (lua_Integer)lua_rawlen(L, 1);
    bool can = true;
    lua_Integer count = 0;
    for (lua_pushnil(L); can && lua_next(L, 1); lua_pop(L, 1), count++) {
        lua_Integer key = lua_isinteger(L, 2) ? lua_tointeger(L, 2) : 0;
        can = key >= 1 && key <= length && (lua_isstring(L, 3) || lua_isboolean(L, 3));
    }
    lua_pushboolean(L, can && count == length);
    return 1;
}

/* It lives outside both states, for no error may be raised under the lock. */
typedef struct {
    pl_value items[MOST_ITEMS]; /* a long string is an object, whose number is its length */
    int count;
    char *text;  /* of the long strings, end to end */
    size_t room; /* of that; if no item has fitted, what the first one needs */
} batch;

/* It neither allocates nor raises. */
static void fill(batch *self, pl_region *region, lua_Integer first, lua_Integer last) {
    lua_State *caller = region->args.L;
    size_t used = 0;
    pthread_mutex_lock(&region->caller_lock);
    int top = lua_gettop(caller);
    for (; self->count < MOST_ITEMS && first + self->count <= last; self->count++) {
        lua_settop(caller, top);
        lua_rawgeti(caller, region->lent, first + self->count);
        if (pl_to_plain_value(caller, -1, &self->items[self->count]))
            continue;
        size_t length = 0;
        const char *text = lua_tolstring(caller, -1, &length);
        if (length > self->room - used) {
            self->room = length;
            break;
        }
        if (text != NULL)
            memcpy(self->text + used, text, length);
        used += length;
        self->items[self->count] = pl_object((int64_t)length);
    }
    lua_settop(caller, top);
    pthread_mutex_unlock(&region->caller_lock);
}

int pl_borrow(lua_State *L) {
    pl_region *region = pl_check_region(L);
    lua_Integer first = luaL_checkinteger(L, 1), last = luaL_checkinteger(L, 2);
    luaL_argcheck(L, region->lent != 0 && first <= last, 1, "no such items");
    char text[USUAL_BYTES];
    batch self = {.text = text, .room = sizeof text};
    for (fill(&self, region, first, last); self.count == 0; fill(&self, region, first, last))
        self.text = pl_push_room((pl_args){L, region->args.function}, (double)self.room, "an item");
    lua_createtable(L, self.count, 0);
    for (int i = 0; i < self.count; i++) {
        if (self.items[i].tag == PL_IS_OBJECT) {
            lua_pushlstring(L, self.text, (size_t)self.items[i].integer);
            self.text += self.items[i].integer;
        } else {
            pl_push_value(&(pl_unpacker){.args.L = L}, self.items[i]);
        }
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}
