#include "timing.h"

#define PING_NS ORR_SECOND
#define HURRIED_PING_NS (100 * ORR_MILLISECOND)
#define OVERDUE_NS (300 * ORR_MILLISECOND)
#define SILENCE_NS (2 * ORR_SECOND)
#define SILENT_PING_NS (5 * ORR_SECOND)
#define OLDEST_PING_NS (60 * ORR_SECOND)
#define MARGIN_NS (4 * ORR_MILLISECOND)

#define COASTING_NS ORR_SECOND /* for which a client runs on when it hears of no more frames */
#define PATIENCE_NS (200 * ORR_MILLISECOND)

enum {
    FIRST_SAMPLES = 4,
    SMOOTHING = 4,
};

static double least(double a, double b)
{
    return a < b ? a : b;
}

static double frames_in(const timing *t, int64_t span_ns)
{
    return (double)span_ns / (double)t->interval_ns;
}

static double server_frame(const timing *t, int64_t now_ns)
{
    return (double)t->anchor_frame + ((double)now_ns - t->anchor_ns) / (double)t->interval_ns;
}

/* By how much that frame was committed later than the clock had it. */
static double lateness_ns(const timing *t, uint64_t frame, int64_t committed_ns)
{
    return (server_frame(t, committed_ns) - (double)frame) * (double)t->interval_ns;
}

static void anchor(timing *t, uint64_t frame, double committed_ns)
{
    t->anchor_frame = frame;
    t->anchor_ns = committed_ns;
}

/* What a packet takes one way, when it is slow. */
static double transit_frames(const timing *t)
{
    return frames_in(t, t->round_trip_ns / 2 + t->jitter_ns + MARGIN_NS);
}

static double lead(const timing *t)
{
    return least(transit_frames(t) + 2, WIRE_MAX_LEAD / 2.0);
}

uint32_t timing_lead_frames(const timing *t)
{
    return t->interval_ns ? (uint32_t)lead(t) + 1 : 0;
}

int64_t timing_offset_ns(const timing *t)
{
    const double offset_ns = (double)t->anchor_frame * (double)t->interval_ns - t->anchor_ns;
    return (int64_t)-least(-least(offset_ns, 0x1p62), 0x1p62);
}

void timing_start(timing *t, uint64_t frame, int64_t interval_ns, int64_t now_ns)
{
    *t = (timing){.interval_ns = interval_ns,
                  .is_doubted = true,
                  .pinged_ns = now_ns - PING_NS,
                  .heard_ns = now_ns,
                  .heard_frame = frame,
                  .frame = frame,
                  .shown_frame = (double)frame};
    anchor(t, frame, (double)now_ns);
}

bool timing_is_synchronized(const timing *t)
{
    return t->sample_count >= FIRST_SAMPLES;
}

void timing_put_results(const timing *t, wire_writer *w)
{
    wire_put_n(w, (uint64_t)t->round_trip_ns / 1000);
    wire_put_n(w, timing_lead_frames(t));
}

static int64_t ping_period_ns(const timing *t, bool is_playing, int64_t now_ns)
{
    if (now_ns - t->heard_ns > SILENCE_NS + t->interval_ns)
        return SILENT_PING_NS;
    if (t->is_doubted || !timing_is_synchronized(t))
        return HURRIED_PING_NS;
    return is_playing && now_ns - t->heard_ns > OVERDUE_NS ? OVERDUE_NS : PING_NS;
}

bool timing_put_ping(timing *t, wire_writer *w, bool is_playing, int64_t now_ns)
{
    if (now_ns - t->pinged_ns < ping_period_ns(t, is_playing, now_ns))
        return false;
    t->pinged_ns = now_ns;
    wire_put_int(w, (uint64_t)now_ns, 8);
    timing_put_results(t, w);
    return true;
}

static void add_round_trip(timing *t, int64_t round_trip_ns)
{
    int64_t sorted[TIMING_SAMPLES] = {0};
    t->round_trips_ns[t->sample_count++ % TIMING_SAMPLES] = round_trip_ns;
    const size_t count =
        t->sample_count < TIMING_SAMPLES ? (size_t)t->sample_count : TIMING_SAMPLES;
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at && sorted[at - 1] > t->round_trips_ns[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = t->round_trips_ns[i];
    }
    t->round_trip_ns = sorted[(count - 1) / 2];
    t->jitter_ns = count > 2 ? sorted[count - 2] - sorted[0] : 0; /* one stray does not count */
}

/* The frame was committed after the ping came and before the pong did, so an error of more than
 * half the round trip is not the network's. To be behind the server makes input late, and is put
 * right at once. One late frame may be caught up on, so to fall back takes two. */
static void follow(timing *t, uint64_t frame, int64_t committed_ns, int64_t round_trip_ns)
{
    const double error_ns = lateness_ns(t, frame, committed_ns);
    const double bound_ns = (double)round_trip_ns / 2 + (double)MARGIN_NS;
    const bool is_late = error_ns > bound_ns;
    if (error_ns < -bound_ns || (is_late && t->was_late))
        anchor(t, frame, (double)committed_ns);
    else if (!is_late)
        anchor(t, frame, (double)committed_ns - error_ns + error_ns / SMOOTHING);
    t->is_doubted = t->was_late = is_late && !t->was_late;
}

/* A line that has stalled lets go of many old pings at once. So a round trip that is far longer
 * than usual counts only if its ping was sent after the first of that kind came back. */
static bool was_held_up(timing *t, int64_t sent_ns, int64_t round_trip_ns, int64_t now_ns)
{
    const bool is_stray = timing_is_synchronized(t) &&
                          round_trip_ns > 2 * (t->round_trip_ns + t->jitter_ns) + HURRIED_PING_NS;
    if (is_stray && !t->was_stray)
        t->strayed_ns = now_ns;
    t->was_stray = is_stray;
    return is_stray && sent_ns < t->strayed_ns;
}

void timing_hear_pong(timing *t, wire_reader *r, int64_t now_ns)
{
    const uint64_t age_ns = (uint64_t)now_ns - wire_get_int(r, 8);
    const uint64_t held_ns = wire_get_n(r, UINT64_MAX / 1000) * 1000;
    const uint64_t frame = wire_get_n(r, TIMING_MAX_FRAME);
    const int64_t interval_ns = (int64_t)wire_get_n(r, TIMING_MAX_INTERVAL_NS);
    if (!interval_ns)
        wire_fail(r);
    if (r->has_failed)
        return;
    t->heard_ns = now_ns;
    t->heard_frame = frame;
    if (age_ns > OLDEST_PING_NS)
        return;

    const int64_t round_trip_ns = age_ns > held_ns ? (int64_t)(age_ns - held_ns) : 0;
    const int64_t committed_ns = now_ns - round_trip_ns / 2;
    if (was_held_up(t, now_ns - (int64_t)age_ns, round_trip_ns, now_ns)) {
        t->is_doubted = true;
        return;
    }
    if (!t->sample_count || interval_ns != t->interval_ns)
        anchor(t, frame, (double)committed_ns);
    t->interval_ns = interval_ns;
    follow(t, frame, committed_ns, round_trip_ns);
    add_round_trip(t, round_trip_ns);
    if (!timing_is_synchronized(t))
        t->pinged_ns = now_ns - PING_NS;
}

void timing_hear_snapshot(timing *t, uint64_t frame, int64_t now_ns)
{
    if (t->snapshot_frame && frame > t->snapshot_frame) {
        /* A stall must not look like a slower rate. */
        const double gap = (double)(frame - t->snapshot_frame);
        const double usual = t->snapshot_gap > 0 ? t->snapshot_gap : gap;
        t->snapshot_gap = usual + (least(gap, 2 * usual) - usual) / (4 * SMOOTHING);
    }
    t->heard_frame = t->snapshot_frame = frame;
    t->heard_ns = now_ns;

    const double age_ns = lateness_ns(t, frame, now_ns);
    const bool is_early = age_ns < -(double)MARGIN_NS;
    if (is_early)
        anchor(t, frame, (double)now_ns - (double)t->round_trip_ns / 2);
    if (is_early || age_ns > (double)(t->round_trip_ns + t->jitter_ns + HURRIED_PING_NS))
        t->is_doubted = true;
}

/* It waits for a goal that has slipped a little, and goes back to one that is far behind. */
static double toward(double now, double goal, double patience)
{
    return goal < now && goal > now - patience ? now : goal > 0 ? goal : 0;
}

void timing_advance(timing *t, int64_t now_ns)
{
    const double coasting =
        least(frames_in(t, t->round_trip_ns / 2 + COASTING_NS) + 2, WIRE_MAX_LEAD / 2.0 - 1);
    const double server = least(server_frame(t, now_ns), (double)t->heard_frame + coasting);
    const double patience = frames_in(t, PATIENCE_NS) + 2;

    const double frame = toward((double)t->frame + t->frame_part, server + lead(t), patience);
    t->frame = (uint64_t)frame;
    t->frame_part = frame - (double)t->frame;

    /* Two gaps back, there are snapshots on both sides even if one is lost. */
    const double shown = server - transit_frames(t) - 2 * t->snapshot_gap;
    t->shown_frame = toward(t->shown_frame, least(shown, (double)t->heard_frame), patience);
}
