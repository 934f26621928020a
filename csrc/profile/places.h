/* The place in the user's own code that a stack stands for: the innermost frame with a line outside
 * the system's libraries and headers; else a symbol; else a module and a function's offset. */
#ifndef PL_PROFILE_PLACES_H
#define PL_PROFILE_PLACES_H

#include "base/stop.h"
#include "profile/calls.h"
#include "trace/board.h"

enum { PL_MOST_PLACES = 16384, PL_PLACE_BYTES = PL_NAME_BYTES };
enum { PL_UNKNOWN_PLACE = 0 }; /* and those for which there was no room */

typedef struct {
    char text[PL_PLACE_BYTES];                                                /* unique */
    char name[PL_PLACE_BYTES], module[PL_PLACE_BYTES], file[PL_MODULE_BYTES]; /* may be empty */
    int line;
    int function; /* the first place that was seen in the same function */
} pl_place;

typedef struct pl_location pl_location;
typedef struct pl_inlining pl_inlining;
typedef struct pl_line_use pl_line_use;

typedef struct {
    pl_index texts, functions, addresses;
    pl_place *places;
    int *first_of_function;
    pl_location *locations;
    int resolved; /* the addresses before this one have been looked up */
    pl_index inlined, regions;
    pl_inlining *inlinings;
    pl_line_use *uses;   /* by place */
    int *region_callers; /* the calls that last opened each OpenMP region */
    pl_call_tree calls;
} pl_places_seen;

pl_places_seen pl_new_places(pl_arena *arena);

/* Stacks are noted, then all looked up at once, then the callers of those that run are noted, and
 * then they have places. */
void pl_note_stack(pl_places_seen *seen, const pl_board *board, const pl_stack *stack);
void pl_look_up_stacks(pl_places_seen *seen, const pl_board *board, pl_stop stop);
void pl_note_callers(pl_places_seen *seen, const pl_board *board, const pl_trace_event *event);
int pl_place_of(pl_places_seen *seen, const pl_board *board, const pl_trace_event *event);

/* The functions that a stack is in, inlined or not. A worker of an OpenMP region is also in those
 * that opened the region, once the stack of the thread that did so has been here. Lines whose
 * time went to their caller come last, so that `what_if` still finds them. */
int pl_calls_of(pl_places_seen *seen, const pl_board *board, const pl_stack *stack);

/* Whether the sample was of OpenMP's or pthreads' own work. */
bool pl_is_overhead(const pl_board *board, const pl_trace_event *event);

/* Between batches: forgets the addresses if they fill half of their room. */
void pl_make_room(pl_places_seen *seen);

/* clang's outlined functions do not bear their parent's name, so they get that of the function
 * above them in the file. */
void pl_name_outlined(pl_places_seen *seen);

#endif
