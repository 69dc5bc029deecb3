#include "shapes.h"

#include "entity_rows.h"
#include "index.h"

static uint32_t *row_slot(const physics_self *self, orr_entity entity)
{
    return (uint32_t *)self->rows->rows + orr_entity_index(entity);
}

/* The table is never cleared: the shape itself says whether an entry is current. */
static uint32_t row_of(const physics_self *self, orr_entity entity)
{
    const uint32_t row = entity_rows_has(self->rows, entity) ? *row_slot(self, entity) : NO_ROW;
    return row < self->shapes->count && shape_at(self, row)->entity == entity ? row : NO_ROW;
}

static void add_to_index(const physics_self *self, uint32_t row)
{
    const shape *added = shape_at(self, row);
    index_add(self, row, box_around(added->at, added->at, added->radius), added->layers);
}

static void put_in_row(const physics_self *self, uint32_t row, shape seen)
{
    *shape_at(self, row) = seen;
    *row_slot(self, seen.entity) = row;
    add_to_index(self, row);
}

orr_status shapes_adopt_index(orr_context *orr)
{
    const physics_self *self = orr->self;
    for (uint32_t row = 0; row < self->shapes->count; row++) {
        ORR_TRY(entity_rows_reach(orr, self->rows, shape_at(self, row)->entity));
        *row_slot(self, shape_at(self, row)->entity) = row;
    }
    self->index->is_warm = true;
    return ORR_OK;
}

orr_status shapes_warm(orr_context *orr)
{
    const physics_self *self = orr->self;
    if (self->index->is_warm && self->shapes->count < self->buckets->count)
        return ORR_OK;
    ORR_TRY(index_reset(orr, self->shapes->count));
    for (uint32_t row = 0; row < self->shapes->count; row++)
        add_to_index(self, row);
    return shapes_adopt_index(orr);
}

orr_status shapes_admit(orr_context *orr, orr_entity entity)
{
    const physics_self *self = orr->self;
    ORR_TRY(shapes_warm(orr));
    if (self->shapes->count >= MAX_CIRCLES && row_of(self, entity) == NO_ROW)
        return orr->fail(orr, ORR_LIMIT, "another circle would pass the limit of %d", MAX_CIRCLES);
    return make_room(orr, self->nodes, self->shapes->count + 1);
}

orr_status shapes_put(orr_context *orr, shape seen)
{
    const physics_self *self = orr->self;
    uint32_t row = row_of(self, seen.entity);
    if (row == NO_ROW) {
        row = self->shapes->count;
        ORR_TRY(entity_rows_reach(orr, self->rows, seen.entity));
        ORR_TRY(orr->resize(orr, self->shapes, row + 1));
    } else {
        index_remove(self, row);
    }
    put_in_row(self, row, seen);
    return ORR_OK;
}

static orr_status drop(orr_context *orr, uint32_t row)
{
    const physics_self *self = orr->self;
    const uint32_t last = self->shapes->count - 1;
    index_remove(self, row);
    if (row != last) {
        index_remove(self, last);
        put_in_row(self, row, *shape_at(self, last));
    }
    return orr->resize(orr, self->shapes, last);
}

orr_status shapes_forget(orr_context *orr, void *payload, uint32_t bytes)
{
    const orr_entity *entities = payload;
    ORR_TRY(shapes_warm(orr));
    for (size_t i = 0; i < bytes / sizeof *entities; i++) {
        const uint32_t row = row_of(orr->self, entities[i]);
        if (row != NO_ROW)
            ORR_TRY(drop(orr, row));
    }
    return ORR_OK;
}
