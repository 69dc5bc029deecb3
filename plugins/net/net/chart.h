/* The open level, as clients are told of it and sent it. */
#ifndef NET_CHART_H
#define NET_CHART_H

#include "wire.h"

#include <orrery/api/flow.h>
#include <orrery/api/level.h>

typedef struct chart {
    uint64_t stage;
    wire_writer travel;  /* the flow event */
    wire_writer whole;   /* these two are empty while there is no level */
    wire_writer terrain; /* as it was when the stage began */
} chart;

/* Draws it anew, if the stage is another. */
void chart_follow(chart *c, const orr_level *level, const orr_flow_status *flow);
void chart_free(chart *c);

#endif
