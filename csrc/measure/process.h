/* One timed run of an outside program.
 *
 * The run lasts until the program and all that it started have ended. The program gets a session
 * of its own, and nothing of that session outlives the run: not after a time-out, not after Ctrl-C,
 * and not if this process is killed. */
#ifndef PL_MEASURE_PROCESS_H
#define PL_MEASURE_PROCESS_H

#include "base/status.h"
#include "base/stop.h"
#include "measure/traffic.h"
#include "measure/tree.h"

/* The end of a stream. Without room, the stream is thrown away. */
typedef struct {
    char *bytes;
    size_t room, length; /* the last room / 2 bytes are always kept */
} pl_tail;

/* Work that goes on beside the program. It is called again and again, and sleeps by itself for a
 * millisecond or so. If it returns false, the program is killed. */
typedef struct {
    bool (*attend)(void *context, pid_t leader);
    void *context;
} pl_attendant;

typedef struct {
    char *const *arguments;   /* NULL-terminated; the first is looked up in PATH */
    char *const *environment; /* NULL-terminated */
    int confine;              /* to this many processors; 0 for all */
    double timeout;           /* seconds; may be infinite */
    pl_stop stop;
    pl_tail output, errors;
    bool passes_streams;   /* it has the files that we inherited, but for outputs with room */
    bool output_to_errors; /* then its standard output is our standard error */
    pl_attendant attendant;
    pl_wait_log *waits;      /* with one, the whole tree's waits and CPU time are measured */
    pl_traffic_log *traffic; /* with one, its memory traffic is sampled */
} pl_command;

typedef struct {
    double time, cpu; /* seconds */
    double memory;    /* peak resident bytes of its largest process; 0 if too brief to tell */
    int exit_code, signal;
    bool timed_out;
    bool unobserved; /* this process was suspended when it was needed, so `time` is too long */
    int copies; /* the most copies of one program that were seen working with several threads each
                 */
    /* A process that the program left asleep in the background, and that had to be killed. */
    char abandoned[PL_PROCESS_NAME_BYTES];
} pl_outcome;

/* PL_SYSTEM if the program could not be started. How it ended is in the outcome. */
pl_status pl_run_command(pl_command *command, pl_outcome *outcome, pl_error *error);

#endif
