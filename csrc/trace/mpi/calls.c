/* The wrappers of MPI's functions. Their arguments are a, b, c and so on, as MPI orders them. Each
 * has both its names, since the bindings for Fortran call the one that starts with PMPI. */
#include <stdlib.h>

#include "trace/mpi/requests.h"
#include "trace/ticks.h"
#include "trace/turns.h"
#include "trace/wrappers.h"

static bool is_in_job;

typedef struct {
    pl_function *hidden;
    long at[12];
} call;

static long forward(const call *self) {
    const long *at = self->at;
    return (int)self->hidden(at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], at[8], at[9],
                             at[10], at[11]);
}

/* For a call that may wait for other ranks. */
static long forward_aside(const call *self) {
    pl_step_aside();
    long result = forward(self);
    pl_step_back();
    return result;
}

static int *int_at(const call *self, int position) {
    return pl_pointer(self->at[position]);
}

static long request_at(const call *self, int position) {
    return pl_handle_at(pl_pointer(self->at[position]), 0);
}

/* `serve` is an expression in `self`, which is evaluated in the tracer and with the turn. */
#define ONE_NAME(name, is_served, is_poll, serve)                                                  \
    PL_WRAPPER(name) {                                                                             \
        if (!(is_served) || !pl_enter())                                                           \
            return hidden(PL_ARGUMENTS);                                                           \
        call *self = &(call){hidden, {PL_ARGUMENTS}};                                              \
        pl_take_mpi_turn(is_poll);                                                                 \
        long result = serve;                                                                       \
        pl_leave();                                                                                \
        return result;                                                                             \
    }

#define BOTH_NAMES(name, ...) ONE_NAME(MPI_##name, __VA_ARGS__) ONE_NAME(PMPI_##name, __VA_ARGS__)
#define WRAP(name, serve) BOTH_NAMES(name, is_in_job, false, serve)
#define WRAP_POLL(name, serve) BOTH_NAMES(name, is_in_job, true, serve)
#define WRAP_ALWAYS(name, serve) BOTH_NAMES(name, true, false, serve)

/* Collectives. */

enum { NONE = -1 };

/* The positions of a count, or of a list with one for each rank, and of their type. */
typedef struct {
    int count, type;
    bool is_list;
} payload;

typedef enum { AMONG_ALL, FROM_ROOT, TO_ROOT } direction;

/* The root comes before the communicator, and a request after it. */
typedef struct {
    const char *law;
    direction direction;
    int comm;
    payload at_root, elsewhere; /* without a root, every rank is elsewhere */
} collective;

static double bytes_of(const call *self, payload given, int ranks) {
    if (given.count == NONE)
        return 0;
    double count = given.is_list ? 0 : (int)self->at[given.count];
    for (int i = 0; i < ranks && given.is_list; i++)
        count += (double)int_at(self, given.count)[i] / ranks;
    return pl_bytes_of(count, self->at[given.type]);
}

static pl_operation start_collective(const call *self, collective kind, bool is_blocking) {
    long comm = self->at[kind.comm];
    const pl_communicator *group = pl_describe(comm);
    bool is_root =
        group != NULL && kind.direction != AMONG_ALL && (int)self->at[kind.comm - 1] == group->rank;
    double bytes = group ? bytes_of(self, is_root ? kind.at_root : kind.elsewhere, group->size) : 0;
    pl_awaited awaited = PL_FOR_ALL;
    if (kind.direction == FROM_ROOT)
        awaited = PL_FOR_ROOT;
    else if (kind.direction == TO_ROOT && !is_root)
        awaited = PL_FOR_NOBODY;
    return pl_start_collective(comm, kind.law, awaited, is_root, bytes, is_blocking);
}

static void meet(const call *self, collective kind) {
    pl_operation operation = start_collective(self, kind, true);
    if (operation.kind == PL_COLLECTIVE)
        pl_await_any(&operation, 1);
    pl_finish(&operation);
}

/* It stays the blocking call, whose algorithm decides how sums are rounded. */
static long blocking(const call *self, collective kind) {
    meet(self, kind);
    return forward_aside(self);
}

static long nonblocking(const call *self, collective kind) {
    long result = forward(self);
    if (result == 0)
        pl_add_request(request_at(self, kind.comm + 1), start_collective(self, kind, false), false);
    return result;
}

#define COLLECTIVE(name, nonblocking_name, ...)                                                    \
    WRAP(name, blocking(self, (collective){__VA_ARGS__}))                                          \
    WRAP(nonblocking_name, nonblocking(self, (collective){__VA_ARGS__}))

/* clang-format off */
#define NOTHING {NONE, NONE, false}
#define ONE(count, type) {count, type, false}
#define LIST(counts, type) {counts, type, true}

COLLECTIVE(Barrier, Ibarrier, "barrier", AMONG_ALL, 0, NOTHING, NOTHING)
COLLECTIVE(Bcast, Ibcast, "broadcast", FROM_ROOT, 4, ONE(1, 2), ONE(1, 2))
COLLECTIVE(Reduce, Ireduce, "reduce", TO_ROOT, 6, ONE(2, 3), ONE(2, 3))
COLLECTIVE(Allreduce, Iallreduce, "allreduce", AMONG_ALL, 5, NOTHING, ONE(2, 3))
COLLECTIVE(Scan, Iscan, "scan", AMONG_ALL, 5, NOTHING, ONE(2, 3))
COLLECTIVE(Exscan, Iexscan, "scan", AMONG_ALL, 5, NOTHING, ONE(2, 3))
COLLECTIVE(Gather, Igather, "gather", TO_ROOT, 7, ONE(4, 5), ONE(1, 2))
COLLECTIVE(Gatherv, Igatherv, "gather", TO_ROOT, 8, LIST(4, 6), NOTHING)
COLLECTIVE(Scatter, Iscatter, "scatter", FROM_ROOT, 7, ONE(1, 2), ONE(4, 5))
COLLECTIVE(Scatterv, Iscatterv, "scatter", FROM_ROOT, 8, LIST(1, 3), NOTHING)
COLLECTIVE(Allgather, Iallgather, "allgather", AMONG_ALL, 6, NOTHING, ONE(4, 5))
COLLECTIVE(Allgatherv, Iallgatherv, "allgather", AMONG_ALL, 7, NOTHING, LIST(4, 6))
COLLECTIVE(Alltoall, Ialltoall, "alltoall", AMONG_ALL, 6, NOTHING, ONE(4, 5))
COLLECTIVE(Alltoallv, Ialltoallv, "alltoall", AMONG_ALL, 8, NOTHING, LIST(5, 7))
COLLECTIVE(Reduce_scatter, Ireduce_scatter, "allgather", AMONG_ALL, 5, NOTHING, LIST(2, 3))
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, "allgather", AMONG_ALL, 5, NOTHING, ONE(2, 3))

#define LIKE_BARRIER(name) \
    WRAP(name, blocking(self, (collective){"barrier", AMONG_ALL, 0, NOTHING, NOTHING}))

LIKE_BARRIER(Comm_dup)
LIKE_BARRIER(Comm_dup_with_info)
LIKE_BARRIER(Comm_split)
LIKE_BARRIER(Comm_split_type)
LIKE_BARRIER(Comm_create)
LIKE_BARRIER(Cart_create)
LIKE_BARRIER(Cart_sub)
LIKE_BARRIER(Graph_create)
LIKE_BARRIER(Dist_graph_create)
LIKE_BARRIER(Dist_graph_create_adjacent)
/* clang-format on */

/* The start and the end. Neither costs anything, but ranks wait for each other there. */

static void meet_world(void) {
    meet(&(call){NULL, {pl_mpi.world}}, (collective){NULL, AMONG_ALL, 0, NOTHING, NOTHING});
}

static long initialise(const call *self) {
    pl_has_untraced_threads = true;
    pl_stop_timer();
    pl_step_aside();
    long result = forward(self);
    is_in_job = result == 0 && pl_join_job((const void *)self->hidden);
    pl_step_back();
    if (is_in_job)
        meet_world();
    return result;
}

static long finalise(const call *self) {
    if (is_in_job)
        meet_world();
    is_in_job = false;
    pl_stop_timer();
    return forward_aside(self);
}

static long free_communicator(const call *self) {
    pl_forget_communicators();
    return forward_aside(self);
}

/* clang-format off */
WRAP_ALWAYS(Init, initialise(self))
WRAP_ALWAYS(Init_thread, initialise(self))
WRAP_ALWAYS(Finalize, finalise(self))
WRAP(Comm_free, free_communicator(self))
WRAP(Comm_disconnect, free_communicator(self))
/* clang-format on */

/* Sends and receives. The arguments are (buffer, count, type, peer, tag, communicator, ...). */

static pl_operation send_in(const long *at, pl_send_mode mode) {
    return pl_send_of(at[1], at[2], at[3], at[4], at[5], mode);
}

static pl_operation receive_in(const long *at) {
    return pl_receive_of(PL_RECEIVE, at[3], at[4], at[5]);
}

static long with_request(const call *self, pl_operation operation, bool is_persistent) {
    if (!is_persistent)
        pl_start(&operation);
    long result = forward(self);
    if (result == 0)
        pl_add_request(request_at(self, 6), operation, is_persistent);
    else if (!is_persistent)
        pl_abandon(&operation);
    return result;
}

/* A blocking send or receive is made as a nonblocking one, so that MPI does not poll. */
static int begin(pl_operation *operation, __typeof__(pl_mpi.isend) function, const long *at) {
    pl_start(operation);
    int result = function(at[0], at[1], at[2], at[3], at[4], at[5], &operation->request);
    if (result != 0)
        pl_abandon(operation);
    return result;
}

static int end(pl_operation *operation, void *status) {
    pl_await_any(operation, 1);
    pl_finish(operation);
    return pl_mpi.wait(&operation->request, status);
}

static long send(const call *self, pl_send_mode mode, __typeof__(pl_mpi.isend) function) {
    pl_operation operation = send_in(self->at, mode);
    int result = begin(&operation, function, self->at);
    return result != 0 ? result : end(&operation, &(pl_mpi_status){0});
}

static long receive(const call *self) {
    pl_operation operation = receive_in(self->at);
    int result = begin(&operation, pl_mpi.irecv, self->at);
    return result != 0 ? result : end(&operation, pl_pointer(self->at[6]));
}

static long send_and_receive(const call *self) {
    const long *at = self->at, outgoing[] = {at[0], at[1], at[2], at[3], at[4], at[10]};
    pl_operation in = receive_in(&at[5]), out = send_in(outgoing, PL_STANDARD);
    int result = begin(&in, pl_mpi.irecv, &at[5]);
    if (result == 0)
        result = begin(&out, pl_mpi.isend, outgoing);
    if (result == 0)
        result = end(&in, pl_pointer(at[11]));
    return result != 0 ? result : end(&out, &(pl_mpi_status){0});
}

/* It has no nonblocking form, so it learns only afterwards how long it has waited. */
static long send_and_replace(const call *self) {
    const long *at = self->at;
    pl_operation out = pl_send_of(at[1], at[2], at[3], at[4], at[7], PL_STANDARD);
    pl_operation in = pl_receive_of(PL_RECEIVE, at[5], at[6], at[7]);
    pl_start(&in);
    pl_start(&out);
    long result = forward_aside(self);
    pl_finish(&in);
    pl_finish(&out);
    return result;
}

static long start_requests(const call *self, int count, int position) {
    for (int i = 0; i < count; i++)
        pl_start_request(pl_handle_at(pl_pointer(self->at[position]), i));
    return forward(self);
}

static long free_request(const call *self) {
    pl_free_request(request_at(self, 0));
    return forward(self);
}

/* clang-format off */
WRAP(Send, send(self, PL_STANDARD, pl_mpi.isend))
WRAP(Rsend, send(self, PL_STANDARD, pl_mpi.isend))
WRAP(Ssend, send(self, PL_SYNCHRONOUS, pl_mpi.issend))
WRAP(Bsend, send(self, PL_BUFFERED, pl_mpi.ibsend))
WRAP(Recv, receive(self))
WRAP(Sendrecv, send_and_receive(self))
WRAP(Sendrecv_replace, send_and_replace(self))
WRAP(Isend, with_request(self, send_in(self->at, PL_STANDARD), false))
WRAP(Irsend, with_request(self, send_in(self->at, PL_STANDARD), false))
WRAP(Issend, with_request(self, send_in(self->at, PL_SYNCHRONOUS), false))
WRAP(Ibsend, with_request(self, send_in(self->at, PL_BUFFERED), false))
WRAP(Irecv, with_request(self, receive_in(self->at), false))
WRAP(Send_init, with_request(self, send_in(self->at, PL_STANDARD), true))
WRAP(Rsend_init, with_request(self, send_in(self->at, PL_STANDARD), true))
WRAP(Ssend_init, with_request(self, send_in(self->at, PL_SYNCHRONOUS), true))
WRAP(Bsend_init, with_request(self, send_in(self->at, PL_BUFFERED), true))
WRAP(Recv_init, with_request(self, receive_in(self->at), true))
WRAP(Start, start_requests(self, 1, 0))
WRAP(Startall, start_requests(self, (int)a, 1))
WRAP(Request_free, free_request(self))
WRAP(Buffer_detach, forward_aside(self))
/* clang-format on */

/* Probes, waits and tests. */

/* The arguments are (source, tag, communicator), and then a flag if it does not block. A probe that
 * matches its message counts as the receive. */
static long probe(const call *self, bool blocks, bool takes_message) {
    pl_operation operation = pl_receive_of(PL_PROBE, self->at[0], self->at[1], self->at[2]);
    if (operation.kind != PL_PROBE)
        return blocks ? forward_aside(self) : forward(self);
    if (blocks)
        pl_await_any(&operation, 1);
    else
        pl_is_done(&operation);
    long result = blocks ? forward_aside(self) : forward(self);
    if (result != 0 || !(blocks || *int_at(self, 3))) {
        pl_note_vain_poll();
        return result;
    }
    if (takes_message) {
        operation.kind = PL_RECEIVE;
        pl_start(&operation);
    }
    pl_finish(&operation);
    return result;
}

static long wait_for_all(const call *self, int count, int position) {
    for (int i = 0; i < count; i++) {
        pl_operation operation = pl_operation_of(pl_handle_at(pl_pointer(self->at[position]), i));
        if (operation.kind != PL_IDLE)
            pl_await_any(&operation, 1);
        pl_complete_request(&operation);
    }
    return forward(self);
}

/* How a call tells which of its requests are complete. */
typedef enum { BY_FLAG, BY_INDEX, BY_LIST } report;

/* Returns how many. What tells them follows the requests. */
static int complete_reported(const call *self, const pl_operation *operations, int count,
                             int position, report how) {
    int answer = *int_at(self, position + 1), completed = 0;
    if (how == BY_FLAG)
        for (; answer && completed < count; completed++)
            pl_complete_request(&operations[completed]);
    else if (how == BY_LIST)
        for (; completed < answer; completed++)
            pl_complete_request(&operations[int_at(self, position + 2)[completed]]);
    else if (answer >= 0 && answer < count)
        pl_complete_request(&operations[answer + completed++]);
    return completed;
}

static long complete_some(const call *self, int count, int position, report how, bool blocks) {
    pl_operation *operations = count > 0 ? calloc((size_t)count, sizeof *operations) : NULL;
    if (operations == NULL)
        return forward_aside(self);
    bool is_any_active = false;
    for (int i = 0; i < count; i++) {
        operations[i] = pl_operation_of(pl_handle_at(pl_pointer(self->at[position]), i));
        is_any_active = is_any_active || operations[i].kind != PL_IDLE;
    }
    if (blocks && is_any_active)
        pl_await_any(operations, count);
    for (int i = 0; i < count; i++)
        pl_is_done(&operations[i]); /* for the source of each message */
    long result = forward(self);
    if (result == 0 && complete_reported(self, operations, count, position, how) == 0)
        pl_note_vain_poll();
    free(operations);
    return result;
}

/* clang-format off */
WRAP(Probe, probe(self, true, false))
WRAP_POLL(Iprobe, probe(self, false, false))
WRAP(Mprobe, probe(self, true, true))
WRAP_POLL(Improbe, probe(self, false, true))
WRAP(Mrecv, forward_aside(self))
WRAP(Wait, wait_for_all(self, 1, 0))
WRAP(Waitall, wait_for_all(self, (int)a, 1))
WRAP(Waitany, complete_some(self, (int)a, 1, BY_INDEX, true))
WRAP(Waitsome, complete_some(self, (int)a, 1, BY_LIST, true))
WRAP_POLL(Test, complete_some(self, 1, 0, BY_FLAG, false))
WRAP_POLL(Testall, complete_some(self, (int)a, 1, BY_FLAG, false))
WRAP_POLL(Testany, complete_some(self, (int)a, 1, BY_INDEX, false))
WRAP_POLL(Testsome, complete_some(self, (int)a, 1, BY_LIST, false))
/* clang-format on */

/* What has no law. It runs as any other code does, polling included, and the trace is doubted. */

#define UNTIMED_NAME(name)                                                                         \
    PL_WRAPPER(name) {                                                                             \
        if (is_in_job && pl_self.in_program)                                                       \
            pl_note_untimed();                                                                     \
        return hidden(PL_ARGUMENTS);                                                               \
    }
#define UNTIMED(name) UNTIMED_NAME(MPI_##name) UNTIMED_NAME(PMPI_##name)

/* clang-format off */
UNTIMED(Win_create)
UNTIMED(Win_create_dynamic)
UNTIMED(Win_allocate)
UNTIMED(Win_allocate_shared)
UNTIMED(File_open)
UNTIMED(Alltoallw)
UNTIMED(Ialltoallw)
UNTIMED(Neighbor_allgather)
UNTIMED(Neighbor_allgatherv)
UNTIMED(Neighbor_alltoall)
UNTIMED(Neighbor_alltoallv)
UNTIMED(Neighbor_alltoallw)
UNTIMED(Ineighbor_allgather)
UNTIMED(Ineighbor_allgatherv)
UNTIMED(Ineighbor_alltoall)
UNTIMED(Ineighbor_alltoallv)
UNTIMED(Ineighbor_alltoallw)
UNTIMED(Comm_spawn)
/* clang-format on */
