#include "measure/sampling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/procfs.h"

pl_task_state pl_read_task(pid_t process, pid_t thread) {
    enum { FIELDS_TO_THREADS = 17 };
    char path[64], text[512];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/stat", (int)process, (int)thread);
    const char *field = pl_procfs_text(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    if (field == NULL || field[1] == '\0')
        return (pl_task_state){'X', 0};
    field += 2;
    pl_task_state task = {*field, 0};
    for (int i = 0; i < FIELDS_TO_THREADS && field != NULL; i++)
        field = strchr(field + 1, ' ');
    if (field != NULL)
        task.threads = (int)strtol(field, NULL, 10);
    return task;
}

int64_t pl_process_cpu(pid_t process) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return -1;
    return used.tv_sec * PL_SECOND + used.tv_nsec;
}

void pl_start_sampling(pl_sampler *sampler, pid_t process, int64_t cpu) {
    sampler->seen[process % PL_REMEMBERED].process = process;
    sampler->seen[process % PL_REMEMBERED].cpu = cpu;
}

static int64_t new_cpu(pl_sampler *sampler, pid_t process) {
    int64_t cpu = pl_process_cpu(process), before = 0;
    if (cpu < 0)
        return 0;
    if (sampler->seen[process % PL_REMEMBERED].process == process)
        before = sampler->seen[process % PL_REMEMBERED].cpu;
    pl_start_sampling(sampler, process, cpu);
    return pl_max(0, cpu - before);
}

static bool has_slot(const pl_board *board, pid_t process) {
    for (int i = 0; i < board->slots_used; i++)
        if (board->slots[i].state != PL_SLOT_FREE && board->slots[i].process == process)
            return true;
    return false;
}

enum { MOST_PROCESSES = 1024 };

static int add_children(const pl_board *board, pid_t process, pid_t thread, pid_t *tree,
                        int count) {
    char path[64], text[4096];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/children", (int)process, (int)thread);
    if (!pl_procfs_text(path, text, sizeof text))
        return count;
    char *rest = text;
    for (pid_t child; count < MOST_PROCESSES && (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
        if (!has_slot(board, child))
            tree[count++] = child;
    return count;
}

pl_sample pl_sample_tree(pl_sampler *sampler, const pl_board *board, pid_t process) {
    pl_sample sample = {0};
    pid_t tree[MOST_PROCESSES] = {process};
    for (int i = 0, count = 1; i < count; i++) {
        sample.cpu += new_cpu(sampler, tree[i]);
        DIR *threads = pl_procfs_threads(tree[i]);
        if (threads == NULL)
            continue;
        for (pid_t thread; (thread = pl_procfs_next_id(threads)) != 0;) {
            sample.runnable += pl_read_task(tree[i], thread).state == 'R';
            count = add_children(board, tree[i], thread, tree, count);
        }
        closedir(threads);
    }
    return sample;
}
