/* Who is to blame for the idle processors, moment by moment. Each step costs O(threads).
 *
 * - A thread that waits for a lock or a message loses its processor there, unless the lock's
 *   holder waits itself.
 * - One that waits on a condition or a pipe blames the thread that will wake it, or whoever that
 *   one waits for.
 * - The other idle processors are shared among all who run or wait for a lock or a message.
 *   While one thread makes tasks, it has the share of all who run them.
 *
 * A running thread's blame is an imbalance if others ran the same function beside it and have since
 * stopped; dependencies if it is a task, or others of its kind wait for it alone; and else serial.
 */
#ifndef PL_PROFILE_BLAME_H
#define PL_PROFILE_BLAME_H

#include "profile/ledger.h"

/* What a thread does from `start` on, with hindsight. Times are in seconds. */
typedef struct {
    double start, end;
    double rate; /* the processors that it keeps busy */
    int thread, place, calls;
    pl_activity activity;
    unsigned flags;
    bool is_overhead, is_in_region;
    int waker, crowd; /* of a wait: who will end it, and how many will go back to work at once */
} pl_step;

typedef struct {
    pl_step step;
    double episode;   /* when it last began, or came out of a barrier or the like */
    int function;     /* the last that it really worked in */
    double worked;    /* in the episode */
    int most_working; /* the most threads that worked at once during it */
    double company;   /* the longest that another has worked beside it in this episode */
    double blame, by_peers, by_crowd; /* scratch, in processors */
} pl_actor;

typedef struct {
    int thread;
    double time, other_time; /* when it last ran the function, and when another thread did */
    double worked;           /* by then, in its episode */
} pl_last_run;

typedef struct {
    int p, threads;
    int64_t bookings;
    double now;
    double overhead; /* CPU seconds of OpenMP's and pthreads' own work */
    const pl_place *places;
    pl_ledger ledger;
    pl_actor actors[PL_MOST_THREADS];
    pl_last_run last_runs[PL_MOST_PLACES];
} pl_sweep;

/* Steps come in order of their starts. */
void pl_take_step(pl_sweep *sweep, const pl_step *step);

#endif
