/* The processes that descend from a command, including those whose parents have ended.
 *
 * Linux hands such an orphan to the nearest ancestor that is a "subreaper", which alone learns its
 * CPU time. To count them, this process is one for the length of the run. Without that, the tree
 * is the command's session. */
#ifndef PL_MEASURE_TREE_H
#define PL_MEASURE_TREE_H

#include <stdbool.h>
#include <sys/types.h>

#include "measure/waits.h"

enum { PL_MOST_LISTED = 2048, PL_PROCESS_NAME_BYTES = 16 };

typedef struct {
    int count;
    pid_t ids[PL_MOST_LISTED];
} pl_process_list;

typedef struct {
    pid_t leader; /* the command, which the caller starts and waits for */
    bool adopts;
    bool knows_strangers;
    pl_process_list strangers; /* our children from before the run */
    double cpu, memory;        /* of the orphans that have ended: seconds, and the largest peak */
} pl_tree;

/* Before the command starts. */
void pl_open_tree(pl_tree *tree, bool adopts);

/* Orphans that still run in sessions of their own are daemons, and are left to run. */
void pl_close_tree(pl_tree *tree);

/* While the command runs: logs every thread's waits, and collects the orphans that have ended.
 * Returns how many copies of one program are at work with several threads each. */
int pl_inspect_tree(pl_tree *tree, pl_wait_log *log);

/* While it runs: the process that seems to do the work; 0 if all sleep. */
pid_t pl_find_running(pl_tree *tree);

/* What still runs after the command itself has ended. */
typedef struct {
    pid_t any; /* 0 if nothing does */
    double cpu;
    bool waits_for_disk;
    char in_session[PL_PROCESS_NAME_BYTES]; /* the name of one that is no daemon, or empty */
} pl_survivors;

/* This collects ended orphans too. */
pl_survivors pl_find_survivors(pl_tree *tree);

#endif
