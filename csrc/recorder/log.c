#include "recorder/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static char log_path[64], own_step[PL_STEP_BYTES];

static void copy_variable(const char *name, char *copy, size_t room) {
    const char *value = getenv(name);
    (void)snprintf(copy, room, "%s", value != NULL ? value : "");
}

bool pl_open_log(void) {
    copy_variable("PARLAB_BUILD_LOG", log_path, sizeof log_path);
    copy_variable("PARLAB_BUILD_STEP", own_step, sizeof own_step);
    return log_path[0] != '\0';
}

const char *pl_own_step(void) {
    return own_step;
}

int64_t pl_nanoseconds_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* A daemon can outlive parlab, whose process number then goes to another program and its files. */
static bool is_log_there(void) {
    static const char START[] = "/memfd:" PL_BUILD_LOG_NAME;
    char name[sizeof START - 1];
    return readlink(log_path, name, sizeof name) == (ssize_t)sizeof name &&
           memcmp(name, START, sizeof name) == 0;
}

/* Writing beyond a recipe's `ulimit -f` would kill the process. */
static bool has_room(int file, size_t bytes) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
           (rlim_t)lseek(file, 0, SEEK_END) + bytes <= limit.rlim_cur;
}

/* The file is opened each time, so that the program never sees a descriptor that is not its own.
 * One call of writev keeps the event in one piece. */
void pl_log_event(const pl_event *event) {
    int former_errno = errno;
    struct iovec pieces[1 + PL_EVENT_PARTS];
    size_t bytes = 0;
    for (int i = 0; i < PL_EVENT_PARTS; i++) {
        pieces[1 + i] = event->parts[i];
        bytes += event->parts[i].iov_len;
    }
    char line[192];
    const int64_t *numbers = event->numbers;
    int length = snprintf(line, sizeof line,
                          "%s %d %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %zu\n",
                          event->kind, (int)getpid(), event->time, numbers[0], numbers[1],
                          numbers[2], numbers[3], bytes);
    pieces[0] = (struct iovec){line, (size_t)length};
    int file = is_log_there() ? open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file >= 0 && has_room(file, (size_t)length + bytes)) {
        while (writev(file, pieces, 1 + PL_EVENT_PARTS) < 0 && errno == EINTR)
            continue;
    }
    if (file >= 0)
        close(file);
    errno = former_errno;
}

/* The start of a file, as a string; "" if it cannot be read. */
static char *read_start(const char *path, char *text, size_t room) {
    int former_errno = errno, file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file >= 0 ? read(file, text, room - 1) : 0;
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
    errno = former_errno;
    return text;
}

int64_t pl_thread_waits(const char *thread) {
    char path[64], text[96];
    (void)snprintf(path, sizeof path, "/proc/%.40s/schedstat", thread);
    const char *second = strchr(read_start(path, text, sizeof text), ' ');
    return second != NULL ? strtoll(second, NULL, 10) : 0;
}

int64_t pl_process_waits(void) {
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return 0;
    int64_t waits = 0;
    _Alignas(struct dirent64) char entries[512];
    for (long length; (length = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < length;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            if (entry->d_name[0] != '.')
                waits += pl_thread_waits(entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(folder);
    return waits;
}

int64_t pl_peak_memory(void) {
    static const char KEY[] = "\nVmHWM:";
    char text[1024];
    const char *line = strstr(read_start("/proc/self/status", text, sizeof text), KEY);
    return line != NULL ? 1024 * strtoll(line + strlen(KEY), NULL, 10) : 0;
}
