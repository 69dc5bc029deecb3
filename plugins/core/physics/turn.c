#include "turn.h"

#include "circle.h"
#include "scene.h"

/* Rows go in bands across the level, so that neighbours are near each other in memory. */
#define BANDS 256
#define BAND_HEIGHT (4 * ORR_FIXED_ONE)

static uint32_t band_of(orr_fixed y)
{
    return (uint32_t)y / BAND_HEIGHT % BANDS;
}

/* Gives the row of each circle, in the order of `tables`. */
static void assign_rows(orr_selection tables, uint32_t *rows)
{
    uint32_t next[BANDS + 1] = {0};
    for (const orr_batch *table = tables.batches; table < tables.batches + tables.count; table++)
        for (uint32_t i = 0; i < table->count; i++)
            next[band_of(((const orr_fixed *)table->columns[FIELD_Y])[i]) + 1]++;
    for (uint32_t band = 1; band < BANDS; band++)
        next[band] += next[band - 1];
    for (const orr_batch *table = tables.batches; table < tables.batches + tables.count; table++)
        for (uint32_t i = 0; i < table->count; i++)
            *rows++ = next[band_of(((const orr_fixed *)table->columns[FIELD_Y])[i])]++;
}

/* Fields may have been written through `world`, so each is brought within its limit. */
static body body_of(const orr_circle *circle, int64_t delta_ns)
{
    const orr_point at = point_within(circle->at, ORR_PHYSICS_MAX_PLACE);
    const orr_point velocity = point_within(circle->velocity, ORR_PHYSICS_MAX_SPEED);
    const orr_point step = {orr_physics_distance(velocity.x, delta_ns),
                            orr_physics_distance(velocity.y, delta_ns)};
    return (body){
        .from = at,
        .to = point_within(plus(at, step), ORR_PHYSICS_MAX_PLACE),
        .wish = step,
        .radius = clamp(circle->radius, ORR_PHYSICS_MIN_RADIUS, ORR_PHYSICS_MAX_RADIUS),
        .layers = circle->layers,
        .mask = circle->mask,
        .is_trigger = circle->is_trigger,
    };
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
    frame->legs = orr->scratch(orr, frame->count * sizeof(leg[MAX_TURNS]));
    frame->hits = orr->scratch(orr, frame->count * sizeof(orr_contact[MAX_HITS]));
    if (!frame->bodies || !frame->legs || !frame->hits)
        return ORR_NO_MEMORY;
    ORR_TRY(walls_read(frame->self, &frame->level));
    ORR_TRY(index_reset(orr, frame->count));
    return orr->resize(orr, frame->self->shapes, frame->count);
}

static void read_circles(const scene *frame, orr_selection tables, const uint32_t *rows,
                         int64_t delta_ns)
{
    for (const orr_batch *table = tables.batches; table < tables.batches + tables.count; table++) {
        for (uint32_t i = 0; i < table->count; i++, rows++) {
            const orr_circle circle = circle_read(table->columns, i);
            const body mover = body_of(&circle, delta_ns);
            frame->bodies[*rows] = mover;
            *shape_at(frame->self, *rows) = (shape){table->entities[i], mover.from, mover.radius,
                                                    mover.is_trigger ? 0 : mover.layers};
        }
    }
}

static void bury(scene *frame, uint32_t row)
{
    body *mover = &frame->bodies[row];
    const orr_point end = walls_escape(&frame->level, mover->from, mover->to);
    if (!is_same(end, mover->to))
        scene_report_hit(frame, row, NO_ROW);
    mover->to = end;
    mover->is_buried = true;
}

static void place_bodies(scene *frame)
{
    for (uint32_t row = 0; row < frame->count; row++) {
        body *mover = &frame->bodies[row];
        if (body_heeds_walls(mover) && !is_same(mover->from, mover->to) &&
            walls_contain(&frame->level, mover->from))
            bury(frame, row);
        index_add(frame->self, row, body_box(mover), mover->layers);
    }
}

static void write_positions(const scene *frame, orr_selection tables, const uint32_t *rows)
{
    for (uint32_t row = 0; row < frame->count; row++)
        shape_at(frame->self, row)->at = frame->bodies[row].to;
    for (const orr_batch *table = tables.batches; table < tables.batches + tables.count; table++) {
        orr_fixed *x = table->columns[FIELD_X];
        orr_fixed *y = table->columns[FIELD_Y];
        for (uint32_t i = 0; i < table->count; i++, rows++) {
            x[i] = shape_at(frame->self, *rows)->at.x;
            y[i] = shape_at(frame->self, *rows)->at.y;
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
    uint32_t *rows = orr->scratch(orr, frame.count * sizeof *rows);
    if (!rows)
        return ORR_NO_MEMORY;
    assign_rows(tables, rows);
    read_circles(&frame, tables, rows, orr->frame->delta_ns);
    place_bodies(&frame);

    ORR_TRY(motion_run(orr, &frame));
    ORR_TRY(settle_run(orr, &frame));
    ORR_TRY(triggers_run(orr, &frame));

    write_positions(&frame, tables, rows);
    ORR_TRY(shapes_adopt_index(orr));
    self->totals->hits += frame.hit_count;
    return orr->emit(orr, self->hit, frame.hits, frame.hit_count);
}
