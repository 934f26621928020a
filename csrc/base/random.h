/* Random numbers by SplitMix64 (Steele, Lea and Flood, 2014). Number i of a stream is a function
 * of i alone, so workers can share a stream in any order and still get the same numbers. */
#ifndef PL_BASE_RANDOM_H
#define PL_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* The stream without its first `count` numbers. */
static inline uint64_t pl_random_skip(uint64_t stream, uint64_t count) {
    return stream + count * 0x9E3779B97F4A7C15U;
}

static inline uint64_t pl_random_bits(uint64_t stream, uint64_t index) {
    uint64_t bits = pl_random_skip(stream, index + 1);
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

/* Scrambled, so that no simple pair of seeds gives the same numbers at an offset. */
static inline uint64_t pl_random_stream(uint64_t seed) {
    return pl_random_bits(seed, 0);
}

/* Goes on from `hash`. It tells texts apart, but is no defence against someone who picks them. */
static inline uint64_t pl_hash_bytes(uint64_t hash, const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++)
        hash = pl_random_bits(hash, (unsigned char)bytes[i]);
    return hash;
}

/* Uniform in [0, 1). */
static inline double pl_random_unit(uint64_t stream, uint64_t index) {
    return (double)(pl_random_bits(stream, index) >> 11) * 0x1p-53;
}

/* A stream that is read in order. */
typedef struct {
    uint64_t stream, used;
} pl_dice;

static inline double pl_roll_unit(pl_dice *dice) {
    return pl_random_unit(dice->stream, dice->used++);
}

/* From 0 to sides - 1. */
static inline int32_t pl_roll(pl_dice *dice, int32_t sides) {
    return (int32_t)((pl_random_bits(dice->stream, dice->used++) >> 32) * (uint64_t)sides >> 32);
}

#endif
