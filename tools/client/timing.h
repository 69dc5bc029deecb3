/* Following the server's clock: which frame to predict, and which to show. */
#ifndef CLIENT_TIMING_H
#define CLIENT_TIMING_H

#include "orrery/client.h"
#include "wire.h"

#define TIMING_MAX_FRAME (UINT64_C(1) << 52)
#define TIMING_MAX_INTERVAL_NS (24 * 60 * 60 * ORR_SECOND)

enum {
    TIMING_SAMPLES = 8
};

typedef struct timing {
    int64_t interval_ns;
    int64_t round_trips_ns[TIMING_SAMPLES];
    uint64_t sample_count;
    int64_t round_trip_ns;
    int64_t jitter_ns;
    bool was_stray;     /* the latest round trip */
    int64_t strayed_ns; /* when the first of those in a row came */

    uint64_t anchor_frame;
    double anchor_ns; /* when that was committed, on the client's clock */
    bool is_doubted;  /* so the next ping is soon */
    bool was_late;    /* the latest pong */
    int64_t pinged_ns;
    int64_t heard_ns;
    uint64_t heard_frame;
    uint64_t snapshot_frame;
    double snapshot_gap; /* in frames */

    uint64_t frame;
    double frame_part; /* of the way to the next */
    double shown_frame;
} timing;

void timing_start(timing *t, uint64_t frame, int64_t interval_ns, int64_t now_ns);

bool timing_is_synchronized(const timing *t);

/* Writes a ping, and says so, if one is due. */
bool timing_put_ping(timing *t, wire_writer *w, bool is_playing, int64_t now_ns);

/* The round trip and the lead, as a ping and `synchronized` end. */
void timing_put_results(const timing *t, wire_writer *w);

void timing_hear_pong(timing *t, wire_reader *r, int64_t now_ns);
void timing_hear_snapshot(timing *t, uint64_t frame, int64_t now_ns);

/* Moves `frame` and `shown_frame` on. They go back only if the server has. */
void timing_advance(timing *t, int64_t now_ns);

uint32_t timing_lead_frames(const timing *t);
int64_t timing_offset_ns(const timing *t);

#endif
