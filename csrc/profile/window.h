/* Turns a stream of events into steps, in bounded memory. Events gather in a window. When it is
 * full they get their places and are sorted, waits learn how they ended, and the earlier half goes
 * on to the sweep and the timeline. */
#ifndef PL_PROFILE_WINDOW_H
#define PL_PROFILE_WINDOW_H

#include "profile/blame.h"
#include "profile/timeline.h"

typedef struct pl_window pl_window;

/* What it feeds belongs to the caller. NULL if the arena has failed. */
pl_window *pl_new_window(pl_arena *arena, pl_places_seen *places, pl_sweep *sweep,
                         pl_running_spans *timeline, pl_stop stop);

/* NULL ends the stream. */
void pl_consume_event(void *window, const pl_board *board, const pl_trace_event *event);

#endif
