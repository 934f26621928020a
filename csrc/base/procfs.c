#include "base/procfs.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool pl_procfs_text(const char *path, char *text, size_t capacity) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, capacity - 1);
    close(file);
    if (length < 0)
        return false;
    text[length] = '\0';
    return true;
}

double pl_procfs_number(const char *path, const char *key) {
    char text[4096];
    if (!pl_procfs_text(path, text, sizeof text))
        return NAN;
    const char *line = text;
    while (strncmp(line, key, strlen(key)) != 0) {
        line = strchr(line, '\n');
        if (line == NULL)
            return NAN;
        line++;
    }
    const char *digits = line + strlen(key);
    char *end;
    long long number = strtoll(digits, &end, 10);
    return end == digits ? NAN : (double)number;
}

DIR *pl_procfs_threads(pid_t process) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/task", (int)process);
    return opendir(path);
}

pid_t pl_procfs_next_id(DIR *folder) {
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            return id;
    }
    return 0;
}
