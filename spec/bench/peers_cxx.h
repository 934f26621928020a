#ifndef PEERS_CXX_H
#define PEERS_CXX_H

#include "parlab.h"

#ifdef __cplusplus
extern "C" {
#endif

void peer_tbb_scan(const double *from, double *to, int64_t count, int p);

/* f64 or i64, by oneTBB on p threads; by Highway's vqsort if p is 0. */
void peer_sort(const parlab_array *a, int p);

/* Runs oneTBB's flow graph of n x n empty tasks. The first call builds it. */
void peer_tbb_wavefront(int n, int p);

#ifdef __cplusplus
}
#endif
#endif
