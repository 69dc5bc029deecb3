/* Makes "never deeper" exact. A turn is taken at a rounded position, which can leave a circle a
 * unit inside something that it was grazing. Such a circle is nudged clear or, where there is no
 * room for that, put back where it began. */
#include "scene.h"

/* The furthest nudge along an axis, in units. It is within the SKIN of the index's boxes. */
#define NUDGE 2

typedef struct probe {
    const scene *frame;
    uint32_t row;
    orr_point at;
    uint32_t blocker;
} probe;

static bool find_blocker(void *data, uint32_t row)
{
    probe *tried = data;
    const physics_self *self = tried->frame->self;
    const body *mover = &tried->frame->bodies[tried->row];
    const body *other = &tried->frame->bodies[row];
    const int64_t apart = distance_squared(tried->at, other->to);
    if (bodies_collide(mover, other) && apart < square(mover->radius + other->radius) &&
        apart < distance_squared(shape_at(self, tried->row)->at, shape_at(self, row)->at))
        tried->blocker = (uint32_t)least(tried->blocker, row);
    return true;
}

/* The first circle that a row would be deeper in than it began, if it ended there; or NO_ROW. */
static uint32_t blocker_at(const scene *frame, uint32_t row, orr_point at)
{
    const body *mover = &frame->bodies[row];
    probe tried = {frame, row, at, NO_ROW};
    const index_query there = {box_around(at, at, mover->radius), mover->mask, row};
    index_search(frame->self, &there, find_blocker, &tried);
    return tried.blocker;
}

static bool is_deeper_in_walls(const scene *frame, uint32_t row, orr_point at)
{
    const body *mover = &frame->bodies[row];
    if (!body_heeds_walls(mover))
        return false;
    if (walls_contain(&frame->level, at))
        return true;
    const int64_t clearance = walls_clearance(&frame->level, at, mover->radius);
    return clearance < square(mover->radius) &&
           clearance <
               walls_clearance(&frame->level, shape_at(frame->self, row)->at, mover->radius);
}

static bool nudge(const scene *frame, uint32_t row)
{
    body *mover = &frame->bodies[row];
    for (orr_fixed ring = 1; ring <= NUDGE && !mover->is_buried; ring++) {
        for (orr_point by = {-ring, -ring}; by.y <= ring; by.y++) {
            for (by.x = -ring; by.x <= ring; by.x++) {
                const orr_point at = point_within(plus(mover->to, by), ORR_PHYSICS_MAX_PLACE);
                if (extent(by) == ring && !is_deeper_in_walls(frame, row, at) &&
                    blocker_at(frame, row, at) == NO_ROW) {
                    mover->to = at;
                    return true;
                }
            }
        }
    }
    return false;
}

/* Those that have been put back, and may now be in the way of others. */
typedef struct retreat {
    scene *frame;
    uint32_t *rows;
    uint32_t count;
    uint32_t current;
} retreat;

static bool has_moved(const scene *frame, uint32_t row)
{
    const body *mover = &frame->bodies[row];
    const orr_point start = shape_at(frame->self, row)->at;
    return mover->turns || !is_same(mover->to, start);
}

static void put_back(retreat *undone, uint32_t row)
{
    body *mover = &undone->frame->bodies[row];
    mover->from = mover->to = shape_at(undone->frame->self, row)->at;
    mover->since = 0;
    mover->turns = 0;
    undone->frame->self->totals->put_back++;
    undone->rows[undone->count++] = row;
}

static bool put_back_if_in_the_way(void *data, uint32_t row)
{
    retreat *undone = data;
    scene *frame = undone->frame;
    if (has_moved(frame, row) &&
        bodies_collide(&frame->bodies[row], &frame->bodies[undone->current]) &&
        scene_ever(frame, row, undone->current, closes_in)) {
        scene_report_hit(frame, row, undone->current);
        put_back(undone, row);
    }
    return true;
}

static void settle(retreat *undone, uint32_t row)
{
    scene *frame = undone->frame;
    const body *mover = &frame->bodies[row];
    const uint32_t blocker = mover->is_doubtful ? blocker_at(frame, row, mover->to) : NO_ROW;
    if (blocker == NO_ROW && !(mover->since > 0 && is_deeper_in_walls(frame, row, mover->to)))
        return;
    scene_report_hit(frame, row, blocker);
    if (nudge(frame, row))
        return;
    put_back(undone, row);
    while (undone->count) {
        undone->current = undone->rows[--undone->count];
        const body *standing = &frame->bodies[undone->current];
        const index_query there = {body_box(standing), standing->mask, undone->current};
        index_search(frame->self, &there, put_back_if_in_the_way, undone);
    }
}

orr_status settle_run(orr_context *orr, scene *frame)
{
    retreat undone = {.frame = frame, .rows = orr->scratch(orr, frame->count * sizeof(uint32_t))};
    if (!undone.rows)
        return ORR_NO_MEMORY;
    for (uint32_t row = 0; row < frame->count; row++)
        if (has_moved(frame, row))
            settle(&undone, row);
    return ORR_OK;
}
