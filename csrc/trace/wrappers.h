/* Wrappers round library functions. They reimplement nothing. Each waits for the turn, so that
 * threads pass through it in the order of their clocks, and says what a wait inside it means. */
#ifndef PL_TRACE_WRAPPERS_H
#define PL_TRACE_WRAPPERS_H

#include "trace/self.h"

/* The definition that ours hides. `cache` starts as NULL. */
void *pl_hidden_function(void **cache, const char *name, const void *caller);

/* Returns the intent to restore afterwards. */
pl_intent pl_begin_call(pl_activity wait);

/* The same without waiting for the turn. */
pl_intent pl_note_call(pl_activity wait);

/* LLVM's OpenMP runtime sleeps on conditions, whatever it waits for. */
void pl_note_runtime(const void *function);
bool pl_is_in_runtime(const void *address);

/* Whether a semaphore there has been seen to serve as a lock. */
bool pl_is_lock_semaphore(long address);

/* All the wrapped functions take up to twelve integers or pointers and return one or none, so on
 * x86-64 one signature serves. */
#define PL_PARAMETERS                                                                              \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
#define PL_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l
typedef long pl_function(PL_PARAMETERS);

/* Defines a replacement for `name`, whose body follows and may use `hidden` and `caller`. The label
 * keeps it apart from the declaration in a system header. */
#define PL_WRAPPER(name)                                                                           \
    static inline long serve_##name(pl_function *hidden, const void *caller, PL_PARAMETERS);       \
    PL_REPLACES long replace_##name(PL_PARAMETERS) __asm__(#name);                                 \
    long replace_##name(PL_PARAMETERS) {                                                           \
        static void *cache;                                                                        \
        const void *caller = __builtin_return_address(0);                                          \
        return serve_##name((pl_function *)pl_hidden_function(&cache, #name, caller), caller,      \
                            PL_ARGUMENTS);                                                         \
    }                                                                                              \
    static inline long serve_##name(pl_function *hidden,                                           \
                                    __attribute__((unused)) const void *caller, PL_PARAMETERS)

#endif
