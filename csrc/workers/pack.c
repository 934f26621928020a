/* The queue has three entries for each object: the value; its pl_record_kind, plus KINDS times the
 * module that it lies in; and the words for its source. */
#include "workers/pack.h"

#include <lualib.h>
#include <stdio_ext.h>
#include <string.h>

#include "lua/array.h"
#include "workers/changes.h"
#include "workers/foreign.h"
#include "workers/names.h"
#include "workers/shared.h"

enum { SLOTS = 6 + PL_VERDICT_SLOTS, FIRST_ROOM = 480, FIRST_OBJECTS = 8 };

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
    if (self->sharing != PL_COPY && pl_is_lpeg_pattern(L, index))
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
    if (self->sharing == PL_JOB && !is_built_in && !is_c)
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
    if (pl_number_in_job(self->job, index) != 0)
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

/* `key` is the stack index of the value's key in a table, or 0. */
static pl_value as_value(pl_packer *self, int index, int key) {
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

/* Of the value at the top. A class is the caller's own even if `scratch` has let it change. */
static pl_value as_metatable(pl_packer *self) {
    lua_State *L = self->args.L;
    int64_t original = lua_istable(L, -1) ? pl_number_in_job(self->job, -1) : 0;
    if (original == 0 || pl_belongs_to_items(self->job, original))
        return as_value(self, -1, 0);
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
    if (is_special && self->sharing != PL_JOB)
        lua_pushglobaltable(L);
    else if (is_special && number_of(self, environment) == 0)
        enqueue_value(self, environment, PL_ENVIRONMENT);
}

/* Of the value at the top. A variable that came with the job is the receiver's own again, unless
 * `scratch` has let it change. */
static int64_t number_upvalue(pl_packer *self, void *identity, const char *name) {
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

/* Pushes what the object's record is made from, and makes its source and its module current. */
static pl_record take_turn(pl_packer *self, int64_t number) {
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

static void name_module_as_source(pl_packer *self) {
    lua_rawgeti(self->args.L, self->queue, entry_of(self->module - 1) + 2);
    lua_replace(self->args.L, self->source);
}

static void append(pl_packer *self, pl_growing *to, const void *bytes, size_t size) {
    if (size > to->room - to->size) {
        to->room = to->size + size + (to->size > FIRST_ROOM ? to->size : FIRST_ROOM);
        char *larger = pl_push_room(self->args, (double)to->room, "the copy");
        if (to->size > 0)
            memcpy(larger, to->bytes, to->size);
        to->bytes = larger;
        lua_replace(self->args.L, to->slot);
    }
    if (size > 0)
        memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
}

static void write_value(pl_packer *self, pl_value value) {
    append(self, &self->records, &value, sizeof value);
}

static void write_items(pl_packer *self, int list, int64_t count) {
    lua_State *L = self->args.L;
    for (int64_t i = 1; i <= count; i++) {
        lua_pushinteger(L, i);
        lua_rawgeti(L, list, i);
        write_value(self, as_value(self, -1, lua_gettop(L) - 1));
        lua_pop(L, 2);
    }
}

/* A copy with so many slots has the same length, whatever its holes. A length beyond all the
 * state's memory comes from scattered keys such as the powers of two, and those make it again. */
static int64_t length_to_keep(lua_State *L, int table) {
    enum { SLOTS_IN_KIB = 64, ALWAYS_KEPT = 1024 };
    int64_t length = (int64_t)lua_rawlen(L, table);
    if (length <= ALWAYS_KEPT || length / SLOTS_IN_KIB <= lua_gc(L, LUA_GCCOUNT))
        return length;
    for (length = 0; lua_rawgeti(L, table, length + 1) != LUA_TNIL; length++)
        lua_pop(L, 1);
    lua_pop(L, 1);
    return length;
}

static void write_table(pl_packer *self, int table, pl_record *record) {
    lua_State *L = self->args.L;
    if (luaL_callmeta(L, table, PL_COMPLETE_EVENT))
        lua_pop(L, 1);
    if (!lua_getmetatable(L, table))
        lua_pushnil(L);
    write_value(self, as_metatable(self));
    record->size = length_to_keep(L, table);
    write_items(self, table, record->size);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        lua_Integer position = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
        if ((position >= 1 && position <= record->size) || pl_is_cache(L, -1))
            continue;
        write_value(self, as_value(self, -2, 0));
        write_value(self, as_value(self, -1, lua_gettop(L) - 1));
        record->count++;
    }
}

static int write_bytecode(lua_State *L, const void *bytes, size_t size, void *packer) {
    (void)L;
    append(packer, &((pl_packer *)packer)->records, bytes, size);
    return 0;
}

static void write_function(pl_packer *self, int function, pl_record *record) {
    lua_State *L = self->args.L;
    for (const char *name; (name = lua_getupvalue(L, function, (int)record->count + 1));) {
        void *identity = lua_upvalueid(L, function, (int)++record->count);
        write_value(self, pl_object(number_upvalue(self, identity, name)));
        lua_settop(L, function);
    }
    size_t before = self->records.size;
    lua_dump(L, write_bytecode, self, false);
    record->size = (int64_t)(self->records.size - before);
}

/* Whether a worker's table goes back with its contents, and not as the caller's own. */
static bool needs_copy(pl_packer *self, int64_t original) {
    pl_cursor at;
    pl_record record = pl_read_record(self->job, original, &at);
    if (record.kind != PL_TABLE || record.path != 0 || lua_isnil(self->args.L, self->source))
        return false;
    if (self->sharing != PL_GIVE_BACK && pl_belongs_to_items(self->job, original))
        return true;
    return !pl_is_intact(self->job, original, self->verdicts);
}

static void write_original(pl_packer *self, int object, pl_record *record) {
    lua_State *L = self->args.L;
    int64_t original = pl_number_in_job(self->job, object);
    if (needs_copy(self, original)) {
        if (self->sharing != PL_COPY)
            pl_note_returned(self->job, original);
        record->kind = PL_TABLE;
        write_table(self, object, record);
        return;
    }
    if (self->sharing == PL_COPY) {
        original = (int64_t)lua_rawlen(L, self->kept) + 1;
        lua_pushvalue(L, object);
        lua_rawseti(L, self->kept, original);
    }
    write_value(self, (pl_value){PL_IS_INTEGER, .integer = original});
}

static void write_foreign(pl_packer *self, int object, pl_record *record) {
    lua_State *L = self->args.L;
    bool has_equal = self->module != 0 && pl_may_have_equal(L, object);
    record->type = has_equal || lua_isfunction(L, object) ? lua_type(L, object) : LUA_TNONE;
    pl_value words = as_value(self, self->source, 0);
    if (record->type == LUA_TUSERDATA) {
        record->size = (int64_t)lua_rawlen(L, object);
        name_module_as_source(self);
        lua_getiuservalue(L, object, 1);
    } else {
        lua_pushinteger(L, (lua_Integer)(intptr_t)lua_tocfunction(L, object));
    }
    write_value(self, as_value(self, -1, 0));
    write_value(self, words);
    append(self, &self->records, lua_touserdata(L, object), (size_t)record->size);
}

static void write_string(pl_packer *self, int string, pl_record *record) {
    record->size = (int64_t)lua_rawlen(self->args.L, string);
    append(self, &self->records, lua_tostring(self->args.L, string), (size_t)record->size);
}

static void write_array(pl_packer *self, int object) {
    lua_pushvalue(self->args.L, object);
    const parlab_array *array = pl_check_elements(self->args, -1, "the array");
    append(self, &self->records, array, sizeof *array);
    append(self, &self->records, array->data, pl_array_bytes(array));
    lua_pop(self->args.L, 1);
}

static void write_contents(pl_packer *self, int64_t number, pl_record *record) {
    lua_State *L = self->args.L;
    int object = lua_gettop(L);
    switch (record->kind) {
    case PL_TABLE:
        write_table(self, object, record);
        break;
    case PL_FUNCTION:
        write_function(self, object, record);
        break;
    case PL_JOINED: /* its source is its position in the function */
        record->count = lua_tointeger(L, self->source);
        write_value(self, as_value(self, object, 0));
        break;
    case PL_UPVALUE:
        write_value(self, as_value(self, object, 0));
        break;
    case PL_ORIGINAL:
        write_original(self, object, record);
        break;
    case PL_ARRAY:
        write_array(self, object);
        break;
    case PL_PATTERN:
        record->size = (int64_t)lua_rawlen(L, object);
        pl_push_lpeg_constants(L, object);
        write_value(self, as_value(self, -1, 0));
        append(self, &self->records, lua_touserdata(L, object), (size_t)record->size);
        break;
    case PL_OPERATOR:
        append(self, &self->records, &(lua_CFunction){lua_tocfunction(L, object)},
               sizeof(lua_CFunction));
        break;
    case PL_FOREIGN:
        write_foreign(self, object, record);
        break;
    case PL_RELOAD:
        write_value(self, pl_object(self->module));
        write_value(self, pl_object(self->trailer.last_reload));
        self->trailer.last_reload = number;
        break;
    case PL_C_FUNCTION: /* its source is its address, which means nothing to another process */
        write_value(self, self->sharing == PL_JOB ? as_value(self, self->source, 0)
                                                  : (pl_value){.tag = PL_IS_NIL});
        write_string(self, object, record);
        break;
    case PL_ENVIRONMENT:
        break;
    default:
        write_string(self, object, record);
    }
}

static void write_record(pl_packer *self, int64_t number) {
    lua_State *L = self->args.L;
    int top = lua_gettop(L);
    pl_record record = take_turn(self, number);
    int64_t offset = (int64_t)self->records.size;
    append(self, &self->directory, &offset, sizeof offset);
    append(self, &self->records, &record, sizeof record);
    write_contents(self, number, &record);
    memcpy(self->records.bytes + offset, &record, sizeof record);
    lua_settop(L, top);
}

pl_packer pl_start_packing(pl_args args, int shared, pl_sharing sharing) {
    int top = lua_gettop(args.L), expected = sharing == PL_JOB ? FIRST_OBJECTS : 0;
    luaL_checkstack(args.L, SLOTS + 2 * LUA_MINSTACK, NULL);
    lua_createtable(args.L, 0, expected);
    lua_createtable(args.L, PL_QUEUE_STRIDE * expected, 0);
    lua_settop(args.L, top + SLOTS);
    return (pl_packer){args,
                       shared,
                       sharing,
                       .numbers = top + 1,
                       .queue = top + 2,
                       .records.slot = top + 3,
                       .directory.slot = top + 4,
                       .source = top + 5,
                       .paths = top + 6,
                       .verdicts = top + 7};
}

pl_packer pl_start_reply(pl_unpacker *job, pl_sharing sharing) {
    pl_packer self = pl_start_packing(job->args, job->shared, sharing);
    self.job = job;
    return self;
}

static void name_source(pl_packer *self, const char *what) {
    lua_pushstring(self->args.L, what);
    lua_replace(self->args.L, self->source);
}

void pl_pack(pl_packer *packer, int index, const char *what) {
    pl_value value;
    if (!pl_to_plain_value(packer->args.L, index, &value)) {
        name_source(packer, what);
        value = as_value(packer, index, 0);
    }
    write_value(packer, value);
    packer->trailer.values++;
}

void pl_pack_list(pl_packer *packer, int index, int64_t count, const char *what) {
    name_source(packer, what);
    write_items(packer, index, count);
    packer->trailer.values += count;
}

pl_packed pl_end_packing(pl_packer *packer) {
    for (int64_t number = packer->before + 1; number <= packer->trailer.objects; number++)
        write_record(packer, number);
    append(packer, &packer->records, packer->directory.bytes, packer->directory.size);
    append(packer, &packer->records, &packer->trailer, sizeof packer->trailer);
    return (pl_packed){packer->records.bytes, packer->records.size};
}

pl_packed pl_finish_packing(pl_packer *packer) {
    pl_packed packed = pl_end_packing(packer);
    lua_copy(packer->args.L, packer->records.slot, packer->numbers);
    lua_settop(packer->args.L, packer->numbers);
    return packed;
}

pl_packed pl_push_packed(pl_args args, int index, const char *what) {
    index = lua_absindex(args.L, index);
    pl_packer packer = pl_start_packing(args, 0, PL_COPY);
    pl_pack(&packer, index, what);
    return pl_finish_packing(&packer);
}
