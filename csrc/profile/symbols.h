/* From addresses in a file to functions and lines, with binutils' addr2line. */
#ifndef PL_PROFILE_SYMBOLS_H
#define PL_PROFILE_SYMBOLS_H

#include <stdint.h>

#include "base/stop.h"

enum { PL_MOST_ADDRESSES = 8192, PL_MOST_INLINED = 64 };

typedef struct {
    const char *name, *file; /* NULL where unknown */
    int line;
    bool lacks_line; /* though its file is known */
    uint64_t symbol; /* tells apart functions whose plain names are the same */
} pl_source;

/* The sources are the chain of inlined calls, innermost first. They last for the call only. */
typedef void pl_source_visitor(void *context, uint32_t address, const pl_source *sources,
                               int count);

/* Visits nothing if addr2line is absent or cannot read the file. */
void pl_look_up(const char *file, const uint32_t *addresses, int count, pl_stop stop,
                pl_source_visitor *visit, void *context);

#endif
