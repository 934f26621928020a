/* The program's own handlers and masks, which it must find as it left them although the tracer
 * keeps two signals for itself.
 *
 * A signal that comes while its thread is in the tracer is deferred until the thread leaves, just
 * as the kernel defers one that comes during a system call. */
#ifndef PL_TRACE_SIGNALS_H
#define PL_TRACE_SIGNALS_H

#include "trace/kernel.h"
#include "trace/self.h"

typedef void pl_handler(int signal, siginfo_t *info, void *context);

void pl_claim_signal(int signal, pl_handler *handler);

/* For SIGSEGV and SIGBUS, whether or not the program handles them. */
void pl_relay_signal(int signal);

#define PL_ALL_BUT_TRAPS (~PL_OWN_SIGNALS | PL_SIGNAL_BIT(PL_TICK))

void pl_set_mask(pl_mask mask);
pl_mask pl_mask_of(const ucontext_t *context);

/* Gives a signal to the program, now or on leaving the tracer. */
void pl_forward_signal(int signal, siginfo_t *info, void *context);

/* After leaving the tracer from the handler that has this context. */
void pl_deliver_deferred(ucontext_t *context);

bool pl_deferred_restarts(void);

long pl_serve_sigaction(const pl_call *call);
long pl_serve_sigprocmask(const pl_call *call, ucontext_t *context);

#endif
