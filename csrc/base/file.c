#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* as many as Linux follows */

/* The helpers return 0 or an errno value. */

static int write_and_close(int file, const char *bytes, size_t length, bool sync) {
    int code = 0;
    while (length > 0 && code == 0) {
        ssize_t written = write(file, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno != EINTR) {
            code = errno;
        }
    }
    if (code == 0 && sync && fsync(file) != 0)
        code = errno;
    if (close(file) != 0 && code == 0)
        code = errno;
    return code;
}

/* With its slash, so 0 for a bare name. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static int stat_folder(const char *path, struct stat *status) {
    char folder[PATH_MAX];
    if (snprintf(folder, PATH_MAX, "%.*s.", folder_length(path), path) >= PATH_MAX)
        return ENAMETOOLONG;
    return stat(folder, status) == 0 ? 0 : errno;
}

/* Not realpath: the file at the end of the links need not exist yet. */
static int follow_links(const char *path, char target[PATH_MAX]) {
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int links = 0; links < MOST_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t length = readlink(target, next, sizeof next);
        if (length < 0) {
            bool is_end = errno == EINVAL || (errno == ENOENT && target[0] != '\0');
            return is_end ? 0 : errno;
        }
        int kept = next[0] == '/' ? 0 : folder_length(target);
        if (kept + length >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(target + kept, next, (size_t)length);
        target[kept + length] = '\0';
    }
    return ELOOP;
}

/* Not mkstemp: its files ignore the umask, and reading the umask means changing it. */
static int create_beside(const char *target, char temporary[PATH_MAX], int *file) {
    for (unsigned attempt = 0;; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%.*s.parlab-%d-%u.tmp", folder_length(target), target,
                     (int)getpid(), attempt) >= PATH_MAX)
            return ENAMETOOLONG;
        *file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (*file >= 0)
            return 0;
        if (errno != EEXIST)
            return errno;
    }
}

/* In a sticky folder such as /tmp, only an owner may rename over a file. */
static bool is_kept_by_folder(const char *target, const struct stat *old) {
    struct stat folder;
    uid_t user = geteuid();
    return stat_folder(target, &folder) == 0 && (folder.st_mode & S_ISVTX) && user != 0 &&
           user != old->st_uid && user != folder.st_uid;
}

typedef struct {
    bool is_device; /* or a pipe: it is written in place, and the rest is not set */
    int file;
    char temporary[PATH_MAX], target[PATH_MAX];
} replacement;

/* All the steps before the first byte is written. */
static int begin_replacing(const char *path, replacement *pending) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    pending->is_device = exists && !S_ISREG(old.st_mode);
    pending->file = -1;
    if (exists && S_ISDIR(old.st_mode))
        return EISDIR;
    if (exists && access(path, W_OK) != 0) /* renaming would get around a read-only file */
        return errno;
    if (pending->is_device)
        return 0;

    int code = follow_links(path, pending->target);
    if (code == 0 && exists && is_kept_by_folder(pending->target, &old))
        code = EPERM;
    if (code == 0)
        code = create_beside(pending->target, pending->temporary, &pending->file);
    if (code == 0 && exists)
        fchmod(pending->file, old.st_mode & 0777);
    return code;
}

static int replace(const char *path, const char *bytes, size_t length) {
    replacement pending;
    int code = begin_replacing(path, &pending);
    if (code != 0)
        return code;
    if (pending.is_device) {
        int device = open(path, O_WRONLY | O_CLOEXEC);
        return device < 0 ? errno : write_and_close(device, bytes, length, false);
    }
    code = write_and_close(pending.file, bytes, length, true);
    if (code == 0 && rename(pending.temporary, pending.target) != 0)
        code = errno;
    if (code != 0)
        unlink(pending.temporary);
    return code;
}

/* The message has room for the reason only if a very long path is cut short. */
static pl_status status_of(int code, const char *path, pl_error *error) {
    return code == 0 ? PL_OK : pl_fail_system(error, code, "cannot write %.400s", path);
}

pl_status pl_replace_file(const char *path, const char *bytes, size_t length, pl_error *error) {
    return status_of(replace(path, bytes, length), path, error);
}

pl_status pl_check_replaceable(const char *path, pl_error *error) {
    replacement pending;
    int code = begin_replacing(path, &pending);
    if (code == 0 && !pending.is_device) {
        code = write_and_close(pending.file, "\n", 1, false); /* a full disk refuses this */
        unlink(pending.temporary);
    }
    return status_of(code, path, error);
}

static bool identify(const struct stat *status, const char *name, pl_file_identity *identity) {
    identity->device = status->st_dev;
    identity->inode = status->st_ino;
    return snprintf(identity->name, sizeof identity->name, "%s", name) <= NAME_MAX;
}

bool pl_identify_path(const char *path, pl_file_identity *identity) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISREG(status.st_mode) && identify(&status, "", identity);
    char target[PATH_MAX];
    return follow_links(path, target) == 0 && stat_folder(target, &status) == 0 &&
           identify(&status, target + folder_length(target), identity);
}

bool pl_identify_descriptor(int file, pl_file_identity *identity) {
    struct stat status;
    return fstat(file, &status) == 0 && S_ISREG(status.st_mode) && identify(&status, "", identity);
}

static const int WRITE_SIGNALS[] = {SIGPIPE, SIGXFSZ};

void pl_hold_write_signals(sigset_t *held) {
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    sigemptyset(held);
    for (size_t i = 0; i < sizeof WRITE_SIGNALS / sizeof *WRITE_SIGNALS; i++)
        if (!sigismember(&before, WRITE_SIGNALS[i]))
            sigaddset(held, WRITE_SIGNALS[i]);
    pthread_sigmask(SIG_BLOCK, held, NULL);
}

void pl_release_write_signals(const sigset_t *held) {
    const struct timespec no_wait = {0};
    while (sigtimedwait(held, NULL, &no_wait) > 0 || errno == EINTR)
        continue;
    pthread_sigmask(SIG_UNBLOCK, held, NULL);
}

bool pl_cache_path(const char *name, char path[PATH_MAX]) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_cache = cache != NULL && cache[0] == '/';
    if (!has_cache && (home == NULL || home[0] != '/'))
        return false;
    return snprintf(path, PATH_MAX, "%s%s/parlab/%s", has_cache ? cache : home,
                    has_cache ? "" : "/.cache", name) < PATH_MAX;
}

void pl_make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}
