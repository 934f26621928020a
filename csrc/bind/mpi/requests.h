/* Messages that have been started, and the waits for them. */
#ifndef PL_BIND_MPI_REQUESTS_H
#define PL_BIND_MPI_REQUESTS_H

#include "lua/interrupt.h"
#include "mpi/message.h"

typedef struct pl_request {
    struct pl_request *previous, *next; /* in the ring of pending ones */
    int reference;                      /* in the registry; LUA_NOREF unless it is pending */
    bool is_unpacked;
    bool was_interrupted; /* by Ctrl-C, in a wait for it */
    pl_message message;
} pl_request;

/* It keeps the values at these indices, unless they are 0. It is pending before its message is
 * posted, since making it may run out of memory. */
pl_request *pl_push_request(lua_State *L, int contents, int into);

/* A request that is not pending, and may be used again and again. */
pl_request *pl_spare_request(lua_State *L);
void pl_push_spare_as_pending(lua_State *L, int contents);

bool pl_has_no_requests(lua_State *L);
void pl_drop_finished_requests(pl_args args);

/* One poll of a pending request. */
void pl_advance_request(pl_args args, pl_request *self);

/* Waits for the request at the top, and pushes its results. Ctrl-C withdraws a receive, unless the
 * user has its request. */
int pl_finish_request(pl_args args, pl_request *self, const pl_watch *watch, bool is_users);

/* After a received value, its sender and its tag. Returns 3. */
int pl_push_sender(lua_State *L, const pl_message *message);

void pl_raise_if_abandoned(pl_args args, const pl_message *message);
_Noreturn void pl_raise_interrupted_message(pl_args args, const pl_message *message);

#endif
