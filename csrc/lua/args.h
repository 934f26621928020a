/* Checking what Lua passes in. Misuse raises "FUNCTION: ARGUMENT must be EXPECTED, got VALUE". */
#ifndef PL_LUA_ARGS_H
#define PL_LUA_ARGS_H

#include <stdbool.h>
#include <stdint.h>

#include <lauxlib.h>
#include <lua.h>

#include "base/status.h"
#include "lua/errors.h"

/* The sets that a number may be asked to lie in. None holds NaN. */
typedef enum {
    PL_FINITE,
    PL_POSITIVE,
    PL_NON_NEGATIVE,
    PL_FRACTION,      /* 0 to 1 */
    PL_EFFICIENCY,    /* above 0, up to 1 */
    PL_COUNT_FROM_0,  /* whole, and at most 2^53 */
    PL_COUNT_FROM_1,  /* likewise */
    PL_COUNT_FROM_2,  /* likewise */
    PL_COUNT_OR_HUGE, /* from 1, or math.huge */
    PL_POSITIVE_OR_HUGE,
    PL_DOMAIN_COUNT,
} pl_domain;

/* The names that Lua code uses for them, NULL-terminated. */
extern const char *const pl_domain_names[PL_DOMAIN_COUNT + 1];

_Noreturn void pl_raise_expected(pl_args args, int index, const char *name, const char *expected);

/* Pushes and returns the value as a message shows it: 1.5, "text", nil, a table. */
const char *pl_push_description(lua_State *L, int index);

double pl_check_number(pl_args args, int index, const char *name, pl_domain domain);

/* For whole numbers that must stay exact beyond 2^53, or that have bounds of their own. */
int64_t pl_check_integer(pl_args args, int index, const char *name, int64_t least, int64_t most);

bool pl_check_flag(pl_args args, int index, const char *name);          /* nil is false */
const char *pl_check_string(pl_args args, int index, const char *name); /* without a NUL byte */

/* The position of the string in a NULL-terminated list. */
int pl_check_choice(pl_args args, int index, const char *name, const char *const *choices);

/* Accepts nil, or a table whose keys are all in the NULL-terminated list. */
void pl_check_options(pl_args args, int index, const char *const *known);

/* One field of the options at the positive `index`, or `fallback` where it is absent. A number
 * whose fallback is PL_REQUIRED must be present. */
#define PL_REQUIRED (-0x1p1023)
double pl_number_option(pl_args args, int index, const char *key, pl_domain domain,
                        double fallback);
int pl_choice_option(pl_args args, int index, const char *key, const char *const *choices,
                     int fallback);
bool pl_flag_option(pl_args args, int index, const char *key);
/* It must be present. */
int64_t pl_integer_option(pl_args args, int index, const char *key, int64_t least, int64_t most);

/* Pushes that field, or nil, and returns its type. */
int pl_push_option(lua_State *L, int index, const char *key);

/* Both raise unless the memory has room, and the second then pushes a userdata of that size. `what`
 * is for the message. */
void pl_require_memory(pl_args args, double bytes, const char *what);
void *pl_push_room(pl_args args, double bytes, const char *what);

/* Copies a list of numbers into a userdata, which it pushes and returns. */
double *pl_check_numbers(pl_args args, int index, const char *name, pl_domain domain,
                         size_t *count);

/* The length of the table at `index`, for sizing a buffer. Lua's own may be 2^62 for a few dozen
 * entries with holes; this one then ends at the first hole, which the caller goes on to refuse. */
size_t pl_list_length(lua_State *L, int index);

#endif
