/* A Lua state's queue of started messages (see mpi/queue.h), and the waits that serve it. */
#ifndef PL_BIND_MPI_REQUESTS_H
#define PL_BIND_MPI_REQUESTS_H

#include "bind/mpi/call.h"
#include "mpi/queue.h"

/* Each pushes what this state has of it, and makes that at the first call. */
void pl_push_queue(lua_State *L);
void pl_push_request_metatable(lua_State *L);

/* The functions of the queue take a pl_args as their caller. */
static inline pl_queue *pl_queue_of(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(PL_QUEUE));
}

/* It keeps the values at these indices, unless they are 0. It is pending before its message is
 * posted, since making it may run out of memory. */
pl_request *pl_push_request(lua_State *L, int contents, int into);

/* A request that is not pending, and may be used again and again. */
pl_request *pl_spare_request(lua_State *L);
void pl_push_spare_as_pending(lua_State *L, int contents);

/* Waits for the request at the top, and pushes its results. Ctrl-C withdraws a receive, unless the
 * user has its request. */
int pl_finish_request(pl_args args, pl_request *self, const pl_stop *stop, bool is_users);

/* After a received value, its sender and its tag. Returns 3. */
int pl_push_sender(lua_State *L, const pl_message *message);

/* Raises if MPI has failed, or the message was abandoned. */
void pl_raise_if_lost(pl_args args, const pl_message *message);
_Noreturn void pl_raise_interrupted_message(pl_args args, const pl_message *message);

/* Waits until all ranks have come with this purpose (see mpi/meeting.h), and returns whether any
 * gave the flag. */
bool pl_meet(pl_args args, pl_group *group, const char *purpose, bool flag);

#endif
