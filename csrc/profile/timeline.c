#include "profile/timeline.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

static const double FINEST = 2e-5;

static bool merge(pl_running_span *last, const pl_running_span *next, double resolution) {
    bool is_same = last->place == next->place;
    double distance = is_same ? next->start - last->finish : next->finish - last->start;
    if (distance > pl_larger(resolution, FINEST))
        return false;
    if (!is_same && next->lead > last->lead)
        last->place = next->place;
    last->lead = is_same ? last->lead + next->lead : fabs(last->lead - next->lead);
    last->finish = next->finish;
    last->running += next->running;
    return true;
}

static void append(pl_running_spans *timeline, pl_running_span span) {
    int *latest = &timeline->latest[span.thread];
    if (*latest > 0 && merge(&timeline->spans[*latest - 1], &span, timeline->resolution))
        return;
    timeline->spans[timeline->count++] = span;
    *latest = timeline->count;
}

static int compare_spans(const void *first, const void *second) {
    const pl_running_span *a = first, *b = second;
    if (a->thread != b->thread)
        return a->thread - b->thread;
    return (a->start > b->start) - (a->start < b->start);
}

void pl_compact_spans(pl_running_spans *timeline) {
    int count = timeline->count;
    qsort(timeline->spans, (size_t)count, sizeof *timeline->spans, compare_spans);
    memset(timeline->latest, 0, sizeof timeline->latest);
    timeline->count = 0;
    for (int i = 0; i < count; i++)
        append(timeline, timeline->spans[i]);
}

void pl_add_running(pl_running_spans *timeline, int thread, int place, double start,
                    double finish) {
    if (timeline->count == PL_MOST_SPANS)
        while (timeline->count > PL_MOST_SPANS * 3 / 4) {
            timeline->resolution = 2 * pl_larger(timeline->resolution, FINEST);
            pl_compact_spans(timeline);
        }
    double length = finish - start;
    append(timeline, (pl_running_span){thread, place, start, finish, length, length});
}
