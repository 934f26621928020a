/* Sends and receives. With no request to serve, no Lua error can come while a message is waited
 * for. It is then alone, and needs no request of its own, which would double its latency. */
#include "bind/mpi/requests.h"
#include "bind/mpi/values.h"
#include "lua/array.h"
#include "lua/interrupt.h"

static int check_tag(pl_args args, int index, const pl_group *group, int fallback) {
    if (lua_isnil(args.L, index))
        return fallback;
    return (int)pl_check_integer(args, index, "tag", 0, group->largest_tag);
}

/* All four take (fn, communicator, value or into, peer, tag, is_internal). */
enum { VALUE = 3, PEER, TAG, IS_INTERNAL };

typedef struct {
    pl_group *group;
    pl_address address;
    pl_outgoing packed; /* of a send; what keeps it alive is at the top */
} posting;

static void check_send(pl_args args, posting *send) {
    lua_settop(args.L, IS_INTERNAL);
    send->group = pl_check_group(args);
    send->address = (pl_address){lua_toboolean(args.L, IS_INTERNAL),
                                 pl_check_rank(args, PEER, "to", send->group),
                                 check_tag(args, TAG, send->group, PL_COLLECTIVE_TAG)};
    pl_pack_value(args, VALUE, &send->packed);
}

static void check_receive(pl_args args, posting *receive) {
    lua_State *L = args.L;
    lua_settop(L, IS_INTERNAL);
    bool is_internal = lua_toboolean(L, IS_INTERNAL);
    receive->group = pl_check_group(args);
    receive->address = (pl_address){
        is_internal,
        lua_isnil(L, PEER) ? MPI_ANY_SOURCE : pl_check_rank(args, PEER, "from", receive->group),
        check_tag(args, TAG, receive->group, is_internal ? PL_COLLECTIVE_TAG : MPI_ANY_TAG)};
    if (!lua_isnil(L, VALUE))
        pl_check_view(args, VALUE, "into");
}

static pl_request *post_send(pl_args args, const posting *send) {
    pl_request *self = pl_push_request(args.L, lua_gettop(args.L), 0);
    pl_post_send(&self->message, send->group, send->address, send->packed.kind,
                 &send->packed.contents);
    pl_advance_request(pl_queue_of(args.L), self, &args);
    return self;
}

static pl_request *post_receive(pl_args args, const posting *receive) {
    pl_request *self = pl_push_request(args.L, 0, VALUE);
    pl_post_receive(&self->message, receive->group, receive->address);
    return self;
}

/* A send cannot be withdrawn. So it is posted from a spare request, which becomes a pending one if
 * the wait ends without it. */
static int send_value(lua_State *L) {
    pl_args args = pl_begin_call(L);
    posting send;
    check_send(args, &send);
    pl_request *self = pl_spare_request(L);
    bool is_alone = pl_is_empty_queue(pl_queue_of(L));
    if (is_alone)
        pl_post_send(&self->message, send.group, send.address, send.packed.kind,
                     &send.packed.contents);
    else
        self = post_send(args, &send);
    pl_watch watch; /* only now, so that it adds nothing to the latency */
    pl_stop stop = pl_watch_for_interrupt(L, &watch);
    if (is_alone) {
        pl_block_on(&self->message, &stop);
        pl_raise_on_mpi_failure(args);
        if (self->message.stage == PL_DELIVERED)
            return 0;
        pl_push_spare_as_pending(L, lua_gettop(L));
    }
    return pl_finish_request(args, self, &stop, false);
}

static int receive_value(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_watch watch;
    pl_stop stop = pl_watch_for_interrupt(L, &watch);
    posting receive;
    check_receive(args, &receive);
    if (!pl_is_empty_queue(pl_queue_of(L)))
        return pl_finish_request(args, post_receive(args, &receive), &stop, false);
    pl_message message;
    pl_post_receive(&message, receive.group, receive.address);
    if (!pl_block_on(&message, &stop) && pl_cancel(&message))
        pl_raise_interrupted_message(args, &message);
    pl_raise_if_lost(args, &message);
    pl_accept(&message, pl_push_room_for(args, &message.envelope, VALUE));
    pl_block_on(&message, &(pl_stop){0});
    pl_raise_on_mpi_failure(args);
    pl_unpack_value(args, &message.envelope, VALUE);
    return pl_push_sender(L, &message);
}

/* A program that drops its requests and never blocks must still be rid of the finished ones. */
static int start_sending(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_drop_finished_requests(pl_queue_of(L), &args);
    posting send;
    check_send(args, &send);
    post_send(args, &send);
    return 1;
}

static int start_receiving(lua_State *L) {
    pl_args args = pl_begin_call(L);
    posting receive;
    check_receive(args, &receive);
    post_receive(args, &receive);
    return 1;
}

const luaL_Reg pl_message_functions[] = {
    {"send", send_value},
    {"recv", receive_value},
    {"isend", start_sending},
    {"irecv", start_receiving},
    {NULL, NULL},
};
