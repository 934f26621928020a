#include "workers/pack.h"

#include <string.h>

#include "lua/array.h"
#include "workers/changes.h"
#include "workers/foreign.h"

enum { SLOTS = 6 + PL_VERDICT_SLOTS, FIRST_ROOM = 480, FIRST_OBJECTS = 8 };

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
        write_value(self, pl_as_value(self, -1, lua_gettop(L) - 1));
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
    write_value(self, pl_as_metatable(self));
    record->size = length_to_keep(L, table);
    write_items(self, table, record->size);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        lua_Integer position = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
        if ((position >= 1 && position <= record->size) || pl_is_cache(L, -1))
            continue;
        write_value(self, pl_as_value(self, -2, 0));
        write_value(self, pl_as_value(self, -1, lua_gettop(L) - 1));
        record->count++;
    }
}

static int write_bytecode(lua_State *L, const void *bytes, size_t size, void *packer) {
    (void)L;
    if (size > 0)
        append(packer, &((pl_packer *)packer)->records, bytes, size);
    return 0;
}

static void write_function(pl_packer *self, int function, pl_record *record) {
    lua_State *L = self->args.L;
    for (const char *name; (name = lua_getupvalue(L, function, (int)record->count + 1));) {
        void *identity = lua_upvalueid(L, function, (int)++record->count);
        write_value(self, pl_object(pl_number_upvalue(self, identity, name)));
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
    pl_value words = pl_as_value(self, self->source, 0);
    if (record->type == LUA_TUSERDATA) {
        record->size = (int64_t)lua_rawlen(L, object);
        pl_name_module_as_source(self);
        lua_getiuservalue(L, object, 1);
    } else {
        lua_pushinteger(L, (lua_Integer)(intptr_t)lua_tocfunction(L, object));
    }
    write_value(self, pl_as_value(self, -1, 0));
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
        write_value(self, pl_as_value(self, object, 0));
        break;
    case PL_UPVALUE:
        write_value(self, pl_as_value(self, object, 0));
        break;
    case PL_ORIGINAL:
        if (self->job != NULL)
            write_original(self, object, record);
        else
            write_value(
                self, (pl_value){PL_IS_INTEGER, .integer = pl_number_for(L, self->known, object)});
        break;
    case PL_ARRAY:
        write_array(self, object);
        break;
    case PL_PATTERN:
        record->size = (int64_t)lua_rawlen(L, object);
        pl_push_lpeg_constants(L, object);
        write_value(self, pl_as_value(self, -1, 0));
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
        write_value(self, self->sharing == PL_JOB ? pl_as_value(self, self->source, 0)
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
    pl_record record = pl_take_turn(self, number);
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
        value = pl_as_value(packer, index, 0);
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
