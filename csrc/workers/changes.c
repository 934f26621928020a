#include "workers/changes.h"

#include <math.h>
#include <string.h>

#include "workers/foreign.h"
#include "workers/names.h"
#include "workers/unpack.h"

/* An owner is an item's position from 1, or one of these. It only ever moves down this list. */
enum { NOBODY = 0, SEVERAL_ITEMS = -1, CAPTURED = -2, MOST_MOVES = 3 };

typedef struct {
    const pl_supplement *latest; /* that it has taken into account */
    int64_t waiting;
    int64_t *stack;
    int64_t of[];
} owners;

static char owners_key; /* its address is a key in `made` */

static void claim(const pl_unpacker *job, owners *self, pl_value value, int64_t owner) {
    if (value.tag != PL_IS_OBJECT || value.integer > job->trailer.objects)
        return;
    int64_t before = self->of[value.integer];
    if (before != NOBODY && owner != CAPTURED && owner != before)
        owner = SEVERAL_ITEMS;
    if (before == owner || before == CAPTURED)
        return;
    self->of[value.integer] = owner;
    self->stack[self->waiting++] = value.integer;
}

/* Only a table's entries pass an item's claim on: a class and an upvalue are captured. */
static void claim_parts(const pl_unpacker *job, owners *self, int64_t number, int64_t owner) {
    pl_cursor at;
    pl_record record = pl_read_record(job, number, &at);
    if (record.path != 0)
        claim(job, self, (pl_value){PL_IS_OBJECT, .integer = number}, CAPTURED);
    for (int64_t i = 0; i < pl_values_of(record); i++) {
        bool is_entry = record.kind == PL_TABLE && i > 0;
        claim(job, self, pl_read_value(job, &at), is_entry ? owner : CAPTURED);
    }
}

static owners *make_owners(const pl_unpacker *job) {
    size_t count = (size_t)job->trailer.objects + 1, bytes = count * sizeof(int64_t);
    owners *self =
        pl_push_room(job->args, (double)(sizeof *self + (1 + MOST_MOVES) * bytes), "the items");
    lua_rawsetp(job->args.L, job->made, &owners_key);
    *self = (owners){.stack = self->of + count};
    memset(self->of, 0, bytes);
    pl_cursor at = pl_cursor_at(job, job->packed, 0);
    for (int64_t i = 0; i < job->trailer.values; i++)
        claim(job, self, pl_read_value(job, &at), i < job->whole->first_item ? CAPTURED : i + 1);
    return self;
}

static int64_t owner_of(const pl_unpacker *job, int64_t number) {
    if (number > job->trailer.objects || job->whole->first_item >= job->trailer.values)
        return CAPTURED;
    lua_rawgetp(job->args.L, job->made, &owners_key);
    owners *self = lua_touserdata(job->args.L, -1);
    lua_pop(job->args.L, 1);
    if (self == NULL)
        self = make_owners(job);
    const pl_supplement *latest = job->whole->latest;
    for (const pl_supplement *each = latest; each != self->latest; each = each->previous) {
        pl_cursor at = pl_cursor_at(job, each->packed, 0);
        claim(job, self, pl_read_value(job, &at), CAPTURED);
        for (int64_t late = each->before + 1; late <= each->trailer.objects; late++)
            claim_parts(job, self, late, CAPTURED);
    }
    self->latest = latest;
    while (self->waiting > 0) {
        int64_t next = self->stack[--self->waiting];
        claim_parts(job, self, next, self->of[next]);
    }
    return self->of[number];
}

static bool belongs_to_one_item(const pl_unpacker *job, int64_t number) {
    return owner_of(job, number) > 0;
}

bool pl_belongs_to_items(const pl_unpacker *job, int64_t number) {
    return owner_of(job, number) != CAPTURED;
}

static char returned_key; /* its address is the key, in `made`, of a set of numbers */

/* Pops the value at the top, and says whether it is the one at `at` in the bytes. Lua's own
 * equality would take 1 for 1.0, and no NaN for itself. */
static bool is_unchanged(pl_unpacker *self, pl_cursor *at) {
    lua_State *L = self->args.L;
    pl_value before = pl_read_value(self, at);
    bool same;
    if (before.tag == PL_IS_INTEGER) {
        same = lua_isinteger(L, -1) && lua_tointeger(L, -1) == before.integer;
    } else if (before.tag == PL_IS_FLOAT) {
        pl_value now;
        same = pl_to_plain_value(L, -1, &now) && now.tag == PL_IS_FLOAT &&
               (now.integer == before.integer || (isnan(now.real) && isnan(before.real)));
    } else {
        pl_push_value(self, before);
        same = lua_rawequal(L, -1, -2);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return same;
}

/* The table is at the top. */
static bool is_table_unchanged(pl_unpacker *self, pl_record record, pl_cursor at) {
    lua_State *L = self->args.L;
    int table = lua_gettop(L);
    int64_t entries = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
        entries += !pl_is_cache(L, -1);
    if (!lua_getmetatable(L, table))
        lua_pushnil(L);
    bool same = is_unchanged(self, &at) && entries == record.size + record.count;
    for (int64_t i = 1; same && i <= entries; i++) {
        if (i <= record.size)
            lua_pushinteger(L, i);
        else
            pl_push_value(self, pl_read_value(self, &at));
        lua_rawget(L, table);
        same = is_unchanged(self, &at);
    }
    return same;
}

/* A search for changed tables. `holders` leads from a table to the last of its links, each of which
 * is a table that holds it and the link before. */
typedef struct {
    pl_unpacker *job;
    int verdicts, holders, links, stack;
    int64_t waiting;
} search;

static int64_t integer_at(lua_State *L, int table, int64_t key) {
    lua_rawgeti(L, table, key);
    int64_t value = lua_tointeger(L, -1);
    lua_pop(L, 1);
    return value;
}

static void set_integer_at(lua_State *L, int table, int64_t key, int64_t value) {
    lua_pushinteger(L, value);
    lua_rawseti(L, table, key);
}

enum { UNKNOWN, INTACT, CHANGED };

static void judge(search *self, int64_t number, int verdict) {
    set_integer_at(self->job->args.L, self->verdicts, number, verdict);
    set_integer_at(self->job->args.L, self->stack, ++self->waiting, number);
}

static void examine(search *self, int64_t number) {
    lua_State *L = self->job->args.L;
    pl_cursor at, inner_at;
    pl_record record = pl_read_record(self->job, number, &at);
    lua_rawgeti(L, self->job->made, number);
    bool is_intact = is_table_unchanged(self->job, record, at);
    lua_pop(L, 1);
    pl_read_value(self->job, &at);
    for (int64_t i = 1; is_intact && i < pl_values_of(record); i++) {
        pl_value value = pl_read_value(self->job, &at);
        if (value.tag != PL_IS_OBJECT)
            continue;
        pl_record inner = pl_read_record(self->job, value.integer, &inner_at);
        if (inner.kind != PL_TABLE || inner.path != 0)
            continue;
        int64_t link = integer_at(L, self->links, 0) + 2;
        set_integer_at(L, self->links, 0, link);
        set_integer_at(L, self->links, link - 1, number);
        set_integer_at(L, self->links, link, integer_at(L, self->holders, value.integer));
        set_integer_at(L, self->holders, value.integer, link);
        int64_t verdict = integer_at(L, self->verdicts, value.integer);
        if (verdict == UNKNOWN)
            judge(self, value.integer, INTACT);
        is_intact = verdict != CHANGED;
    }
    if (!is_intact)
        judge(self, number, CHANGED);
}

static void judge_holders(search *self, int64_t changed) {
    lua_State *L = self->job->args.L;
    for (int64_t link = integer_at(L, self->holders, changed); link != 0;
         link = integer_at(L, self->links, link)) {
        int64_t holder = integer_at(L, self->links, link - 1);
        if (integer_at(L, self->verdicts, holder) != CHANGED)
            judge(self, holder, CHANGED);
    }
}

/* A table counts as intact until it, or one in it, turns out otherwise. That suits cycles. */
bool pl_is_intact(pl_unpacker *job, int64_t number, int verdicts) {
    lua_State *L = job->args.L;
    for (int slot = verdicts; slot < verdicts + PL_VERDICT_SLOTS && lua_isnil(L, slot); slot++) {
        lua_newtable(L);
        lua_replace(L, slot);
    }
    search self = {job, verdicts, verdicts + 1, verdicts + 2, verdicts + 3, 0};
    if (integer_at(L, verdicts, number) == UNKNOWN)
        judge(&self, number, INTACT);
    while (self.waiting > 0) {
        int64_t next = integer_at(L, self.stack, self.waiting--);
        if (integer_at(L, verdicts, next) == INTACT)
            examine(&self, next);
        else
            judge_holders(&self, next);
    }
    return integer_at(L, verdicts, number) == INTACT;
}

void pl_note_returned(const pl_unpacker *job, int64_t number) {
    lua_State *L = job->args.L;
    if (lua_rawgetp(L, job->made, &returned_key) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, job->made, &returned_key);
    }
    set_integer_at(L, lua_gettop(L), number, true);
    lua_pop(L, 1);
}

static bool was_returned(const pl_unpacker *job, int64_t number) {
    lua_State *L = job->args.L;
    bool was = lua_rawgetp(L, job->made, &returned_key) != LUA_TNIL && integer_at(L, -1, number);
    lua_pop(L, 1);
    return was;
}

/* Pushes the upvalue's value, and returns its name. */
static const char *push_upvalue(const pl_unpacker *self, int64_t number) {
    lua_State *L = self->args.L;
    lua_rawgeti(L, self->made, number);
    const char *name = lua_getupvalue(L, -1, (int)integer_at(L, self->made, -number));
    lua_remove(L, -2);
    return name;
}

/* The words for the table at the top. */
static const char *describe_table(pl_unpacker *job, int64_t changed, pl_record record) {
    lua_State *L = job->args.L;
    int table = lua_gettop(L);
    if (record.path != 0) {
        pl_push_value(job, (pl_value){PL_IS_OBJECT, .integer = record.path});
        return lua_pushfstring(L, "the module '%s'", lua_tostring(L, -1));
    }
    if (belongs_to_one_item(job, changed))
        return "an item that it did not return";
    if (pl_belongs_to_items(job, changed))
        return "a table that several items share";
    for (lua_pushnil(L); lua_next(L, job->made); lua_settop(L, table + 1)) {
        int64_t key = lua_tointeger(L, -2);
        const char *name = key < 0 ? push_upvalue(job, -key) : NULL;
        if (name != NULL && lua_rawequal(L, table, -1))
            return lua_pushfstring(L, "the captured table '%s'", name);
    }
    pl_push_environment(L);
    for (lua_pushnil(L); lua_next(L, table + 1); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && lua_rawequal(L, table, -1))
            return lua_pushfstring(L, "the global table '%s'", lua_tostring(L, -2));
    return "a table inside a captured variable, a global or a module";
}

static _Noreturn void refuse_table(const pl_unpacker *self, const char *what) {
    pl_raise(self->args,
             "a worker changed %s, but has only a copy. Return the results, or write them to "
             "an array; scratch = true allows it",
             what);
}

static void check_upvalue(pl_unpacker *job, int64_t number) {
    pl_cursor at;
    pl_read_record(job, number, &at);
    const char *name = push_upvalue(job, number);
    if (!is_unchanged(job, &at))
        pl_raise(job->args,
                 "a worker assigned to the captured variable '%s', but has only a copy. "
                 "Return the value, or keep it in an array; scratch = true allows it",
                 name);
}

/* Of the entry of `made` that lua_next has just given. */
static bool is_changed_table(pl_unpacker *self, pl_record *record) {
    lua_State *L = self->args.L;
    if (!lua_isinteger(L, -2) || !lua_istable(L, -1))
        return false;
    pl_cursor at;
    *record = pl_read_record(self, lua_tointeger(L, -2), &at);
    return record->kind == PL_TABLE && !is_table_unchanged(self, *record, at);
}

bool pl_refuse_changes(pl_unpacker *job, int lost) {
    lua_State *L = job->args.L;
    int changed = lua_gettop(L) + 1;
    int64_t count = 0;
    pl_record record;
    lua_pushnil(L);
    /* Judging a table adds keys to `made`, so it has to wait for the end of this traversal. */
    for (lua_pushnil(L); lua_next(L, job->made); lua_pop(L, 1)) {
        int64_t key = lua_tointeger(L, -2);
        if (key < 0) {
            check_upvalue(job, -key);
        } else if (is_changed_table(job, &record)) {
            if (count == 0) {
                lua_newtable(L);
                lua_replace(L, changed);
            }
            set_integer_at(L, changed, ++count, key);
        }
    }
    for (int64_t i = 1; i <= count; i++) {
        int64_t number = integer_at(L, changed, i);
        bool is_item = belongs_to_one_item(job, number);
        if (is_item && was_returned(job, number))
            continue;
        if (is_item && lost) {
            set_integer_at(L, lost, (int64_t)lua_rawlen(L, lost) + 1, number);
            continue;
        }
        pl_cursor at;
        lua_rawgeti(L, job->made, number);
        refuse_table(job, describe_table(job, number, pl_read_record(job, number, &at)));
    }
    lua_pop(L, 1);
    return count > 0;
}

void pl_refuse_changed_input(pl_unpacker *reply, int returned) {
    lua_State *L = reply->args.L;
    pl_record record;
    for (lua_pushnil(L); lua_next(L, reply->made); lua_pop(L, 1)) {
        if (lua_tointeger(L, -2) < 0)
            check_upvalue(reply, -lua_tointeger(L, -2));
        else if (is_changed_table(reply, &record) && lua_rawget(L, returned) == LUA_TNIL)
            refuse_table(reply, "a parent's result that it did not return");
    }
}
