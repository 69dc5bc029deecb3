#include "turn.h"

#include "circle.h"
#include "scene.h"

/* Fields may have been written through `world`, so each is brought within its limit. */
static void place_body(const scene *frame, uint32_t row, orr_entity entity,
                       const orr_circle *circle, int64_t delta_ns)
{
    const orr_point at = point_within(circle->at, ORR_PHYSICS_MAX_PLACE);
    const orr_point velocity = point_within(circle->velocity, ORR_PHYSICS_MAX_SPEED);
    const orr_point step = {orr_physics_distance(velocity.x, delta_ns),
                            orr_physics_distance(velocity.y, delta_ns)};
    body *mover = &frame->bodies[row];
    *mover = (body){
        .from = at,
        .to = point_within(plus(at, step), ORR_PHYSICS_MAX_PLACE),
        .radius = clamp(circle->radius, ORR_PHYSICS_MIN_RADIUS, ORR_PHYSICS_MAX_RADIUS),
        .layers = circle->layers,
        .mask = circle->mask,
        .is_trigger = circle->is_trigger,
    };
    if (body_heeds_walls(mover) && extent(step) && walls_contain(&frame->level, at)) {
        mover->is_buried = true;
        mover->to = walls_escape(&frame->level, at, mover->to);
    }
    *shape_at(frame->self, row) =
        (shape){entity, at, mover->radius, mover->is_trigger ? 0 : mover->layers};
    index_add(frame->self, row, body_box(mover), mover->layers);
}

static orr_status make_scene(orr_context *orr, orr_selection tables, scene *frame)
{
    *frame = (scene){.self = orr->self};
    for (uint32_t i = 0; i < tables.count; i++)
        frame->count += tables.batches[i].count;
    if (frame->count > MAX_CIRCLES)
        return orr->fail(orr, ORR_LIMIT, "there are %u circles, and the limit is %d", frame->count,
                         MAX_CIRCLES);
    frame->bodies = orr->scratch(orr, frame->count * sizeof(body));
    frame->trails = orr->scratch(orr, frame->count * sizeof(trail));
    frame->hits = orr->scratch(orr, frame->count * sizeof(orr_contact[MAX_TURNS]));
    if (!frame->bodies || !frame->trails || !frame->hits)
        return ORR_NO_MEMORY;
    ORR_TRY(walls_read(frame->self, &frame->level));
    ORR_TRY(index_reset(orr, frame->count));
    return orr->resize(orr, frame->self->shapes, frame->count);
}

static void read_circles(const scene *frame, orr_selection tables, int64_t delta_ns)
{
    uint32_t row = 0;
    for (const orr_batch *table = tables.batches; table < tables.batches + tables.count; table++) {
        for (uint32_t i = 0; i < table->count; i++, row++) {
            const orr_circle circle = circle_read(table->columns, i);
            place_body(frame, row, table->entities[i], &circle, delta_ns);
        }
    }
}

static void write_positions(const scene *frame, orr_selection tables)
{
    uint32_t row = 0;
    for (const orr_batch *table = tables.batches; table < tables.batches + tables.count; table++) {
        orr_fixed *x = table->columns[FIELD_X];
        orr_fixed *y = table->columns[FIELD_Y];
        for (uint32_t i = 0; i < table->count; i++, row++) {
            const orr_point at = frame->bodies[row].to;
            shape_at(frame->self, row)->at = at;
            x[i] = at.x;
            y[i] = at.y;
        }
    }
}

orr_status turn_take(orr_context *orr)
{
    const physics_self *self = orr->self;
    orr_selection tables;
    scene frame;
    ORR_TRY(self->world->select(self->world, self->writing, &tables));
    ORR_TRY(make_scene(orr, tables, &frame));
    read_circles(&frame, tables, orr->frame->delta_ns);

    ORR_TRY(motion_run(orr, &frame));
    ORR_TRY(settle_run(orr, &frame));
    ORR_TRY(triggers_run(orr, &frame));

    write_positions(&frame, tables);
    ORR_TRY(shapes_adopt_index(orr));
    self->totals->hits += frame.hit_count;
    return orr->emit(orr, self->hit, frame.hits, frame.hit_count);
}
