/* Writing a metric with its name. `orrery run` and `orrery ctl status` agree on it. */
#ifndef COMMON_METRIC_H
#define COMMON_METRIC_H

#include <orrery/reflect.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static inline void metric_put_text(FILE *out, const orr_metric *metric)
{
    if (metric->is_real)
        fprintf(out, "%s %.2f", metric->field->name, metric->real);
    else
        fprintf(out, "%s %" PRId64, metric->field->name, metric->integer);
}

/* The kernel admits no name that JSON would have to escape. */
static inline void metric_put_json(FILE *out, const orr_metric *metric)
{
    fprintf(out, "\"%s\": ", metric->field->name);
    if (!metric->is_real)
        fprintf(out, "%" PRId64, metric->integer);
    else if (!isfinite(metric->real))
        fputs("null", out);
    else if (fabs(metric->real) < 1e15 && metric->real == (double)(int64_t)metric->real)
        fprintf(out, "%.1f", metric->real);
    else
        fprintf(out, "%.15g", metric->real);
}

#endif
