#include "scene.h"

/* For any time in the frame. `next` is lowered to the time of its next turn. */
static orr_point position(const scene *frame, uint32_t row, share time, share *next)
{
    const body *mover = &frame->bodies[row];
    if (time >= mover->since)
        return body_at(mover, time);
    leg end = {.from = mover->from, .since = mover->since};
    const leg *past = &frame->legs[mover->last_leg];
    for (; past->since > time; past = &frame->legs[past->earlier])
        end = *past;
    *next = (share)least(*next, end.since);
    return point_along(past->from, end.from, time - past->since, end.since - past->since);
}

bool scene_ever(const scene *frame, uint32_t a, uint32_t b, stretch_test *test)
{
    const orr_fixed reach = frame->bodies[a].radius + frame->bodies[b].radius;
    share time = WHOLE;
    orr_point offset = minus(position(frame, a, 0, &time), position(frame, b, 0, &time));
    for (;;) {
        share next = WHOLE;
        const orr_point later =
            minus(position(frame, a, time, &next), position(frame, b, time, &next));
        if (test(offset, minus(later, offset), reach))
            return true;
        if (time == WHOLE)
            return false;
        offset = later;
        time = next;
    }
}

void scene_report_hit(scene *frame, uint32_t row, uint32_t blocker)
{
    const body *mover = &frame->bodies[row];
    for (uint32_t i = 0, past = mover->last_leg; i < mover->turns;
         i++, past = frame->legs[past].earlier)
        if (frame->legs[past].blocker == blocker)
            return;
    frame->hits[frame->hit_count++] =
        (orr_contact){shape_at(frame->self, row)->entity,
                      blocker == NO_ROW ? 0 : shape_at(frame->self, blocker)->entity};
}
