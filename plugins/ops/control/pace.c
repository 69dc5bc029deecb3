/* pause, resume, step and speed.
 *
 * An errand may run at the head of a frame, and that frame goes ahead whatever the errand tells the
 * clock. Only the next errand sees where the clock has stopped. */
#include "command.h"
#include "scan.h"
#include "self.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_STEPS = 1000000000,
    FIRST_LOOK_US = 100,
    SLOWEST_LOOK_US = 10000,
};

typedef struct moment {
    uint64_t frame;
    uint64_t clock_orders;
} moment;

static orr_status look(orr_context *orr, void *now)
{
    const control_self *self = orr->self;
    *(moment *)now = (moment){orr->frame->id, self->clock_orders};
    return ORR_OK;
}

static orr_status let_go(orr_context *orr, void *now)
{
    control_self *self = orr->self;
    self->clock_orders++;
    self->step_goal = 0;
    ORR_TRY(self->clock->resume(self->clock));
    return look(orr, now);
}

static orr_status hold(orr_context *orr, void *now)
{
    const control_self *self = orr->self;
    ORR_TRY(self->clock->pause(self->clock));
    return look(orr, now);
}

/* Resuming is what drops the steps that are left. */
static orr_status halt(orr_context *orr, void *now)
{
    ORR_TRY(let_go(orr, now));
    return hold(orr, now);
}

static orr_status tell(const command *call, uint64_t frame, bool is_paused)
{
    if (call->request.is_json)
        fprintf(call->out, "{\"frame\": %" PRIu64 ", \"paused\": %s}\n", frame,
                is_paused ? "true" : "false");
    else
        fprintf(call->out, "%s after frame %" PRIu64 "\n", is_paused ? "paused" : "resumed", frame);
    return ORR_OK;
}

orr_status pace_pause(command *call)
{
    moment now = {0};
    ORR_TRY(errand_run(call->orr, halt, &now));
    ORR_TRY(errand_run(call->orr, look, &now));
    call->orr->log(call->orr, ORR_LOG_INFO, "paused");
    return tell(call, now.frame, true);
}

orr_status pace_resume(command *call)
{
    moment now = {0};
    ORR_TRY(errand_run(call->orr, let_go, &now));
    call->orr->log(call->orr, ORR_LOG_INFO, "resumed");
    return tell(call, now.frame, false);
}

typedef struct walk_ahead {
    uint64_t frames;
    uint64_t goal;
    moment start;
} walk_ahead;

/* Steps that another client has asked for come first. */
static orr_status set_off(orr_context *orr, void *data)
{
    control_self *self = orr->self;
    walk_ahead *steps = data;
    if (self->clock_orders != steps->start.clock_orders)
        return orr->fail(orr, ORR_REFUSED, "a pause or a resume came before the first step");
    if (self->step_goal < orr->frame->id)
        self->step_goal = orr->frame->id;
    steps->goal = self->step_goal += steps->frames;
    return self->clock->step(self->clock, (uint32_t)steps->frames);
}

/* It asks again and again, so that frames pay nothing for a step that nobody is waiting for. */
static orr_status await_goal(orr_context *orr, const walk_ahead *steps)
{
    const control_self *self = orr->self;
    for (useconds_t gap_us = FIRST_LOOK_US;; gap_us *= gap_us < SLOWEST_LOOK_US ? 2 : 1) {
        moment now = {0};
        const orr_status status = errand_run(orr, look, &now);
        if (status == ORR_CLOSED && self->desk.last_frame >= steps->goal)
            return ORR_OK;
        if (status != ORR_OK || now.frame >= steps->goal)
            return status;
        if (now.clock_orders != steps->start.clock_orders)
            return orr->fail(orr, ORR_REFUSED,
                             "a pause or a resume cut the step short of frame %" PRIu64,
                             steps->goal);
        usleep(gap_us);
    }
}

orr_status pace_step(command *call)
{
    orr_context *orr = call->orr;
    const char *count = call->request.count ? call->request.operands[0] : "1";
    walk_ahead steps = {0};
    if (!scan_number(count, MAX_STEPS, &steps.frames) || steps.frames == 0)
        return orr->fail(orr, ORR_INVALID, "step takes 1 to %d frames, not \"%.80s\"", MAX_STEPS,
                         count);
    ORR_TRY(errand_run(orr, hold, &steps.start));
    ORR_TRY(errand_run(orr, set_off, &steps));
    ORR_TRY(await_goal(orr, &steps));
    return tell(call, steps.goal, true);
}

static orr_status set_speed(orr_context *orr, void *speed)
{
    const orr_clock *clock = ((const control_self *)orr->self)->clock;
    return clock->set_speed(clock, *(const double *)speed);
}

orr_status pace_speed(command *call)
{
    orr_context *orr = call->orr;
    const char *text = call->request.operands[0];
    char *end = NULL;
    double speed = strtod(text, &end);
    if (end == text || *end)
        return orr->fail(orr, ORR_INVALID, "speed takes a factor, such as 4 or 0.5, not \"%.80s\"",
                         text);
    ORR_TRY(errand_run(orr, set_speed, &speed));
    orr->log(orr, ORR_LOG_INFO, "the speed is %g", speed);
    fprintf(call->out, call->request.is_json ? "{\"speed\": %g}\n" : "the speed is %g\n", speed);
    return ORR_OK;
}
