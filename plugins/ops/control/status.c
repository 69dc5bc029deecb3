/* status */
#include "command.h"
#include "metric.h"
#include "quote.h"
#include "self.h"
#include "value.h"

#include <inttypes.h>

typedef struct report {
    orr_context *orr;
    FILE *out;
    orr_clock_state clock;
    orr_totals totals;
    char hash[17]; /* "" if it was not worked out */
    unsigned plugins_seen;
    unsigned metrics_seen; /* of this plugin */
} report;

static const char *state_of(const orr_plugin_view *view)
{
    return view->is_paused ? "paused" : view->is_running ? "running" : "waiting";
}

static void put_metrics(report *r, const orr_plugin_view *view, orr_metric_visitor *put)
{
    const orr_reflect *reflect = ((const control_self *)r->orr->self)->reflect;
    r->metrics_seen = 0;
    if (view->is_running && reflect->metrics(reflect, view->plugin->name, put, r) != ORR_OK)
        r->orr->log(r->orr, ORR_LOG_WARNING, "%s", r->orr->error(r->orr));
}

static void put_text_metric(void *user, const orr_metric *metric)
{
    report *r = user;
    fputs(r->metrics_seen++ ? ", " : "  ", r->out);
    metric_put_text(r->out, metric);
}

static void put_text_plugin(void *user, const orr_plugin_view *view)
{
    report *r = user;
    fprintf(r->out, "%-12s %-8.8s  %s", view->plugin->name, view->build[0] ? view->build : "(own)",
            view->is_paused ? "PAUSED after a fault" : state_of(view));
    if (view->went_back)
        fputs(" (an earlier build, after a fault)", r->out);
    put_metrics(r, view, put_text_metric);
    fputc('\n', r->out);
}

static orr_status put_text(report *r, const orr_reflect *reflect)
{
    const orr_frame *frame = r->orr->frame;
    char interval[MAX_NUMBER_BYTES];
    value_format_duration(interval, r->clock.interval_ns);
    fprintf(r->out, "frame        %" PRIu64 ", %s\n", frame->id,
            r->clock.is_paused ? "paused" : "running");
    fprintf(r->out, "time         %.3fs\n", (double)frame->time_ns / ORR_SECOND);
    fprintf(r->out, "interval     %s, with %" PRIu64 " ticks dropped\n", interval,
            r->clock.dropped_ticks);
    fprintf(r->out, "speed        %g\n", r->clock.speed);
    fprintf(r->out, "swaps        %" PRIu64 "\n", r->totals.swaps);
    fprintf(r->out, "faults       %" PRIu64 "\n", r->totals.faults);
    if (r->hash[0])
        fprintf(r->out, "hash         %s\n", r->hash);
    fputc('\n', r->out);
    return reflect->plugins(reflect, put_text_plugin, r);
}

static void put_json_metric(void *user, const orr_metric *metric)
{
    report *r = user;
    fputs(r->metrics_seen++ ? ", " : "", r->out);
    metric_put_json(r->out, metric);
}

static void put_json_metrics(void *user, const orr_plugin_view *view)
{
    report *r = user;
    if (!view->is_running)
        return;
    fprintf(r->out, "%s\"%s\": {", r->plugins_seen++ ? ", " : "", view->plugin->name);
    put_metrics(r, view, put_json_metric);
    fputc('}', r->out);
}

static void put_json_build(void *user, const orr_plugin_view *view)
{
    report *r = user;
    fprintf(r->out,
            "%s\"%s\": {\"build\": \"%s\", \"state\": \"%s\", \"went_back\": %s, \"path\": ",
            r->plugins_seen++ ? ", " : "", view->plugin->name, view->build, state_of(view),
            view->went_back ? "true" : "false");
    quote_json(r->out, view->path);
    fputc('}', r->out);
}

static orr_status put_json(report *r, const orr_reflect *reflect)
{
    fprintf(r->out, "{\"frames\": %" PRIu64 ", \"frame\": %" PRIu64 ", ", r->orr->frame->id,
            r->orr->frame->id);
    if (r->hash[0])
        fprintf(r->out, "\"hash\": \"%s\", ", r->hash);
    fprintf(r->out, "\"time_ns\": %" PRId64 ", \"paused\": %s, \"interval_ns\": %" PRId64 ", ",
            r->orr->frame->time_ns, r->clock.is_paused ? "true" : "false", r->clock.interval_ns);
    fprintf(r->out, "\"speed\": %g, ", r->clock.speed);
    fprintf(r->out,
            "\"dropped_ticks\": %" PRIu64 ", \"swaps\": %" PRIu64 ", \"faults\": %" PRIu64
            ", \"plugins\": {",
            r->clock.dropped_ticks, r->totals.swaps, r->totals.faults);
    ORR_TRY(reflect->plugins(reflect, put_json_metrics, r));
    fputs("}, \"builds\": {", r->out);
    r->plugins_seen = 0;
    ORR_TRY(reflect->plugins(reflect, put_json_build, r));
    fputs("}}\n", r->out);
    return ORR_OK;
}

/* The hash reads all of the state, so unasked it is given only while it can hold up no frame. */
static orr_status gather(orr_context *orr, void *data)
{
    const command *call = data;
    const control_self *self = orr->self;
    report r = {orr, call->out, .clock.size = sizeof r.clock, .totals.size = sizeof r.totals};
    ORR_TRY(self->clock->state(self->clock, &r.clock));
    ORR_TRY(self->reflect->totals(self->reflect, &r.totals));
    if (call->request.has_option || (r.clock.is_paused && self->step_goal <= orr->frame->id)) {
        uint64_t hash = 0;
        ORR_TRY(self->reflect->hash(self->reflect, &hash));
        snprintf(r.hash, sizeof r.hash, "%016" PRIx64, hash);
    }
    return (call->request.is_json ? put_json : put_text)(&r, self->reflect);
}

orr_status status_report(command *call)
{
    return errand_run(call->orr, gather, call);
}
