/* The two signals through which the library gets control.
 *
 * Linux's "syscall user dispatch" turns each system call of a thread into SIGSYS. That reaches what
 * no wrapper can: libc's calls to itself, and the futexes that libgomp makes inline. It needs no
 * privilege, and ends at exec. */
#ifndef PL_TRACE_DISPATCH_H
#define PL_TRACE_DISPATCH_H

void pl_claim_own_signals(void);

#endif
