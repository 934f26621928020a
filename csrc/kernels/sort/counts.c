/* Counting sort, in O(n), for keys that have few values. Each worker counts a block in a hash table
 * of its own, and the array is then written afresh: two trips through memory, where quicksort makes
 * one for each halving of the values. Counting changes nothing, so it can be given up. */
#include <stdatomic.h>
#include <string.h>

#include "base/simd.h"
#include "kernels/sort/sort.h"

enum { SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS, MOST_VALUES = SLOTS / 8 };
enum { LEAST_SHARE = 1 << 17, LONGEST_UNWATCHED = 1 << 19, SAMPLE = 1024, BATCH = 8, AHEAD = 512 };

/* A hash table with linear probing. Zeroed slots hold the key 0, so that is given its slot first.
 */
typedef struct {
    int64_t keys[SLOTS];
    int64_t values; /* other than 0 */
    int64_t counts[SLOTS];
    bool is_taken[SLOTS];
} tally;

typedef struct {
    const pl_sorting *sorting;
    int64_t blocks;
    tally *tallies;
    atomic_bool has_many_values;
    int64_t values, keys[MOST_VALUES + 1], ends[MOST_VALUES + 1]; /* of the runs of equal keys */
} counting;

/* Keys that the sample holds once stand for the values that it has missed (Good, 1953). And where
 * two keys are often equal, quicksort needs only a few splits. */
static bool is_worth_counting(const pl_sorting *sorting) {
    int64_t sample[SAMPLE], singles = 0, equal_pairs = 0;
    pl_draw_keys(sorting, (pl_range){0, sorting->keys.length}, sample, (pl_range){0, SAMPLE});
    pl_sort_sample(sample, SAMPLE);
    for (int64_t first = 0, end = 0; first < SAMPLE; first = end) {
        while (end < SAMPLE && sample[end] == sample[first])
            end++;
        singles += end - first == 1;
        equal_pairs += (end - first) * (end - first);
    }
    return singles < SAMPLE / 16 && equal_pairs < SAMPLE * SAMPLE / 12;
}

static uint64_t take_slot(tally *table, uint64_t slot, int64_t key) {
    while (table->is_taken[slot] && table->keys[slot] != key)
        slot = (slot + 1) % SLOTS;
    table->values += !table->is_taken[slot];
    table->is_taken[slot] = true;
    table->keys[slot] = key;
    return slot;
}

static inline int64_t *count_of(tally *table, int64_t key) {
    uint64_t slot = (uint64_t)key * 0x9E3779B97F4A7C15U >> (64 - SLOT_BITS); /* Fibonacci hashing */
    if (__builtin_expect(table->keys[slot] != key, false))
        slot = take_slot(table, slot, key);
    return &table->counts[slot];
}

/* Ends early on too many values. The slots of a batch are all found before any count is raised, so
 * that no search waits for a store. */
PL_ALWAYS_INLINE void count_keys(tally *table, const parlab_array *keys, pl_range range,
                                 bool are_wide) {
    const int64_t *wide = keys->data;
    const int32_t *narrow = keys->data;
    int64_t i = range.first;
    for (; i + BATCH <= range.end && table->values <= MOST_VALUES; i += BATCH) {
        int64_t *counts[BATCH];
        __builtin_prefetch(are_wide ? (const void *)(wide + i + AHEAD) : narrow + i + AHEAD);
        PL_UNROLLED
        for (int k = 0; k < BATCH; k++)
            counts[k] = count_of(table, are_wide ? wide[i + k] : narrow[i + k]);
        PL_UNROLLED
        for (int k = 0; k < BATCH; k++)
            ++*counts[k];
    }
    for (; i < range.end && table->values <= MOST_VALUES; i++)
        ++*count_of(table, are_wide ? wide[i] : narrow[i]);
}

static void count_blocks(void *context, int worker, pl_range blocks) {
    (void)worker;
    counting *self = context;
    const parlab_array *keys = &self->sorting->keys;
    const pl_stop *stop = &self->sorting->job->team->stop;
    for (int64_t block = blocks.first; block < blocks.end; block++) {
        tally *table = memset(&self->tallies[block], 0, sizeof(tally));
        table->is_taken[0] = true;
        pl_range left = pl_block_range(keys->length, self->blocks, block);
        while (left.first < left.end && !self->has_many_values && !pl_stop_requested(stop)) {
            pl_range now = {left.first, pl_min(left.first + LONGEST_UNWATCHED, left.end)};
            if (keys->dtype == PARLAB_I64)
                count_keys(table, keys, now, true);
            else
                count_keys(table, keys, now, false);
            if (table->values > MOST_VALUES)
                self->has_many_values = true;
            left.first = now.end;
        }
    }
}

/* Adds up the tallies in the first. Returns false if they have too many values between them. */
static bool find_runs(counting *self) {
    tally *total = self->tallies;
    for (const tally *table = total + 1; table < total + self->blocks; table++) {
        for (int slot = 0; slot < SLOTS; slot++)
            if (table->is_taken[slot])
                *count_of(total, table->keys[slot]) += table->counts[slot];
        if (total->values > MOST_VALUES)
            return false;
    }
    for (int slot = 0; slot < SLOTS; slot++)
        if (total->is_taken[slot])
            self->keys[self->values++] = total->keys[slot];
    pl_sort_sample(self->keys, self->values);
    for (int64_t run = 0, end = 0; run < self->values; run++) {
        end += *count_of(total, self->keys[run]);
        self->ends[run] = end;
    }
    return true;
}

static void write_runs(void *context, int worker, pl_range left) {
    (void)worker;
    const counting *self = context;
    for (int64_t run = 0; left.first < left.end; run++) {
        if (self->ends[run] <= left.first)
            continue;
        pl_range now = {left.first, pl_min(self->ends[run], left.end)};
        self->sorting->routines->fill(&self->sorting->keys, now, self->keys[run]);
        left.first = now.end;
    }
}

pl_status pl_try_counting_sort(const pl_sorting *sorting, bool *is_sorted, pl_error *error) {
    int64_t count = sorting->keys.length;
    pl_team team = *sorting->job->team;
    counting self = {sorting, .blocks = pl_min(team.p, count / LEAST_SHARE)};
    *is_sorted = false;
    if (self.blocks == 0 || !is_worth_counting(sorting))
        return PL_OK;
    pl_status status =
        pl_workspace_reserve(sorting->job->workspace, (double)self.blocks * sizeof(tally), error);
    if (status != PL_OK)
        return status;
    self.tallies = sorting->job->workspace->data;
    status = pl_team_for(&team, self.blocks, 1, count_blocks, &self, error);
    if (status != PL_OK || self.has_many_values || !find_runs(&self))
        return status;
    *is_sorted = true;
    team.scheme = PL_BLOCK;
    team.stop = (pl_stop){0}; /* half written, the array would lack some of its keys */
    return pl_team_for(&team, count, count, write_runs, &self, error);
}
