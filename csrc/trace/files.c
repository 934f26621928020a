#include "trace/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "trace/futexes.h"
#include "trace/turns.h"

typedef struct {
    struct pollfd polled;
    uint64_t key;
    bool is_pipe, is_socket;
} stream;

/* False for what cannot wait for another thread, as a file on disk. Both ends of a pipe have one
 * inode. The ends of anything else cannot be paired. */
static bool find_stream(long file, short events, stream *found) {
    struct stat status = {0};
    if (PL_KERNEL(SYS_fstat, file, (long)&status) != 0 || S_ISREG(status.st_mode) ||
        S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode))
        return false;
    *found = (stream){{(int)file, events, 0},
                      PL_KEY_ANY_FILE,
                      S_ISFIFO(status.st_mode),
                      S_ISSOCK(status.st_mode)};
    if (found->is_pipe)
        found->key = PL_KEY_FILE | ((status.st_ino + 2) & ~PL_KEY_KIND);
    return true;
}

static bool is_ready(void *context) {
    return PL_KERNEL(SYS_poll, (long)context, 1, 0) > 0;
}

static bool may_block(const pl_call *call) {
    long flags = 0;
    if (call->number == SYS_recvfrom || call->number == SYS_sendto)
        flags = call->argument[3];
    else if (call->number == SYS_recvmsg || call->number == SYS_sendmsg)
        flags = call->argument[2];
    return (flags & MSG_DONTWAIT) == 0 &&
           (PL_KERNEL(SYS_fcntl, call->argument[0], F_GETFL) & O_NONBLOCK) == 0;
}

static int64_t timeout_of(const stream *file) {
    struct timeval limit = {0};
    socklen_t size = sizeof limit;
    if (file->is_socket)
        PL_KERNEL(SYS_getsockopt, file->polled.fd, SOL_SOCKET,
                  file->polled.events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, (long)&limit,
                  (long)&size);
    int64_t timeout = pl_duration(&(struct timespec){limit.tv_sec, limit.tv_usec * 1000});
    return timeout == 0 ? PL_NEVER : timeout;
}

/* The wrong end of a pipe never becomes ready, but a call on it fails at once. */
static bool is_open_for(const stream *file) {
    long mode = PL_KERNEL(SYS_fcntl, file->polled.fd, F_GETFL) & O_ACCMODE;
    return mode != (file->polled.events == POLLIN ? O_WRONLY : O_RDONLY);
}

/* Returns 0, or the call's failure. Another thread may have got there first since the attempt. */
static long await_stream(const pl_call *call, stream *file) {
    pl_take_turn();
    while (!is_ready(&file->polled) && may_block(call) && is_open_for(file)) {
        pl_wait wait = {PL_AT_CONDITION,  file->key, (uint32_t)file->polled.events,
                        timeout_of(file), is_ready,  &file->polled};
        pl_wait_result result = pl_block(&wait);
        if (result != PL_WOKEN)
            return result == PL_INTERRUPTED ? -EINTR : -EAGAIN;
    }
    return 0;
}

static bool is_empty_transfer(const pl_call *call) {
    return (call->number == SYS_read || call->number == SYS_write) && call->argument[2] == 0;
}

long pl_serve_input(const pl_call *call) {
    stream file;
    pl_the_board->transfers++;
    if (is_empty_transfer(call) || !find_stream(call->argument[0], POLLIN, &file))
        return pl_perform(call);
    long result = await_stream(call, &file);
    if (result == 0)
        result = pl_perform(call);
    if (result > 0)
        pl_wake(file.key, POLLOUT, INT_MAX, PL_WAKE_LATENCY);
    return result;
}

/* What a pipe that is ready takes without blocking. Its pages may be partly filled. */
static long room_in_pipe(long file) {
    int held = 0;
    PL_KERNEL(SYS_ioctl, file, FIONREAD, (long)&held);
    return held == 0 ? PL_KERNEL(SYS_fcntl, file, F_GETPIPE_SZ) : PIPE_BUF;
}

static long write_piece(pl_call call, const stream *file) {
    if (file->is_pipe) {
        long room = room_in_pipe(call.argument[0]);
        if (call.argument[2] > room)
            call.argument[2] = room;
    } else {
        if (call.number == SYS_write)
            call.argument[3] = call.argument[4] = call.argument[5] = 0;
        call.number = SYS_sendto;
        call.argument[3] |= MSG_DONTWAIT;
    }
    return pl_perform(&call);
}

static long write_in_pieces(pl_call rest, stream *file) {
    long written = 0;
    while (rest.argument[2] > 0) {
        long result = await_stream(&rest, file);
        if (result == 0)
            result = write_piece(rest, file);
        if (result <= 0)
            return written > 0 ? written : result;
        pl_wake(file->key, POLLIN, INT_MAX, PL_WAKE_LATENCY);
        written += result;
        rest.argument[1] += result;
        rest.argument[2] -= result;
    }
    return written;
}

long pl_serve_output(const pl_call *call) {
    stream file;
    pl_the_board->transfers++;
    if (is_empty_transfer(call) || !find_stream(call->argument[0], POLLOUT, &file))
        return pl_perform(call);
    bool is_plain = call->number == SYS_write || call->number == SYS_sendto;
    if (is_plain && (file.is_pipe || file.is_socket) && call->argument[2] > PIPE_BUF &&
        may_block(call))
        return write_in_pieces(*call, &file);
    long result = await_stream(call, &file);
    if (result != 0)
        return result;
    /* Before the call, which may block until the reader has run. */
    pl_wake(file.key, POLLIN, INT_MAX, PL_WAKE_LATENCY);
    return pl_perform(call);
}

long pl_serve_close(const pl_call *call) {
    stream file;
    if (!find_stream(call->argument[0], 0, &file))
        return pl_perform(call);
    pl_take_turn();
    pl_wake(file.key, PL_ALL_BITS, INT_MAX, PL_WAKE_LATENCY);
    return pl_perform(call);
}

long pl_serve_stir(const pl_call *call) {
    pl_take_turn();
    pl_wake(PL_KEY_PROCESS, PL_ALL_BITS, INT_MAX, PL_WAKE_LATENCY);
    return pl_perform(call);
}

/* A call with its time-out set to zero. */
typedef struct {
    pl_call call;
    long result;
    const pl_mask *mask; /* the one to wait under, if any */
    size_t set_bytes;    /* of select's sets, which it overwrites */
    fd_set *sets;
} probe;

static const struct timespec NO_TIME;

static bool has_signal_under(const pl_mask *wanted) {
    pl_mask mask = (*wanted & ~PL_OWN_SIGNALS) | PL_SIGNAL_BIT(PL_TICK);
    struct timespec no_time = NO_TIME;
    return PL_KERNEL(SYS_ppoll, 0, 0, (long)&no_time, (long)&mask, sizeof mask) == -EINTR;
}

static bool is_answered(void *context) {
    probe *self = context;
    for (int i = 0; i < 3 && self->set_bytes > 0; i++)
        if (self->call.argument[1 + i] != 0)
            memcpy(pl_pointer(self->call.argument[1 + i]), &self->sets[i], self->set_bytes);
    self->result = pl_kernel(&self->call);
    if (self->call.number == SYS_rt_sigtimedwait)
        return self->result != -EAGAIN;
    if (self->call.number == SYS_waitid && self->result == 0)
        return ((siginfo_t *)pl_pointer(self->call.argument[2]))->si_pid != 0;
    if (self->result == 0 && self->mask != NULL && !pl_self.deferred &&
        has_signal_under(self->mask))
        self->result = -EINTR;
    return self->result != 0;
}

static long await_answer(probe *self, pl_activity activity, int64_t timeout) {
    pl_take_turn();
    if (pl_self.deferred)
        return PL_RESTART;
    if (is_answered(self) || timeout == 0)
        return self->result;
    uint64_t key = activity == PL_AT_JOIN ? PL_KEY_PROCESS : PL_KEY_ANY_FILE;
    pl_wait wait = {activity, key, PL_ALL_BITS, timeout, is_answered, self};
    return pl_block(&wait) == PL_INTERRUPTED ? -EINTR : self->result;
}

static int64_t from_milliseconds(long *argument) {
    int count = (int)*argument;
    *argument = 0;
    return count < 0 ? PL_NEVER : count * PL_MILLISECOND;
}

static int64_t from_timespec(long *argument) {
    int64_t timeout = pl_duration(pl_pointer(*argument));
    *argument = (long)&NO_TIME;
    return timeout;
}

/* select says how much of its time is left. */
static long serve_select(const pl_call *call) {
    fd_set sets[3];
    probe self = {*call, .set_bytes = (size_t)((int)call->argument[0] + 63) / 64 * 8, .sets = sets};
    struct timespec *limit = pl_pointer(call->argument[4]);
    int64_t unit = call->number == SYS_select ? PL_MICROSECOND : 1, timeout = PL_NEVER;
    if (limit != NULL)
        timeout = pl_duration(&(struct timespec){limit->tv_sec, limit->tv_nsec * unit});
    if (self.set_bytes > sizeof(fd_set) || timeout < 0)
        return pl_perform(call);
    for (int i = 0; i < 3; i++)
        if (call->argument[1 + i] != 0)
            memcpy(&sets[i], pl_pointer(call->argument[1 + i]), self.set_bytes);
    if (call->number == SYS_pselect6 && call->argument[5] != 0)
        self.mask = *(const pl_mask **)pl_pointer(call->argument[5]);
    self.call.argument[4] = (long)&NO_TIME;
    self.call.argument[5] = 0;
    int64_t start = pl_self.slot->clock;
    long result = await_answer(&self, self.set_bytes == 0 ? PL_ASLEEP : PL_AT_CONDITION, timeout);
    int64_t left = timeout - (pl_self.slot->clock - start);
    if (limit != NULL && timeout != 0 && timeout != PL_NEVER)
        *limit = left < 0 ? NO_TIME : (struct timespec){left / PL_SECOND, left % PL_SECOND / unit};
    for (int i = 0; i < 3 && result < 0; i++)
        if (call->argument[1 + i] != 0)
            memcpy(pl_pointer(call->argument[1 + i]), &sets[i], self.set_bytes);
    return result;
}

static const pl_mask *take_mask(long *argument) {
    const pl_mask *mask = pl_pointer(*argument);
    *argument = 0;
    return mask;
}

long pl_serve_poll(const pl_call *call) {
    probe self = {.call = *call};
    long *argument = self.call.argument;
    int64_t timeout = PL_NEVER;
    pl_activity activity = PL_AT_CONDITION;
    pl_mask wanted;
    switch (call->number) {
    case SYS_select:
    case SYS_pselect6:
        return serve_select(call);
    case SYS_poll:
        timeout = from_milliseconds(&argument[2]);
        break;
    case SYS_ppoll:
        timeout = from_timespec(&argument[2]);
        self.mask = take_mask(&argument[3]);
        break;
    case SYS_epoll_wait:
        timeout = from_milliseconds(&argument[3]);
        break;
    case SYS_epoll_pwait:
        timeout = from_milliseconds(&argument[3]);
        self.mask = take_mask(&argument[4]);
        break;
    case SYS_rt_sigtimedwait:
        wanted = *(const pl_mask *)pl_pointer(argument[0]) & ~PL_OWN_SIGNALS;
        argument[0] = (long)&wanted;
        timeout = from_timespec(&argument[2]);
        activity = PL_AT_JOIN;
        break;
    default:
        if (call->number == SYS_rt_sigsuspend)
            self.mask = take_mask(&argument[0]);
        self.call = (pl_call){SYS_poll, {0}};
        activity = PL_AT_JOIN;
    }
    return timeout < 0 ? -EINVAL : await_answer(&self, activity, timeout);
}

long pl_serve_wait(const pl_call *call) {
    probe self = {.call = *call};
    siginfo_t unwanted;
    long *options = &self.call.argument[call->number == SYS_waitid ? 3 : 2];
    int64_t timeout = (*options & WNOHANG) != 0 ? 0 : PL_NEVER;
    *options |= WNOHANG;
    if (call->number == SYS_waitid && call->argument[2] == 0)
        self.call.argument[2] = (long)&unwanted;
    return await_answer(&self, PL_AT_JOIN, timeout);
}
