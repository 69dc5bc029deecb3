#include "timeline.h"

#include "look.h"
#include "monotonic.h"
#include "route.h"

#include <stdio.h>

const int64_t timeline_bounds_ns[BUCKET_COUNT] = {
    50000,    100000,   250000,   500000,   1000000,   2500000,   5000000,
    10000000, 16666667, 33333334, 50000000, 100000000, 250000000, 1000000000,
};

timeline *timeline_create(void)
{
    timeline *t = calloc(1, sizeof *t);
    if (t)
        t->ended_ns = monotonic_ns();
    return t;
}

/* Of a frame_times, without the columns that are not in use. */
static size_t bytes_of_times(uint32_t column_count)
{
    return offsetof(frame_times, plugins_ns) + column_count * sizeof(int64_t);
}

/* MAX_COLUMNS if there is no room. */
static uint32_t column_of(timeline *t, const char *plugin)
{
    timeline_totals *totals = &t->totals;
    uint8_t *guess = &t->column_of_turn[t->turn++ % MAX_TURNS];
    if (*guess < totals->column_count && strcmp(totals->columns[*guess], plugin) == 0)
        return *guess;
    *guess = 0;
    while (*guess < totals->column_count && strcmp(totals->columns[*guess], plugin) != 0)
        ++*guess;
    if (*guess == totals->column_count && *guess < MAX_COLUMNS)
        snprintf(totals->columns[totals->column_count++], NAME_BYTES, "%s", plugin);
    return *guess;
}

void timeline_abandon_frame(timeline *t)
{
    memset(&t->open, 0, bytes_of_times(t->totals.column_count));
    t->turn = 0;
}

/* Idle has no span: it is what the other phases leave. */
static void end_frame(timeline *t, const orr_span *span)
{
    frame_times *open = &t->open;
    frame_times *sum = &t->totals.sum;
    open->serial = ++sum->serial;
    open->frame = span->frame;
    sum->ns += open->ns = span->end_ns - span->start_ns;
    int64_t idle_ns = open->ns;
    for (size_t i = 0; i < PHASE_COUNT; i++)
        idle_ns -= open->phases_ns[i];
    open->phases_ns[ORR_PHASE_IDLE] = idle_ns > 0 ? idle_ns : 0;

    for (size_t i = 0; i < PHASE_COUNT; i++)
        sum->phases_ns[i] += open->phases_ns[i];
    for (size_t i = 0; i < t->totals.column_count; i++)
        sum->plugins_ns[i] += open->plugins_ns[i];
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        t->totals.buckets[i] += open->ns <= timeline_bounds_ns[i];
    memcpy(&t->kept[open->serial % KEPT_FRAMES], open, bytes_of_times(t->totals.column_count));
    timeline_abandon_frame(t);
    atomic_store_explicit(&t->ended_ns, span->end_ns, memory_order_relaxed);
}

void timeline_add(timeline *t, const orr_span *span)
{
    const int64_t spent_ns = span->end_ns - span->start_ns;
    if (strcmp(span->category, "plugin") == 0) {
        const uint32_t column = column_of(t, span->name);
        if (column < MAX_COLUMNS)
            t->open.plugins_ns[column] += spent_ns;
    } else if (strcmp(span->category, "phase") == 0) {
        for (orr_phase phase = 0; phase < PHASE_COUNT; phase++)
            if (strcmp(span->name, words_phase(phase)) == 0)
                t->open.phases_ns[phase] += spent_ns;
    } else if (strcmp(span->category, "frame") == 0) {
        end_frame(t, span);
    }
}

/* The notes are the number of columns, and then each frame's times. */
void timeline_gather(orr_context *orr, const char *argument, reply *r)
{
    const inspector_self *self = orr->self;
    const timeline *t = self->timeline;
    const uint64_t latest = t->totals.sum.serial;
    const uint64_t forgotten = latest > KEPT_FRAMES ? latest - KEPT_FRAMES : 0;
    const orr_clock_state clock = look_at_clock(self->clock);
    uint64_t after = 0;
    if (!route_read_serial(argument, r, &after))
        return;
    wire_writer *out = &r->body;
    json_begin(out);
    json_integer(out, "tick_ns", look_tick_ns(&clock));
    json_open(out, "phases", '[');
    for (orr_phase phase = 0; phase < PHASE_COUNT; phase++)
        json_text(out, NULL, words_phase(phase));
    json_close(out, ']');
    json_open(out, "plugins", '[');
    for (size_t i = 0; i < t->totals.column_count; i++)
        json_text(out, NULL, t->totals.columns[i]);
    json_close(out, ']');

    wire_put_raw(&r->notes, &t->totals.column_count, sizeof t->totals.column_count);
    for (uint64_t serial = after > forgotten ? after : forgotten; serial < latest; serial++)
        wire_put_raw(&r->notes, &t->kept[(serial + 1) % KEPT_FRAMES],
                     bytes_of_times(t->totals.column_count));
}

static void put_times(wire_writer *out, const char *key, const int64_t *times_ns, size_t count)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < count; i++)
        json_integer(out, NULL, times_ns[i]);
    json_close(out, ']');
}

void timeline_finish(orr_context *orr, const char *argument, reply *r)
{
    (void)orr;
    (void)argument;
    wire_writer *out = &r->body;
    uint32_t columns = 0;
    memcpy(&columns, r->notes.bytes, sizeof columns);
    json_open(out, "frames", '[');
    for (size_t at = sizeof columns; at < r->notes.count; at += bytes_of_times(columns)) {
        frame_times times = {0};
        memcpy(&times, r->notes.bytes + at, bytes_of_times(columns));
        json_open(out, NULL, '{');
        json_count(out, "serial", times.serial);
        json_count(out, "frame", times.frame);
        json_integer(out, "ns", times.ns);
        put_times(out, "phases", times.phases_ns, PHASE_COUNT);
        put_times(out, "plugins", times.plugins_ns, columns);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_close(out, '}');
}
