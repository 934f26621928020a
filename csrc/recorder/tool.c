#include "recorder/tool.h"

#include <alloca.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "recorder/hooks.h"
#include "recorder/log.h"
#include "recorder/make.h"

PL_DECLARE_NEXT(posix_spawn)
PL_DECLARE_NEXT(execvp)

static pid_t tool; /* 0 in other programs */
static clockid_t tool_clock;
static char tool_in_proc[16];

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool pl_is_tool(void) {
    return tool != 0;
}

void pl_log_tool_start(int count, char **arguments) {
    bool is_make = pl_watch_make();
    if (count < 1 || !(is_make || starts_with(program_invocation_short_name, "ninja")))
        return;
    tool = getpid();
    clock_getcpuclockid(tool, &tool_clock);
    (void)snprintf(tool_in_proc, sizeof tool_in_proc, "%d", (int)tool);
    /* The kernel has put the arguments one after another. */
    const char *end = strchr(arguments[count - 1], '\0') + 1;
    pl_event event = {"start", pl_event_time(),
                      .parts = {pl_event_text(is_make ? "make" : "ninja"),
                                pl_event_text(pl_own_step()),
                                (struct iovec){arguments[0], (size_t)(end - arguments[0])}}};
    pl_log_event(&event);
}

void pl_log_tool_end(int status) {
    if (tool != getpid())
        return;
    pl_log_event(&(pl_event){"stop", pl_event_time(), .numbers = {status}});
    if (status == 0)
        pl_log_make_rules();
}

typedef struct {
    pl_event event;
    char setting[PL_STEP_BYTES];
    const char *subject; /* make's target, or ninja's command */
    const char *source;  /* the first prerequisite of make's rule */
} command;

static size_t room_for_environment(char *const *environment) {
    size_t count = 0;
    while (environment[count] != NULL)
        count++;
    return (count + 2) * sizeof(char *);
}

/* Makes `copy` the command's environment, in which its step has a name of its own. */
static void prepare(command *self, char *const *arguments, char *const *given, char **copy) {
    *self =
        (command){.event = {.kind = "spawn", .time = pl_event_time()}, .subject = "", .source = ""};
    self->event.numbers[0] = pl_nanoseconds_on(tool_clock);
    self->event.numbers[1] = pl_thread_waits(tool_in_proc);
    (void)snprintf(self->setting, sizeof self->setting, PL_STEP_SETTING "%d.%" PRId64, (int)tool,
                   self->event.time);
    for (; !pl_is_make() && *arguments != NULL; arguments++)
        self->subject = *arguments;
    for (; *given != NULL; given++) {
        if (starts_with(*given, PL_TARGET_VARIABLE "="))
            self->subject = strchr(*given, '=') + 1;
        else if (starts_with(*given, PL_SOURCE_VARIABLE "="))
            self->source = strchr(*given, '=') + 1;
        else if (!starts_with(*given, PL_STEP_SETTING))
            *copy++ = *given;
    }
    copy[0] = self->setting;
    copy[1] = NULL;
}

static void log_spawn(const command *self, pid_t child) {
    char folder[PATH_MAX];
    pl_event event = self->event;
    event.numbers[2] = child;
    event.numbers[3] = tool;
    event.parts[0] = pl_event_text(self->setting + strlen(PL_STEP_SETTING));
    event.parts[1] = pl_event_text(getcwd(folder, sizeof folder) != NULL ? folder : "");
    event.parts[2] = pl_event_text(self->subject);
    event.parts[3] = pl_event_text(self->source);
    pl_log_event(&event);
}

PL_HOOK int posix_spawn(pid_t *pid, const char *path,
                        const posix_spawn_file_actions_t *file_actions,
                        const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
    if (tool == 0 || pid == NULL || envp == NULL)
        return NEXT(posix_spawn)(pid, path, file_actions, attrp, argv, envp);
    command started;
    char **environment = alloca(room_for_environment(envp));
    prepare(&started, argv, envp, environment);
    int failure = NEXT(posix_spawn)(pid, path, file_actions, attrp, argv, environment);
    if (failure == 0)
        log_spawn(&started, *pid);
    return failure;
}

/* Make starts anew in this way when it has remade a makefile. Before 4.3 it also starts its
 * commands so, after vfork. */
PL_HOOK int execvp(const char *file, char *const argv[]) {
    if (tool == 0 || tool == getpid()) {
        pl_log_tool_end(0);
        return NEXT(execvp)(file, argv);
    }
    command started;
    char **environment = alloca(room_for_environment(environ));
    prepare(&started, argv, environ, environment);
    log_spawn(&started, getpid());
    return execvpe(file, argv, environment);
}

static int64_t nanoseconds(struct timeval time) {
    return time.tv_sec * INT64_C(1000000000) + time.tv_usec * INT64_C(1000);
}

void pl_log_reaping(pid_t child, const struct rusage *usage) {
    /* Linux starts a child's peak at its parent's, so a figure that is not above ours is void. */
    struct rusage own;
    getrusage(RUSAGE_SELF, &own);
    int64_t memory = usage->ru_maxrss > own.ru_maxrss ? 1024 * usage->ru_maxrss : 0;
    int64_t cpu = nanoseconds(usage->ru_utime) + nanoseconds(usage->ru_stime);
    pl_log_event(&(pl_event){"reap", pl_event_time(), .numbers = {child, cpu, memory}});
}
