#include "workers/fetch.h"

#include <lualib.h>
#include <string.h>

#include "workers/caller.h"
#include "workers/names.h"
#include "workers/pack.h"
#include "workers/paths.h"
#include "workers/reload.h"
#include "workers/shared.h"
#include "workers/standard.h"
#include "workers/unpack.h"

enum { MOST_PATH = 64, MOST_MESSAGE = 4096 };

/* The arguments of `serve`. */
enum { SHARED = 1, NUMBERS, QUEUE, REQUEST };

/* It lives outside both states, for no error may be raised in the worker's under the lock. */
typedef struct {
    enum { FIELD, KEYS, MODULE } subject;
    pl_region *region;
    pl_path table_path; /* without keys if the table has a number */
    int64_t table_number;
    const char *name; /* the key, if that is a string */
    size_t name_length;
    pl_value key;
    pl_reader reader;
    bool is_for_loading; /* of a module, which happens only once */
    void (*fill)(lua_State *L, int index);

    bool has_stopped_collector, is_copying, lacks_table, is_lasting;
    pl_value value;
    size_t path_size; /* if not 0, the answer is the worker's own value there */
    char path[MOST_PATH];
} request;

static char fetcher_key, indexer_key; /* their addresses are keys in the registry */

/* A module that is being loaded on it may make a parallel call in turn. */
lua_State *pl_push_fetcher(lua_State *L) {
    lua_Debug frame;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &fetcher_key) == LUA_TTHREAD &&
        !lua_getstack(lua_tothread(L, -1), 0, &frame))
        return lua_tothread(L, -1);
    lua_pop(L, 1);
    lua_State *fetcher = lua_newthread(L);
    lua_sethook(fetcher, NULL, 0, 0);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &fetcher_key);
    return fetcher;
}

/* Starting it again costs a step of the collector, so the common answers do without: they call
 * nothing that lets it run. */
static void stop_collector(lua_State *L, request *self) {
    if (lua_gc(L, LUA_GCISRUNNING) != 1)
        return;
    lua_gc(L, LUA_GCSTOP);
    self->has_stopped_collector = true;
}

static void push_library(lua_State *L, request *self) {
    pl_path path = self->table_path;
    if (strcmp(path.keys, LUA_GNAME) == 0) {
        pl_push_environment(L);
    } else if (self->region->parent != NULL) {
        pl_push_named((pl_args){L, self->region->args.function}, path);
    } else {
        lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
        for (size_t at = 0; at < path.size; at += strlen(path.keys + at) + 1)
            if (lua_getfield(L, -1, path.keys + at) != LUA_TTABLE)
                return;
    }
}

static void push_table(lua_State *L, request *self) {
    if (self->table_path.keys != NULL) {
        push_library(L, self);
    } else if (self->table_number != PL_STRING_METATABLE) {
        pl_push_queued(L, QUEUE, self->table_number);
    } else {
        stop_collector(L, self);
        lua_pushliteral(L, "");
        lua_getmetatable(L, -1);
    }
}

/* As lua_gettable, but a metamethod finds Lua code to be its caller. */
static void index_from_lua(lua_State *L, int table) {
    static const char source[] = "local table, key = ... return table[key]";
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &indexer_key) == LUA_TNIL) {
        lua_pop(L, 1);
        if (luaL_loadbuffer(L, source, strlen(source), "=(a worker)") != LUA_OK)
            lua_error(L);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &indexer_key);
    }
    lua_pushvalue(L, table);
    lua_rotate(L, -3, -1);
    lua_call(L, 2, 1);
}

/* Returns whether a raw lookup gave it. */
static bool push_field(lua_State *L, request *self) {
    int table = lua_gettop(L);
    bool runs_code = lua_getmetatable(L, table) && lua_getfield(L, -1, "__index") != LUA_TNIL;
    if (!runs_code && self->name != NULL && strlen(self->name) == self->name_length) {
        lua_getfield(L, table, self->name);
        return true;
    }
    stop_collector(L, self);
    if (self->name != NULL)
        lua_pushlstring(L, self->name, self->name_length);
    else
        pl_push_value(&(pl_unpacker){.args.L = L}, self->key);
    if (self->reader == PL_LUA_CODE)
        index_from_lua(L, table);
    else
        lua_gettable(L, table);
    return false;
}

static void push_keys(lua_State *L, request *self) {
    int table = lua_gettop(L);
    stop_collector(L, self);
    self->fill(L, table);
    lua_newtable(L);
    lua_Integer count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
        if (lua_isstring(L, -2) || lua_isboolean(L, -2)) {
            lua_pushvalue(L, -2);
            lua_rawseti(L, table + 1, ++count);
        }
}

/* Whether the value at the top is one that the worker has already, or can make by itself. */
static bool answer_at_once(lua_State *L, request *self) {
    int value = lua_gettop(L);
    if (pl_to_plain_value(L, value, &self->value))
        return true;
    const char *stream = pl_name_of_stream(L, value);
    if (stream != NULL) {
        self->path_size =
            (size_t)snprintf(self->path, MOST_PATH, "%s%c%s", LUA_IOLIBNAME, 0, stream) + 1;
    } else if (pl_push_known_path(L, value) && pl_is_built_in(lua_tostring(L, -1)) &&
               lua_rawlen(L, -1) <= MOST_PATH) {
        self->path_size = lua_rawlen(L, -1);
        memcpy(self->path, lua_tostring(L, -1), self->path_size);
    }
    lua_settop(L, value);
    self->value = pl_object(pl_number_for(L, NUMBERS, value));
    return self->path_size != 0 || self->value.integer != 0;
}

static const char *push_source(lua_State *L, const request *self) {
    const char *name = self->name != NULL ? self->name : "?", *table = self->table_path.keys;
    if (table == NULL || strcmp(table, LUA_GNAME) == 0)
        return lua_pushfstring(L, "the global '%s'", name);
    return lua_pushfstring(L, "the field '%s' of '%s'", name, table);
}

/* The table of shared values keeps a supplement and its bytes alive, as keys. */
static void keep_top(lua_State *L) {
    lua_pushboolean(L, true);
    lua_rawset(L, SHARED);
}

/* Of the value at the top, which becomes the answer. */
static void add_supplement(lua_State *L, request *self, int64_t replaces) {
    pl_region *region = self->region;
    int value = lua_gettop(L);
    stop_collector(L, self);
    self->is_copying = true;
    const char *source = push_source(L, self);
    pl_args args = {L, region->args.function};
    pl_packer packer = pl_start_packing(args, SHARED, PL_JOB);
    packer.numbers = NUMBERS;
    packer.queue = QUEUE;
    packer.before = packer.trailer.objects = region->objects;
    packer.is_lenient = self->reader == PL_TRAVERSAL;
    pl_pack(&packer, value, source);
    pl_packed packed = pl_end_packing(&packer);
    if (!region->shares_sync)
        pl_refuse_shared_sync(args, SHARED);
    lua_pushvalue(L, packer.records.slot);
    keep_top(L);
    pl_supplement *supplement = lua_newuserdatauv(L, sizeof *supplement, 0);
    *supplement =
        (pl_supplement){packed, packer.before, packer.trailer, replaces, region->job.latest};
    keep_top(L);
    region->job.latest = supplement;
    region->objects = packer.trailer.objects;
    memcpy(&self->value, packed.bytes, sizeof self->value);
}

/* The workers' copies of tables that have become modules get the new contents. */
static void resend_new_modules(lua_State *L, request *self) {
    lua_pushnil(L);
    int known = lua_gettop(L);
    for (int64_t number = self->region->objects; number >= 1; number--, lua_settop(L, known)) {
        pl_push_queued(L, QUEUE, number);
        if (pl_number_for(L, NUMBERS, -1) != number ||
            !pl_has_become_module(L, QUEUE, number, known))
            continue;
        lua_pushvalue(L, -1);
        lua_pushnil(L);
        lua_rawset(L, NUMBERS);
        add_supplement(L, self, number);
    }
    lua_pop(L, 1);
}

/* A global that holds a number is likely to have another by the next call. */
static bool make_lasting(lua_State *L, request *self, int table) {
    const char *library = self->table_path.keys;
    if (library == NULL || self->region->parent != NULL || self->reader == PL_TRAVERSAL ||
        self->is_for_loading)
        return false;
    bool is_constant = self->value.tag == PL_IS_NIL ||
                       (self->value.tag != PL_IS_OBJECT && strcmp(library, LUA_GNAME) != 0);
    if (self->path_size == 0 && !is_constant)
        return false;
    if (pl_is_lasting_field(L, table, self->name))
        return true;
    if (!pl_has_room_for_lasting_field(L))
        return false;
    stop_collector(L, self);
    pl_add_lasting_field(L, table, self->name);
    return true;
}

static int serve(lua_State *L) {
    request *self = lua_touserdata(L, REQUEST);
    if (self->region->parent != NULL || self->subject == MODULE)
        stop_collector(L, self);
    if (self->subject == MODULE) {
        pl_load_for_worker(L, self->region, self->name, QUEUE);
        resend_new_modules(L, self);
        return 0;
    }
    push_table(L, self);
    self->lacks_table = !lua_istable(L, -1);
    if (self->lacks_table)
        return 0;
    int table = lua_gettop(L);
    bool is_raw = false;
    if (self->subject == KEYS)
        push_keys(L, self);
    else
        is_raw = push_field(L, self);
    if (self->region->parent != NULL && pl_state_of(L)->has_new_modules)
        resend_new_modules(L, self);
    if (answer_at_once(L, self))
        self->is_lasting = is_raw && make_lasting(L, self, table);
    else
        add_supplement(L, self, 0);
    return 0;
}

/* After a copy that failed halfway. It neither allocates nor raises. */
static void forget_numbers(lua_State *L, int numbers, int64_t above) {
    for (lua_pushnil(L); lua_next(L, numbers); lua_pop(L, 1))
        if (lua_tointeger(L, -1) > above) {
            lua_pushvalue(L, -2);
            lua_pushnil(L);
            lua_rawset(L, numbers);
        }
}

/* Returns false, with a message, if the caller's state raised an error. */
static bool try_request(request *self, char message[MOST_MESSAGE]) {
    pl_region *region = self->region;
    lua_State *caller = region->args.L, *L = region->fetcher;
    pthread_mutex_lock(&region->caller_lock);
    lua_pushcfunction(L, serve);
    lua_pushvalue(caller, region->shared);
    lua_pushvalue(caller, region->numbers);
    lua_pushvalue(caller, region->queue);
    lua_xmove(caller, L, 3);
    lua_pushlightuserdata(L, self);
    bool succeeded = lua_pcall(L, REQUEST, 0, 0) == LUA_OK;
    if (!succeeded) {
        bool is_text = lua_type(L, -1) == LUA_TSTRING;
        (void)snprintf(message, MOST_MESSAGE, "%s",
                       is_text ? lua_tostring(L, -1) : "the caller failed");
        lua_pop(L, 1);
        forget_numbers(caller, region->numbers, region->objects);
    }
    if (self->has_stopped_collector)
        lua_gc(L, LUA_GCRESTART);
    pthread_mutex_unlock(&region->caller_lock);
    return succeeded;
}

static void make_request(lua_State *L, request *self) {
    char message[MOST_MESSAGE];
    self->region = pl_check_region(L);
    if (try_request(self, message))
        return;
    lua_pushstring(L, message);
    if (self->is_copying)
        pl_refuse_in_worker(L);
    lua_error(L);
}

static pl_fetched fetch(lua_State *L, int table, request *self) {
    if (lua_type(L, table) == LUA_TSTRING)
        self->table_path.keys = lua_tolstring(L, table, &self->table_path.size);
    else
        self->table_number = lua_tointeger(L, table);
    make_request(L, self);
    pl_args args = {L, self->region->args.function};
    if (self->lacks_table)
        return PL_NO_SUCH_TABLE;
    if (self->path_size != 0) {
        pl_push_named(args, (pl_path){self->path, self->path_size});
    } else if (self->value.tag < PL_IS_GLOBALS) {
        pl_push_value(&(pl_unpacker){.args = args}, self->value);
    } else {
        int result = lua_gettop(L) + 1;
        pl_unpacker job = pl_push_worker_job(args);
        pl_unpack_late(&job, self->value);
        lua_copy(L, -1, result);
        lua_settop(L, result);
    }
    return self->is_lasting ? PL_LASTING : PL_FOR_THIS_CALL;
}

pl_fetched pl_fetch_field(lua_State *L, int table, int key, pl_reader reader) {
    request self = {FIELD, .reader = reader, .is_for_loading = pl_state_of(L)->loading > 0};
    if (lua_type(L, key) == LUA_TSTRING)
        self.name = lua_tolstring(L, key, &self.name_length);
    else if (!pl_to_plain_value(L, key, &self.key))
        return PL_NO_SUCH_TABLE;
    return fetch(L, table, &self);
}

pl_fetched pl_fetch_keys(lua_State *L, int table, void (*fill)(lua_State *L, int index)) {
    return fetch(L, table, &(request){KEYS, .fill = fill});
}

void pl_require_in_caller(lua_State *L, int index) {
    make_request(L, &(request){MODULE, .name = lua_tostring(L, index)});
}
