/* The commands of `orrery ctl`, for an observer that offers them in some other way. */
#ifndef ORRERY_API_CONTROL_H
#define ORRERY_API_CONTROL_H

#include "../base.h"

#define ORR_CONTROL_ID "control/1"

typedef struct orr_control orr_control;
struct orr_control {
    orr_slot slot;

    /* Gives a socket, which does not block, for one request in control's wire format. The caller
     * closes it, and may do so at any time, so its `detach` need never wait for a command. Any
     * thread, once the caller's first post has run. */
    orr_status (*connect)(const orr_control *control, int32_t *socket);
};

#endif
