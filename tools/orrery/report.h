/* How a run is going, and how it went. */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include "difference.h"
#include "histogram.h"

#include <orrery/clock.h>
#include <orrery/host.h>

#include <stdio.h>

typedef struct run_facts {
    orr_context *orr;
    const orr_reflect *reflect;
    const orr_clock *clock;
    uint64_t frames_wanted;
    histogram ticks_ns;
    const differences *differences; /* that --verify has found; null without it */
} run_facts;

void report_status(FILE *out, const run_facts *facts);
void report_text(FILE *out, const run_facts *facts);
void report_json(FILE *out, const run_facts *facts);

#endif
