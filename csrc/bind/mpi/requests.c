/* While a request is pending the registry holds it, and it holds its buffer. So neither an error
 * nor a dropped request can free memory that MPI is using. */
#include "bind/mpi/requests.h"

#include "bind/mpi/values.h"
#include "lua/interrupt.h"
#include "mpi/meeting.h"
#include "mpi/runtime.h"

#define REQUEST_METATABLE "parlab.request"

/* A request's user values. CONTENTS is replaced by the value once that is unpacked. */
enum { CONTENTS = 1, INTO, GROUP, USER_VALUES = GROUP };

typedef struct {
    pl_request request; /* first, so that the rest is found from it */
    int reference;      /* in the registry */
    bool is_unpacked;
} lua_request;

/* What each state has. */
typedef struct {
    pl_queue queue; /* first, likewise */
    lua_request *spare;
} state_requests;

static lua_request *push_unused_request(lua_State *L) {
    lua_request *self = lua_newuserdatauv(L, sizeof *self, USER_VALUES);
    luaL_setmetatable(L, REQUEST_METATABLE);
    lua_pushvalue(L, -1);
    self->reference = luaL_ref(L, LUA_REGISTRYINDEX);
    self->is_unpacked = false;
    return self;
}

/* For the request at the top. It allocates nothing. */
static pl_request *make_pending(lua_State *L, lua_request *self, int contents, int into) {
    const int values[] = {[CONTENTS] = contents, [INTO] = into, [GROUP] = PL_SELF_INDEX};
    for (int i = 1; i <= USER_VALUES; i++) {
        if (values[i] != 0) {
            lua_pushvalue(L, values[i]);
            lua_setiuservalue(L, -2, i);
        }
    }
    pl_enqueue(pl_queue_of(L), &self->request);
    return &self->request;
}

pl_request *pl_push_request(lua_State *L, int contents, int into) {
    return make_pending(L, push_unused_request(L), contents, into);
}

pl_request *pl_spare_request(lua_State *L) {
    state_requests *state = (state_requests *)pl_queue_of(L);
    if (state->spare == NULL) {
        state->spare = push_unused_request(L);
        lua_pop(L, 1);
    }
    return &state->spare->request;
}

void pl_push_spare_as_pending(lua_State *L, int contents) {
    state_requests *state = (state_requests *)pl_queue_of(L);
    lua_rawgeti(L, LUA_REGISTRYINDEX, state->spare->reference);
    make_pending(L, state->spare, contents, 0);
    state->spare = NULL;
}

static void *find_room(void *caller, pl_request *receive) {
    pl_args args = *(pl_args *)caller;
    lua_State *L = args.L;
    lua_rawgeti(L, LUA_REGISTRYINDEX, ((lua_request *)receive)->reference);
    lua_getiuservalue(L, -1, INTO);
    void *room = pl_push_room_for(args, &receive->message.envelope, lua_gettop(L));
    lua_setiuservalue(L, -3, CONTENTS);
    lua_pop(L, 2);
    return room;
}

static void release(void *caller, pl_request *request) {
    luaL_unref(((pl_args *)caller)->L, LUA_REGISTRYINDEX, ((lua_request *)request)->reference);
}

bool pl_meet(pl_args args, pl_group *group, const char *purpose, bool flag) {
    pl_watch watch;
    pl_stop stop = pl_watch_for_interrupt(args.L, &watch);
    double start = pl_uncharged_clock();
    pl_open_meeting(group, purpose, flag);
    if (!pl_await_meeting(pl_queue_of(args.L), group, &stop, &args))
        pl_raise_interrupted_collective(args);
    pl_charge(PL_WAITING, start);
    pl_error error;
    pl_raise_on_failure(args, pl_close_meeting(group, purpose, &flag, &error), &error);
    return flag;
}

void pl_raise_if_lost(pl_args args, const pl_message *message) {
    pl_error error;
    pl_raise_on_mpi_failure(args);
    pl_raise_on_failure(args, pl_check_abandoned(message, &error), &error);
}

_Noreturn void pl_raise_interrupted_message(pl_args args, const pl_message *message) {
    if (message->address.is_internal)
        pl_raise_interrupted_collective(args);
    pl_raise_interrupted(args);
}

int pl_push_sender(lua_State *L, const pl_message *message) {
    lua_pushinteger(L, message->address.peer);
    lua_pushinteger(L, message->address.tag);
    return 3;
}

/* For a finished request at the top: a receive's value, sender and tag. */
static int push_results(pl_args args, pl_request *self) {
    lua_State *L = args.L;
    pl_raise_if_lost(args, &self->message);
    if (!self->message.is_receive || self->message.stage == PL_CANCELLED)
        return 0;
    int index = lua_gettop(L);
    lua_getiuservalue(L, index, INTO);
    lua_getiuservalue(L, index, CONTENTS);
    if (!((lua_request *)self)->is_unpacked) {
        pl_unpack_value(args, &self->message.envelope, index + 1);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, index, CONTENTS);
        ((lua_request *)self)->is_unpacked = true;
    }
    lua_remove(L, -2);
    return pl_push_sender(L, &self->message);
}

int pl_finish_request(pl_args args, pl_request *self, const pl_stop *stop, bool is_users) {
    pl_queue *queue = pl_queue_of(args.L);
    if (!pl_await_request(queue, self, stop, &args)) {
        if (!is_users && pl_cancel(&self->message))
            pl_advance_request(queue, self, &args);
        pl_raise_interrupted_message(args, &self->message);
    }
    return push_results(args, self);
}

static pl_request *check_request(pl_args args) {
    lua_settop(args.L, PL_SELF_INDEX);
    pl_request *self = luaL_testudata(args.L, PL_SELF_INDEX, REQUEST_METATABLE);
    if (self == NULL)
        pl_raise(args, "call it on a request, with a colon");
    return self;
}

static int wait_for(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_watch watch;
    pl_stop stop = pl_watch_for_interrupt(L, &watch);
    return pl_finish_request(args, check_request(args), &stop, true);
}

static int test(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_request *self = check_request(args);
    pl_test_request(pl_queue_of(L), self, &args);
    pl_raise_on_mpi_failure(args);
    int results = self->is_pending ? 0 : push_results(args, self);
    lua_pushboolean(L, !self->is_pending);
    lua_insert(L, -1 - results);
    return 1 + results;
}

static int cancel(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_request *self = check_request(args);
    lua_pushboolean(L, pl_cancel(&self->message));
    if (self->is_pending)
        pl_advance_request(pl_queue_of(L), self, &args);
    return 1;
}

static int describe(lua_State *L) {
    const pl_request *self = luaL_checkudata(L, 1, REQUEST_METATABLE);
    const pl_message *message = &self->message;
    const char *peer = message->address.peer == MPI_ANY_SOURCE
                           ? "any rank"
                           : lua_pushfstring(L, "rank %d", message->address.peer);
    const char *state = self->is_pending ? "pending" : "finished";
    if (message->stage == PL_CANCELLED)
        state = "cancelled";
    else if (message->stage == PL_ABANDONED)
        state = "failed";
    lua_pushfstring(L, "%s %s %s", state, message->is_receive ? "receive from" : "send to", peer);
    return 1;
}

/* The state is closing, and will free the buffers that MPI is using. */
static int finish_pending(lua_State *L) {
    pl_queue *queue = lua_touserdata(L, 1);
    pl_error unused;
    if (!pl_is_empty_queue(queue) && pl_mpi_check_usable(&unused) == PL_OK)
        pl_drain_queue(queue, &(pl_args){L, "parlab.mpi"});
    return 0;
}

void pl_push_queue(lua_State *L) {
    static char key;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &key) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    state_requests *state = lua_newuserdatauv(L, sizeof *state, 0);
    pl_request *head = &state->queue.head;
    *state =
        (state_requests){.queue = {find_room, release, .head = {.previous = head, .next = head}}};
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, finish_pending);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &key);
}

void pl_push_request_metatable(lua_State *L) {
    luaL_newmetatable(L, REQUEST_METATABLE);
    lua_pushcfunction(L, describe);
    lua_setfield(L, -2, "__tostring");
}

const luaL_Reg pl_request_functions[] = {
    {"wait", wait_for}, {"test", test}, {"cancel", cancel}, {NULL, NULL}};
