/* The log of a build, to which each of its processes appends. lua/parlab/builds reads it.
 *
 * An event is a line "KIND PID TIME A B C D BYTES", and then so many bytes of text in parts that
 * each end with NUL. Times are nanoseconds. Nothing here allocates, takes a lock or changes errno,
 * since it also runs in signal handlers and after vfork. */
#ifndef PL_RECORDER_LOG_H
#define PL_RECORDER_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>

#define PL_BUILD_LOG_NAME "parlab-build"
#define PL_STEP_SETTING "PARLAB_BUILD_STEP="

enum { PL_EVENT_NUMBERS = 4, PL_EVENT_PARTS = 4, PL_STEP_BYTES = 64 };

typedef struct {
    const char *kind;
    int64_t time;
    int64_t numbers[PL_EVENT_NUMBERS];
    struct iovec parts[PL_EVENT_PARTS];
} pl_event;

static inline struct iovec pl_event_text(const char *text) {
    return (struct iovec){(void *)text, strlen(text) + 1};
}

/* Takes the log's path and the step's name from the environment, before the program changes it.
 * Returns whether there is a log. */
bool pl_open_log(void);

/* The step of which this process is a part; "" for the user's command itself. */
const char *pl_own_step(void);

int64_t pl_nanoseconds_on(clockid_t clock);

static inline int64_t pl_event_time(void) {
    return pl_nanoseconds_on(CLOCK_MONOTONIC);
}

void pl_log_event(const pl_event *event);

/* The nanoseconds for which a thread has waited for a processor. It is named as in /proc. */
int64_t pl_thread_waits(const char *thread);

/* The same for all the living threads of this process. */
int64_t pl_process_waits(void);

/* This program's peak resident bytes. Unlike getrusage, it leaves out the program before exec. */
int64_t pl_peak_memory(void);

#endif
