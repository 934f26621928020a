#include "workers/reload.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lua/results.h"
#include "workers/foreign.h"
#include "workers/names.h"
#include "workers/paths.h"
#include "workers/standard.h"
#include "workers/unpack.h"

/* Its address is the key, in `made`, of the last supplement whose modules were loaded. */
static char reloaded_key;

/* A walk through the job's copy of a module and the worker's own, side by side. */
typedef struct {
    pl_unpacker *job;
    int paths, matched; /* stack indices; `matched` lists the numbers of the objects */
    int64_t count;
} walk;

/* Whether the word leads into memory that this process has mapped. */
static bool is_address(const char *bytes) {
    char *address;
    memcpy((void *)&address, bytes, sizeof address);
    unsigned char is_resident;
    uintptr_t into_page = (uintptr_t)address % (uintptr_t)sysconf(_SC_PAGESIZE);
    return address != NULL && mincore(address - into_page, 1, &is_resident) == 0;
}

/* Equal values still differ in their addresses and in their padding. */
static bool has_same_bytes(const char *own, const char *callers, size_t size) {
    enum { WORD = sizeof(void *) };
    for (size_t i = 0; i < size; i++) {
        if (own[i] == callers[i] || own[i] == (char)PL_UNWRITTEN)
            continue;
        size_t word = i - i % WORD;
        if (size - word < WORD || !is_address(own + word) || !is_address(callers + word))
            return false;
    }
    return true;
}

static int compare_bytecode(lua_State *L, const void *bytes, size_t size, void *context) {
    (void)L;
    pl_cursor *rest = context;
    if (size == 0)
        return 0;
    if (size > rest->left || memcmp(rest->next, bytes, size) != 0)
        return 1;
    *rest = (pl_cursor){rest->next + size, rest->left - size};
    return 0;
}

/* Whether the value at the top can play the part of the record's object. */
static bool fits(const walk *self, pl_record record, pl_cursor at) {
    lua_State *L = self->job->args.L;
    int own = lua_gettop(L);
    if (pl_push_module_path(L, own, self->paths)) {
        bool is_built_in = pl_is_built_in(lua_tostring(L, -1));
        lua_pop(L, 1);
        if (is_built_in)
            return false;
    }
    if (record.kind == PL_TABLE)
        return lua_istable(L, own) && !pl_is_c_class(L, own);
    if (record.kind == PL_FUNCTION) {
        pl_read_bytes(self->job, &at, record.count * (int64_t)sizeof(pl_value));
        at.left = (size_t)record.size;
        return lua_isfunction(L, own) && lua_dump(L, compare_bytecode, &at, false) == 0;
    }
    if (record.kind != PL_FOREIGN || lua_type(L, own) != record.type || !pl_may_have_equal(L, own))
        return false;
    if (record.type == LUA_TFUNCTION)
        return pl_read_value(self->job, &at).integer == (intptr_t)lua_tocfunction(L, own);
    if (record.type != LUA_TUSERDATA)
        return true;
    if (lua_rawlen(L, own) != (size_t)record.size)
        return false;
    pl_read_bytes(self->job, &at, 2 * sizeof(pl_value));
    return has_same_bytes(lua_touserdata(L, own), at.next, (size_t)record.size);
}

/* Pops what the worker's module has where the caller's has `value`. */
static void match(walk *self, pl_value value) {
    lua_State *L = self->job->args.L;
    int own = lua_gettop(L);
    if (value.tag == PL_IS_OBJECT && lua_rawgeti(L, self->job->made, value.integer) == LUA_TNIL) {
        lua_settop(L, own);
        pl_cursor at;
        pl_record record = pl_read_record(self->job, value.integer, &at);
        if (record.kind == PL_C_FUNCTION) {
            pl_push_value(self->job, value); /* while its path still leads to it */
        } else if (pl_number_in_job(self->job, own) == 0 && fits(self, record, at)) {
            pl_set_object(self->job, value.integer, record);
            lua_pushinteger(L, value.integer);
            lua_rawseti(L, self->matched, ++self->count);
        }
    }
    lua_settop(L, own - 1);
}

static void match_entries(walk *self, pl_record record, pl_cursor at) {
    pl_unpacker *job = self->job;
    lua_State *L = job->args.L;
    int table = lua_gettop(L);
    if (!lua_getmetatable(L, table))
        lua_pushnil(L);
    match(self, pl_read_value(job, &at));
    for (int64_t i = 1; i <= record.size + record.count; i++) {
        if (i <= record.size)
            lua_pushinteger(L, i);
        else
            pl_push_value(job, pl_read_value(job, &at));
        lua_rawget(L, table);
        match(self, pl_read_value(job, &at));
    }
}

static void match_parts(walk *self, int64_t number) {
    pl_unpacker *job = self->job;
    lua_State *L = job->args.L;
    pl_cursor at, upvalue;
    pl_record record = pl_read_record(job, number, &at);
    lua_rawgeti(L, job->made, number);
    if (record.kind == PL_TABLE) {
        match_entries(self, record, at);
    } else if (record.kind == PL_FUNCTION) {
        for (int i = 1; i <= record.count; i++) {
            pl_read_record(job, pl_read_value(job, &at).integer, &upvalue);
            lua_getupvalue(L, -1, i);
            match(self, pl_read_value(job, &upvalue));
        }
    } else if (record.type == LUA_TUSERDATA) {
        lua_getiuservalue(L, -1, 1);
        match(self, pl_read_value(job, &at));
    }
    lua_pop(L, 1);
}

static void overwrite(pl_unpacker *job, int64_t number) {
    lua_State *L = job->args.L;
    pl_cursor at;
    lua_rawgeti(L, job->made, number);
    if (pl_read_record(job, number, &at).kind == PL_TABLE)
        pl_empty_table(L, lua_gettop(L));
    lua_pop(L, 1);
    pl_fill_object(job, number);
}

static int follow_path(lua_State *L) {
    pl_path path;
    path.keys = lua_tolstring(L, 1, &path.size);
    pl_follow_path((pl_args){L, "pl.parallel"}, path);
    return 1;
}

/* If the module does not load, the body may well do without what could not be copied. */
static void match_module(walk *self, pl_value module) {
    lua_State *L = self->job->args.L;
    pl_cursor at;
    int64_t path = pl_read_record(self->job, module.integer, &at).path;
    lua_pushcfunction(L, follow_path);
    pl_push_value(self->job, pl_object(path));
    if (lua_pcall(L, 1, 1, 0) == LUA_OK)
        match(self, module);
    else
        lua_pop(L, 1);
}

/* All is matched before anything is filled, which would make copies of the rest. */
static void reload(pl_unpacker *job, int64_t last_reload) {
    if (last_reload == 0)
        return;
    lua_State *L = job->args.L;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_pushnil(L);
    lua_newtable(L);
    walk self = {job, .paths = lua_gettop(L) - 1, .matched = lua_gettop(L)};
    pl_cursor at;
    for (int64_t number = last_reload; number != 0; number = pl_read_value(job, &at).integer) {
        pl_read_record(job, number, &at);
        match_module(&self, pl_read_value(job, &at));
    }
    for (int64_t i = 1; i <= self.count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, self.matched, i);
        match_parts(&self, lua_tointeger(L, -1));
    }
    for (int64_t i = 1; i <= self.count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, self.matched, i);
        overwrite(job, lua_tointeger(L, -1));
    }
    pl_fill_objects(job);
    lua_pop(L, 2);
}

void pl_reload_modules(pl_unpacker *job) {
    reload(job, job->trailer.last_reload);
}

/* The worker's copy, or the one that it would make later, is to be the supplement's value. */
static void replace_table(pl_unpacker *job, const pl_supplement *supplement) {
    lua_State *L = job->args.L;
    pl_cursor at = pl_cursor_at(job, supplement->packed, 0);
    int64_t number = pl_read_value(job, &at).integer;
    if (lua_rawgeti(L, job->made, supplement->replaces) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_rawseti(L, job->made, supplement->replaces);
    }
    pl_empty_table(L, lua_gettop(L));
    pl_set_object(job, number, pl_read_record(job, number, &at));
    pl_fill_later(job, number);
    lua_pop(L, 1);
    pl_state_of(L)->has_new_modules = true;
}

void pl_take_supplements(pl_unpacker *job) {
    lua_State *L = job->args.L;
    const pl_supplement *latest = job->whole->latest;
    if (latest == NULL)
        return;
    lua_rawgetp(L, job->made, &reloaded_key);
    const pl_supplement *done = lua_touserdata(L, -1);
    lua_pop(L, 1);
    lua_pushlightuserdata(L, (void *)latest);
    lua_rawsetp(L, job->made, &reloaded_key);
    for (const pl_supplement *each = latest; each != done; each = each->previous)
        if (each->replaces != 0)
            replace_table(job, each);
    for (const pl_supplement *each = latest; each != done; each = each->previous)
        reload(job, each->trailer.last_reload);
    pl_fill_objects(job);
}

void pl_unpack_late(pl_unpacker *job, pl_value value) {
    luaL_checkstack(job->args.L, LUA_MINSTACK, NULL);
    pl_take_supplements(job);
    pl_push_value(job, value);
    pl_fill_objects(job);
}

pl_unpacker pl_unpack_reply(pl_unpacker *job, pl_packed packed) {
    pl_take_supplements(job);
    lua_newtable(job->args.L);
    pl_unpacker reply = pl_start_unpacking(job->args, packed, job->shared, lua_gettop(job->args.L));
    reply.job = job;
    pl_unpack(&reply, 0);
    return reply;
}
