/* What every process of a build tells as it ends: how long its threads ran, and how long they
 * waited for a processor. From that follows its step's time on a free machine. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "recorder/children.h"
#include "recorder/hooks.h"
#include "recorder/log.h"
#include "recorder/tool.h"

PL_DECLARE_NEXT(_exit)
PL_DECLARE_NEXT(pthread_create)

static bool is_recording;
static pthread_key_t thread_end;

static void log_process(void) {
    pl_event event = {"exit", pl_event_time(), .parts = {pl_event_text(pl_own_step())}};
    event.numbers[0] = pl_nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
    event.numbers[1] = pl_process_waits() - pl_harmless_waits();
    event.numbers[2] = pl_peak_memory();
    pl_log_event(&event);
}

static void log_thread(void *unused) {
    (void)unused;
    pl_event event = {"thread", pl_event_time(), .parts = {pl_event_text(pl_own_step())}};
    event.numbers[1] = pl_thread_waits("thread-self");
    pl_log_event(&event);
}

/* The first to be registered, and so the last to run. */
static void at_exit(int status, void *unused) {
    (void)unused;
    pl_log_tool_end(status);
    log_process();
}

__attribute__((constructor)) static void start(int count, char **arguments) {
    is_recording = pl_open_log() && pthread_key_create(&thread_end, log_thread) == 0;
    if (is_recording) {
        on_exit(at_exit, NULL);
        pl_watch_children();
        pl_log_tool_start(count, arguments);
    }
}

/* Shells end in this way. */
PL_HOOK void _exit(int status) {
    if (is_recording)
        log_process();
    NEXT(_exit)(status);
    __builtin_unreachable();
}

typedef struct {
    void *(*function)(void *);
    void *argument;
} thread_body;

static void *run_thread(void *given) {
    thread_body body = *(thread_body *)given;
    free(given);
    pthread_setspecific(thread_end, &thread_end);
    return body.function(body.argument);
}

/* A thread's waits vanish with it, so it logs them itself. */
PL_HOOK int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                           void *(*start_routine)(void *), void *arg) {
    thread_body *body = is_recording ? malloc(sizeof *body) : NULL;
    if (body == NULL)
        return NEXT(pthread_create)(newthread, attr, start_routine, arg);
    *body = (thread_body){start_routine, arg};
    int failure = NEXT(pthread_create)(newthread, attr, run_thread, body);
    if (failure != 0)
        free(body);
    return failure;
}

/* Otherwise a program with AddressSanitizer refuses to start behind a preloaded library. */
PL_HOOK const char *pl_sanitizer_options(void) __asm__("__asan_default_options");
const char *pl_sanitizer_options(void) {
    return "verify_asan_link_order=0";
}
