/* While a request is pending the registry holds it, and it holds its buffer. So neither an error
 * nor a dropped request can free memory that MPI is using. */
#include "bind/mpi/requests.h"

#include <string.h>

#include "base/clock.h"
#include "bind/mpi/call.h"
#include "bind/mpi/values.h"
#include "mpi/departure.h"

#define REQUEST_METATABLE "parlab.request"

/* A request's user values. CONTENTS is replaced by the value once that is unpacked. */
enum { CONTENTS = 1, INTO, GROUP, USER_VALUES = GROUP };

/* What each state has. */
typedef struct {
    pl_request head; /* of the ring; it is never posted */
    pl_request *spare;
    double test_time;
    int tests_in_a_row;
} ring;

static ring *state_ring(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(PL_PENDING_RING));
}

static pl_request *pending_ring(lua_State *L) {
    return &state_ring(L)->head;
}

static pl_request *push_unused_request(lua_State *L) {
    pl_request *self = lua_newuserdatauv(L, sizeof *self, USER_VALUES);
    luaL_setmetatable(L, REQUEST_METATABLE);
    lua_pushvalue(L, -1);
    self->reference = luaL_ref(L, LUA_REGISTRYINDEX);
    self->is_unpacked = self->was_interrupted = false;
    return self;
}

/* For the request at the top. It allocates nothing. */
static void make_pending(lua_State *L, pl_request *self, int contents, int into) {
    const int values[] = {[CONTENTS] = contents, [INTO] = into, [GROUP] = PL_SELF_INDEX};
    for (int i = 1; i <= USER_VALUES; i++) {
        if (values[i] != 0) {
            lua_pushvalue(L, values[i]);
            lua_setiuservalue(L, -2, i);
        }
    }
    pl_request *head = pending_ring(L);
    self->previous = head->previous;
    self->next = head;
    head->previous = head->previous->next = self;
}

pl_request *pl_push_request(lua_State *L, int contents, int into) {
    pl_request *self = push_unused_request(L);
    make_pending(L, self, contents, into);
    return self;
}

static bool is_pending(const pl_request *self) {
    return self->reference != LUA_NOREF;
}

static void make_room(pl_args args, pl_request *self) {
    lua_State *L = args.L;
    lua_rawgeti(L, LUA_REGISTRYINDEX, self->reference);
    lua_getiuservalue(L, -1, INTO);
    void *room = pl_push_room_for(args, &self->message.envelope, lua_gettop(L));
    lua_setiuservalue(L, -3, CONTENTS);
    lua_pop(L, 2);
    pl_accept(&self->message, room);
}

void pl_advance_request(pl_args args, pl_request *self) {
    if (pl_advance(&self->message) == PL_NEEDS_ROOM)
        make_room(args, self);
    if (self->message.stage < PL_DELIVERED)
        return;
    self->previous->next = self->next;
    self->next->previous = self->previous;
    if (self->message.is_receive || self->message.stage != PL_ABANDONED)
        luaL_unref(args.L, LUA_REGISTRYINDEX, self->reference);
    self->reference = LUA_NOREF;
}

static void advance_fully(pl_args args, pl_request *self) {
    pl_stage before;
    do {
        before = self->message.stage;
        pl_advance_request(args, self);
    } while (is_pending(self) && self->message.stage != before);
}

static void serve_others(pl_args args, pl_request *head, const pl_request *except) {
    for (pl_request *self = head->next, *next; self != head; self = next) {
        next = self->next;
        if (self != except)
            advance_fully(args, self);
    }
}

void pl_serve_requests(pl_args args) {
    serve_others(args, pending_ring(args.L), NULL);
}

bool pl_has_pending_requests(lua_State *L, const pl_group *group) {
    const pl_request *head = pending_ring(L), *self = head->next;
    while (self != head && self->message.group != group)
        self = self->next;
    return self != head;
}

void pl_raise_if_abandoned(pl_args args, const pl_message *message) {
    int peer = message->address.peer;
    if (message->stage != PL_ABANDONED)
        return;
    if (message->is_to_itself || peer == MPI_ANY_SOURCE)
        pl_raise(args, "no rank is left that could send the message");
    pl_raise(args, "rank %d has ended without %s the message", peer,
             message->is_receive ? "sending" : "receiving");
}

_Noreturn void pl_raise_interrupted_message(pl_args args, const pl_message *message) {
    if (message->address.is_internal)
        pl_raise_interrupted_collective(args);
    pl_raise_interrupted(args);
}

/* Returns false at Ctrl-C. The peer may itself be blocked on one of our other requests, so those go
 * on meanwhile. */
static bool await(pl_args args, pl_request *self, const pl_watch *watch) {
    pl_request *head = pending_ring(args.L);
    unsigned polls = 0;
    for (double start = pl_uncharged_clock(); is_pending(self);) {
        pl_stage stage = self->message.stage;
        for (pl_advance_request(args, self); is_pending(self) && self->message.stage == stage;
             pl_advance_request(args, self)) {
            serve_others(args, head, self);
            pl_raise_on_mpi_failure(args);
            if (++polls % PL_POLLS_PER_ROUND != 0)
                continue;
            if (pl_was_interrupted(watch))
                return false;
            pl_abandon_if_futile(&self->message, true);
        }
        pl_charge(pl_account_for(stage), start);
    }
    pl_raise_on_mpi_failure(args);
    return true;
}

int pl_push_sender(lua_State *L, const pl_message *message) {
    lua_pushinteger(L, message->address.peer);
    lua_pushinteger(L, message->address.tag);
    return 3;
}

/* For a finished request at the top: a receive's value, sender and tag. */
static int push_results(pl_args args, pl_request *self) {
    lua_State *L = args.L;
    pl_raise_if_abandoned(args, &self->message);
    if (!self->message.is_receive || self->message.stage == PL_CANCELLED)
        return 0;
    int index = lua_gettop(L);
    lua_getiuservalue(L, index, INTO);
    lua_getiuservalue(L, index, CONTENTS);
    if (!self->is_unpacked) {
        pl_unpack_value(args, &self->message.envelope, index + 1);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, index, CONTENTS);
        self->is_unpacked = true;
    }
    lua_remove(L, -2);
    return pl_push_sender(L, &self->message);
}

int pl_finish_request(pl_args args, pl_request *self, const pl_watch *watch, bool is_users) {
    if (is_pending(self) && !await(args, self, watch)) {
        self->was_interrupted = true;
        if (!is_users && pl_cancel(&self->message))
            pl_advance_request(args, self);
        pl_raise_interrupted_message(args, &self->message);
    }
    return push_results(args, self);
}

bool pl_has_no_requests(lua_State *L) {
    const pl_request *head = pending_ring(L);
    return head->next == head;
}

pl_request *pl_spare_request(lua_State *L) {
    ring *state = state_ring(L);
    if (state->spare == NULL) {
        state->spare = push_unused_request(L);
        lua_pop(L, 1);
    }
    return state->spare;
}

void pl_push_spare_as_pending(lua_State *L, int contents) {
    ring *state = state_ring(L);
    lua_rawgeti(L, LUA_REGISTRYINDEX, state->spare->reference);
    make_pending(L, state->spare, contents, 0);
    state->spare = NULL;
}

void pl_drop_finished_requests(pl_args args) {
    pl_request *head = pending_ring(args.L);
    for (pl_request *oldest = NULL; head->next != oldest && head->next != head;) {
        oldest = head->next;
        advance_fully(args, oldest);
    }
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
    pl_watch_for_interrupt(L, &watch);
    return pl_finish_request(args, check_request(args), &watch, true);
}

/* A rank that works between its tests may be looking for a message that need not come, such as a
 * signal to stop. One that does nothing but test is as good as blocked. */
static bool only_tests(ring *state, double now) {
    const double longest_pause = 5e-6;
    const int enough = 1000;
    if (now - state->test_time > longest_pause)
        state->tests_in_a_row = 0;
    else if (state->tests_in_a_row < enough)
        state->tests_in_a_row++;
    state->test_time = now;
    return state->tests_in_a_row == enough;
}

static int test(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_request *self = check_request(args);
    double start = pl_uncharged_clock();
    bool is_blocked = only_tests(state_ring(L), start);
    pl_serve_requests(args);
    pl_abandon_if_futile(&self->message, is_blocked);
    if (is_pending(self) && self->message.stage == PL_ABANDONED)
        pl_advance_request(args, self);
    pl_charge(PL_COMMUNICATING, start);
    pl_raise_on_mpi_failure(args);
    int results = is_pending(self) ? 0 : push_results(args, self);
    lua_pushboolean(L, !is_pending(self));
    lua_insert(L, -1 - results);
    return 1 + results;
}

static int cancel(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_request *self = check_request(args);
    lua_pushboolean(L, pl_cancel(&self->message));
    if (is_pending(self))
        pl_advance_request(args, self);
    return 1;
}

static int describe(lua_State *L) {
    const pl_request *self = luaL_checkudata(L, 1, REQUEST_METATABLE);
    const pl_message *message = &self->message;
    const char *peer = message->address.peer == MPI_ANY_SOURCE
                           ? "any rank"
                           : lua_pushfstring(L, "rank %d", message->address.peer);
    const char *state = is_pending(self) ? "pending" : "finished";
    if (message->stage == PL_CANCELLED)
        state = "cancelled";
    else if (message->stage == PL_ABANDONED)
        state = "failed";
    lua_pushfstring(L, "%s %s %s", state, message->is_receive ? "receive from" : "send to", peer);
    return 1;
}

static void abort_unless_deliverable(pl_request *head) {
    for (pl_request *self = head->next; self != head; self = self->next) {
        pl_abandon_if_futile(&self->message, true);
        if (self->message.stage == PL_ABANDONED || self->was_interrupted || pl_mpi_has_failed())
            pl_mpi_abort("it stopped with a message still on its way", 1);
    }
}

/* The state is closing, and will free the buffers that MPI is using, so it waits for the receivers.
 * They may be waiting for this rank instead. A host may open another state, so they are told that
 * the rank has ended only after a while. */
static int finish_pending(lua_State *L) {
    const double seconds_of_grace = 3;
    pl_request *head = &((ring *)lua_touserdata(L, 1))->head;
    pl_error unused;
    if (head->next == head || pl_mpi_check_usable(&unused) != PL_OK)
        return 0;
    for (pl_request *self = head->next; self != head; self = self->next)
        pl_cancel(&self->message);
    for (double deadline = pl_clock() + seconds_of_grace; head->next != head;) {
        if (pl_clock() > deadline) {
            pl_announce_end();
            abort_unless_deliverable(head);
            if (head->next->message.stage == PL_UNMATCHED)
                pl_nap();
        }
        serve_others((pl_args){L, "parlab.mpi"}, head, NULL);
    }
    return 0;
}

void pl_push_pending_ring(lua_State *L) {
    static char key;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &key) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    ring *state = memset(lua_newuserdatauv(L, sizeof *state, 0), 0, sizeof *state);
    state->head.previous = state->head.next = &state->head;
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
