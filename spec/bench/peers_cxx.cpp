/* The peers that are C++ libraries, behind C functions for spec/bench/peers.c. */
#include <cstdint>
#include <deque>
#include <functional>

#include <hwy/contrib/sort/vqsort.h>
#ifndef __AVX512F__
#include <hwy/targets.h>
#endif
#include <tbb/blocked_range.h>
#include <tbb/flow_graph.h>
#include <tbb/parallel_scan.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include "peers_cxx.h"

void peer_tbb_scan(const double *from, double *to, int64_t count, int p) {
    auto body = [=](const tbb::blocked_range<int64_t> &range, double total, bool is_final) {
        if (!is_final)
            for (int64_t i = range.begin(); i < range.end(); i++)
                total += from[i];
        else
            for (int64_t i = range.begin(); i < range.end(); i++)
                to[i] = total += from[i];
        return total;
    };
    tbb::task_arena(p).execute([&] {
        tbb::parallel_scan(tbb::blocked_range<int64_t>(0, count), 0.0, body, std::plus<>());
    });
}

void peer_tbb_wavefront(int n, int p) {
    using namespace tbb::flow;
    static tbb::task_arena arena(p);
    arena.execute([n] {
        static graph flow;
        static std::deque<continue_node<continue_msg>> cells;
        for (int cell = static_cast<int>(cells.size()); cell < n * n; cell++) {
            cells.emplace_back(flow, [](continue_msg) {});
            if (cell >= n)
                make_edge(cells[cell - n], cells[cell]);
            if (cell % n > 0)
                make_edge(cells[cell - 1], cells[cell]);
        }
        cells[0].try_put(continue_msg());
        flow.wait_for_all();
    });
}

template <typename Key> static void sort(Key *keys, int64_t count, int p) {
#ifndef __AVX512F__ /* it chooses at run time, and must keep to what the other peers may use */
    hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
#endif
    static const hwy::Sorter vqsort;
    if (p == 0)
        vqsort(keys, static_cast<size_t>(count), hwy::SortAscending());
    else
        tbb::task_arena(p).execute([=] { tbb::parallel_sort(keys, keys + count); });
}

void peer_sort(const parlab_array *a, int p) {
    if (a->dtype == PARLAB_F64)
        sort(static_cast<double *>(a->data), a->length, p);
    else if (a->dtype == PARLAB_F32)
        sort(static_cast<float *>(a->data), a->length, p);
    else if (a->dtype == PARLAB_I32)
        sort(static_cast<int32_t *>(a->data), a->length, p);
    else
        sort(static_cast<int64_t *>(a->data), a->length, p);
}
