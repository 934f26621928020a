/* The one way to run a body on p workers: any back end, pinned or not, timed or not. */
#ifndef PL_TEAM_TEAM_H
#define PL_TEAM_TEAM_H

#include "base/status.h"
#include "base/stop.h"
#include "base/topology.h"
#include "partition/loop.h"
#include "team/backend.h"

enum { PL_MOST_WORKERS = 4096 };

enum { PL_PTHREADS, PL_OPENMP, PL_SERIAL_BACKEND };
extern const char *const pl_backend_names[]; /* in that order, and NULL-terminated */

/* Seconds, added up over the regions that a team runs. Start it zeroed. */
typedef struct {
    double parallel; /* inside regions */
    double overhead; /* inside regions, beyond their busiest worker */
    int64_t regions;
    int workers;    /* of the largest region */
    double *busy;   /* for each worker */
    double *latest; /* room for as many: the region that is running */
} pl_profile;

typedef struct {
    pl_backend backend;
    int p;
    pl_scheme scheme;        /* for its loops */
    int64_t chunk;           /* likewise; 0 for the default */
    const pl_places *places; /* NULL, or where to pin the workers while they work */
    pl_profile *profile;     /* NULL, or where to add their times */
    pl_stop stop;
    bool halves_guided; /* so that a slow worker's first range cannot outlast all the others */
} pl_team;

typedef struct {
    int index;     /* from 0 */
    double waited; /* a body adds the seconds that it waits for others, which are not busy ones */
} pl_worker;

typedef void (*pl_body)(void *context, pl_worker *worker);

/* One parallel region. PL_STOPPED if a stop was requested: bodies return early then. */
pl_status pl_team_run(const pl_team *team, pl_body body, void *context, pl_error *error);

/* Takes the next range of a self-scheduled loop, if one is left. `unclaimed` starts at 0. */
bool pl_claim_range(const pl_loop *loop, _Atomic int64_t *unclaimed, pl_range *range);

typedef void (*pl_loop_body)(void *context, int worker, pl_range range);

/* A region that deals [0, count) by the team's scheme. The body gets at most `piece` iterations at
 * once, which should take about a millisecond: the workers look for a stop in between. */
pl_status pl_team_for(const pl_team *team, int64_t count, int64_t piece, pl_loop_body body,
                      void *context, pl_error *error);

#endif
