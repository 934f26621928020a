/* Asking GNU Make, from inside its process, which target a command is for and what its rules are.
 * Nothing on its command line or in its makefiles changes, so SHELL and MAKEFLAGS are the user's.
 */
#ifndef PL_RECORDER_MAKE_H
#define PL_RECORDER_MAKE_H

#include <stdbool.h>

/* Make sets these for each command of a recipe: to its target, and to its first prerequisite. */
#define PL_TARGET_VARIABLE "PARLAB_BUILD_TARGET"
#define PL_SOURCE_VARIABLE "PARLAB_BUILD_SOURCE"

/* Whether this is GNU Make 4, built to load objects, as it is by default. */
bool pl_is_make(void);

/* Likewise; and if so, it will set those variables. */
bool pl_watch_make(void);

/* Logs what `make -p` would print about files. Only for a make that is ending. */
void pl_log_make_rules(void);

#endif
