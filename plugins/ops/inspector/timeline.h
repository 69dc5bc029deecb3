/* How the frames' time has been spent. It is the frame thread's, but for `ended_ns`. */
#ifndef INSPECTOR_TIMELINE_H
#define INSPECTOR_TIMELINE_H

#include "words.h"

#include <orrery/taps.h>

#include <stdatomic.h>

enum {
    KEPT_FRAMES = 600,
    MAX_COLUMNS = 128, /* plugins that are timed */
    MAX_TURNS = 256,   /* in a frame, whose columns are remembered */
    BUCKET_COUNT = 14,
};

/* The most that a frame in each bucket has taken. */
extern const int64_t timeline_bounds_ns[BUCKET_COUNT];

typedef struct frame_times {
    uint64_t serial;
    uint64_t frame;
    int64_t ns;
    int64_t phases_ns[PHASE_COUNT];
    int64_t plugins_ns[MAX_COLUMNS];
} frame_times;

typedef struct timeline_totals {
    frame_times sum; /* whose serial is the number of frames */
    uint64_t buckets[BUCKET_COUNT];
    uint32_t column_count;
    char columns[MAX_COLUMNS][NAME_BYTES];
} timeline_totals;

typedef struct timeline {
    _Atomic int64_t ended_ns; /* when the latest frame did */
    uint32_t turn;
    uint8_t column_of_turn[MAX_TURNS]; /* in the frame before, and so most likely in this */
    frame_times open;
    timeline_totals totals;
    frame_times kept[KEPT_FRAMES];
} timeline;

/* It is one allocation, for `free`; or null. */
timeline *timeline_create(void);

void timeline_add(timeline *t, const orr_span *span);

/* Forgets the spans of a frame that has been undone. */
void timeline_abandon_frame(timeline *t);

#endif
