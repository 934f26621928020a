/* Whether other programs disturbed a run. It takes two signs together: the run's threads waited
 * for a processor, and others used the processors. Waiting alone may be for the run's own threads,
 * and others alone may have had processors to themselves. O(1). */
#ifndef PL_STATS_DISTURBANCE_H
#define PL_STATS_DISTURBANCE_H

/* How the run's processors were used over a stretch of time that contains it, in seconds. */
typedef struct {
    double time, processors;
    double busy, idle, stolen;
    double own;      /* the CPU time of this process and its children */
    double pressure; /* NaN if not known */
} pl_usage;

typedef struct {
    double p, time;
    double elapsed, cpu;       /* of all that ran, of which `time` may be a part */
    double ran, waited, turns; /* of the threads that were seen; `ran` may be less than `cpu` */
} pl_run_waits;

typedef enum { PL_UNDISTURBED, PL_OTHER_PROCESSES, PL_HYPERVISOR } pl_disturber;

typedef struct {
    double waited, others, stolen; /* seconds during the run */
    pl_disturber by;
} pl_disturbance;

/* How many processors other processes kept busy on average, at the least. */
double pl_others_load(const pl_usage *usage);

pl_disturbance pl_judge_disturbance(const pl_run_waits *run, const pl_usage *usage, double others);

#endif
