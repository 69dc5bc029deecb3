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
} probe;

static bool keeps_apart(void *data, uint32_t row)
{
    const probe *tried = data;
    const body *mover = &tried->frame->bodies[tried->row];
    const body *other = &tried->frame->bodies[row];
    const int64_t apart = distance_squared(tried->at, other->to);
    return apart >= square(mover->radius + other->radius) || !bodies_collide(mover, other) ||
           apart >= distance_squared(shape_at(tried->frame->self, tried->row)->at,
                                     shape_at(tried->frame->self, row)->at);
}

/* Whether a row could end there, and be no deeper in anything than it began. */
static bool fits(const scene *frame, uint32_t row, orr_point at)
{
    const body *mover = &frame->bodies[row];
    if (body_heeds_walls(mover)) {
        const int64_t clearance = walls_clearance(&frame->level, at, mover->radius);
        if (clearance < square(mover->radius) &&
            clearance <
                walls_clearance(&frame->level, shape_at(frame->self, row)->at, mover->radius))
            return false;
    }
    return mover->is_trigger || index_search(frame->self, box_around(at, at, mover->radius),
                                             mover->mask, keeps_apart, &(probe){frame, row, at});
}

static bool nudge(const scene *frame, uint32_t row)
{
    body *mover = &frame->bodies[row];
    for (orr_fixed ring = 1; ring <= NUDGE && !mover->is_buried; ring++) {
        for (orr_point by = {-ring, -ring}; by.y <= ring; by.y++) {
            for (by.x = -ring; by.x <= ring; by.x++) {
                const orr_point at = point_within(plus(mover->to, by), ORR_PHYSICS_MAX_PLACE);
                if (extent(by) == ring && fits(frame, row, at)) {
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
    const scene *frame;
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
    const scene *frame = undone->frame;
    if (has_moved(frame, row) &&
        bodies_collide(&frame->bodies[row], &frame->bodies[undone->current]) &&
        scene_ever(frame, row, undone->current, closes_in))
        put_back(undone, row);
    return true;
}

orr_status settle_run(orr_context *orr, const scene *frame)
{
    retreat undone = {.frame = frame, .rows = orr->scratch(orr, frame->count * sizeof(uint32_t))};
    if (!undone.rows)
        return ORR_NO_MEMORY;
    for (uint32_t row = 0; row < frame->count; row++) {
        const body *mover = &frame->bodies[row];
        if (!mover->is_doubtful || !has_moved(frame, row) || fits(frame, row, mover->to) ||
            nudge(frame, row))
            continue;
        put_back(&undone, row);
        while (undone.count) {
            undone.current = undone.rows[--undone.count];
            const body *standing = &frame->bodies[undone.current];
            index_search(frame->self, body_box(standing), standing->mask, put_back_if_in_the_way,
                         &undone);
        }
    }
    return ORR_OK;
}
