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
    uint32_t started; /* rows from this one on have yet to make their first forecast */
    forecast *forecasts;
    heap queue; /* by time and then row */
} motion;

typedef struct lookout {
    const body *bodies;
    body *mover;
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
    /* It is no neighbour if it cannot get to the mover's way. */
    if (!passes_within(offset, look->rest, reach + 2 * extent(rest)))
        return true;
    if (look->now > 0 && dot(offset, offset) < square(reach))
        look->mover->is_doubtful = true;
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

/* Finds a row's next contact; a wall wins a tie. Gives up, with false, if it has too many
 * neighbours. */
static bool foresee(motion *run, uint32_t row, int64_t max_neighbours)
{
    body *mover = &run->frame->bodies[row];
    const orr_point at = body_at(mover, run->now);
    lookout look = {.bodies = run->frame->bodies,
                    .mover = mover,
                    .now = run->now,
                    .at = at,
                    .rest = minus(mover->to, at),
                    .neighbours_left = max_neighbours,
                    .first = foresee_wall(run, mover)};
    const index_query ahead = {box_around(at, mover->to, mover->radius), mover->mask, row};
    const bool is_whole = mover->is_trigger || look.first.when == run->now ||
                          index_search(run->frame->self, &ahead, look_at, &look);
    run->forecasts[row] = look.first;
    return is_whole;
}

static void enqueue(motion *run, uint32_t row)
{
    if (run->forecasts[row].when != NEVER)
        heap_push(&run->queue, (ranked){.major = run->forecasts[row].when, .minor = row});
}

/* Starts a row on a new leg. A slide that would lead backwards is a stop, or a circle would rattle
 * in every corner. */
static void turn(motion *run, uint32_t row, uint32_t blocker, orr_point rest)
{
    scene *frame = run->frame;
    body *mover = &frame->bodies[row];
    scene_report_hit(frame, row, blocker);
    frame->legs[frame->leg_count] = (leg){mover->from, mover->since, blocker, mover->last_leg};
    mover->last_leg = frame->leg_count++;
    mover->turns++;

    const bool stops = mover->turns == MAX_TURNS || mover->is_buried || dot(rest, mover->wish) <= 0;
    mover->from = body_at(mover, run->now);
    mover->since = run->now;
    mover->to = stops ? mover->from : point_within(plus(mover->from, rest), ORR_PHYSICS_MAX_PLACE);
    index_widen(frame->self, row, body_box(mover));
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
    if (b_away < 0)
        turn(run, other, row, geometry_slide(b_rest, minus(b_at, a_at), least(0, -a_away)));
    if (b_away < 0 && other < run->started) {
        foresee(run, other, INT64_MAX);
        enqueue(run, other);
    }
}

static void meet(motion *run, uint32_t row)
{
    const forecast due = run->forecasts[row];
    if (due.other == NO_ROW)
        meet_wall(run, row, due.wall_normal);
    else if (due.other_turns == run->frame->bodies[due.other].turns)
        meet_circle(run, row, due.other);
}

/* Takes a row's contacts that are due now, and queues the next. Most are due as the frame begins,
 * left over from the last, and never reach the queue. */
static bool advance(motion *run, uint32_t row, int64_t max_neighbours)
{
    while (foresee(run, row, max_neighbours)) {
        if (run->forecasts[row].when != run->now) {
            enqueue(run, row);
            return true;
        }
        meet(run, row);
    }
    return false;
}

/* Makes the first forecasts. False if it had to hold a circle still, which spoils the others. */
static bool set_out(motion *run, int64_t max_neighbours)
{
    bool is_sound = true;
    run->queue.count = 0;
    for (run->started = 0; run->started < run->frame->count; run->started++) {
        body *mover = &run->frame->bodies[run->started];
        const bool stands = is_same(mover->from, mover->to) && (!mover->turns || mover->is_held);
        if (stands || advance(run, run->started, max_neighbours))
            continue;
        mover->to = mover->from;
        mover->is_held = true;
        run->frame->self->totals->crowded++;
        is_sound = false;
    }
    return is_sound;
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
    if (!set_out(&run, frame->self->max_neighbours))
        set_out(&run, INT64_MAX);
    while (run.queue.count) {
        const ranked next = heap_pop(&run.queue);
        const uint32_t row = (uint32_t)next.minor;
        if (run.forecasts[row].when != next.major)
            continue;
        run.now = run.forecasts[row].when;
        meet(&run, row);
        advance(&run, row, INT64_MAX);
    }
    return ORR_OK;
}
