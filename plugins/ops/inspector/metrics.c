/* /metrics, in Prometheus's text format. */
#include "look.h"
#include "prometheus.h"
#include "route.h"
#include "timeline.h"

#include <inttypes.h>

/* The notes are one of these, and then samples. */
typedef struct kernel_figures {
    orr_frame frame;
    orr_clock_state clock;
    orr_totals totals;
    timeline_totals times;
} kernel_figures;

typedef struct sample {
    double value;
    bool is_counter;
    char plugin[NAME_BYTES];
    char name[64];
    char help[256];
} sample;

typedef struct sampling {
    const orr_reflect *reflect;
    wire_writer *notes;
    const char *plugin;
} sampling;

static void copy_text(char *zeroes, size_t bytes, const char *text)
{
    memcpy(zeroes, text, strnlen(text, bytes - 1));
}

static void note_metric(void *user, const orr_metric *metric)
{
    const sampling *s = user;
    const orr_field *field = metric->field;
    sample taken = {.value = metric->is_real ? metric->real : (double)metric->integer,
                    .is_counter = field->flags & ORR_COUNTER};
    copy_text(taken.plugin, sizeof taken.plugin, s->plugin);
    copy_text(taken.name, sizeof taken.name, field->name);
    copy_text(taken.help, sizeof taken.help,
              field->help && field->help[0] ? field->help : field->name);
    wire_put_raw(s->notes, &taken, sizeof taken);
}

static void note_plugin(void *user, const orr_plugin_view *view)
{
    sampling *s = user;
    s->plugin = view->plugin->name;
    if (view->is_running)
        s->reflect->metrics(s->reflect, s->plugin, note_metric, s);
}

void metrics_gather(orr_context *orr, const char *argument, reply *r)
{
    (void)argument;
    const inspector_self *self = orr->self;
    kernel_figures figures = {*orr->frame, look_at_clock(self->clock),
                              .totals.size = sizeof figures.totals,
                              .times = self->timeline->totals};
    self->reflect->totals(self->reflect, &figures.totals);
    wire_put_raw(&r->notes, &figures, sizeof figures);
    self->reflect->plugins(self->reflect, note_plugin, &(sampling){self->reflect, &r->notes, NULL});
}

static double seconds(int64_t ns)
{
    return (double)ns / ORR_SECOND;
}

static void put_kernel(reply *r, const kernel_figures *k)
{
    const sample samples[] = {
        {(double)k->frame.id, false, .name = "frame", "The latest frame. A rewind takes it back."},
        {(double)k->frame.time_ns, false, .name = "time_ns", "Simulated time."},
        {(double)k->clock.interval_ns, false, .name = "interval_ns", "Simulated time in a frame."},
        {k->clock.speed, false, .name = "speed", "How many times as often as that ticks come."},
        {k->clock.is_paused, false, .name = "paused", "1 while the clock is paused."},
        {(double)k->clock.dropped_ticks, true, .name = "dropped_ticks",
         "Ticks given up in stalls."},
        {(double)k->totals.swaps, true, .name = "swaps", "Plugins that took a new build."},
        {(double)k->totals.faults, true, .name = "faults", "Crashes, hangs and failed frames."},
    };
    for (const sample *s = samples; s < samples + sizeof samples / sizeof *samples; s++)
        prometheus_put(r, s->plugin, s->name, s->help, s->is_counter, s->value);
}

static void put_times(reply *r, const timeline_totals *times)
{
    const frame_times *sum = &times->sum;
    prometheus_describe(r, "orrery_tick_seconds", "histogram", "The time that a frame takes.");
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        reply_print(r, "orrery_tick_seconds_bucket{le=\"%g\"} %" PRIu64 "\n",
                    seconds(timeline_bounds_ns[i]), times->buckets[i]);
    reply_print(r, "orrery_tick_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n", sum->serial);
    reply_print(r, "orrery_tick_seconds_sum %.9f\n", seconds(sum->ns));
    reply_print(r, "orrery_tick_seconds_count %" PRIu64 "\n", sum->serial);

    prometheus_describe(r, "orrery_phase_seconds_total", "counter", "Frames' time, by phase.");
    for (orr_phase phase = 0; phase < PHASE_COUNT; phase++)
        reply_print(r, "orrery_phase_seconds_total{phase=\"%s\"} %.9f\n", words_phase(phase),
                    seconds(sum->phases_ns[phase]));
    prometheus_describe(r, "orrery_plugin_seconds_total", "counter", "Frames' time, by plugin.");
    for (size_t i = 0; i < times->column_count; i++)
        reply_print(r, "orrery_plugin_seconds_total{plugin=\"%s\"} %.9f\n", times->columns[i],
                    seconds(sum->plugins_ns[i]));
}

void metrics_finish(orr_context *orr, const char *argument, reply *r)
{
    (void)orr;
    (void)argument;
    const kernel_figures *figures = (const void *)r->notes.bytes;
    const sample *end = (const void *)(r->notes.bytes + r->notes.count);
    put_kernel(r, figures);
    put_times(r, &figures->times);
    for (const sample *s = (const void *)(figures + 1); s < end; s++)
        prometheus_put(r, s->plugin, s->name, s->help, s->is_counter, s->value);
}
