/* Asking GNU Make, from inside its process, which target a command is for and what its rules are.
 * Nothing on its command line or in its makefiles changes, so SHELL and MAKEFLAGS are the user's.
 */
#ifndef PL_RECORDER_MAKE_H
#define PL_RECORDER_MAKE_H

#include <stdbool.h>

/* Make sets it for each command of a recipe. */
#define PL_TARGET_VARIABLE "PARLAB_BUILD_TARGET"

/* Whether this is GNU Make 4, built to load objects, as it is by default. */
bool pl_is_make(void);

/* Likewise; and if so, it will set that variable. */
bool pl_watch_make(void);

/* Logs what `make -p` would print about files. Only for a make that is ending. */
void pl_log_make_rules(void);

#endif
