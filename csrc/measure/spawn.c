#include "measure/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/procfs.h"

const char *pl_find_program(const char *name, char *const *environment, char path[PATH_MAX]) {
    if (strchr(name, '/') != NULL)
        return name;
    while (*environment != NULL && strncmp(*environment, "PATH=", strlen("PATH=")) != 0)
        environment++;
    const char *folder = *environment != NULL ? *environment + strlen("PATH=") : "/usr/bin:/bin";
    for (;; folder++) {
        int length = (int)strcspn(folder, ":");
        struct stat file;
        if (snprintf(path, PATH_MAX, "%.*s%s/%s", length, folder, length == 0 ? "." : "", name) <
                PATH_MAX &&
            stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0)
            return path;
        folder += length;
        if (*folder == '\0')
            return NULL;
    }
}

static int add_files(posix_spawn_file_actions_t *actions, const pl_files *files) {
    const int *streams = files->streams;
    int failure = 0;
    for (int fd = 0; fd < 3 && failure == 0; fd++)
        failure = streams[fd] < 0
                      ? posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR, 0)
                      : posix_spawn_file_actions_adddup2(actions, streams[fd], fd);
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234
    if (failure == 0 && !files->keeps_others)
        failure = posix_spawn_file_actions_addclosefrom_np(actions, 3);
#endif
    return failure;
}

int pl_spawn(const char *program, char *const *arguments, char *const *environment,
             const pl_files *files, pid_t *pid) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = add_files(&actions, files);
    if (failure == 0)
        failure = posix_spawn(pid, program, &actions, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* No system call signals a session. The leader's group goes at once, and then the others. */
void pl_signal_session(pid_t session, int signal) {
    kill(-session, signal);
    DIR *processes = opendir("/proc");
    if (processes == NULL)
        return;
    for (pid_t pid; (pid = pl_procfs_next_id(processes)) != 0;) {
        pid_t group = getsid(pid) == session ? getpgid(pid) : session;
        if (group > 1 && group != session)
            kill(-group, signal);
    }
    closedir(processes);
}

int pl_start_watchdog(pl_watchdog *watchdog) {
    /* After a process's name, /proc has its state, its parent, its group and its session. */
    static char *const arguments[] = {
        "/bin/sh", "-c",
        "echo; read session; [ -n \"$session\" ] || exit; kill -KILL \"-$session\"\n"
        "for file in /proc/[0-9]*/stat; do read -r line <\"$file\" || continue\n"
        "set -- ${line##*) }; [ \"$4\" = \"$session\" ] && kill -KILL \"-$3\"; done",
        NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int failure = pl_spawn(arguments[0], arguments, (char *const[]){NULL},
                           &(pl_files){.streams = {ends[1], ends[1], -1}}, &watchdog->pid);
    close(ends[1]);
    if (failure != 0) {
        close(ends[0]);
        return failure;
    }
    /* Once it has answered it is asleep, and takes no processor from the program. */
    watchdog->lifeline = ends[0];
    char answer;
    while (read(watchdog->lifeline, &answer, 1) < 0 && errno == EINTR)
        continue;
    return 0;
}

/* Without a line end, so that the watchdog goes on reading until the socket closes. */
void pl_guard_session(const pl_watchdog *watchdog, pid_t session) {
    char number[16];
    int length = snprintf(number, sizeof number, "%d", (int)session);
    send(watchdog->lifeline, number, (size_t)length, MSG_NOSIGNAL);
}

void pl_dismiss_watchdog(const pl_watchdog *watchdog) {
    kill(watchdog->pid, SIGKILL);
    close(watchdog->lifeline);
    while (waitpid(watchdog->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}
