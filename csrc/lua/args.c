#include "lua/args.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

const char *const pl_domain_names[PL_DOMAIN_COUNT + 1] = {
    "finite", "positive",     "non_negative",  "fraction",         "efficiency", "count_from_0",
    "count",  "count_from_2", "count_or_huge", "positive_or_huge", NULL,
};

static const struct {
    double least, most;
    bool whole;
    const char *expected;
} domains[PL_DOMAIN_COUNT] = {
    [PL_FINITE] = {-DBL_MAX, DBL_MAX, false, "a finite number"},
    [PL_POSITIVE] = {DBL_MIN, DBL_MAX, false, "a finite number above 0"},
    [PL_NON_NEGATIVE] = {0, DBL_MAX, false, "a finite number of at least 0"},
    [PL_FRACTION] = {0, 1, false, "a fraction from 0 to 1"},
    [PL_EFFICIENCY] = {DBL_MIN, 1, false, "a fraction above 0 and at most 1"},
    [PL_COUNT_FROM_0] = {0, 0x1p53, true, "a whole number of at least 0"},
    [PL_COUNT_FROM_1] = {1, 0x1p53, true, "a whole number of at least 1"},
    [PL_COUNT_FROM_2] = {2, 0x1p53, true, "a whole number of at least 2"},
    [PL_COUNT_OR_HUGE] = {1, INFINITY, true, "a whole number of at least 1, or math.huge"},
    [PL_POSITIVE_OR_HUGE] = {DBL_MIN, INFINITY, false, "a number above 0"},
};

const char *pl_push_description(lua_State *L, int index) {
    enum { LONGEST_QUOTE = 60 };
    char number[PL_NUMBER_TEXT];
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
        return lua_pushliteral(L, "nil");
    case LUA_TBOOLEAN:
        return lua_pushstring(L, lua_toboolean(L, index) ? "true" : "false");
    case LUA_TNUMBER:
        if (lua_isinteger(L, index))
            return lua_pushfstring(L, "%I", lua_tointeger(L, index));
        return lua_pushstring(L, pl_exact_number(lua_tonumber(L, index), number));
    case LUA_TSTRING:
        if (lua_rawlen(L, index) > LONGEST_QUOTE)
            return lua_pushliteral(L, "a long string");
        return lua_pushfstring(L, "\"%s\"", lua_tostring(L, index));
    default:
        return lua_pushfstring(L, "a %s", luaL_typename(L, index));
    }
}

void pl_raise_expected(pl_args args, int index, const char *name, const char *expected) {
    const char *given = pl_push_description(args.L, index);
    pl_raise_kind(args, PL_MISUSE, name,
                  lua_pushfstring(args.L, "must be %s, got %s", expected, given));
}

/* `value` is what lua_tonumber makes of that index. */
static inline bool is_in_domain(lua_State *L, int index, double value, pl_domain domain) {
    return lua_type(L, index) == LUA_TNUMBER && value >= domains[domain].least &&
           value <= domains[domain].most && (!domains[domain].whole || value == floor(value));
}

double pl_check_number(pl_args args, int index, const char *name, pl_domain domain) {
    double value = lua_tonumber(args.L, index);
    if (is_in_domain(args.L, index, value, domain))
        return value + 0.0; /* -0 becomes 0, so that dividing by it gives +inf */
    bool too_large = domains[domain].whole && value > domains[domain].most;
    pl_raise_expected(args, index, name, too_large ? "at most 2^53" : domains[domain].expected);
}

int64_t pl_check_integer(pl_args args, int index, const char *name, int64_t least, int64_t most) {
    lua_State *L = args.L;
    int is_whole;
    lua_Integer value = lua_tointegerx(L, index, &is_whole);
    if (is_whole && lua_type(L, index) == LUA_TNUMBER && value >= least && value <= most)
        return value;
    index = lua_absindex(L, index);
    if (lua_isnone(L, index))
        lua_settop(L, index);
    if (least == INT64_MIN && most == INT64_MAX)
        pl_raise_expected(args, index, name, "a whole number");
    pl_raise_expected(
        args, index, name,
        lua_pushfstring(L, "a whole number from %I to %I", (lua_Integer)least, (lua_Integer)most));
}

bool pl_check_flag(pl_args args, int index, const char *name) {
    if (!lua_isnoneornil(args.L, index) && !lua_isboolean(args.L, index))
        pl_raise_expected(args, index, name, "true or false");
    return lua_toboolean(args.L, index);
}

const char *pl_check_string(pl_args args, int index, const char *name) {
    if (lua_type(args.L, index) != LUA_TSTRING)
        pl_raise_expected(args, index, name, "a string");
    size_t length;
    const char *text = lua_tolstring(args.L, index, &length);
    if (strlen(text) != length)
        pl_raise(args, "%s must not contain a NUL byte", name);
    return text;
}

static int find_word(lua_State *L, int index, const char *const *words) {
    if (lua_type(L, index) != LUA_TSTRING)
        return -1;
    size_t length;
    const char *word = lua_tolstring(L, index, &length);
    for (int i = 0; words[i]; i++)
        if (words[i][0] == word[0] && strcmp(words[i], word) == 0 && strlen(word) == length)
            return i;
    return -1;
}

/* Raises `complaint` about the value at `index`, with the nearest word or else all of them. */
static _Noreturn void raise_unknown(pl_args args, int index, const char *complaint,
                                    const char *const *words) {
    lua_State *L = args.L;
    const char *nearest =
        lua_type(L, index) == LUA_TSTRING ? pl_nearest_word(lua_tostring(L, index), words) : NULL;
    const char *given = pl_push_description(L, index);
    if (nearest)
        pl_raise(args, "%s %s (did you mean \"%s\"?)", complaint, given, nearest);

    luaL_Buffer list;
    luaL_buffinit(L, &list);
    for (int i = 0; words[i]; i++) {
        luaL_addstring(&list, i == 0 ? "" : words[i + 1] ? ", " : " or ");
        luaL_addstring(&list, words[i]);
    }
    luaL_pushresult(&list);
    pl_raise(args, "%s %s (expected %s)", complaint, given,
             words[0] ? lua_tostring(L, -1) : "none");
}

int pl_check_choice(pl_args args, int index, const char *name, const char *const *choices) {
    int choice = find_word(args.L, index, choices);
    if (choice >= 0)
        return choice;
    if (lua_isnone(args.L, index))
        lua_settop(args.L, index);
    index = lua_absindex(args.L, index);
    raise_unknown(args, index, lua_pushfstring(args.L, "unknown %s", name), choices);
}

void pl_check_options(pl_args args, int index, const char *const *known) {
    lua_State *L = args.L;
    if (lua_isnoneornil(L, index))
        return;
    if (!lua_istable(L, index))
        pl_raise_expected(args, index, "options", "a table");
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        if (find_word(L, -2, known) < 0)
            raise_unknown(args, lua_absindex(L, -2), "unknown option", known);
}

int pl_push_option(lua_State *L, int index, const char *key) {
    if (lua_istable(L, index))
        return lua_getfield(L, index, key);
    lua_pushnil(L);
    return LUA_TNIL;
}

double pl_number_option(pl_args args, int index, const char *key, pl_domain domain,
                        double fallback) {
    bool absent = pl_push_option(args.L, index, key) == LUA_TNIL;
    double value =
        absent && fallback != PL_REQUIRED ? fallback : pl_check_number(args, -1, key, domain);
    lua_pop(args.L, 1);
    return value;
}

int pl_choice_option(pl_args args, int index, const char *key, const char *const *choices,
                     int fallback) {
    bool absent = pl_push_option(args.L, index, key) == LUA_TNIL;
    int choice = absent ? fallback : pl_check_choice(args, -1, key, choices);
    lua_pop(args.L, 1);
    return choice;
}

bool pl_flag_option(pl_args args, int index, const char *key) {
    pl_push_option(args.L, index, key);
    bool flag = pl_check_flag(args, -1, key);
    lua_pop(args.L, 1);
    return flag;
}

int64_t pl_integer_option(pl_args args, int index, const char *key, int64_t least, int64_t most) {
    pl_push_option(args.L, index, key);
    int64_t value = pl_check_integer(args, -1, key, least, most);
    lua_pop(args.L, 1);
    return value;
}

void pl_require_memory(pl_args args, double bytes, const char *what) {
    pl_error error;
    if (pl_memory_admit(bytes, what, &error) != PL_OK) {
        /* Dead arrays may be what fills the memory. Those of lua/recycle.h take two cycles. */
        lua_gc(args.L, LUA_GCCOLLECT);
        lua_gc(args.L, LUA_GCCOLLECT);
        if (pl_memory_admit(bytes, what, &error) != PL_OK)
            pl_raise_kind(args, PL_OUT_OF_MEMORY, NULL, error.message);
    }
}

void *pl_push_room(pl_args args, double bytes, const char *what) {
    pl_require_memory(args, bytes, what);
    return lua_newuserdatauv(args.L, (size_t)bytes, 0);
}

size_t pl_list_length(lua_State *L, int index) {
    enum { TRUSTED = 1 << 16 };
    size_t border = lua_rawlen(L, index);
    for (size_t position = 1; border > TRUSTED && position < border; position++) {
        bool is_hole = lua_rawgeti(L, index, (lua_Integer)position) == LUA_TNIL;
        lua_pop(L, 1);
        if (is_hole)
            return position;
    }
    return border;
}

double *pl_check_numbers(pl_args args, int index, const char *name, pl_domain domain,
                         size_t *count) {
    lua_State *L = args.L;
    index = lua_absindex(L, index);
    if (!lua_istable(L, index))
        pl_raise_expected(args, index, name, "a list of numbers");
    *count = pl_list_length(L, index);
    double *numbers = pl_push_room(args, (double)*count * sizeof *numbers, name);
    for (size_t i = 0; i < *count; i++) {
        lua_Integer position = (lua_Integer)i + 1;
        lua_rawgeti(L, index, position);
        numbers[i] = lua_tonumber(L, -1);
        if (!is_in_domain(L, -1, numbers[i], domain))
            pl_check_number(args, -2, lua_pushfstring(L, "%s[%I]", name, position), domain);
        lua_pop(L, 1);
    }
    return numbers;
}
