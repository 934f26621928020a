/* Pipes, sockets, and waits for children or signals, in virtual time.
 *
 * A call that would block is tried without blocking. If that fails the thread blocks virtually, and
 * tries again whenever a traced thread has done something that may have helped. */
#ifndef PL_TRACE_FILES_H
#define PL_TRACE_FILES_H

#include "trace/kernel.h"

/* For the calls whose first argument is the file. */
long pl_serve_input(const pl_call *call);
long pl_serve_output(const pl_call *call);
long pl_serve_close(const pl_call *call);

/* poll, select, epoll_wait and their variants; pause, sigsuspend and sigtimedwait. */
long pl_serve_poll(const pl_call *call);
long pl_serve_wait(const pl_call *call);

/* For a call that may end any of these waits, as kill and shutdown do. */
long pl_serve_stir(const pl_call *call);

#endif
