/* The values of a MapReduce key as bytes. A token is a LEB128 number with its kind in the low bits,
 * so a small count takes one byte, and so does a run of equal values.
 *
 * A piece is what one worker has for one partition: the number of its keys, and for each the key,
 * the size of its tokens, and those. Like format.h, it is for one build, and never stored. */
#ifndef PL_WORKERS_TOKENS_H
#define PL_WORKERS_TOKENS_H

#include <string.h>

#include "workers/format.h"

typedef enum {
    PL_TOKEN_NATURAL, /* an integer from 0 */
    PL_TOKEN_PLAIN,   /* any other plain value: its pl_tag, and then its 8 bytes */
    PL_TOKEN_OBJECT,  /* a position in the list of other values that its split has */
    PL_TOKEN_REPEAT,  /* so many more of the value before */
    PL_TOKEN_SPLIT,   /* the next values come from the split that is so much later */
    PL_TOKEN_TEXT,    /* a key that is a string: its length, and then its bytes */
} pl_token_kind;

enum { PL_KIND_BITS = 3, PL_MOST_TOKEN_BYTES = 10 };

typedef struct {
    pl_token_kind kind;
    int64_t number;
} pl_token;

/* Bit for bit, so 1 is not 1.0. */
static inline bool pl_is_same_value(pl_value a, pl_value b) {
    return a.tag == b.tag && a.integer == b.integer;
}

/* Each writer returns the end of what it wrote. */
static inline uint8_t *pl_write_token(uint8_t *to, pl_token_kind kind, int64_t number) {
    uint64_t bits = (uint64_t)number << PL_KIND_BITS | kind;
    for (; bits >= 0x80; bits >>= 7)
        *to++ = (uint8_t)(bits | 0x80);
    *to++ = (uint8_t)bits;
    return to;
}

static inline uint8_t *pl_write_value(uint8_t *to, pl_value value) {
    if (value.tag == PL_IS_OBJECT)
        return pl_write_token(to, PL_TOKEN_OBJECT, value.integer);
    if (value.tag == PL_IS_INTEGER && (uint64_t)value.integer <= UINT64_MAX >> PL_KIND_BITS)
        return pl_write_token(to, PL_TOKEN_NATURAL, value.integer);
    to = pl_write_token(to, PL_TOKEN_PLAIN, value.tag);
    memcpy(to, value.text, sizeof value.text);
    return to + sizeof value.text;
}

typedef struct {
    const uint8_t *next, *end;
} pl_tokens;

static inline pl_token pl_read_token(pl_tokens *from) {
    uint64_t bits = 0;
    for (int shift = 0; from->next < from->end && shift < 64; shift += 7) {
        uint8_t byte = *from->next++;
        bits |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return (pl_token){bits & ((1 << PL_KIND_BITS) - 1), (int64_t)(bits >> PL_KIND_BITS)};
}

/* Moves past so many bytes, and returns them. */
pl_tokens pl_take_bytes(lua_State *L, pl_tokens *from, int64_t size);

/* Pushes the key or the value that starts with the token. `objects` is the stack index of the list
 * that PL_TOKEN_OBJECT refers to. */
void pl_push_token(lua_State *L, pl_token token, pl_tokens *from, int objects);

int64_t pl_count_values(lua_State *L, pl_tokens tokens);

/* Adds the values of one split to the list at the top, which has `*length` so far. Returns how much
 * later the next split is, or 0 at the end. */
int64_t pl_append_values(lua_State *L, pl_tokens *from, int objects, int64_t *length);

#endif
