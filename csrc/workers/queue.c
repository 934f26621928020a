/* The queue has three entries for each object: the value; its pl_record_kind, plus KINDS times the
 * module that it lies in; and the words for its source. */
#include "workers/queue.h"

#include <lualib.h>
#include <stdio_ext.h>
#include <string.h>

#include "lua/array.h"
#include "workers/changes.h"
#include "workers/foreign.h"
#include "workers/names.h"
#include "workers/paths.h"
#include "workers/shared.h"
#include "workers/standard.h"

enum { KINDS = 16 };

static int64_t entry_of(int64_t number) {
    return (number - 1) * PL_QUEUE_STRIDE + 1;
}

pl_record_kind pl_push_queued(lua_State *L, int queue, int64_t number) {
    lua_rawgeti(L, queue, entry_of(number) + 1);
    pl_record_kind kind = (pl_record_kind)(lua_tointeger(L, -1) % KINDS);
    lua_pop(L, 1);
    lua_rawgeti(L, queue, entry_of(number));
    return kind;
}

bool pl_has_become_module(lua_State *L, int queue, int64_t number, int known) {
    int top = lua_gettop(L);
    lua_rawgeti(L, queue, entry_of(number) + 1);
    bool has = lua_tointeger(L, -1) / KINDS != number &&
               pl_push_queued(L, queue, number) == PL_TABLE && pl_push_module_path(L, -1, known) &&
               lua_rawlen(L, -1) == strlen(lua_tostring(L, -1)) + 1 &&
               !pl_is_built_in(lua_tostring(L, -1));
    lua_settop(L, top);
    return has;
}

/* Pushes the words for why a value cannot be copied. `key` is the stack index of its key in a
 * table, or 0. */
static const char *push_refusal(pl_packer *self, int index, int key, const char *why) {
    lua_State *L = self->args.L;
    int top = lua_gettop(L);
    const char *type = luaL_getmetafield(L, index, "__name") == LUA_TSTRING ? lua_tostring(L, -1)
                       : lua_iscfunction(L, index)                          ? "C function"
                       : lua_isthread(L, index)                             ? "coroutine"
                                                : luaL_typename(L, index);
    const char *place =
        key ? lua_pushfstring(L, " at the key %s", pl_push_description(L, key)) : "";
    lua_pushfstring(L, "cannot copy %s: it holds a %s%s, %s", lua_tostring(L, self->source), type,
                    place, why);
    lua_copy(L, -1, top + 1);
    lua_settop(L, top + 1);
    return lua_tostring(L, -1);
}

/* Pops the object's identity, what its record is made from, and the words for its source. */
static int64_t enqueue_from(pl_packer *self, pl_record_kind kind, int64_t module) {
    lua_State *L = self->args.L;
    int64_t number = ++self->trailer.objects;
    lua_rawseti(L, self->queue, entry_of(number) + 2);
    lua_rawseti(L, self->queue, entry_of(number));
    lua_pushinteger(L, kind + KINDS * module);
    lua_rawseti(L, self->queue, entry_of(number) + 1);
    lua_pushinteger(L, number);
    lua_rawset(L, self->numbers);
    return number;
}

/* The same for the current source. */
static int64_t enqueue(pl_packer *self, pl_record_kind kind) {
    lua_pushvalue(self->args.L, self->source);
    return enqueue_from(self, kind, self->module);
}

static int64_t enqueue_value(pl_packer *self, int index, pl_record_kind kind) {
    lua_pushvalue(self->args.L, index);
    lua_pushvalue(self->args.L, index);
    return enqueue(self, kind);
}

static int64_t number_of(pl_packer *self, int index) {
    return pl_number_for(self->args.L, self->numbers, index);
}

/* Whether the receiver is to see the modules and environments that are here. */
static bool has_own_modules(const pl_packer *self) {
    return self->sharing == PL_JOB || self->is_export;
}

static void ask_for_reload(pl_packer *self) {
    lua_State *L = self->args.L;
    lua_pushinteger(L, self->module);
    if (number_of(self, -1) == 0)
        enqueue_value(self, lua_gettop(L), PL_RELOAD);
    lua_pop(L, 1);
}

/* A body seldom needs all of a module, so there the error waits until the value is used. */
static int64_t enqueue_foreign(pl_packer *self, int index, int key, const char *why) {
    lua_State *L = self->args.L;
    if (self->module == 0 && !self->is_lenient)
        pl_raise(self->args, "%s", push_refusal(self, index, key, why));
    const char *stream = pl_name_of_stream(L, index);
    lua_pushvalue(L, index);
    if (stream != NULL) {
        lua_pushfstring(L, "%s%c%s%c", LUA_IOLIBNAME, 0, stream, 0);
        return enqueue(self, PL_NAMED);
    }
    lua_pushvalue(L, index);
    push_refusal(self, index, key, why);
    int64_t number = enqueue_from(self, PL_FOREIGN, self->module);
    if (self->module != 0 && pl_may_have_equal(L, index))
        ask_for_reload(self);
    return number;
}

static int64_t enqueue_copy(pl_packer *self, int index, int key) {
    lua_State *L = self->args.L;
    if (lua_istable(L, index)) {
        if (self->module != 0 && pl_is_c_class(L, index))
            return enqueue_foreign(self, index, key, "which belongs to C code");
        if (luaL_getmetafield(L, index, "__gc") == LUA_TNIL)
            return enqueue_value(self, index, PL_TABLE);
        lua_pop(L, 1);
        return enqueue_foreign(self, index, key, "whose __gc would run for each copy");
    }
    if (lua_isfunction(L, index) && !lua_iscfunction(L, index))
        return enqueue_value(self, index, PL_FUNCTION);
    if (pl_test_view(L, index))
        return enqueue_value(self, index, PL_ARRAY);
    if ((self->sharing != PL_COPY || self->is_export) && pl_is_lpeg_pattern(L, index))
        return enqueue_value(self, index, PL_PATTERN);
    if (self->sharing != PL_COPY && pl_is_lpeg_operator(L, index))
        return enqueue_value(self, index, PL_OPERATOR);
    if (pl_test_sync(L, index))
        return enqueue_foreign(self, index, key, "which is shared only by capturing it");
    return enqueue_foreign(self, index, key, "which exists only in this Lua state");
}

/* Pops the path. The object before a module is always that string. */
static int64_t enqueue_module_copy(pl_packer *self, int index) {
    lua_State *L = self->args.L;
    int path = lua_gettop(L);
    int64_t outer = self->module;
    lua_pushvalue(L, self->source);
    lua_pushfstring(L, "the module '%s'", lua_tostring(L, path));
    lua_replace(L, self->source);
    int64_t number = self->module = self->trailer.objects + 2;
    enqueue_value(self, path, PL_STRING);
    enqueue_copy(self, index, 0);
    self->module = outer;
    lua_replace(L, self->source);
    lua_pop(L, 1);
    return number;
}

/* Whether the path at the top lies in the module that is being copied. */
static bool is_in_current_module(pl_packer *self) {
    lua_State *L = self->args.L;
    if (self->module == 0)
        return false;
    lua_rawgeti(L, self->queue, entry_of(self->module - 1));
    bool is_inside = strcmp(lua_tostring(L, -1), lua_tostring(L, -2)) == 0;
    lua_pop(L, 1);
    return is_inside;
}

/* Pops the path. */
static int64_t enqueue_named(pl_packer *self, int index) {
    lua_State *L = self->args.L;
    bool is_built_in = pl_is_built_in(lua_tostring(L, -1));
    bool is_c = !is_built_in && lua_iscfunction(L, index);
    if (has_own_modules(self) && !is_built_in && !is_c)
        return enqueue_module_copy(self, index);
    if (is_c && is_in_current_module(self))
        ask_for_reload(self); /* its C code may know the module's tables by their identity */
    lua_pushvalue(L, index);
    lua_insert(L, -2);
    if (!is_c)
        return enqueue(self, PL_NAMED);
    lua_pushinteger(L, (lua_Integer)(intptr_t)lua_tocfunction(L, index));
    return enqueue_from(self, PL_C_FUNCTION, 0);
}

static pl_value as_object(pl_packer *self, int index, int key) {
    lua_State *L = self->args.L;
    int64_t number = number_of(self, index);
    if (number != 0)
        return pl_object(number);
    if (lua_type(L, index) == LUA_TSTRING)
        return pl_object(enqueue_value(self, index, PL_STRING));
    if (pl_number_in_job(self->job, index) != 0 ||
        (self->known != 0 && pl_number_for(L, self->known, index) != 0))
        return pl_object(enqueue_value(self, index, PL_ORIGINAL));
    if (pl_push_module_path(L, index, self->paths))
        return pl_object(enqueue_named(self, index));
    return pl_object(enqueue_copy(self, index, key));
}

/* Such as a module's log. What each worker read from a file would depend on the others. */
static bool may_share_file(const pl_packer *self, int index) {
    const luaL_Stream *file = luaL_testudata(self->args.L, index, LUA_FILEHANDLE);
    return file != NULL && file->closef != NULL && (self->module != 0 || self->is_lenient) &&
           !__freadable(file->f) && pl_name_of_stream(self->args.L, index) == NULL;
}

static pl_value as_userdata(pl_packer *self, int index, int key) {
    lua_State *L = self->args.L;
    if (pl_is_cache(L, index))
        return (pl_value){.tag = PL_IS_NIL};
    const pl_sync_handle *handle = pl_test_sync(L, index);
    pl_shared_kind kind = PL_SHARED_FILE;
    if (handle != NULL)
        kind = PL_SHARED_SYNC;
    else if (pl_test_view(L, index))
        kind = PL_SHARED_ARRAY;
    const void *address = NULL;
    if (self->sharing == PL_JOB && (kind != PL_SHARED_FILE || may_share_file(self, index))) {
        address = handle ? handle->sync : lua_touserdata(L, index);
        if (address != NULL)
            pl_add_shared(L, self->shared, address, index);
    } else if (self->sharing > PL_JOB) {
        address = pl_find_shared(L, self->shared, index);
    }
    if (address == NULL)
        return as_object(self, index, key);
    return (pl_value){PL_IS_SHARED + kind, .address = address};
}

pl_value pl_as_value(pl_packer *self, int index, int key) {
    lua_State *L = self->args.L;
    pl_value value;
    if (pl_to_plain_value(L, index, &value))
        return value;
    index = lua_absindex(L, index);
    if (lua_type(L, index) == LUA_TUSERDATA)
        return as_userdata(self, index, key);
    if (lua_istable(L, index) && pl_is_globals(L, index))
        return (pl_value){.tag = PL_IS_GLOBALS};
    return as_object(self, index, key);
}

pl_value pl_as_metatable(pl_packer *self) {
    lua_State *L = self->args.L;
    int64_t original = lua_istable(L, -1) ? pl_number_in_job(self->job, -1) : 0;
    if (original == 0 || pl_belongs_to_items(self->job, original))
        return pl_as_value(self, -1, 0);
    lua_pushinteger(L, -original);
    int64_t number = number_of(self, -1);
    if (number != 0) {
        lua_pop(L, 1);
        return pl_object(number);
    }
    lua_pushvalue(L, -2);
    lua_pushnil(L); /* no source marks it as a class */
    return pl_object(enqueue_from(self, PL_ORIGINAL, 0));
}

/* Test frameworks and hosts give code an _ENV that falls back on the globals. A job's workers fetch
 * from it what they read; elsewhere the receiver's globals take its place, at the top. */
static void replace_environment(pl_packer *self) {
    lua_State *L = self->args.L;
    int environment = lua_gettop(L);
    bool is_special =
        lua_istable(L, environment) && luaL_getmetafield(L, environment, "__index") != LUA_TNIL &&
        !pl_is_globals(L, environment) && pl_number_in_job(self->job, environment) == 0 &&
        !pl_push_module_path(L, environment, self->paths);
    lua_settop(L, environment);
    if (is_special && !has_own_modules(self))
        lua_pushglobaltable(L);
    else if (is_special && number_of(self, environment) == 0)
        enqueue_value(self, environment, PL_ENVIRONMENT);
}

int64_t pl_number_upvalue(pl_packer *self, void *identity, const char *name) {
    lua_State *L = self->args.L;
    bool is_environment = strcmp(name, "_ENV") == 0;
    if (is_environment)
        replace_environment(self);
    int value = lua_gettop(L);
    lua_pushlightuserdata(L, identity);
    int64_t number = number_of(self, -1);
    if (number != 0)
        return number;
    int64_t original = is_environment || self->job == NULL ? 0 : pl_number_in_job(self->job, -1);
    if (original != 0 && pl_is_intact(self->job, original, self->verdicts)) {
        lua_rawgeti(L, self->job->made, original);
        lua_rawgeti(L, self->job->made, -original);
        return enqueue_from(self, PL_JOINED, 0);
    }
    lua_pushvalue(L, value);
    if (self->module != 0)
        lua_pushvalue(L, self->source);
    else
        lua_pushfstring(L, "the captured variable '%s'", name);
    return enqueue_from(self, PL_UPVALUE, self->module);
}

pl_record pl_take_turn(pl_packer *self, int64_t number) {
    lua_State *L = self->args.L;
    lua_rawgeti(L, self->queue, entry_of(number) + 2);
    lua_replace(L, self->source);
    lua_rawgeti(L, self->queue, entry_of(number) + 1);
    int64_t place = lua_tointeger(L, -1);
    lua_pop(L, 1);
    self->module = place / KINDS;
    lua_rawgeti(L, self->queue, entry_of(number));
    return (pl_record){(int32_t)(place % KINDS), .path = self->module == number ? number - 1 : 0};
}

void pl_name_module_as_source(pl_packer *self) {
    lua_rawgeti(self->args.L, self->queue, entry_of(self->module - 1) + 2);
    lua_replace(self->args.L, self->source);
}
