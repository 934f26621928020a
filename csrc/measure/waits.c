#include "measure/waits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/procfs.h"

/* A run time's helper threads do far less than this, beside the thread that works the most. */
static const double LEAST_SECONDS = 0.005, LEAST_SHARE = 0.2;

static bool read_waits(pid_t process, pid_t thread, pl_waits *waits) {
    char path[64], text[96];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/schedstat", (int)process, (int)thread);
    if (!pl_procfs_text(path, text, sizeof text))
        return false;
    char *rest = text;
    waits->ran = 1e-9 * (double)strtoull(rest, &rest, 10);
    waits->waited = 1e-9 * (double)strtoull(rest, &rest, 10);
    waits->turns = (double)strtoull(rest, &rest, 10);
    return true;
}

/* Linear probing, in a table that stays a quarter empty. */
static pl_waits *last_logged(pl_wait_log *log, pid_t thread) {
    int place = thread % PL_WAIT_LOG_PLACES;
    while (log->threads[place].id != thread && log->threads[place].id != 0)
        place = (place + 1) % PL_WAIT_LOG_PLACES;
    if (log->threads[place].id == 0) {
        if (4 * log->count >= 3 * PL_WAIT_LOG_PLACES)
            return NULL;
        log->threads[place].id = thread;
        log->count++;
    }
    return &log->threads[place].last;
}

int pl_log_waits(pl_wait_log *log, pid_t process) {
    DIR *threads = pl_procfs_threads(process);
    if (threads == NULL)
        return 0;
    int working = 0;
    double most = 0;
    for (pid_t thread; (thread = pl_procfs_next_id(threads)) != 0;) {
        pl_waits now, *last = last_logged(log, thread);
        if (last == NULL || !read_waits(process, thread, &now))
            continue;
        if (now.ran < last->ran) /* a new thread has the id of an old one */
            *last = (pl_waits){0};
        log->total.ran += now.ran - last->ran;
        log->total.waited += now.waited - last->waited;
        log->total.turns += now.turns - last->turns;
        *last = now;
        most = fmax(most, now.ran);
        working += now.ran >= fmax(LEAST_SECONDS, LEAST_SHARE * most);
    }
    closedir(threads);
    return working;
}
