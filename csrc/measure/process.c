#include "measure/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/common.h"
#include "base/procfs.h"
#include "base/topology.h"
#include "measure/spawn.h"

enum { OUTPUT, ERRORS, EXIT, WATCHED };

/* How often to look for a stop and at the memory; and how long SIGTERM gets before SIGKILL. */
static const double TICK = 0.02, GRACE = 0.5;

/* If a tick takes this long, we were suspended, as by Ctrl-Z. */
static const double LONGEST_ABSENCE = 1;

/* What a program leaves in the background is waited for until it has used less than a share of a
 * processor for some seconds. Then it is a server, which would never end. A daemon, in a session of
 * its own, is one unless it computes at once. */
typedef struct {
    double seconds, share;
} patience;
static const patience IN_SESSION = {3, 0.1}, FOR_DAEMONS = {0.3, 0.25};

/* Inspecting the tree may take this share of a processor. */
static const double INSPECTION_SHARE = 0.005;

typedef struct {
    pl_command *command;
    pl_watchdog watchdog;
    pl_tree tree;
    struct pollfd watched[WATCHED]; /* poll passes over a negative descriptor */
    double start, seen_memory;
    double last_look, next_tick, next_inspection, deadline;
    int next_signal;
    bool stopped;
} child;

static void close_if_open(int *fd) {
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int open_stream(const pl_tail *tail, struct pollfd *ours, int *theirs) {
    int ends[2];
    if (tail->room == 0)
        return 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    ours->fd = ends[0];
    *theirs = ends[1];
    return 0;
}

/* A child inherits the affinity of the thread that starts it. */
static int spawn_confined(child *self, const pl_files *files) {
    const pl_command *command = self->command;
    cpu_set_t unconfined;
    if (command->confine > 0) {
        pl_places places;
        pl_find_places(&places);
        if (!pl_bind_thread(&places, 0, command->confine, &unconfined))
            return ENOTSUP;
    }
    char path[PATH_MAX];
    const char *program = pl_find_program(command->arguments[0], command->environment, path);
    self->start = pl_clock();
    int failure = program == NULL ? ENOENT
                                  : pl_spawn(program, command->arguments, command->environment,
                                             files, &self->tree.leader);
    if (command->confine > 0)
        pl_unbind_thread(&unconfined);
    return failure;
}

static void watch_exit(child *self, pid_t process) {
    close_if_open(&self->watched[EXIT].fd);
    self->watched[EXIT].fd = (int)syscall(SYS_pidfd_open, process, 0);
}

/* If the host has closed a standard stream, a file of ours may have taken its number. */
static bool is_inherited(int fd) {
    return fcntl(fd, F_GETFD) == 0;
}

static int launch(child *self) {
    int streams[3] = {-1, -1, -1};
    int failure = open_stream(&self->command->output, &self->watched[OUTPUT], &streams[1]);
    if (failure == 0)
        failure = open_stream(&self->command->errors, &self->watched[ERRORS], &streams[2]);
    pl_files given = {.keeps_others = self->command->passes_streams};
    for (int fd = 0; fd < 3; fd++) {
        bool is_passed = self->command->passes_streams && streams[fd] < 0 && is_inherited(fd);
        given.streams[fd] = is_passed ? fd : streams[fd];
    }
    if (self->command->output_to_errors)
        given.streams[1] = given.streams[2];
    if (failure == 0)
        failure = spawn_confined(self, &given);
    close_if_open(&streams[1]);
    close_if_open(&streams[2]);
    if (failure != 0)
        return failure;
    pl_guard_session(&self->watchdog, self->tree.leader);
    watch_exit(self, self->tree.leader);
    self->last_look = self->start;
    self->next_tick = self->next_inspection = self->start + TICK;
    self->deadline = self->start + self->command->timeout;
    return 0;
}

/* Returns whether there may be more to read at once. */
static bool read_stream(struct pollfd *stream, pl_tail *tail) {
    if (stream->fd < 0)
        return false;
    if (tail->length == tail->room) {
        tail->length = tail->room / 2;
        memmove(tail->bytes, tail->bytes + tail->room - tail->length, tail->length);
    }
    ssize_t count = read(stream->fd, tail->bytes + tail->length, tail->room - tail->length);
    if (count > 0)
        tail->length += (size_t)count;
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        close_if_open(&stream->fd);
    return count > 0;
}

static bool read_streams(child *self) {
    bool more_output = read_stream(&self->watched[OUTPUT], &self->command->output);
    return read_stream(&self->watched[ERRORS], &self->command->errors) || more_output;
}

static double peak_memory(pid_t pid) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/status", (int)pid);
    return 1024 * pl_procfs_number(path, "VmHWM:");
}

static bool is_full(const struct pollfd *stream) {
    int bytes = 0;
    return stream->fd >= 0 && ioctl(stream->fd, FIONREAD, &bytes) == 0 &&
           bytes + PIPE_BUF >= fcntl(stream->fd, F_GETPIPE_SZ);
}

static void inspect(child *self, pl_outcome *outcome) {
    double cpu_before = pl_read_clock(CLOCK_THREAD_CPUTIME_ID);
    int copies = pl_inspect_tree(&self->tree, self->command->waits);
    outcome->copies = (int)pl_max(outcome->copies, copies);
    double cost = pl_read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
    self->next_inspection = pl_clock() + fmax(TICK, cost / INSPECTION_SHARE);
}

/* Sleeps for a tick at most, and serves the time-out, the stop and the streams. */
static void tend(child *self, pl_outcome *outcome) {
    double now = pl_clock();
    self->stopped = self->stopped || pl_stop_requested(&self->command->stop);
    if (now >= self->deadline || (self->stopped && self->next_signal == SIGTERM)) {
        outcome->timed_out = !self->stopped;
        pl_signal_session(self->tree.leader, self->next_signal);
        self->next_signal = SIGKILL;
        self->deadline = now + GRACE;
    }
    if (now >= self->next_tick) {
        self->seen_memory = fmax(self->seen_memory, peak_memory(self->tree.leader));
        self->next_tick = now + TICK;
    }
    if (self->command->waits != NULL && now >= self->next_inspection)
        inspect(self, outcome);
    pid_t running = self->command->traffic != NULL ? pl_find_running(&self->tree) : 0;
    if (running != 0) {
        self->command->traffic->pause = TICK;
        pl_sample_traffic(self->command->traffic, running);
    }
    /* Before Linux 5.3 nothing announces an exit, and it has to be looked for. */
    double wait = self->watched[EXIT].fd < 0 ? 2e-4 : fmin(TICK, self->deadline - now);
    const pl_attendant *attendant = &self->command->attendant;
    if (attendant->attend != NULL) {
        wait = 0;
        if (!attendant->attend(attendant->context, self->tree.leader))
            pl_signal_session(self->tree.leader, SIGKILL);
    }
    int ready = ppoll(self->watched, WATCHED, &(struct timespec){0, (long)(wait * 1e9)}, NULL);
    /* A program cannot go on while a pipe to us is full. */
    if (pl_clock() - self->last_look > LONGEST_ABSENCE)
        outcome->unobserved |= is_full(&self->watched[OUTPUT]) || is_full(&self->watched[ERRORS]);
    if (ready > 0)
        read_streams(self);
}

static void end_the_clock(const child *self, pl_outcome *outcome, double end) {
    outcome->time = end - self->start;
    outcome->unobserved |= end - self->last_look > LONGEST_ABSENCE;
}

/* Linux starts a child's peak at its parent's, so a figure below ours says nothing. */
static void add_peak(const child *self, pl_outcome *outcome, double reported) {
    double peak = reported > 1.05 * peak_memory(getpid()) ? reported : self->seen_memory;
    outcome->memory = fmax(outcome->memory, peak);
}

/* Returns 0 or an errno value. */
static int await_leader(child *self, pl_outcome *outcome) {
    pid_t leader = self->tree.leader;
    for (;;) {
        double now = pl_clock();
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)leader, &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
            return errno;
        if (ended.si_pid != 0)
            break;
        self->last_look = now;
        tend(self, outcome);
    }
    end_the_clock(self, outcome, pl_clock());
    if (self->command->waits != NULL) /* its figures last until it is collected */
        pl_log_waits(self->command->waits, leader);
    int status;
    struct rusage usage;
    if (wait4(leader, &status, WNOHANG, &usage) != leader)
        return errno;
    outcome->cpu = pl_cpu_seconds(&usage);
    outcome->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    add_peak(self, outcome, 1024 * (double)usage.ru_maxrss);
    return 0;
}

static bool has_failed(const child *self, const pl_outcome *outcome) {
    return self->stopped || outcome->timed_out || outcome->exit_code != 0 || outcome->signal != 0;
}

static void await_background(child *self, pl_outcome *outcome) {
    pl_survivors left = pl_find_survivors(&self->tree);
    double last_work = self->start + outcome->time, cpu_then = self->tree.cpu + left.cpu;
    while (left.any != 0 && !has_failed(self, outcome)) {
        bool was_in_session = left.in_session[0] != '\0';
        patience limit = was_in_session ? IN_SESSION : FOR_DAEMONS;
        self->last_look = pl_clock();
        if (self->last_look - last_work > limit.seconds) {
            memcpy(outcome->abandoned, left.in_session, sizeof left.in_session);
            return;
        }
        watch_exit(self, left.any);
        tend(self, outcome);
        double now = pl_clock();
        left = pl_find_survivors(&self->tree);
        double cpu = self->tree.cpu + left.cpu;
        double span = left.any == 0 ? now - last_work : limit.seconds;
        bool has_worked = left.waits_for_disk || cpu - cpu_then > limit.share * span;
        if (has_worked || (was_in_session && left.in_session[0] == '\0')) {
            end_the_clock(self, outcome, now);
            last_work = now;
            cpu_then = cpu;
        }
    }
}

static pl_status await(child *self, pl_outcome *outcome, pl_error *error) {
    int failure = await_leader(self, outcome);
    if (failure != 0)
        return pl_fail_system(error, failure, "cannot wait for %s (is SIGCHLD ignored?)",
                              self->command->arguments[0]);
    await_background(self, outcome);
    outcome->cpu += self->tree.cpu;
    add_peak(self, outcome, self->tree.memory);
    return self->stopped ? pl_fail(error, PL_STOPPED, "interrupted") : PL_OK;
}

pl_status pl_run_command(pl_command *command, pl_outcome *outcome, pl_error *error) {
    child self = {command, .watched = {{-1, POLLIN, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}},
                  .next_signal = SIGTERM};
    *outcome = (pl_outcome){0};
    int failure = pl_start_watchdog(&self.watchdog);
    if (failure != 0)
        return pl_fail_system(error, failure, "cannot start /bin/sh to watch over the command");
    pl_open_tree(&self.tree, command->waits != NULL);
    failure = launch(&self);
    pl_status status = failure != 0
                           ? pl_fail_system(error, failure, "cannot run %s", command->arguments[0])
                           : await(&self, outcome, error);
    if (failure == 0)
        pl_signal_session(self.tree.leader, SIGKILL);
    pl_close_tree(&self.tree);
    pl_dismiss_watchdog(&self.watchdog);
    /* What the pipes still hold; not for ever, in case a daemon goes on writing to them. */
    double deadline = pl_clock() + GRACE;
    while (read_streams(&self) && pl_clock() < deadline)
        continue;
    for (int i = 0; i < WATCHED; i++)
        close_if_open(&self.watched[i].fd);
    return status;
}
