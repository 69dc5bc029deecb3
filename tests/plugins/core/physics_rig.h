/* A kernel with `physics` on a given map, and the events of its latest frame. */
#ifndef TESTS_PHYSICS_RIG_H
#define TESTS_PHYSICS_RIG_H

#include "rig.h"

#include <orrery/api/level.h>
#include <orrery/api/physics.h>

#include <stdlib.h>

#define CELLS(number) ((orr_fixed)((number)*ORR_FIXED_ONE))
#define AT(x, y) ((orr_point){CELLS(x), CELLS(y)})
#define EVERY UINT32_MAX
#define TENTH (100 * ORR_MILLISECOND)

/* Half a cell in radius, and stopped by everything. */
#define BALL(...) ORR_CIRCLE(.radius = CELLS(0.5), .layers = 2, .mask = EVERY, __VA_ARGS__)

typedef struct contacts {
    const orr_contact *rows;
    uint32_t count;
} contacts;

typedef struct yard {
    rig *rig;
    const orr_physics *physics;
    const orr_world *world;
    const orr_level *level;
    contacts hit, entered, left;
} yard;

typedef struct witness_self {
    orr_reader *readers[3];
} witness_self;

static yard the;

ORR_TYPE(contact_type, orr_contact, ORR_FIELD(orr_contact, entity, ORR_HANDLE),
         ORR_FIELD(orr_contact, other, ORR_HANDLE));

static orr_status witness_attach(orr_context *orr)
{
    witness_self *self = orr->self;
    ORR_TRY(orr->subscribe(orr, "physics.hit", &contact_type, 0, &self->readers[0]));
    ORR_TRY(orr->subscribe(orr, "physics.entered", &contact_type, 0, &self->readers[1]));
    return orr->subscribe(orr, "physics.left", &contact_type, 0, &self->readers[2]);
}

static orr_status witness_read(orr_context *orr)
{
    static orr_contact kept[3][16384];
    const witness_self *self = orr->self;
    contacts *lists[] = {&the.hit, &the.entered, &the.left};
    for (int i = 0; i < 3; i++) {
        orr_events events;
        ORR_TRY(orr->read(orr, self->readers[i], &events));
        cr_assert_leq(events.count, sizeof kept[i] / sizeof *kept[i]);
        for (uint32_t row = 0; row < events.count; row++)
            kept[i][row] = ((const orr_contact *)events.rows)[row];
        *lists[i] = (contacts){kept[i], events.count};
    }
    return ORR_OK;
}

static inline void open_yard(const char *rows, const char *settings)
{
    static const orr_plugin witness = {ORR_PLUGIN_HEAD,
                                       .name = "witness",
                                       .tier = 2,
                                       .self_bytes = sizeof(witness_self),
                                       .attach = witness_attach,
                                       .on_frame_aggregation = witness_read};
    scratch_write_map("yard.map", rows);
    rig *r = rig_start(
        scratch_text("[level]\nmap = yard.map\n[plugins]\nphysics = on\n[physics]\n%s", settings),
        PLUGINS(&witness));
    the = (yard){.rig = r,
                 .physics = RIG_LOOKUP(r, orr_physics, ORR_PHYSICS_ID),
                 .world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID),
                 .level = RIG_LOOKUP(r, orr_level, ORR_LEVEL_ID)};
}

static inline void close_yard(void)
{
    rig_stop(the.rig);
}

static inline void open_field(size_t width, size_t height, const char *settings)
{
    char *rows = calloc(height * (width + 1) + 1, 1);
    cr_assert(rows);
    for (size_t i = 0; i < height * (width + 1); i++)
        rows[i] = i % (width + 1) == width ? '\n' : '.';
    open_yard(rows, settings);
    free(rows);
}

static inline void set_terrain(int x, int y, orr_terrain terrain)
{
    const orr_cell_change change = {{(uint16_t)x, (uint16_t)y}, terrain};
    ASSERT_OK(the.level->change(the.level, &change, 1));
}

static inline void run_frame(int64_t delta_ns)
{
    ASSERT_OK(orr_kernel_begin_frame(the.rig->kernel, &delta_ns, NULL));
    ASSERT_OK(orr_kernel_end_frame(the.rig->kernel));
}

static inline orr_entity make(const orr_circle *circle)
{
    orr_entity entity = 0;
    ASSERT_OK(the.physics->create(the.physics, circle, &entity));
    return entity;
}

static inline orr_circle circle_of(orr_entity entity)
{
    orr_circle circle = {.size = sizeof circle};
    ASSERT_OK(the.physics->get(the.physics, entity, &circle));
    return circle;
}

/* As another plugin would, without telling `physics`. */
static inline void write_position(orr_entity entity, orr_point at)
{
    const orr_term *terms =
        ORR_TABLE(orr_term, ORR_TERM("position.x", ORR_WRITE, .kind = ORR_FIXED),
                  ORR_TERM("position.y", ORR_WRITE, .kind = ORR_FIXED));
    orr_query query = 0;
    void *fields[2];
    ASSERT_OK(the.world->query(the.world, terms, &query));
    ASSERT_OK(the.world->get(the.world, entity, query, fields));
    *(orr_fixed *)fields[0] = at.x;
    *(orr_fixed *)fields[1] = at.y;
}

static inline orr_ray_hit cast(const orr_ray *ray)
{
    orr_ray_hit hit = {.size = sizeof hit};
    ASSERT_OK(the.physics->cast(the.physics, ray, &hit));
    return hit;
}

static inline orr_nearby overlap(orr_point at, orr_fixed radius, uint32_t mask)
{
    orr_nearby found = {0};
    ASSERT_OK(the.physics->overlap(the.physics, at, radius, mask, &found));
    return found;
}

static inline bool has_contact(contacts list, orr_entity entity, orr_entity other)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (list.rows[i].entity == entity && list.rows[i].other == other)
            return true;
    return false;
}

#endif
