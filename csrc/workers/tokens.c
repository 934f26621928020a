#include "workers/tokens.h"

#include "workers/unpack.h"

pl_tokens pl_take_bytes(lua_State *L, pl_tokens *from, int64_t size) {
    if (size > from->end - from->next)
        luaL_error(L, "the piece is damaged, or was not made by this parlab");
    from->next += size;
    return (pl_tokens){from->next - size, from->next};
}

void pl_push_token(lua_State *L, pl_token token, pl_tokens *from, int objects) {
    if (token.kind == PL_TOKEN_NATURAL) {
        lua_pushinteger(L, token.number);
    } else if (token.kind == PL_TOKEN_OBJECT) {
        lua_geti(L, objects, token.number);
    } else if (token.kind == PL_TOKEN_TEXT) {
        const uint8_t *text = pl_take_bytes(L, from, token.number).next;
        lua_pushlstring(L, (const char *)text, (size_t)token.number);
    } else {
        pl_value value = {.tag = (uint8_t)token.number};
        memcpy(value.text, pl_take_bytes(L, from, sizeof value.text).next, sizeof value.text);
        pl_push_value(&(pl_unpacker){.args.L = L}, value);
    }
}

int64_t pl_count_values(lua_State *L, pl_tokens tokens) {
    int64_t count = 0;
    while (tokens.next < tokens.end) {
        pl_token token = pl_read_token(&tokens);
        if (token.kind == PL_TOKEN_PLAIN)
            pl_take_bytes(L, &tokens, sizeof(int64_t));
        count += token.kind == PL_TOKEN_REPEAT ? token.number : token.kind != PL_TOKEN_SPLIT;
    }
    return count;
}

int64_t pl_append_values(lua_State *L, pl_tokens *from, int objects, int64_t *length) {
    while (from->next < from->end) {
        pl_token token = pl_read_token(from);
        if (token.kind == PL_TOKEN_SPLIT)
            return token.number;
        if (token.kind != PL_TOKEN_REPEAT) {
            pl_push_token(L, token, from, objects);
            lua_rawseti(L, -2, ++*length);
            continue;
        }
        lua_rawgeti(L, -1, *length);
        for (int64_t i = 0; i < token.number; i++) {
            lua_pushvalue(L, -1);
            lua_rawseti(L, -3, ++*length);
        }
        lua_pop(L, 1);
    }
    return 0;
}
