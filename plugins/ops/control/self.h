#ifndef CONTROL_SELF_H
#define CONTROL_SELF_H

#include "errand.h"
#include "listener.h"
#include "server.h"

#include <orrery/api/saves.h>
#include <orrery/changes.h>
#include <orrery/clock.h>
#include <orrery/reflect.h>

typedef struct control_self {
    const char *socket;
    const orr_changes *changes;
    const orr_clock *clock;
    const orr_reflect *reflect;
    const orr_saves *saves;

    errand_desk desk;
    listener listener;
    bool is_listening;
    server *server; /* null until the first frame */

    /* The frame thread's. */
    uint64_t step_goal;    /* the frame that the steps asked for so far lead to */
    uint64_t clock_orders; /* pauses, resumes and rewinds, each of which cancels those steps */
} control_self;

#endif
