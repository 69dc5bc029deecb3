#include "report.h"

#include "metric.h"

#include <inttypes.h>

/* One walk over every plugin's metrics. The three reports differ in what they put around them. */
typedef struct walk {
    FILE *out;
    const run_facts *facts;
    orr_metric_visitor *put_metric;
    const char *plugin;
    unsigned plugins_seen;
    unsigned metrics_seen; /* of this plugin */
} walk;

static void walk_metrics(void *user, const orr_plugin_view *view)
{
    walk *w = user;
    const orr_reflect *reflect = w->facts->reflect;
    w->plugin = view->plugin->name;
    w->metrics_seen = 0;
    if (view->is_running && reflect->metrics(reflect, w->plugin, w->put_metric, w) != ORR_OK)
        w->facts->orr->log(w->facts->orr, ORR_LOG_WARNING, "%s", orr_last_error());
}

static double tick_us(const run_facts *facts, unsigned percent)
{
    return (double)histogram_percentile(&facts->ticks_ns, percent) / 1000;
}

static uint64_t dropped_ticks(const run_facts *facts)
{
    orr_clock_state state = {.size = sizeof state};
    facts->clock->state(facts->clock, &state);
    return state.dropped_ticks;
}

static orr_totals totals(const run_facts *facts)
{
    orr_totals now = {.size = sizeof now};
    facts->reflect->totals(facts->reflect, &now);
    return now;
}

static uint64_t state_hash(const run_facts *facts)
{
    uint64_t hash = 0;
    facts->reflect->hash(facts->reflect, &hash);
    return hash;
}

/* There is room for little, so each service gets its first metric, once that is not zero. */
static void put_status_metric(void *user, const orr_metric *metric)
{
    walk *w = user;
    if (w->metrics_seen++ > 0 || (metric->is_real ? metric->real == 0 : metric->integer == 0))
        return;
    fprintf(w->out, "  %s.", w->plugin);
    metric_put_text(w->out, metric);
}

/* A plugin that has both turns is shown at one of them. */
static void walk_tier_1(void *user, const orr_plugin_view *view)
{
    if (view->plugin->tier == 1)
        walk_metrics(user, view);
}

static void walk_other_tiers(void *user, const orr_plugin_view *view)
{
    if (view->plugin->tier != 1)
        walk_metrics(user, view);
}

/* Only what is no longer as it was at the start. */
static void put_build(void *user, const orr_plugin_view *view)
{
    const walk *w = user;
    if (view->is_paused)
        fprintf(w->out, "  %s PAUSED", view->plugin->name);
    else if (view->came_late)
        fprintf(w->out, "  %s@%.8s", view->plugin->name, view->build);
}

void report_status(FILE *out, const run_facts *facts)
{
    const uint64_t frames = facts->ticks_ns.count;
    fprintf(out, "frame %" PRIu64, facts->orr->frame->id);
    if (facts->frames_wanted != ORR_FOREVER) {
        enum {
            BAR = 10
        };
        const double done = (double)frames / (double)facts->frames_wanted;
        fprintf(out, "/%" PRIu64 " [%-*.*s] %d%%",
                facts->orr->frame->id - frames + facts->frames_wanted, BAR, (int)(done * BAR),
                "##########", (int)(done * 100));
    }
    fprintf(out, "  tick %.0f us", tick_us(facts, 50));
    if (dropped_ticks(facts))
        fprintf(out, "  dropped %" PRIu64, dropped_ticks(facts));
    walk w = {.out = out, .facts = facts, .put_metric = put_status_metric};
    facts->reflect->plugins(facts->reflect, put_build, &w);
    facts->reflect->turns(facts->reflect, ORR_PHASE_ACTIVE, walk_tier_1, &w);
    facts->reflect->turns(facts->reflect, ORR_PHASE_AGGREGATION, walk_other_tiers, &w);
}

static void put_text_metric(void *user, const orr_metric *metric)
{
    walk *w = user;
    if (w->metrics_seen++ == 0)
        fprintf(w->out, "\n%-12s ", w->plugin);
    else
        fputs(", ", w->out);
    metric_put_text(w->out, metric);
}

void report_text(FILE *out, const run_facts *facts)
{
    fprintf(out, "%-12s %" PRIu64 ", with %" PRIu64 " ticks dropped\n", "frames",
            facts->ticks_ns.count, dropped_ticks(facts));
    if (facts->orr->frame->id != facts->ticks_ns.count)
        fprintf(out, "%-12s %" PRIu64 "\n", "last frame", facts->orr->frame->id);
    fprintf(out, "%-12s %016" PRIx64 "\n", "hash", state_hash(facts));
    if (totals(facts).swaps || totals(facts).faults)
        fprintf(out, "%-12s %" PRIu64 "\n%-12s %" PRIu64 "\n", "swaps", totals(facts).swaps,
                "faults", totals(facts).faults);
    fprintf(out, "%-12s p50 %.1f us, p99 %.1f us, max %.1f us", "tick", tick_us(facts, 50),
            tick_us(facts, 99), tick_us(facts, 100));
    walk w = {.out = out, .facts = facts, .put_metric = put_text_metric};
    facts->reflect->plugins(facts->reflect, walk_metrics, &w);
    fputc('\n', out);
}

static void put_json_metric(void *user, const orr_metric *metric)
{
    walk *w = user;
    fputs(w->metrics_seen++ ? ", " : "", w->out);
    metric_put_json(w->out, metric);
}

static void put_json_plugin(void *user, const orr_plugin_view *view)
{
    walk *w = user;
    if (!view->is_running)
        return;
    fprintf(w->out, "%s\"%s\": {", w->plugins_seen++ ? ", " : "", view->plugin->name);
    walk_metrics(w, view);
    fputc('}', w->out);
}

void report_json(FILE *out, const run_facts *facts)
{
    fprintf(out, "{\"frames\": %" PRIu64 ", \"frame\": %" PRIu64 ", \"hash\": \"%016" PRIx64 "\", ",
            facts->ticks_ns.count, facts->orr->frame->id, state_hash(facts));
    if (facts->differences) {
        difference_put_json(out, facts->differences);
        fputs(", ", out);
    }
    fprintf(out, "\"tick_us\": {\"p50\": %.3f, \"p99\": %.3f, \"max\": %.3f}, ", tick_us(facts, 50),
            tick_us(facts, 99), tick_us(facts, 100));
    fprintf(out,
            "\"dropped_ticks\": %" PRIu64 ", \"swaps\": %" PRIu64 ", \"faults\": %" PRIu64
            ", \"plugins\": {",
            dropped_ticks(facts), totals(facts).swaps, totals(facts).faults);
    walk w = {.out = out, .facts = facts, .put_metric = put_json_metric};
    facts->reflect->plugins(facts->reflect, put_json_plugin, &w);
    fputs("}}\n", out);
}
