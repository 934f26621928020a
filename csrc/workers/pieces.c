#include "workers/pieces.h"

#include <limits.h>

#include "base/array.h"
#include "base/common.h"
#include "lua/array.h"
#include "workers/groups.h"

/* Of one partition. Without `end`, it is only being measured. */
typedef struct {
    int64_t keys;
    size_t size;
    uint8_t *end;
} piece;

static void add_bytes(piece *self, const void *bytes, size_t size) {
    if (self->end != NULL)
        self->end = (uint8_t *)memcpy(self->end, bytes, size) + size;
    self->size += size;
}

static void add_token(piece *self, pl_token_kind kind, int64_t number) {
    uint8_t token[PL_MOST_TOKEN_BYTES];
    add_bytes(self, token, (size_t)(pl_write_token(token, kind, number) - token));
}

/* Its key is at the top. */
static void add_to_piece(lua_State *L, piece *self, const pl_key_group *added) {
    if (lua_type(L, -1) == LUA_TSTRING) {
        add_token(self, PL_TOKEN_TEXT, (int64_t)lua_rawlen(L, -1));
        add_bytes(self, lua_tostring(L, -1), lua_rawlen(L, -1));
    } else {
        uint8_t token[PL_MOST_TOKEN_BYTES];
        pl_value key;
        pl_to_plain_value(L, -1, &key);
        add_bytes(self, token, (size_t)(pl_write_value(token, key) - token));
    }
    add_token(self, PL_TOKEN_NATURAL, (int64_t)added->kept);
    add_bytes(self, added->tokens, added->kept);
    self->keys++;
}

static void add_all_to_pieces(lua_State *L, const pl_groups *self, piece *pieces) {
    lua_getiuservalue(L, 1, PL_KEYS);
    for (size_t i = 0; i < self->count; i++, lua_pop(L, 1)) {
        pl_push_key(L, -1, i);
        if (self->all[i].kept > 0)
            add_to_piece(L, &pieces[self->all[i].partition], &self->all[i]);
    }
    lua_pop(L, 1);
}

int pl_make_pieces(lua_State *L) {
    const pl_groups *self = luaL_checkudata(L, 1, PL_GROUPS_METATABLE);
    pl_args args = {L, luaL_checkstring(L, 2)};
    size_t size = (size_t)(self->partitions + 1) * sizeof(piece);
    piece *pieces = memset(lua_newuserdatauv(L, size, 0), 0, size);
    add_all_to_pieces(L, self, pieces);
    lua_newtable(L);
    for (lua_Integer number = 1; number <= self->partitions; number++) {
        piece *each = &pieces[number];
        if (each->keys == 0)
            continue;
        add_token(each, PL_TOKEN_NATURAL, each->keys);
        each->end = pl_push_array(args, pl_vector_layout(PARLAB_U8, (int64_t)each->size))->data;
        add_token(each, PL_TOKEN_NATURAL, each->keys);
        lua_rawseti(L, -2, number);
    }
    add_all_to_pieces(L, self, pieces);
    return 1;
}

/* What one piece has for a key. They count from 1. */
typedef struct {
    pl_tokens tokens;
    int64_t previous; /* that of the same key in an earlier piece, or 0 */
    int64_t split;    /* of its next values; 0 after the last */
} source;

/* The upvalues of `values_of`, and the last arguments of pl_merge_pieces. */
enum { PIECES = 2, OBJECTS };

static source *earliest(source *sources, int64_t last) {
    source *found = NULL;
    for (int64_t i = last; i != 0; i = sources[i].previous)
        if (sources[i].split != 0 && (found == NULL || sources[i].split < found->split))
            found = &sources[i];
    return found;
}

/* It uses up the key's sources. */
static int values_of(lua_State *L) {
    source *sources = lua_touserdata(L, lua_upvalueindex(1));
    int64_t last = luaL_checkinteger(L, 1), count = 0, length = 0;
    int64_t most = (int64_t)(lua_rawlen(L, lua_upvalueindex(1)) / sizeof *sources) - 1;
    luaL_argcheck(L, last >= 1 && last <= most, 1, "no such key");
    for (int64_t i = last; i != 0; i = sources[i].previous) {
        count += pl_count_values(L, sources[i].tokens);
        sources[i].split = pl_read_token(&sources[i].tokens).number;
    }
    bool has_objects = !lua_isnil(L, lua_upvalueindex(OBJECTS));
    lua_settop(L, 1); /* the objects of each split in turn go there */
    lua_createtable(L, (int)pl_min(count, INT_MAX), 0);
    for (source *next; (next = earliest(sources, last)) != NULL;) {
        if (has_objects) {
            lua_rawgeti(L, lua_upvalueindex(OBJECTS), next->split);
            lua_replace(L, 1);
        }
        int64_t later = pl_append_values(L, &next->tokens, 1, &length);
        next->split = later != 0 ? next->split + later : 0;
    }
    return 1;
}

static pl_tokens tokens_of(pl_args args, lua_Integer number) {
    lua_rawgeti(args.L, PIECES, number);
    const parlab_array *array = pl_check_elements(args, -1, "a piece");
    lua_pop(args.L, 1);
    return (pl_tokens){array->data, (const uint8_t *)array->data + array->length};
}

int pl_merge_pieces(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    luaL_checktype(L, PIECES, LUA_TTABLE);
    lua_settop(L, OBJECTS);
    lua_Integer pieces = (lua_Integer)lua_rawlen(L, PIECES);
    int64_t total = 0, most_keys = 0, count = 0;
    for (lua_Integer i = 1; i <= pieces; i++) {
        pl_tokens tokens = tokens_of(args, i);
        int64_t keys = pl_read_token(&tokens).number;
        total += keys;
        most_keys = pl_max(most_keys, keys);
    }
    lua_createtable(L, 0, (int)pl_min(most_keys, INT_MAX));
    int last_sources = lua_gettop(L);
    source *sources = pl_push_room(args, ((double)total + 1) * sizeof(source), "the keys");
    for (lua_Integer i = 1; i <= pieces; i++) {
        pl_tokens tokens = tokens_of(args, i);
        for (int64_t keys = pl_read_token(&tokens).number; keys > 0; keys--) {
            pl_push_token(L, pl_read_token(&tokens), &tokens, OBJECTS);
            int64_t size = pl_read_token(&tokens).number;
            sources[++count] = (source){pl_take_bytes(L, &tokens, size),
                                        .previous = pl_number_for(L, last_sources, -1)};
            lua_pushinteger(L, count);
            lua_rawset(L, last_sources);
        }
    }
    lua_pushvalue(L, PIECES);
    lua_pushvalue(L, OBJECTS);
    lua_pushcclosure(L, values_of, 3);
    return 2;
}
