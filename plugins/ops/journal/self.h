#ifndef JOURNAL_SELF_H
#define JOURNAL_SELF_H

#include "scribe.h"
#include "shelf.h"

#include <orrery/assets.h>
#include <orrery/reflect.h>

typedef struct journal_metrics {
    uint64_t frame;
    uint64_t failing;
    uint64_t failures;
    uint64_t snapshots;
    int64_t bytes;
} journal_metrics;

typedef struct journal_self {
    orr_context *orr;

    const char *path;
    int64_t flush;
    int64_t snapshot_every;
    int64_t max_megabytes;

    const orr_recording *recording;
    const orr_assets *assets;
    const orr_reflect *reflect;
    journal_metrics *metrics;

    store store;
    scribe scribe;
    shelf shelf;
    bool is_open;
    char open_error[ARCHIVE_ERROR_BYTES]; /* of the latest try */

    int64_t chapter;     /* 0 before the first */
    int64_t snapshot_ns; /* the simulated time of the latest */
    int64_t retry_ns;    /* on the wall clock, after a failure */

    uint64_t saves_asked;
    uint64_t saves_begun;
    struct {
        uint64_t ticket;
        int64_t span_ns; /* until it is done */
        orr_status status;
        uint64_t frame;
        char error[ARCHIVE_ERROR_BYTES];
    } rewind;
} journal_self;

#endif
