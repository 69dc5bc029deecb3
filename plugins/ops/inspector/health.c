/* /healthz. While frames end, the frame thread is not asked. Once they stop, only it can say
 * whether they are meant to; and if it says nothing, it has hung. */
#include "look.h"
#include "monotonic.h"
#include "route.h"
#include "timeline.h"

enum {
    TICKS_OF_GRACE = 5,
};

static int64_t silence_ns(const inspector_self *self)
{
    return monotonic_ns() - self->timeline->ended_ns;
}

bool health_is_evident(orr_context *orr, reply *r)
{
    const inspector_self *self = orr->self;
    if (silence_ns(self) >= self->unhealthy_after)
        return false;
    reply_print(r, "ok\n");
    return true;
}

void health_gather(orr_context *orr, const char *argument, reply *r)
{
    (void)argument;
    const inspector_self *self = orr->self;
    const orr_clock_state clock = look_at_clock(self->clock);
    if (clock.is_paused || silence_ns(self) < TICKS_OF_GRACE * look_tick_ns(&clock))
        reply_print(r, "ok\n");
    else if (!health_is_evident(orr, r))
        reply_fail(r, 503, "frames have stopped");
}
