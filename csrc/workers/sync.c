#include "workers/sync.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "lua/results.h"
#include "lua/team.h"
#include "workers/pack.h"
#include "workers/shared.h"
#include "workers/state.h"
#include "workers/unpack.h"

static const char *const kind_names[PL_SYNC_KINDS] = {"lock", "semaphore", "condition", "channel"};

/* Their addresses are the registry's keys for a metatable and for the outsider. */
static char transit_key, outsider_key;

static pl_sync *check_sync(pl_args args, int index, pl_sync_kind kind) {
    const pl_sync_handle *handle = pl_test_sync(args.L, index);
    if ((handle == NULL || handle->own.kind != kind) && index == 1)
        pl_raise(args, "call it on a %s, with a colon", kind_names[kind]);
    if (handle == NULL || handle->own.kind != kind)
        pl_raise_expected(args, index, kind_names[kind], "from pl.parallel.lock");
    if (handle->sync == NULL)
        pl_raise(args, "this %s belongs to a parallel call that has ended", kind_names[kind]);
    return handle->sync;
}

/* Code that no other worker runs beside is a group of its own. */
typedef struct {
    pl_monitor monitor;
    pl_group group;
    pl_member member;
} outsider;

static pl_member *find_member(lua_State *L) {
    pl_state *state = pl_state_of(L);
    if (state != NULL && state->region != NULL && state->region->shares_sync)
        return &state->member;
    outsider *self = pl_find_singleton(L, &outsider_key, sizeof *self, NULL);
    *self = (outsider){PL_MONITOR_INITIALIZER, {&self->monitor, .p = 1}, {.group = &self->group}};
    return &self->member;
}

/* Returns false if the operation is refused. */
static bool perform(pl_args args, pl_sync_operation *operation, pl_sync *sync, void *other) {
    pl_member *member = find_member(args.L);
    pl_monitor *monitor = member->group->monitor;
    lua_Debug caller = {.currentline = 0};
    for (int level = 1; caller.currentline <= 0 && lua_getstack(args.L, level, &caller); level++)
        lua_getinfo(args.L, "Sl", &caller);
    member->file = caller.short_src;
    member->line = caller.currentline;
    pthread_mutex_lock(&monitor->mutex);
    pl_sync_outcome outcome = operation(member, sync, other);
    pthread_mutex_unlock(&monitor->mutex);
    if (outcome == PL_GAVE_UP)
        pl_raise(args, "%s", monitor->deadlocked ? monitor->deadlock.message : "cancelled");
    return outcome == PL_DONE;
}

static const struct {
    pl_sync_kind kind;
    const char *name;
    pl_sync_operation *operation;
    const char *refusal; /* NULL where that is no mistake */
} methods[] = {
    {PL_LOCK, "lock:acquire", pl_acquire_lock, "this worker holds the lock already"},
    {PL_LOCK, "lock:release", pl_release_lock, "this worker does not hold the lock"},
    {PL_LOCK, "lock:__close", pl_release_lock, NULL}, /* a cancelled wait does not take it back */
    {PL_SEMAPHORE, "semaphore:acquire", pl_acquire_permit, NULL},
    {PL_SEMAPHORE, "semaphore:release", pl_release_permit, NULL},
    {PL_SEMAPHORE, "semaphore:__close", pl_release_permit, NULL},
    {PL_CONDITION, "condition:wait", pl_await_signal, "this worker does not hold the lock"},
    {PL_CONDITION, "condition:signal", pl_signal, NULL},
    {PL_CONDITION, "condition:broadcast", pl_broadcast, NULL},
    {PL_CHANNEL, "channel:close", pl_close_channel, NULL},
};

/* The upvalue is its row. It returns the object, so that `acquire` can go with <close>. */
static int call_method(lua_State *L) {
    lua_Integer row = lua_tointeger(L, lua_upvalueindex(1));
    pl_args args = {L, methods[row].name};
    pl_sync *sync = check_sync(args, 1, methods[row].kind);
    pl_sync *lock = methods[row].operation == pl_await_signal ? check_sync(args, 2, PL_LOCK) : NULL;
    if (!perform(args, methods[row].operation, sync, lock) && methods[row].refusal)
        pl_raise(args, "%s", methods[row].refusal);
    lua_settop(L, 1);
    return 1;
}

static int drop_transit(lua_State *L) {
    pl_message **message = lua_touserdata(L, 1);
    free(*message);
    *message = NULL;
    return 0;
}

/* A place for a message that is in no channel, which frees it however the function ends. */
static pl_message **push_transit(lua_State *L) {
    pl_message **message = lua_newuserdatauv(L, sizeof(pl_message *), 0);
    *message = NULL;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &transit_key);
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    return message;
}

static int send(lua_State *L) {
    pl_args args = {L, "channel:send"};
    pl_sync *channel = check_sync(args, 1, PL_CHANNEL);
    if (lua_isnoneornil(L, 2))
        pl_raise(args, "the message cannot be nil, which means that a channel is closed");
    pl_packed packed = pl_push_packed(args, 2, "the message");
    pl_message **message = push_transit(L);
    pl_error error;
    if (pl_memory_admit((double)packed.size, "the message", &error) != PL_OK ||
        (*message = malloc(sizeof **message + packed.size)) == NULL)
        pl_raise(args, "not enough memory");
    (*message)->size = packed.size;
    memcpy((*message)->bytes, packed.bytes, packed.size);
    if (!perform(args, pl_send, channel, message))
        pl_raise(args, "the channel is closed");
    return 0;
}

static int receive(lua_State *L) {
    pl_args args = {L, "channel:receive"};
    pl_sync *channel = check_sync(args, 1, PL_CHANNEL);
    pl_message **message = push_transit(L);
    if (perform(args, pl_receive, channel, message))
        pl_unpack_one(args, (pl_packed){(*message)->bytes, (*message)->size});
    else
        lua_pushnil(L);
    return 1;
}

static pl_sync_outcome copy_sync(pl_member *member, pl_sync *sync, void *other) {
    (void)member;
    *(pl_sync *)other = *sync;
    return PL_DONE;
}

static pl_sync snapshot(lua_State *L) {
    pl_args args = {L, "pl.parallel"};
    pl_sync now = ((const pl_sync_handle *)lua_touserdata(L, 1))->own;
    perform(args, copy_sync, check_sync(args, 1, now.kind), &now);
    return now;
}

static int count(lua_State *L) {
    lua_pushinteger(L, snapshot(L).count);
    return 1;
}

static int to_string(lua_State *L) {
    pl_sync now = snapshot(L);
    const char *plural = now.count == 1 ? "" : "s";
    if (now.kind == PL_LOCK)
        lua_pushstring(L, now.holder ? "lock, held" : "lock, free");
    else if (now.kind == PL_CONDITION)
        lua_pushliteral(L, "condition");
    else if (now.kind == PL_SEMAPHORE)
        lua_pushfstring(L, "semaphore with %I permit%s", (lua_Integer)now.count, plural);
    else
        lua_pushfstring(L, "%schannel with %I message%s", now.closed ? "closed " : "",
                        (lua_Integer)now.count, plural);
    return 1;
}

static int drop_messages(lua_State *L) {
    pl_drop_messages(&((pl_sync_handle *)lua_touserdata(L, 1))->own);
    return 0;
}

static void register_kind(lua_State *L, pl_sync_kind kind) {
    static const luaL_Reg of_all[] = {{"__tostring", to_string}, {NULL, NULL}};
    static const luaL_Reg of_channel[] = {{"__len", count}, {"__gc", drop_messages}, {NULL, NULL}};
    static const luaL_Reg channel_methods[] = {{"send", send}, {"receive", receive}, {NULL, NULL}};
    lua_newtable(L);
    int metatable = lua_gettop(L);
    const char *name = lua_pushfstring(L, "parlab.%s", kind_names[kind]);
    lua_setfield(L, metatable, "__name");
    pl_set_string(L, "__metatable", name); /* so that a metamethod's argument is always a handle */
    luaL_setfuncs(L, of_all, 0);
    if (kind == PL_CHANNEL)
        luaL_setfuncs(L, of_channel, 0);
    lua_newtable(L);
    if (kind == PL_CHANNEL)
        luaL_setfuncs(L, channel_methods, 0);
    for (size_t row = 0; row < PL_COUNT(methods); row++) {
        if (methods[row].kind != kind)
            continue;
        const char *key = strchr(methods[row].name, ':') + 1;
        lua_pushinteger(L, (lua_Integer)row);
        lua_pushcclosure(L, call_method, 1);
        lua_setfield(L, key[0] == '_' ? metatable : metatable + 1, key);
    }
    lua_setfield(L, metatable, "__index");
    pl_set_sync_metatable(L, kind);
}

static int new_lock(lua_State *L) {
    pl_push_sync(L, (pl_sync){.kind = PL_LOCK});
    return 1;
}

static int new_condition(lua_State *L) {
    pl_push_sync(L, (pl_sync){.kind = PL_CONDITION});
    return 1;
}

static int new_semaphore(lua_State *L) {
    double permits =
        pl_check_number((pl_args){L, "pl.parallel.semaphore"}, 1, "permits", PL_COUNT_FROM_0);
    pl_push_sync(L, (pl_sync){PL_SEMAPHORE, .count = (int64_t)permits});
    return 1;
}

static int new_channel(lua_State *L) {
    pl_args args = {L, "pl.parallel.channel"};
    double capacity =
        lua_isnoneornil(L, 1) ? INFINITY : pl_check_number(args, 1, "capacity", PL_COUNT_OR_HUGE);
    pl_push_sync(L, (pl_sync){PL_CHANNEL, .capacity = (int64_t)fmin(capacity, 0x1p62)});
    return 1;
}

static int barrier(lua_State *L) {
    pl_args args = {L, "pl.parallel.barrier"};
    const pl_state *state = pl_state_of(L);
    if (state != NULL && state->region != NULL && !state->region->shares_sync)
        pl_raise(args, "the tasks of a graph do not run all at once; order them by edges");
    unsigned round;
    if (!pl_arrive_at_barrier(find_member(L), &round))
        perform(args, pl_await_barrier, NULL, &round);
    return 0;
}

void pl_add_sync_functions(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"lock", new_lock},       {"condition", new_condition}, {"semaphore", new_semaphore},
        {"channel", new_channel}, {"barrier", barrier},         {NULL, NULL},
    };
    static const luaL_Reg droppers[] = {
        {"__close", drop_transit}, {"__gc", drop_transit}, {NULL, NULL}};
    for (int kind = 0; kind < PL_SYNC_KINDS; kind++)
        register_kind(L, (pl_sync_kind)kind);
    luaL_newlib(L, droppers);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &transit_key);
    luaL_setfuncs(L, functions, 0);
}
