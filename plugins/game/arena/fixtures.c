/* What a level file places: doors, which open for whoever comes near, and turrets, which shoot at
 * both teams. */
#include "self.h"

typedef struct door {
    orr_fixed reach;
    bool is_open;
} door;

ORR_TYPE(door_type, door, ORR_FIELD(door, reach, ORR_FIXED, .initial = 1.5),
         ORR_FIELD(door, is_open, ORR_BOOL, .flags = ORR_REPLICATED));

typedef struct turret {
    int32_t damage;
    orr_fixed reach;
    int64_t reload_ns;
    int64_t reloading_ns;
} turret;

ORR_TYPE(turret_type, turret, ORR_FIELD(turret, damage, ORR_I32, .initial = 10),
         ORR_FIELD(turret, reach, ORR_FIXED, .initial = 5, .flags = ORR_REPLICATED),
         ORR_FIELD(turret, reload_ns, ORR_I64, .initial = ORR_SECOND),
         ORR_FIELD(turret, reloading_ns, ORR_I64));

static orr_circle shape(const orr_construct_info *it, bool is_solid)
{
    return *ORR_CIRCLE(.at = it->origin, .radius = ORR_FIXED_ONE * 7 / 16,
                       .layers = is_solid ? FIXTURES : 0, .mask = BODIES);
}

static orr_status stand(orr_context *orr, const orr_construct_info *it)
{
    const arena *self = orr->self;
    const orr_circle solid = shape(it, true);
    orr_entity circle = 0;
    ORR_TRY(self->physics->create(self->physics, &solid, &circle));
    return self->constructs->add_view(self->constructs, it->handle, circle);
}

static orr_status swing(orr_context *orr, const orr_construct_info *it)
{
    const arena *self = orr->self;
    door *d = it->state;
    orr_nearby near;
    ORR_TRY(
        self->physics->overlap(self->physics, it->origin, arena_reach(d->reach), BODIES, &near));
    if (!it->view || d->is_open == (near.count > 0))
        return ORR_OK;
    d->is_open = !d->is_open;
    const orr_circle circle = shape(it, !d->is_open);
    return self->physics->set(self->physics, it->view, &circle);
}

static orr_status keep_watch(orr_context *orr, const orr_construct_info *it)
{
    const arena *self = orr->self;
    turret *t = it->state;
    const weapon w = {arena_within(t->damage, INT32_MAX), arena_reach(t->reach), BODIES, 0};
    orr_point target;
    if (!it->view || !self->match->is_on || !arena_wait(orr, &t->reloading_ns) ||
        self->match->winner)
        return ORR_OK;
    ORR_TRY(body_sight(self, it->view, w, &target));
    if (!target.x && !target.y)
        return ORR_OK;
    t->reloading_ns = t->reload_ns;
    return body_shoot(orr, it->view, target, w);
}

ORR_CONSTRUCT(a_door, .name = "door", .state = &door_type, .lifetime = ORR_SCOPE_LEVEL,
              .on_create = stand, .on_tick = swing);
ORR_CONSTRUCT(a_turret, .name = "turret", .state = &turret_type, .lifetime = ORR_SCOPE_LEVEL,
              .on_create = stand, .on_tick = keep_watch);

orr_status fixtures_attach(orr_context *orr)
{
    const arena *self = orr->self;
    ORR_TRY(self->constructs->add_type(self->constructs, &a_door));
    return self->constructs->add_type(self->constructs, &a_turret);
}
