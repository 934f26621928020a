/* The tuned sort: a quicksort whose first splits the workers make together, until each has a part
 * of its own. It needs no second array.
 *
 * In each of log2 p rounds, every group of workers splits its keys and itself in two. Each worker
 * partitions one block. Then the large keys that lie before the meeting point change places with
 * the small keys that lie after it.
 *
 * The parts are never quite equal, nor the workers equally fast. So each cuts its part into pieces
 * of a half, a quarter and so on, and one that has sorted its own takes those that others have
 * left. */
#include <stdatomic.h>
#include <string.h>

#include "kernels/sort/sort.h"

enum { LEAST_SHARE = 1 << 11, LEAST_CUT = 1 << 14, MOST_PIECES = 7, MOST_HELPED = 64 };

/* One thread sorts the sample for the splits, so it is kept small. A part is then some 6% off. */
enum { SAMPLE_FOR_EACH_WORKER = 256, LEAST_SAMPLE = 4096, KEYS_FOR_EACH_SAMPLED = 128 };
enum { SAMPLE_FOR_A_CUT = 128 };

typedef struct {
    pl_range pieces[MOST_PIECES];
    atomic_int count, claimed; /* the count is 0 until all are cut */
} part;

typedef struct {
    const pl_sorting *sorting;
    int64_t workers;
    int round;
    int64_t *bounds; /* of each worker's keys, as far as they are known */
    int64_t *ends;   /* of the small keys in each worker's block */
    int64_t *sample, sample_size;
    part *parts;
} division;

typedef struct {
    const division *division;
    pl_range workers, keys;
    int64_t middle; /* where its small keys will end */
} group;

static int64_t size_of(pl_range range) {
    return range.end - range.first;
}

static int64_t half_of(pl_range workers) {
    return workers.first + size_of(workers) / 2;
}

static group group_of(const division *self, int64_t worker) {
    pl_range workers = {0, self->workers};
    for (int round = 0; round < self->round; round++) {
        int64_t half = half_of(workers);
        workers = worker < half ? (pl_range){workers.first, half} : (pl_range){half, workers.end};
    }
    return (group){self, workers, {self->bounds[workers.first], self->bounds[workers.end]}, 0};
}

static bool splits(const group *self) {
    return size_of(self->workers) > 1 && size_of(self->keys) > 0;
}

static pl_range share_of(const group *self, int64_t count, int64_t worker) {
    return pl_block_range(count, size_of(self->workers), worker - self->workers.first);
}

static pl_range block_of(const group *self, int64_t worker) {
    pl_range share = share_of(self, size_of(self->keys), worker);
    return (pl_range){self->keys.first + share.first, self->keys.first + share.end};
}

/* The key at this place of a sorted sample; or the next larger one, if repeats make that a better
 * pivot for splitting there. */
static int64_t pivot_at(const int64_t *sample, int64_t size, int64_t place) {
    parlab_array keys = pl_vector_layout(PARLAB_I64, size);
    keys.data = (void *)sample;
    int64_t key = sample[place], first = pl_first_not_below(&keys, (pl_range){0, place}, key);
    if (key == sample[size - 1])
        return key;
    int64_t end = pl_first_not_below(&keys, (pl_range){place, size}, key + 1);
    return first == 0 || end - place < place - first ? sample[end] : key;
}

static void partition_block(const group *self, int64_t worker) {
    const division *all = self->division;
    pl_range block = block_of(self, worker);
    all->ends[worker] = block.first;
    if (!splits(self))
        return;
    int64_t pivot = pivot_at(all->sample, all->sample_size,
                             all->sample_size * half_of(self->workers) / all->workers);
    all->ends[worker] = all->sorting->routines->partition(all->sorting->keys.data, block, pivot);
}

/* A block's large keys before the middle, or its small keys after it. */
static pl_range misplaced(const group *self, int64_t worker, bool large) {
    pl_range block = block_of(self, worker);
    int64_t end = self->division->ends[worker];
    pl_range found = large ? (pl_range){end, pl_min(block.end, self->middle)}
                           : (pl_range){pl_max(block.first, self->middle), end};
    return (pl_range){found.first, pl_max(found.first, found.end)};
}

/* The run of misplaced keys that starts with the k-th of them. */
static pl_range misplaced_from(const group *self, int64_t k, bool large) {
    for (int64_t worker = self->workers.first;; worker++) {
        pl_range run = misplaced(self, worker, large);
        if (k < size_of(run))
            return (pl_range){run.first + k, run.end};
        k -= size_of(run);
    }
}

static void swap_misplaced(const group *given, int64_t worker) {
    if (size_of(given->workers) < 2)
        return;
    group self = *given;
    self.middle = self.keys.first;
    for (int64_t other = self.workers.first; other < self.workers.end; other++)
        self.middle += self.division->ends[other] - block_of(&self, other).first;
    if (worker == self.workers.first)
        self.division->bounds[half_of(self.workers)] = self.middle;
    int64_t all_pairs = 0;
    for (int64_t other = self.workers.first; other < self.workers.end; other++)
        all_pairs += size_of(misplaced(&self, other, true));

    const pl_sorting *sorting = self.division->sorting;
    for (pl_range pairs = share_of(&self, all_pairs, worker); pairs.first < pairs.end;) {
        pl_range large = misplaced_from(&self, pairs.first, true),
                 small = misplaced_from(&self, pairs.first, false);
        int64_t count = pl_min(size_of(pairs), pl_min(size_of(large), size_of(small)));
        sorting->routines->swap(sorting->keys.data, large.first, small.first + count - 1, count);
        pairs.first += count;
    }
}

typedef struct {
    const division *division;
    void (*take)(const group *group, int64_t worker);
} step;

static void take_step(void *context, int thread, pl_range workers) {
    (void)thread;
    const step *self = context;
    for (int64_t worker = workers.first; worker < workers.end; worker++) {
        group own = group_of(self->division, worker);
        self->take(&own, worker);
    }
}

static void draw_sample(void *context, int worker, pl_range places) {
    (void)worker;
    const division *self = context;
    pl_draw_keys(self->sorting, (pl_range){0, self->sorting->keys.length}, self->sample, places);
}

static pl_status divide(division *self, pl_error *error) {
    const pl_team *team = self->sorting->job->team;
    pl_status status =
        pl_team_for(team, self->sample_size, self->sample_size, draw_sample, self, error);
    if (status != PL_OK)
        return status;
    pl_sort_sample(self->sample, self->sample_size);
    for (self->round = 0; status == PL_OK && INT64_C(1) << self->round < self->workers;
         self->round++) {
        status =
            pl_team_for(team, self->workers, 1, take_step, &(step){self, partition_block}, error);
        if (status == PL_OK)
            status = pl_team_for(team, self->workers, 1, take_step, &(step){self, swap_misplaced},
                                 error);
    }
    return status;
}

static void cut_into_pieces(const pl_sorting *sorting, pl_range keys, part *own) {
    int count = 0;
    while (count < MOST_PIECES - 1 && size_of(keys) >= LEAST_CUT) {
        int64_t sample[SAMPLE_FOR_A_CUT];
        pl_draw_keys(sorting, keys, sample, (pl_range){0, SAMPLE_FOR_A_CUT});
        pl_sort_sample(sample, SAMPLE_FOR_A_CUT);
        if (sample[0] == sample[SAMPLE_FOR_A_CUT - 1])
            break;
        int64_t pivot = pivot_at(sample, SAMPLE_FOR_A_CUT, SAMPLE_FOR_A_CUT / 2);
        int64_t middle = sorting->routines->partition(sorting->keys.data, keys, pivot);
        own->pieces[count++] = (pl_range){keys.first, middle};
        keys.first = middle;
    }
    own->pieces[count++] = keys;
    own->count = count;
}

static void sort_pieces(const pl_sorting *sorting, part *of) {
    /* A claim must wait for the count, or it would skip a piece that is yet to be cut. */
    for (int piece; of->claimed < of->count && (piece = of->claimed++) < of->count;)
        sorting->routines->sort(sorting->keys.data, of->pieces[piece], &sorting->job->team->stop);
}

static void sort_parts(void *context, int thread, pl_range workers) {
    (void)thread;
    const division *self = context;
    for (int64_t worker = workers.first; worker < workers.end; worker++) {
        pl_range keys = {self->bounds[worker], self->bounds[worker + 1]};
        cut_into_pieces(self->sorting, keys, &self->parts[worker]);
        for (int64_t i = 0; i < pl_min(self->workers, MOST_HELPED); i++)
            sort_pieces(self->sorting, &self->parts[(worker + i) % self->workers]);
    }
}

pl_status pl_quicksort(pl_sorting *sorting, pl_error *error) {
    int64_t count = sorting->keys.length;
    int64_t workers = pl_min(sorting->job->team->p, count / LEAST_SHARE);
    if (workers < 2)
        return pl_sort_parts(sorting, (int64_t[]){0, count}, 1, error);

    int64_t sample_size = pl_min(pl_max(LEAST_SAMPLE, workers * SAMPLE_FOR_EACH_WORKER),
                                 count / KEYS_FOR_EACH_SAMPLED);
    int64_t numbers = 2 * workers + 1 + sample_size;
    size_t bytes = (size_t)numbers * sizeof(int64_t) + (size_t)workers * sizeof(part);
    pl_status status = pl_workspace_reserve(sorting->job->workspace, (double)bytes, error);
    if (status != PL_OK)
        return status;
    int64_t *room = memset(sorting->job->workspace->data, 0, bytes);
    division self = {sorting,
                     workers,
                     .ends = room,
                     .bounds = room + workers,
                     .sample = room + 2 * workers + 1,
                     .sample_size = sample_size,
                     .parts = (part *)(room + numbers)};
    self.bounds[workers] = count;
    status = divide(&self, error);
    if (status != PL_OK)
        return status;
    return pl_team_for(sorting->job->team, workers, 1, sort_parts, &self, error);
}
