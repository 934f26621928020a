/* The memory of a worker's Lua state. Lua makes and drops small blocks by the million, and malloc
 * scatters them. So a state that has made many gets a few huge pages, in which each size has a
 * list of free blocks. What does not fit there comes from malloc, so little is ever held back. */
#ifndef PL_WORKERS_HEAP_H
#define PL_WORKERS_HEAP_H

#include <stddef.h>
#include <stdint.h>

enum { PL_SIZE_STEP = 16, PL_SIZE_CLASSES = 48 };

typedef struct {
    void *free;       /* each such block starts with the address of the next */
    char *next, *end; /* of what was never used in the newest slab */
} pl_size_class;

/* All zero at first. It is for one thread at a time. */
typedef struct {
    char *pages;
    size_t size, used; /* of those */
    int64_t requests;  /* until it has them */
    pl_size_class classes[PL_SIZE_CLASSES];
} pl_small_heap;

/* As realloc and free, but they need the size that the block was asked for with. */
void *pl_heap_resize(pl_small_heap *heap, void *block, size_t old_size, size_t size);
void pl_heap_free(pl_small_heap *heap, void *block, size_t size);

/* After the last block is freed. */
void pl_heap_close(pl_small_heap *heap);

#endif
