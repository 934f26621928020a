#include "workers/settings.h"

#include <lualib.h>
#include <string.h>

#include "workers/mirror.h"
#include "workers/parcel/loans.h"
#include "workers/parcel/read.h"
#include "workers/state.h"

/* The job's values. Each of the last three is nil unless the caller has changed it. */
enum { PATH, CPATH, INPUT, OUTPUT, STRING_EVENTS };

static const char *const search_paths[] = {"path", "cpath"};

/* The io library's keys in the registry. */
static const char *const default_files[] = {"_IO_input", "_IO_output"};

static char defaults_key; /* its address is the registry's key for a worker's own, by position */

static void pack_default_file(pl_packer *job, int position) {
    lua_State *L = job->args.L;
    lua_getfield(L, LUA_REGISTRYINDEX, default_files[position - INPUT]);
    const luaL_Stream *file = lua_touserdata(L, -1);
    if (file == NULL || file->f == (position == INPUT ? stdin : stdout))
        lua_pushnil(L);
    bool was_lenient = job->is_lenient;
    job->is_lenient = true;
    pl_pack(job, -1, position == INPUT ? "io.input()" : "io.output()");
    job->is_lenient = was_lenient;
}

/* Pushes a table of the metamethods of strings that are not Lua's own, or nil. */
static void push_string_events(lua_State *L, int loaded) {
    lua_pushnil(L);
    int events = lua_gettop(L), library = events + 1, metatable = events + 3;
    const pl_state *worker = pl_state_of(L);
    lua_getfield(L, loaded, LUA_STRLIBNAME);
    lua_pushliteral(L, "");
    if ((worker == NULL || worker->has_string_events) && lua_getmetatable(L, -1))
        for (lua_pushnil(L); lua_next(L, metatable); lua_pop(L, 1)) {
            if (lua_iscfunction(L, -1) || lua_rawequal(L, -1, library) || pl_is_mirror(L, -1))
                continue;
            if (lua_isnil(L, events)) {
                lua_newtable(L);
                lua_replace(L, events);
            }
            lua_pushvalue(L, -2);
            lua_pushvalue(L, -2);
            lua_rawset(L, events);
        }
    lua_settop(L, events);
}

void pl_pack_settings(pl_packer *job) {
    lua_State *L = job->args.L;
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    int loaded = lua_gettop(L);
    bool has_package = lua_getfield(L, loaded, LUA_LOADLIBNAME) == LUA_TTABLE;
    for (int position = PATH; position <= CPATH; position++) {
        if (has_package)
            lua_getfield(L, loaded + 1, search_paths[position]);
        else
            lua_pushnil(L);
        pl_pack(job, -1, "the search path");
    }
    pack_default_file(job, INPUT);
    pack_default_file(job, OUTPUT);
    push_string_events(L, loaded);
    pl_pack(job, -1, "the metatable of strings");
    lua_settop(L, loaded - 1);
}

void pl_keep_default_settings(lua_State *L) {
    lua_newtable(L);
    for (int position = INPUT; position <= OUTPUT; position++) {
        lua_getfield(L, LUA_REGISTRYINDEX, default_files[position - INPUT]);
        lua_rawseti(L, -2, position);
    }
    lua_pushliteral(L, "");
    if (lua_getmetatable(L, -1))
        lua_rawseti(L, -3, STRING_EVENTS);
    lua_pop(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &defaults_key);
}

/* Whether the value at the top is the job's long string at this position. That spares a copy. */
static bool has_string(const pl_unpacker *job, int position) {
    pl_cursor at = pl_cursor_at(job, job->packed, position * (int64_t)sizeof(pl_value));
    pl_value value = pl_read_value(job, &at);
    if (value.tag != PL_IS_OBJECT || lua_type(job->args.L, -1) != LUA_TSTRING)
        return false;
    pl_record record = pl_read_record(job, value.integer, &at);
    size_t length;
    const char *own = lua_tolstring(job->args.L, -1, &length);
    return record.kind == PL_STRING && (size_t)record.size == length &&
           memcmp(own, at.next, length) == 0;
}

void pl_apply_search_paths(pl_unpacker *job) {
    lua_State *L = job->args.L;
    bool has_package = lua_getglobal(L, LUA_LOADLIBNAME) == LUA_TTABLE;
    for (int position = PATH; has_package && position <= CPATH; position++, lua_pop(L, 1)) {
        lua_getfield(L, -1, search_paths[position]);
        if (has_string(job, position))
            continue;
        pl_unpack(job, position);
        lua_setfield(L, -3, search_paths[position]);
    }
    lua_pop(L, 1);
}

/* Pops a table, and adds its entries to the one below. */
static void add_entries(lua_State *L) {
    for (lua_pushnil(L); lua_istable(L, -2) && lua_next(L, -2);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -5);
    }
    lua_pop(L, lua_istable(L, -1) ? 1 : 2);
}

static void apply_string_events(pl_unpacker *job, int defaults) {
    lua_State *L = job->args.L;
    pl_state *worker = pl_state_of(L);
    pl_unpack(job, STRING_EVENTS);
    int events = lua_gettop(L);
    if (lua_isnil(L, events) && !worker->has_string_events)
        return;
    worker->has_string_events = !lua_isnil(L, events);
    lua_pushliteral(L, "");
    lua_newtable(L);
    lua_rawgeti(L, defaults, STRING_EVENTS);
    add_entries(L);
    lua_pushvalue(L, events);
    add_entries(L);
    lua_setmetatable(L, -2);
}

void pl_apply_other_settings(pl_unpacker *job) {
    lua_State *L = job->args.L;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &defaults_key);
    int defaults = lua_gettop(L);
    for (int position = INPUT; position <= OUTPUT; position++, lua_settop(L, defaults)) {
        pl_unpack(job, position);
        if (lua_isnil(L, -1))
            lua_rawgeti(L, defaults, position);
        else if (!luaL_testudata(L, -1, LUA_FILEHANDLE))
            pl_push_closed_file(L); /* the library takes for granted that it is a file */
        lua_setfield(L, LUA_REGISTRYINDEX, default_files[position - INPUT]);
    }
    apply_string_events(job, defaults);
    lua_settop(L, defaults - 1);
}
