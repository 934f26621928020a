/* Partitioning and small sorts without vectors, for keys of type T. */
#define SMALL 24

/* Lomuto's scheme, swapping every key so that no branch depends on one. */
static int64_t PL_TYPED(split)(T *keys, int64_t count, T pivot) {
    int64_t small = 0;
    for (int64_t i = 0; i < count; i++) {
        T key = keys[i];
        keys[i] = keys[small];
        keys[small] = key;
        small += key < pivot;
    }
    return small;
}

static void PL_TYPED(sort_small)(T *keys, int64_t count, const PL_TYPED(part) * whole) {
    (void)whole;
    PL_TYPED(insertion_sort)(keys, count);
}
