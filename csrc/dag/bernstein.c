/* Equal views are one region, which remembers its last writer and its readers since then. A sweep
 * over the addresses finds the regions that overlap. Each access then takes time in proportion to
 * those, which for the tiles of a matrix is none. */
#include "dag/bernstein.h"

#include <stdlib.h>

enum { NONE = -1 };

/* A view is runs of bytes that start `pitch` apart, each at an address that is `phase` modulo that.
 */
typedef struct {
    const pl_view *view;
    uintptr_t first, last; /* of all its bytes */
    int64_t pitch, phase, run;
    int32_t access;
} extent;

typedef struct {
    pl_task writer;
    int32_t last_read;                  /* an access */
    int64_t first_overlap, overlap_end; /* in `overlaps` */
} region;

typedef struct {
    const pl_access *accesses;
    int32_t *region_of, *read_before; /* for each access */
    extent *extents;
    region *regions;
    int32_t region_count, *overlaps;
    pl_task *last_child; /* of each task, plus 1 */
    pl_derived_edges *edges;
} derivation;

static int compare(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

/* By the first address, and so that equal views are neighbours. */
static int by_address(const void *a, const void *b) {
    const extent *x = a, *y = b;
    if (x->first != y->first)
        return x->first < y->first ? -1 : 1;
    int orders[] = {compare(x->view->array.rows, y->view->array.rows),
                    compare(x->view->array.cols, y->view->array.cols),
                    compare(x->view->row_stride, y->view->row_stride),
                    compare(x->view->col_stride, y->view->col_stride),
                    compare(x->view->array.dtype, y->view->array.dtype)};
    for (size_t i = 0; i < PL_COUNT(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return 0;
}

static extent extent_of(const pl_view *view, int32_t access) {
    int64_t size = (int64_t)pl_dtype_size(view->array.dtype);
    int64_t down = (view->array.rows - 1) * view->row_stride,
            across = (view->array.cols - 1) * view->col_stride;
    int64_t pitch = size * (down > across ? view->row_stride : view->col_stride);
    uintptr_t first = (uintptr_t)view->array.data;
    return (extent){view,
                    first,
                    first + (uintptr_t)((down + across + 1) * size - 1),
                    pitch,
                    (int64_t)(first % (uintptr_t)pitch),
                    (pl_min(down, across) + 1) * size,
                    access};
}

/* The quick test settles most pairs of tiles or columns that lie side by side. */
static bool overlap(const extent *a, const extent *b) {
    int64_t distance = b->phase - a->phase + (b->phase < a->phase ? a->pitch : 0);
    if (a->pitch == b->pitch && distance >= a->run && distance + b->run <= a->pitch)
        return false;
    return pl_views_overlap(a->view, b->view);
}

/* Leaves an extent for each region. A view without elements has no region. */
static void find_regions(derivation *self, int32_t count) {
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++) {
        const pl_view *view = &self->accesses[i].view;
        self->region_of[i] = NONE;
        if (view->array.length > 0)
            self->extents[kept++] = extent_of(view, i);
    }
    qsort(self->extents, (size_t)kept, sizeof *self->extents, by_address);
    for (int32_t i = 0; i < kept; i++) {
        extent each = self->extents[i];
        if (i == 0 || by_address(&each, &self->extents[self->region_count - 1]) != 0) {
            self->regions[self->region_count] = (region){PL_NO_TASK, NONE, 0, 0};
            self->extents[self->region_count++] = each;
        }
        self->region_of[each.access] = self->region_count - 1;
    }
}

static void note_overlap(derivation *self, int32_t own, int32_t other) {
    int64_t place = self->regions[own].overlap_end++;
    if (self->overlaps != NULL)
        self->overlaps[place] = other;
}

/* Without room for the overlaps, it only counts them. */
static pl_status sweep(derivation *self, const pl_stop *stop) {
    const extent *extents = self->extents;
    for (int32_t i = 0; i < self->region_count; i++) {
        if (pl_stop_requested(stop))
            return PL_STOPPED;
        /* The count has shown which regions stand alone. */
        if (self->overlaps != NULL && self->regions[i].first_overlap == NONE)
            continue;
        for (int32_t j = i + 1; j < self->region_count && extents[j].first <= extents[i].last;
             j++) {
            if (overlap(&extents[i], &extents[j])) {
                note_overlap(self, i, j);
                note_overlap(self, j, i);
            }
        }
    }
    return PL_OK;
}

static pl_status find_overlaps(derivation *self, pl_arena *arena, const pl_stop *stop) {
    pl_status status = sweep(self, stop);
    int64_t total = 0;
    for (region *each = self->regions; each < self->regions + self->region_count; each++) {
        int64_t count = each->overlap_end;
        each->first_overlap = each->overlap_end = count > 0 ? total : NONE;
        total += count;
    }
    self->overlaps = PL_TAKE(arena, total, int32_t);
    if (arena->failed)
        return PL_NO_MEMORY;
    return status == PL_OK ? sweep(self, stop) : status;
}

static void add_edge(derivation *self, pl_task from, pl_task to) {
    if (from == PL_NO_TASK || self->last_child[from] == to + 1)
        return;
    self->last_child[from] = to + 1;
    pl_derived_edges *edges = self->edges;
    if (edges->count < edges->room) {
        edges->from[edges->count] = from;
        edges->to[edges->count] = to;
    }
    edges->count++;
}

/* Adds the edges from the accesses to `other` that the task `known` does not follow already. */
static void follow(derivation *self, const pl_access *access, const region *other, pl_task known) {
    bool follows_reader = false;
    for (int32_t read = other->last_read;
         access->writes && read != NONE && self->accesses[read].task > known;
         read = self->read_before[read]) {
        add_edge(self, self->accesses[read].task, access->task);
        follows_reader = true;
    }
    if (!follows_reader && other->writer > known)
        add_edge(self, other->writer, access->task);
}

/* A region's last writer follows all that touched any part of it before. */
static void add_edges_to(derivation *self, int32_t access) {
    if (self->region_of[access] == NONE)
        return;
    const region *own = &self->regions[self->region_of[access]];
    follow(self, &self->accesses[access], own, PL_NO_TASK);
    for (int64_t i = own->first_overlap; i < own->overlap_end; i++)
        follow(self, &self->accesses[access], &self->regions[self->overlaps[i]], own->writer);
}

static void remember(derivation *self, int32_t access) {
    if (self->region_of[access] == NONE)
        return;
    region *own = &self->regions[self->region_of[access]];
    if (self->accesses[access].writes) {
        own->writer = self->accesses[access].task;
        own->last_read = NONE;
    } else {
        self->read_before[access] = own->last_read;
        own->last_read = access;
    }
}

pl_status pl_derive_edges(const pl_access *accesses, int32_t count, const pl_stop *stop,
                          pl_derived_edges *edges) {
    PL_ARENA(arena);
    derivation self = {
        accesses,
        PL_TAKE(&arena, count, int32_t),
        PL_TAKE(&arena, count, int32_t),
        PL_TAKE(&arena, count, extent),
        PL_TAKE(&arena, count, region),
        .last_child = PL_TAKE(&arena, count > 0 ? accesses[count - 1].task : 0, pl_task),
        .edges = edges,
    };
    if (arena.failed)
        return PL_NO_MEMORY;
    edges->count = 0;
    find_regions(&self, count);
    pl_status status = find_overlaps(&self, &arena, stop);
    for (int32_t first = 0, end = 0; first < count && status == PL_OK; first = end) {
        for (; end < count && accesses[end].task == accesses[first].task; end++)
            add_edges_to(&self, end);
        for (int32_t i = first; i < end; i++)
            remember(&self, i);
        status = pl_stop_requested(stop) ? PL_STOPPED : PL_OK;
    }
    return status;
}
