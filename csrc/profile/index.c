#include "profile/index.h"

#include <string.h>

pl_index pl_new_index(pl_arena *arena, int most) {
    return (pl_index){0, most, PL_TAKE(arena, most, uint64_t), PL_TAKE(arena, 2L * most, int)};
}

void pl_clear_index(pl_index *index) {
    index->count = 0;
    memset(index->buckets, 0, 2 * sizeof(int) * (size_t)index->most);
}

static int *bucket_of(const pl_index *index, uint64_t key) {
    uint64_t mask = 2 * (uint64_t)index->most - 1, at = key * 0x9E3779B97F4A7C15U >> 40 & mask;
    while (index->buckets[at] != 0 && index->keys[index->buckets[at] - 1] != key)
        at = (at + 1) & mask;
    return &index->buckets[at];
}

int pl_find_key(const pl_index *index, uint64_t key) {
    return *bucket_of(index, key) - 1;
}

int pl_add_key(pl_index *index, uint64_t key) {
    int *bucket = bucket_of(index, key);
    if (*bucket == 0 && index->count < index->most) {
        index->keys[index->count++] = key;
        *bucket = index->count;
    }
    return *bucket - 1;
}

/* FNV-1a. */
uint64_t pl_text_key(const char *text) {
    uint64_t key = 0xCBF29CE484222325U;
    for (; *text != '\0'; text++)
        key = (key ^ (unsigned char)*text) * 0x100000001B3U;
    return key;
}
