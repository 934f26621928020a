#include "workers/changes.h"

#include <math.h>
#include <string.h>

#include "workers/foreign.h"
#include "workers/names.h"
#include "workers/unpack.h"

/* A table that a single item leads to is that item's own: a change to it cannot affect another.
 * An owner is an item's position from 1, or one of these. It only ever moves down this list. */
enum { NOBODY = 0, SEVERAL_ITEMS = -1, CAPTURED = -2, MOST_MOVES = 3 };

typedef struct {
    int64_t owner;
    int64_t holder; /* the object through which it got that owner, or 0 */
    bool is_in_item;
} claim;

/* A breadth-first search from the job's values. */
typedef struct {
    const pl_supplement *latest; /* that it has taken into account */
    int64_t objects, queued;
    int64_t *queue;
    claim of[];
} owners;

static char owners_key, returned_key; /* their addresses are keys in `made` */

static void add_claim(owners *self, pl_value value, int64_t owner, int64_t holder) {
    if (value.tag != PL_IS_OBJECT)
        return;
    claim *before = &self->of[value.integer];
    before->is_in_item |= owner != CAPTURED;
    if (before->owner != NOBODY && owner != CAPTURED && owner != before->owner)
        owner = SEVERAL_ITEMS;
    if (before->owner == owner || before->owner == CAPTURED)
        return;
    before->owner = owner;
    before->holder = holder;
    self->queue[self->queued++] = value.integer;
}

/* Only a table's entries pass an item's claim on: a class and an upvalue are captured. */
static void claim_parts(const pl_unpacker *job, owners *self, int64_t number) {
    pl_cursor at;
    pl_record record = pl_read_record(job, number, &at);
    if (record.path != 0)
        add_claim(self, pl_object(number), CAPTURED, 0);
    for (int64_t i = 0; i < pl_values_of(record); i++) {
        bool is_entry = record.kind == PL_TABLE && i > 0;
        add_claim(self, pl_read_value(job, &at), is_entry ? self->of[number].owner : CAPTURED,
                  number);
    }
}

static const owners *find_owners(const pl_unpacker *job) {
    const pl_supplement *latest = job->whole->latest;
    lua_rawgetp(job->args.L, job->made, &owners_key);
    owners *self = lua_touserdata(job->args.L, -1);
    lua_pop(job->args.L, 1);
    if (self != NULL && self->latest == latest)
        return self;
    int64_t objects = latest ? latest->trailer.objects : job->trailer.objects;
    size_t count = (size_t)objects + 1, each = sizeof(claim) + MOST_MOVES * sizeof(int64_t);
    self = pl_push_room(job->args, (double)(sizeof *self + count * each), "the items");
    lua_rawsetp(job->args.L, job->made, &owners_key);
    *self = (owners){latest, objects, .queue = (int64_t *)(self->of + count)};
    memset(self->of, 0, count * sizeof(claim));
    pl_cursor at = pl_cursor_at(job, job->packed, 0);
    for (int64_t i = 0; i < job->trailer.values; i++)
        add_claim(self, pl_read_value(job, &at), i < job->whole->first_item ? CAPTURED : i + 1, 0);
    for (; latest != NULL; latest = latest->previous) {
        at = pl_cursor_at(job, latest->packed, 0);
        add_claim(self, pl_read_value(job, &at), CAPTURED, 0);
    }
    for (int64_t next = 0; next < self->queued; next++)
        claim_parts(job, self, self->queue[next]);
    return self;
}

static int64_t owner_of(const pl_unpacker *job, int64_t number) {
    if (number > job->trailer.objects || job->whole->first_item >= job->trailer.values)
        return CAPTURED;
    return find_owners(job)->of[number].owner;
}

bool pl_belongs_to_items(const pl_unpacker *job, int64_t number) {
    return owner_of(job, number) != CAPTURED;
}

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
    self->compared += entries;
    bool same = is_unchanged(self, &at);
    for (int64_t i = 1; same && i <= record.size + record.count; i++) {
        if (i <= record.size)
            lua_pushinteger(L, i);
        else
            pl_push_value(self, pl_read_value(self, &at));
        entries -= lua_rawget(L, table) != LUA_TNIL;
        same = is_unchanged(self, &at);
    }
    return same && entries == 0;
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

/* Whether a table of the job has been filled anew from a supplement, and so has another number. */
static bool is_replaced(const pl_unpacker *job, int64_t number) {
    lua_rawgeti(job->args.L, job->made, number);
    bool is = job->whole != NULL && pl_number_in_job(job, -1) != number;
    lua_pop(job->args.L, 1);
    return is;
}

/* Pushes the upvalue's value, and returns its name. */
static const char *push_upvalue(const pl_unpacker *self, int64_t number) {
    lua_State *L = self->args.L;
    lua_rawgeti(L, self->made, number);
    const char *name = lua_getupvalue(L, -1, (int)integer_at(L, self->made, -number));
    lua_remove(L, -2);
    return name;
}

static bool is_variable_unchanged(pl_unpacker *self, int64_t number, pl_cursor at) {
    push_upvalue(self, number);
    return is_unchanged(self, &at);
}

static void examine(search *self, int64_t number) {
    lua_State *L = self->job->args.L;
    pl_cursor at, inner_at;
    pl_record record = pl_read_record(self->job, number, &at);
    bool is_table = record.kind == PL_TABLE;
    lua_rawgeti(L, self->job->made, number);
    bool is_intact = is_table ? is_table_unchanged(self->job, record, at)
                              : is_variable_unchanged(self->job, number, at);
    lua_pop(L, 1);
    for (int64_t i = 0; is_intact && i < pl_values_of(record); i++) {
        pl_value value = pl_read_value(self->job, &at);
        bool is_metatable = is_table && i == 0;
        if (value.tag != PL_IS_OBJECT || is_metatable)
            continue;
        pl_record inner = pl_read_record(self->job, value.integer, &inner_at);
        if (inner.kind != PL_TABLE || inner.path != 0 || is_replaced(self->job, value.integer))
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

/* The nearest that lead to an object, the object itself included; 0 where there is none. */
typedef struct {
    int64_t variable, module_name, root;
} origin;

static origin trace_origin(const pl_unpacker *job, int64_t number) {
    const owners *all = find_owners(job);
    origin found = {0};
    for (int64_t steps = 0; number != 0 && found.module_name == 0 && steps < all->objects;
         steps++) {
        pl_cursor at;
        pl_record record = pl_read_record(job, number, &at);
        if (record.kind == PL_UPVALUE && found.variable == 0 &&
            integer_at(job->args.L, job->made, -number))
            found.variable = number;
        found.module_name = record.path;
        found.root = number;
        number = all->of[number].holder;
    }
    return found;
}

static const char *describe_module(pl_unpacker *job, origin from) {
    pl_push_value(job, pl_object(from.module_name));
    return lua_pushfstring(job->args.L, "the module '%s'", lua_tostring(job->args.L, -1));
}

/* With its module or else its file, for it may be a library's. */
static const char *describe_variable(pl_unpacker *job, origin from, const char *noun) {
    lua_State *L = job->args.L;
    const char *name = push_upvalue(job, from.variable);
    if (from.module_name != 0)
        return lua_pushfstring(L, "the %s '%s' of %s", noun, name, describe_module(job, from));
    lua_Debug function;
    lua_rawgeti(L, job->made, from.variable);
    lua_getinfo(L, ">S", &function);
    return lua_pushfstring(L, "the captured %s '%s' in %s", noun, name, function.short_src);
}

static const char *describe_global(const pl_unpacker *job, int64_t number, const char *noun) {
    lua_State *L = job->args.L;
    pl_push_environment(L);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && pl_number_in_job(job, -1) == number)
            return lua_pushfstring(L, "the global %s '%s'", noun, lua_tostring(L, -2));
    return "a global or a class";
}

static const char *describe_table(pl_unpacker *job, int64_t number) {
    claim own = find_owners(job)->of[number];
    if (own.owner > 0)
        return "an item that it did not return";
    if (own.owner == SEVERAL_ITEMS)
        return "a table that several items share";
    origin from = trace_origin(job, number);
    bool is_named = from.variable != 0 ? from.variable == own.holder : from.root == number;
    const char *noun = is_named ? "table" : "variable", *place;
    if (from.variable != 0)
        place = describe_variable(job, from, noun);
    else if (from.module_name != 0)
        place = describe_module(job, from);
    else
        place = describe_global(job, from.root, noun);
    if (own.is_in_item)
        pl_raise(job->args,
                 "a worker changed an item that the other items can reach through %s, but they "
                 "have copies that would not show the change. Return a new table, or let the "
                 "function use only what it needs of that, such as its length",
                 place);
    return is_named ? place : lua_pushfstring(job->args.L, "a table inside %s", place);
}

static _Noreturn void refuse_table(const pl_unpacker *self, const char *what) {
    pl_raise(self->args,
             "a worker changed %s, but has only a copy. Return the results, or write them to "
             "an array; scratch = true allows it",
             what);
}

static void check_upvalue(pl_unpacker *self, int64_t number) {
    pl_cursor at;
    pl_read_record(self, number, &at);
    if (is_variable_unchanged(self, number, at))
        return;
    origin from = self->whole ? trace_origin(self, number) : (origin){.variable = number};
    pl_raise(self->args,
             "a worker assigned to %s, but has only a copy. Return the value, or keep it in an "
             "array; scratch = true allows it",
             describe_variable(self, from, "variable"));
}

/* Of the entry of `made` that lua_next has just given. */
static bool is_changed_table(pl_unpacker *self) {
    lua_State *L = self->args.L;
    if (!lua_isinteger(L, -2) || !lua_istable(L, -1))
        return false;
    pl_cursor at;
    int64_t number = lua_tointeger(L, -2);
    pl_record record = pl_read_record(self, number, &at);
    return record.kind == PL_TABLE && !is_table_unchanged(self, record, at) &&
           !is_replaced(self, number);
}

bool pl_refuse_changes(pl_unpacker *job, int lost) {
    lua_State *L = job->args.L;
    int changed = lua_gettop(L) + 1;
    int64_t count = 0;
    lua_pushnil(L);
    /* Judging a table adds keys to `made`, so it has to wait for the end of this traversal. */
    for (lua_pushnil(L); lua_next(L, job->made); lua_pop(L, 1)) {
        int64_t key = lua_tointeger(L, -2);
        job->compared++;
        if (key < 0) {
            check_upvalue(job, -key);
        } else if (is_changed_table(job)) {
            if (count == 0) {
                lua_newtable(L);
                lua_replace(L, changed);
            }
            set_integer_at(L, changed, ++count, key);
        }
    }
    for (int64_t i = 1; i <= count; i++) {
        int64_t number = integer_at(L, changed, i);
        bool is_item = owner_of(job, number) > 0;
        if (is_item && (lost == PL_IGNORE_ITEMS || was_returned(job, number)))
            continue;
        if (is_item && lost) {
            set_integer_at(L, lost, (int64_t)lua_rawlen(L, lost) + 1, number);
            continue;
        }
        luaL_checkstack(L, LUA_MINSTACK, NULL);
        refuse_table(job, describe_table(job, number));
    }
    lua_pop(L, 1);
    return count > 0;
}

void pl_refuse_changed_input(pl_unpacker *reply, int returned) {
    lua_State *L = reply->args.L;
    for (lua_pushnil(L); lua_next(L, reply->made); lua_pop(L, 1)) {
        if (lua_tointeger(L, -2) < 0)
            check_upvalue(reply, -lua_tointeger(L, -2));
        else if (is_changed_table(reply) && lua_rawget(L, returned) == LUA_TNIL)
            refuse_table(reply, "a parent's result that it did not return");
    }
}
