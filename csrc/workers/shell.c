#include "workers/shell.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct pl_child {
    pid_t pid;
    int looks; /* of pl_end_children */
    struct pl_child *next;
} pl_child;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of all lists */

/* A worker's thread blocks every signal, which its child must not inherit. */
static int spawn_shell(pid_t *pid, const char *command, const posix_spawn_file_actions_t *actions) {
    char *arguments[] = {"sh", "-c", (char *)command, NULL};
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    int failure = posix_spawnattr_init(&attributes);
    if (failure != 0)
        return failure;
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    failure = posix_spawn(pid, "/bin/sh", actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* Adds it to the list. Unless `pipe` is -1, that becomes its descriptor `stream`. Returns 0 or an
 * errno value. */
static int start_child(pl_child **list, pl_child *child, const char *command, int pipe,
                       int stream) {
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure != 0)
        return failure;
    if (pipe != -1)
        failure = posix_spawn_file_actions_adddup2(&actions, pipe, stream);
    pid_t pid = 0;
    if (failure == 0)
        failure = spawn_shell(&pid, command, &actions);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0)
        return failure;
    pthread_mutex_lock(&lock);
    *child = (pl_child){pid, .next = *list};
    *list = child;
    pthread_mutex_unlock(&lock);
    return 0;
}

/* Returns its status as system() does. It is reaped only when it is off the list, for then its pid
 * may go to another process. */
static int await_child(pl_child **list, pl_child *child) {
    siginfo_t ending;
    while (waitid(P_PID, (id_t)child->pid, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    pthread_mutex_lock(&lock);
    while (*list != child)
        list = &(*list)->next;
    *list = child->next;
    pthread_mutex_unlock(&lock);
    int status;
    return waitpid(child->pid, &status, 0) == child->pid ? status : -1;
}

/* 0 if the process has gone. Its name, in parentheses, may hold any character. */
static pid_t parent_of(pid_t pid) {
    char text[256];
    (void)snprintf(text, sizeof text, "/proc/%d/stat", (int)pid);
    FILE *file = fopen(text, "re");
    if (file == NULL)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    (void)fclose(file);
    const char *rest = strrchr(text, ')');
    if (rest == NULL || strlen(rest) < sizeof ") S ")
        return 0;
    return (pid_t)strtol(rest + strlen(") S "), NULL, 10);
}

/* A process is stopped meanwhile, so that it starts no other, and orphans none. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree of processes
static void signal_tree(pid_t root, int signal) {
    kill(root, SIGSTOP);
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes != NULL && (entry = readdir(processes)) != NULL;) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && parent_of(pid) == root)
            signal_tree(pid, signal);
    }
    if (processes != NULL)
        closedir(processes);
    kill(root, signal);
    kill(root, SIGCONT);
}

static bool is_running(pid_t pid) {
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)pid, &ending, WEXITED | WNOWAIT | WNOHANG) == 0 &&
           ending.si_pid == 0;
}

/* Ctrl-C at a terminal has reached them too, so at first they get a moment to clean up. */
bool pl_end_children(pl_child *const *list) {
    enum { LOOKS_BEFORE_TERM = 10, LOOKS_BEFORE_KILL = 60 };
    bool any_left = false;
    pthread_mutex_lock(&lock);
    for (pl_child *child = *list; child != NULL; child = child->next) {
        if (child->looks == LOOKS_BEFORE_KILL || !is_running(child->pid))
            continue;
        any_left = true;
        child->looks++;
        if (child->looks == LOOKS_BEFORE_TERM)
            signal_tree(child->pid, SIGTERM);
        else if (child->looks == LOOKS_BEFORE_KILL)
            signal_tree(child->pid, SIGKILL);
    }
    pthread_mutex_unlock(&lock);
    return any_left;
}

typedef struct {
    luaL_Stream stream;
    pl_child child;
    char buffer[BUFSIZ];
} piped_command;

/* The watchdog may take a moment to notice, in which the worker would start the next command. */
static void raise_if_cancelled(lua_State *L) {
    const pl_region *region = pl_state_of(L)->region;
    if (region != NULL && (region->group.cancelled || pl_was_stopped_by_user(region)))
        luaL_error(L, "cancelled");
}

static int push_ending(lua_State *L, pl_child *child) {
    int status = await_child(&pl_state_of(L)->children, child);
    if (status != -1)
        errno = 0;
    return luaL_execresult(L, status);
}

int pl_execute_in_worker(lua_State *L) {
    if (lua_isnoneornil(L, 1)) {
        lua_pushboolean(L, access("/bin/sh", X_OK) == 0);
        return 1;
    }
    const char *command = luaL_checkstring(L, 1);
    raise_if_cancelled(L);
    pl_child child;
    errno = start_child(&pl_state_of(L)->children, &child, command, -1, 0);
    if (errno != 0)
        return luaL_execresult(L, -1);
    int results = push_ending(L, &child);
    raise_if_cancelled(L);
    return results;
}

static int close_pipe(lua_State *L) {
    piped_command *self = lua_touserdata(L, 1);
    (void)fclose(self->stream.f);
    return push_ending(L, &self->child);
}

/* Returns 0 or an errno value. */
static int start(piped_command *self, pl_child **children, const char *command, const char *mode) {
    int ends[2], theirs = mode[0] == 'r' ? STDOUT_FILENO : STDIN_FILENO, ours = 1 - theirs;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    self->stream.f = fdopen(ends[ours], mode);
    int failure = errno;
    if (self->stream.f == NULL)
        close(ends[ours]);
    else if ((failure = start_child(children, &self->child, command, ends[theirs], theirs)) != 0)
        (void)fclose(self->stream.f);
    close(ends[theirs]);
    return failure;
}

int pl_popen_in_worker(lua_State *L) {
    const char *command = luaL_checkstring(L, 1), *mode = luaL_optstring(L, 2, "r");
    luaL_argcheck(L, (mode[0] == 'r' || mode[0] == 'w') && mode[1] == '\0', 2, "invalid mode");
    raise_if_cancelled(L);
    piped_command *self = lua_newuserdatauv(L, sizeof *self, 0);
    self->stream.closef = NULL;
    luaL_setmetatable(L, LUA_FILEHANDLE);
    (void)fflush(NULL); /* as Lua's own does */
    errno = start(self, &pl_state_of(L)->children, command, mode);
    if (errno != 0)
        return luaL_fileresult(L, false, command);
    self->stream.closef = close_pipe;
    /* Or else that flush, in another worker, would wait for as long as this one reads. With a
     * buffer from the start, reading never moves the pointers that a flush looks at. */
    if (mode[0] == 'r' && setvbuf(self->stream.f, self->buffer, _IOFBF, sizeof self->buffer) == 0)
        __fsetlocking(self->stream.f, FSETLOCKING_BYCALLER);
    return 1;
}
