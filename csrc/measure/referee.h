/* The launcher's part in virtual time. It passes the turn on when its holder blocks in the kernel
 * or ends, and keeps the clocks of processes that run without the library. */
#ifndef PL_MEASURE_REFEREE_H
#define PL_MEASURE_REFEREE_H

#include "measure/sampling.h"

/* Nanoseconds, of processes without the library. */
typedef struct {
    int64_t cpu;
    int64_t busy, busy_here; /* the time that this takes on p processors, and on the real ones */
    int64_t asleep;
} pl_untracked;

typedef struct {
    pl_untracked used;
    int64_t last_sample;
    int runnable;
} pl_sampled;

typedef struct {
    pl_board *board;
    int processors; /* real ones */
    int64_t last_look, next_roll_call, next_sample;
    pl_untracked untracked;
    uint32_t untracked_program; /* the module that has used the most of that, and how much */
    int64_t untracked_most;
    pl_sampler sampler;
    pl_sampled sampled[PL_MOST_THREADS];
} pl_referee;

/* Returns whether the holder of the turn is ending, and so is worth another look very soon. */
bool pl_look_at_threads(pl_referee *self);

/* Once the command has ended. Whatever is left goes on natively. */
void pl_close_board(pl_referee *self);

#endif
