/* All circles move at once, and their contacts are taken in the order of time.
 *
 * Each circle that will meet something has a forecast in a queue. One that turns makes a new
 * forecast against all around it. So every contact is foreseen by whichever of the two turned
 * last, and a forecast about a circle that has turned since is simply made again. */
#include "heap.h"
#include "scene.h"

typedef struct forecast {
    share when;
    uint32_t other; /* NO_ROW is a wall */
    uint32_t other_turns;
    orr_point wall_normal;
} forecast;

typedef struct motion {
    scene *frame;
    share now;
    forecast *forecasts;
    heap queue; /* by time and then row, with the row's turns so far */
} motion;

typedef struct lookout {
    const body *bodies;
    const body *mover;
    share now;
    orr_point at;
    orr_point rest;
    int64_t neighbours_left;
    forecast first;
} lookout;

/* The time at which a share of what remains after `since` has gone by. */
static share time_after(share since, share part)
{
    return since + (share)((uint64_t)part * (WHOLE - since) / WHOLE);
}

static bool look_at(void *data, uint32_t row)
{
    lookout *look = data;
    const body *other = &look->bodies[row];
    if (!bodies_collide(look->mover, other))
        return true;
    const orr_point at = body_at(other, look->now);
    const orr_point rest = minus(other->to, at);
    const orr_point offset = minus(look->at, at);
    const orr_point step = minus(look->rest, rest);
    const orr_fixed reach = look->mover->radius + other->radius;
    if (!passes_within(offset, look->rest, reach + 2 * extent(rest)))
        return true;
    if (closes_in(offset, step, reach)) {
        const share when = time_after(look->now, geometry_entry(offset, step, reach + SKIN));
        if (when < look->first.when ||
            (when == look->first.when && look->first.other != NO_ROW && row < look->first.other))
            look->first = (forecast){.when = when, .other = row, .other_turns = other->turns};
    }
    return look->neighbours_left-- > 0;
}

static forecast foresee_wall(const motion *run, const body *mover)
{
    forecast first = {.when = NEVER, .other = NO_ROW};
    if (!body_heeds_walls(mover) || is_same(mover->from, mover->to))
        return first;
    const wall_contact wall =
        walls_sweep(&run->frame->level, mover->from, mover->to, mover->radius);
    if (wall.when != NEVER) {
        first.when = (share)most(run->now, time_after(mover->since, wall.when));
        first.wall_normal = wall.normal;
    }
    return first;
}

/* Queues a row's next contact. Gives up, with false, if it has too many neighbours. */
static bool foresee(motion *run, uint32_t row, int64_t max_neighbours)
{
    const body *mover = &run->frame->bodies[row];
    const orr_point at = body_at(mover, run->now);
    lookout look = {.bodies = run->frame->bodies,
                    .mover = mover,
                    .now = run->now,
                    .at = at,
                    .rest = minus(mover->to, at),
                    .neighbours_left = max_neighbours,
                    .first = foresee_wall(run, mover)};
    if (!mover->is_trigger &&
        !index_search(run->frame->self, box_around(at, mover->to, mover->radius), mover->mask,
                      look_at, &look))
        return false;
    if (look.first.when != NEVER) {
        run->forecasts[row] = look.first;
        heap_push(&run->queue, (ranked){look.first.when, row, mover->turns});
    }
    return true;
}

/* Makes the first forecasts. False if it had to hold a circle still, which spoils the others. */
static bool set_out(motion *run)
{
    const physics_self *self = run->frame->self;
    bool is_sound = true;
    run->queue.count = 0;
    for (uint32_t row = 0; row < run->frame->count; row++) {
        body *mover = &run->frame->bodies[row];
        if (is_same(mover->from, mover->to) || foresee(run, row, self->max_neighbours))
            continue;
        mover->to = mover->from;
        self->totals->crowded++;
        is_sound = false;
    }
    return is_sound;
}

/* Once in a frame, however often it meets the same thing. */
static void report_hit(scene *frame, uint32_t row, uint32_t blocker)
{
    for (uint32_t i = 0; i < frame->bodies[row].turns; i++)
        if (frame->trails[row].legs[i].blocker == blocker)
            return;
    frame->hits[frame->hit_count++] =
        (orr_contact){shape_at(frame->self, row)->entity,
                      blocker == NO_ROW ? 0 : shape_at(frame->self, blocker)->entity};
}

/* Starts a row on a new leg. A slide that would lead backwards is a stop, or a circle would rattle
 * in every corner. */
static void turn(motion *run, uint32_t row, uint32_t blocker, orr_point rest)
{
    body *mover = &run->frame->bodies[row];
    trail *past = &run->frame->trails[row];
    report_hit(run->frame, row, blocker);
    if (mover->turns == 0)
        past->wish = minus(mover->to, mover->from);
    past->legs[mover->turns++] = (leg){mover->from, mover->since, blocker};

    const bool stops = mover->turns == MAX_TURNS || mover->is_buried || dot(rest, past->wish) <= 0;
    mover->from = body_at(mover, run->now);
    mover->since = run->now;
    mover->to = stops ? mover->from : point_within(plus(mover->from, rest), ORR_PHYSICS_MAX_PLACE);
    mover->is_doubtful = true;
    index_widen(run->frame->self, row, body_box(mover));
}

static void meet_wall(motion *run, uint32_t row, orr_point normal)
{
    const body *mover = &run->frame->bodies[row];
    turn(run, row, NO_ROW, geometry_slide(minus(mover->to, body_at(mover, run->now)), normal, 0));
}

/* Each gives up its own approach, but may follow as fast as the other draws away. So neither is
 * ever pushed. */
static void meet_circle(motion *run, uint32_t row, uint32_t other)
{
    const body *a = &run->frame->bodies[row];
    const body *b = &run->frame->bodies[other];
    const orr_point a_at = body_at(a, run->now);
    const orr_point b_at = body_at(b, run->now);
    const orr_point a_rest = minus(a->to, a_at);
    const orr_point b_rest = minus(b->to, b_at);
    const int64_t a_away = dot(a_rest, minus(a_at, b_at));
    const int64_t b_away = dot(b_rest, minus(b_at, a_at));
    if (a_away + b_away >= 0)
        return;
    if (a_away < 0)
        turn(run, row, other, geometry_slide(a_rest, minus(a_at, b_at), least(0, -b_away)));
    if (b_away < 0) {
        turn(run, other, row, geometry_slide(b_rest, minus(b_at, a_at), least(0, -a_away)));
        foresee(run, other, INT64_MAX);
    }
}

static void take_next(motion *run)
{
    const ranked next = heap_pop(&run->queue);
    const uint32_t row = (uint32_t)next.minor;
    body *bodies = run->frame->bodies;
    if (next.value != bodies[row].turns)
        return;
    const forecast due = run->forecasts[row];
    run->now = due.when;
    bodies[row].is_doubtful = true;
    if (due.other == NO_ROW)
        meet_wall(run, row, due.wall_normal);
    else if (due.other_turns == bodies[due.other].turns)
        meet_circle(run, row, due.other);
    foresee(run, row, INT64_MAX);
}

orr_status motion_run(orr_context *orr, scene *frame)
{
    motion run = {
        .frame = frame,
        .forecasts = orr->scratch(orr, frame->count * sizeof(forecast)),
        .queue.items = orr->scratch(orr, frame->count * sizeof(ranked[1 + MAX_TURNS])),
    };
    if (!run.forecasts || !run.queue.items)
        return ORR_NO_MEMORY;
    if (!set_out(&run))
        set_out(&run);
    while (run.queue.count)
        take_next(&run);
    return ORR_OK;
}
