/* Standing in for functions of the C library. */
#ifndef PL_RECORDER_HOOKS_H
#define PL_RECORDER_HOOKS_H

#include <dlfcn.h>

#define PL_HOOK __attribute__((visibility("default")))

/* Declares NEXT(name), the function that a hook stands in for. It is looked up at the start, since
 * dlsym is not safe in a signal handler; or sooner, if another library's constructor calls it. */
#define PL_DECLARE_NEXT(name)                                                                      \
    static __typeof__(name) *next_##name;                                                          \
    __attribute__((constructor)) static void find_##name(void) {                                   \
        next_##name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                 \
    }
#define NEXT(name) ((next_##name == NULL ? find_##name() : (void)0), next_##name)

#endif
