#include "workers/library.h"

#include <lualib.h>
#include <string.h>

#include "lua/array.h"
#include "lua/results.h"
#include "workers/caller.h"
#include "workers/fetch.h"
#include "workers/mirror.h"
#include "workers/names.h"
#include "workers/paths.h"
#include "workers/reload.h"
#include "workers/seeds.h"
#include "workers/shared.h"
#include "workers/shell.h"
#include "workers/standard.h"
#include "workers/unpack.h"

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

static void keep_default_settings(lua_State *L) {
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

static void apply_search_paths(pl_unpacker *job) {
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

static void apply_other_settings(pl_unpacker *job) {
    lua_State *L = job->args.L;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &defaults_key);
    int defaults = lua_gettop(L);
    for (int position = INPUT; position <= OUTPUT; position++, lua_settop(L, defaults)) {
        pl_unpack(job, position);
        if (lua_isnil(L, -1))
            lua_rawgeti(L, defaults, position);
        else if (!luaL_testudata(L, -1, LUA_FILEHANDLE))
            pl_push_closed_file(L); /* the library takes for granted that it is a file */
        pl_state_of(L)->default_files[position - INPUT] = lua_touserdata(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, default_files[position - INPUT]);
    }
    apply_string_events(job, defaults);
    lua_settop(L, defaults - 1);
}

/* The modules that the job has to load again need the paths, and the others may need those. */
void pl_apply_settings(pl_unpacker *job) {
    apply_search_paths(job);
    pl_reload_modules(job);
    apply_other_settings(job);
}

void pl_refuse_changed_settings(lua_State *L) {
    const pl_state *state = pl_state_of(L);
    for (int position = INPUT; position <= OUTPUT; position++, lua_pop(L, 1)) {
        lua_getfield(L, LUA_REGISTRYINDEX, default_files[position - INPUT]);
        if (lua_touserdata(L, -1) != state->default_files[position - INPUT])
            pl_raise(state->job.args,
                     "a worker changed the default file with io.%s, which the caller would never "
                     "see. Use io.open, or put the default back; scratch = true allows it",
                     position == INPUT ? "input" : "output");
    }
}

/* __index of package.preload */
static int copy_loader(lua_State *L) {
    const char *name = luaL_checkstring(L, 2);
    pl_loader loader = {0};
    pl_find_callers_loader(pl_check_region(L), name, &loader);
    if (!loader.exists)
        return 0;
    if (loader.has_upvalues)
        return luaL_error(L, "workers cannot use package.preload['%s'], which has upvalues", name);
    if (loader.function != NULL) {
        lua_pushcfunction(L, loader.function);
        return 1;
    }
    loader.bytecode = lua_newuserdatauv(L, loader.size, 0);
    pl_find_callers_loader(pl_check_region(L), name, &loader);
    return luaL_loadbufferx(L, loader.bytecode, loader.size, name, "b") ? lua_error(L) : 1;
}

/* What a host has kept from its scripts stays out of their reach. */
static void open_libraries(lua_State *L, pl_region *region) {
    for (const luaL_Reg *library = pl_standard_libraries; library->name != NULL; library++) {
        if (!pl_caller_has(region, library->name, NULL))
            continue;
        luaL_requiref(L, library->name, library->func, true);
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
            if (!pl_caller_has(region, library->name, lua_tostring(L, -2))) {
                lua_pushnil(L);
                lua_setfield(L, -4, lua_tostring(L, -3));
            }
        lua_pop(L, 1);
    }
}

static bool is_empty(lua_State *L, int index) {
    if (!lua_istable(L, index))
        return lua_isboolean(L, index);
    lua_pushnil(L);
    bool has_entry = lua_next(L, index);
    lua_pop(L, has_entry ? 2 : 0);
    return !has_entry;
}

/* A C module that gives nothing is there for what it does to its state, such as adding a kernel. */
static void load_if_native(pl_args args, pl_path module) {
    lua_State *L = args.L;
    int top = lua_gettop(L);
    if (lua_getglobal(L, LUA_LOADLIBNAME) == LUA_TTABLE &&
        lua_getfield(L, top + 1, "searchpath") == LUA_TFUNCTION) {
        lua_pushstring(L, module.keys);
        lua_getfield(L, top + 1, "cpath");
        lua_call(L, 2, 1);
        if (!lua_isnil(L, -1))
            pl_follow_path(args, module);
    }
    lua_settop(L, top);
}

/* `require` for copied code. */
static int require_copy(lua_State *L) {
    static const char loaded_path[] = LUA_LOADLIBNAME "\0loaded";
    enum { NAME = 1, LOADED };
    pl_args args = {L, "require"};
    pl_path module = {luaL_checkstring(L, NAME), 0};
    module.size = strlen(module.keys) + 1;
    lua_settop(L, NAME);
    if (pl_is_built_in(module.keys)) {
        pl_push_named(args, module);
        return 1;
    }
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    pl_reflect(L, (pl_path){loaded_path, sizeof loaded_path});
    lua_pushvalue(L, NAME);
    lua_rawget(L, LOADED);
    if (lua_toboolean(L, -1))
        return 1;
    lua_getfield(L, LOADED, module.keys);
    if (!lua_toboolean(L, -1))
        pl_require_in_caller(L, NAME);
    pl_forget_absent_fields(L); /* it may have set globals, even for another worker just now */
    lua_getfield(L, LOADED, module.keys);
    int result = lua_gettop(L);
    if (is_empty(L, result)) {
        pl_unpacker job = pl_push_worker_job(args);
        pl_take_supplements(&job);
        lua_settop(L, result);
        load_if_native(args, module);
    }
    return 1;
}

static void push_named(pl_args args, pl_path path) {
    if (pl_is_built_in(path.keys)) {
        pl_follow_path(args, path);
        pl_reflect(args.L, path);
    } else {
        lua_pushcfunction(args.L, require_copy);
        lua_pushstring(args.L, path.keys);
        lua_call(args.L, 1, 1);
        pl_follow_keys(args, path);
    }
}

/* The functions below have Lua's own as their upvalue. */
static int call_original(lua_State *L) {
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

static int load_into_environment(lua_State *L, int position) {
    if (lua_gettop(L) < position) {
        lua_settop(L, position - 1);
        pl_push_environment(L);
    }
    return call_original(L);
}

static int load_chunk(lua_State *L) {
    return load_into_environment(L, 4);
}

static int load_file(lua_State *L) {
    return load_into_environment(L, 3);
}

static int count_results(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    return lua_gettop(L) - 1;
}

static int do_file(lua_State *L) {
    const char *path = luaL_optstring(L, 1, NULL);
    lua_settop(L, 1);
    if (luaL_loadfile(L, path) != LUA_OK)
        return lua_error(L);
    pl_push_environment(L);
    if (lua_setupvalue(L, 2, 1) == NULL)
        lua_pop(L, 1);
    lua_callk(L, 0, LUA_MULTRET, 0, count_results);
    return count_results(L, LUA_OK, 0);
}

static int raw_get(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checkany(L, 2);
    lua_pushvalue(L, 2);
    if (lua_rawget(L, 1) == LUA_TNIL && pl_is_mirror(L, 1)) {
        lua_pushvalue(L, 2);
        lua_gettable(L, 1);
    }
    return 1;
}

static int raw_set(lua_State *L) {
    pl_note_raw_write(L, 1);
    return call_original(L);
}

static int next_entry(lua_State *L) {
    if (lua_isnoneornil(L, 2))
        pl_fill_mirror(L, 1);
    return call_original(L);
}

static void replace(lua_State *L, const char *library, const char *key, lua_CFunction replacement) {
    int top = lua_gettop(L);
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(L, -1, library) == LUA_TTABLE && lua_getfield(L, -1, key) != LUA_TNIL) {
        lua_pushcclosure(L, replacement, 1);
        lua_pushfstring(L, "%s%c%s%c", library, 0, key, 0);
        pl_add_alias(L, -2);
        lua_setfield(L, -2, key);
    }
    lua_settop(L, top);
}

static void adapt_libraries(lua_State *L) {
    static const struct {
        const char *library, *key;
        lua_CFunction function;
    } replacements[] = {
        {LUA_GNAME, "load", load_chunk},
        {LUA_GNAME, "loadfile", load_file},
        {LUA_GNAME, "dofile", do_file},
        {LUA_GNAME, "rawget", raw_get},
        {LUA_GNAME, "rawset", raw_set},
        {LUA_GNAME, "next", next_entry},
        {LUA_COLIBNAME, "create", pl_create_interruptible_coroutine},
        {LUA_COLIBNAME, "wrap", pl_create_interruptible_coroutine},
        {LUA_OSLIBNAME, "execute", pl_execute_in_worker},
        {LUA_IOLIBNAME, "popen", pl_popen_in_worker},
    };
    for (size_t i = 0; i < PL_COUNT(replacements); i++)
        replace(L, replacements[i].library, replacements[i].key, replacements[i].function);
    if (lua_getglobal(L, "require") != LUA_TNIL) {
        lua_pushcfunction(L, require_copy);
        lua_pushfstring(L, "%s%crequire%c", LUA_GNAME, 0, 0);
        pl_add_alias(L, -2);
        pl_set_reflection(L);
    }
    lua_pop(L, 1);
}

/* Those that are written in Lua are the caller's, who may be alone in having loaded them. */
static void inherit_array_methods(lua_State *L) {
    static const char path[] = "parlab.core\0arrays\0methods";
    pl_push_array_methods(L);
    pl_push_mirror(L, (pl_path){path, sizeof path});
    pl_set_metafield(L, "__index");
    lua_pop(L, 1);
}

void pl_open_library(lua_State *L) {
    static const pl_library library = {push_named, pl_push_environment_mirror};
    open_libraries(L, pl_check_region(L));
    pl_find_generator(L);
    pl_open_mirrors(L);
    adapt_libraries(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, copy_loader);
    pl_set_metafield(L, "__index");
    luaL_requiref(L, "parlab.core", pl_check_region(L)->pool->open_core, false);
    lua_pop(L, 2);
    inherit_array_methods(L);
    lua_pushglobaltable(L);
    pl_reflect(L, (pl_path){LUA_GNAME, sizeof LUA_GNAME});
    pl_set_environment(L);
    keep_default_settings(L);
    pl_state_of(L)->library = &library;
}
