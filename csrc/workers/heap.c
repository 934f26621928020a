#include "workers/heap.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    HUGE_PAGE = 2 << 20,
    ALL_PAGES = 6 * HUGE_PAGE,
    SLAB = 16 << 10,
    LARGEST = PL_SIZE_CLASSES * PL_SIZE_STEP,
    REQUESTS_BEFORE_PAGES = 20000, /* loading parlab takes fewer */
};

static bool holds(const pl_small_heap *self, const void *block) {
    return (uintptr_t)block - (uintptr_t)self->pages < self->size;
}

static size_t class_of(size_t size) {
    return (size - 1) / PL_SIZE_STEP;
}

/* AddressSanitizer sees only into what malloc gives. */
static void add_pages(pl_small_heap *self) {
#ifdef __SANITIZE_ADDRESS__
    (void)self;
#else
    self->pages = aligned_alloc(HUGE_PAGE, ALL_PAGES);
    if (self->pages == NULL)
        return;
    self->size = ALL_PAGES;
    pl_memory_prefer_huge_pages(self->pages, self->size);
#endif
}

static void *take(pl_small_heap *self, size_t size) {
    if (size > LARGEST)
        return malloc(size);
    pl_size_class *class = &self->classes[class_of(size)];
    void *block = class->free;
    if (block != NULL) {
        class->free = *(void **)block;
        __builtin_prefetch(class->free, 1);
        return block;
    }
    size_t stride = (class_of(size) + 1) * PL_SIZE_STEP;
    if (class->next == class->end) {
        if (++self->requests == REQUESTS_BEFORE_PAGES)
            add_pages(self);
        if (self->used == self->size)
            return malloc(size);
        class->next = self->pages + self->used;
        class->end = class->next + SLAB / stride * stride;
        self->used += SLAB;
    }
    class->next += stride;
    return class->next - stride;
}

void pl_heap_free(pl_small_heap *heap, void *block, size_t size) {
    if (!holds(heap, block)) {
        free(block);
        return;
    }
    pl_size_class *class = &heap->classes[class_of(size)];
    *(void **)block = class->free;
    class->free = block;
}

void *pl_heap_resize(pl_small_heap *heap, void *block, size_t old_size, size_t size) {
    if (block == NULL)
        return take(heap, size);
    if (!holds(heap, block))
        return realloc(block, size);
    if (class_of(size) == class_of(old_size))
        return block;
    void *moved = take(heap, size);
    if (moved != NULL) {
        memcpy(moved, block, size < old_size ? size : old_size);
        pl_heap_free(heap, block, old_size);
    }
    return moved;
}

void pl_heap_close(pl_small_heap *heap) {
    free(heap->pages);
}
