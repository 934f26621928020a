/* Preloaded, it prints the thread and the bytes of each call to move_pages. */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

long watch(long number, ...) __asm__("syscall");
long watch(long number, ...) {
    long given[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        given[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_move_pages)
        printf("%d %ld\n", gettid(), given[1] * getpagesize());
    long (*hidden)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return hidden(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
