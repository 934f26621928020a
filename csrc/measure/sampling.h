/* Looking at threads through /proc, for what the preloaded library cannot see.
 *
 * A process without the library runs freely. If r of its threads are runnable while it uses c
 * seconds of CPU time, that stretch would take c / min(r, p) on p free processors. */
#ifndef PL_MEASURE_SAMPLING_H
#define PL_MEASURE_SAMPLING_H

#include "trace/board.h"

typedef struct {
    char state; /* as in ps; 'X' if it is gone */
    int threads;
} pl_task_state;

pl_task_state pl_read_task(pid_t process, pid_t thread);

/* Negative if the process is gone. */
int64_t pl_process_cpu(pid_t process);

enum { PL_REMEMBERED = 4096 };

/* The CPU time that each process had when it was last seen. */
typedef struct {
    struct {
        pid_t process;
        int64_t cpu;
    } seen[PL_REMEMBERED];
} pl_sampler;

typedef struct {
    int runnable;
    int64_t cpu; /* since the last sample */
} pl_sample;

void pl_start_sampling(pl_sampler *sampler, pid_t process, int64_t cpu);

/* Of a process and its descendants, but for those that have slots of their own. */
pl_sample pl_sample_tree(pl_sampler *sampler, const pl_board *board, pid_t process);

#endif
