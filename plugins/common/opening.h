/* When a plugin opens its socket, and what follows if it cannot. A kernel that is only being
 * checked runs no post, and so leaves the port to its server. */
#ifndef COMMON_OPENING_H
#define COMMON_OPENING_H

#include <orrery/clock.h>
#include <orrery/context.h>

typedef struct opening {
    orr_status (*open)(orr_context *orr);
    bool was_tried;
} opening;

/* For `attach`. The plugin's callback "on_first_frame" calls opening_try. */
static inline orr_status opening_begin(orr_context *orr, opening *o,
                                       orr_status (*open)(orr_context *orr))
{
    *o = (opening){.open = open, .was_tried = orr->frame->id != 0};
    return o->was_tried ? open(orr) : orr->post(orr, orr->callback(orr, "on_first_frame"), NULL, 0);
}

static inline orr_status opening_try(orr_context *orr, opening *o, const orr_clock *clock)
{
    if (o->was_tried)
        return ORR_OK;
    o->was_tried = true;
    return o->open(orr) == ORR_OK ? ORR_OK : clock->fail(clock, orr->error(orr));
}

#endif
