/* System calls that are not trapped, and the few steps that C cannot take. For x86-64. */
#ifndef PL_TRACE_KERNEL_H
#define PL_TRACE_KERNEL_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

/* Results are the kernel's: a negative errno value on failure. */
typedef struct {
    long number, argument[6];
} pl_call;

enum { PL_RESTART = -512 }; /* the result of a call that was not made, and is to be made again */

long pl_kernel(const pl_call *call);
#define PL_KERNEL(number, ...) pl_kernel(&(pl_call){number, {__VA_ARGS__}})

/* PL_RESTART if `flag` is set, or if a signal handler calls pl_abandon_call before it begins. */
long pl_kernel_unless(const pl_call *call, const volatile int *flag);
void pl_abandon_call(ucontext_t *context);

/* A `clone` whose stack starts with the registers to go on with. The child first calls `begin`
 * with that address. */
long pl_kernel_clone(const pl_call *call, void (*begin)(void *stack));

void pl_return_from_signal(void);

/* From now on this thread's system calls raise SIGSYS whenever `*selector` is 1. */
bool pl_trap_system_calls(volatile bool *selector);

static inline void *pl_pointer(long argument) {
    return (void *)argument; /* NOLINT(performance-no-int-to-ptr): registers hold both */
}

#endif
