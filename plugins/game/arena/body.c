/* A player's Body: it walks, picks things up, shoots and dies. */
#include "self.h"

#define RADIUS (ORR_FIXED_ONE * 3 / 8)

typedef struct body {
    int32_t health;
    int32_t damage;
    int32_t item_damage; /* what each item that it holds adds to that */
    orr_fixed speed;
    orr_fixed reach;
    uint32_t team;
    int64_t reload_ns;
    int64_t reloading_ns;
    orr_cell cell;
    int8_t aim[2];  /* the latest, for others to see */
    uint32_t items; /* that it holds */
} body;

ORR_TYPE(body_type, body, ORR_FIELD(body, health, ORR_I32, .initial = 100, .flags = ORR_REPLICATED),
         ORR_FIELD(body, damage, ORR_I32, .initial = 20),
         ORR_FIELD(body, item_damage, ORR_I32, .initial = 5),
         ORR_FIELD(body, speed, ORR_FIXED, .initial = 5, .flags = ORR_REPLICATED),
         ORR_FIELD(body, reach, ORR_FIXED, .initial = 8, .flags = ORR_REPLICATED | ORR_OWNER_ONLY),
         ORR_FIELD(body, team, ORR_U32, .flags = ORR_REPLICATED),
         ORR_FIELD(body, reload_ns, ORR_I64, .initial = 400 * ORR_MILLISECOND,
                   .flags = ORR_REPLICATED | ORR_OWNER_ONLY),
         ORR_FIELD(body, reloading_ns, ORR_I64, .flags = ORR_REPLICATED | ORR_OWNER_ONLY),
         ORR_FIELD(body, cell, ORR_U16), ORR_FIELD(body, aim, ORR_I8, .flags = ORR_REPLICATED),
         ORR_FIELD(body, items, ORR_U32, .flags = ORR_REPLICATED));

static orr_status appear(orr_context *orr, const orr_construct_info *it)
{
    const arena *self = orr->self;
    orr_entity circle = 0;
    ORR_TRY(self->physics->create(self->physics, ORR_CIRCLE(.at = it->origin, .radius = RADIUS),
                                  &circle));
    return self->constructs->add_view(self->constructs, it->handle, circle);
}

orr_status body_join_team(orr_context *orr, orr_soul soul, orr_construct handle)
{
    const arena *self = orr->self;
    orr_soul_info owner = {.size = sizeof owner};
    orr_construct_info it = {.size = sizeof it};
    ORR_TRY(self->souls->get(self->souls, soul, &owner));
    ORR_TRY(self->constructs->get(self->constructs, handle, &it));
    if (strcmp(it.type, "body") != 0)
        return orr->fail(orr, ORR_INVALID, "an arena's Body is a \"body\", not a \"%s\"", it.type);
    body *b = it.state;
    b->team = owner.team == 2 ? 2 : 1;
    const uint32_t own = TEAM_LAYER(b->team);
    return self->physics->set(
        self->physics, it.view,
        ORR_CIRCLE(.at = it.origin, .radius = RADIUS, .layers = own, .mask = ~own));
}

static orr_status harm(orr_context *orr, const orr_construct_info *it, weapon w)
{
    const arena *self = orr->self;
    if (!it->soul)
        return ORR_OK; /* a wall, a door or a turret */
    body *victim = it->state;
    victim->health = victim->health > w.damage ? victim->health - w.damage : 0;
    if (victim->health > 0)
        return ORR_OK;
    ORR_TRY(mode_note_kill(orr, (arena_kill){w.owner, it->soul}));
    return self->constructs->destroy(self->constructs, it->handle); /* its items fall */
}

static orr_status cast(const arena *self, orr_entity shooter, orr_point from, orr_point offset,
                       weapon w, orr_ray_hit *hit)
{
    const orr_point to = {from.x + offset.x, from.y + offset.y};
    return self->physics->cast(self->physics,
                               ORR_RAY(.from = from, .to = to,
                                       .mask = ORR_WALLS | FIXTURES | w.targets,
                                       .ignored = shooter),
                               hit);
}

orr_status body_shoot(orr_context *orr, orr_entity shooter, orr_point direction, weapon w)
{
    const arena *self = orr->self;
    orr_circle from = {.size = sizeof from};
    orr_construct_info struck = {.size = sizeof struck};
    orr_ray_hit hit = {.size = sizeof hit};
    statistics *s = NULL;
    ORR_TRY(self->physics->get(self->physics, shooter, &from));
    ORR_TRY(cast(self, shooter, from.at, arena_scale(direction.x, direction.y, w.reach), w, &hit));
    ORR_TRY(records_statistics(self, &s));
    s->shots++;
    ORR_TRY(self->constructs->of(self->constructs, hit.entity, &struck.handle));
    ORR_TRY(struck.handle ? self->constructs->get(self->constructs, struck.handle, &struck)
                          : ORR_OK);
    const arena_shot shot = {from.at, hit.at, w.owner, struck.soul};
    ORR_TRY(self->souls->send_near(self->souls, from.at, "shot", &shot, sizeof shot));
    return harm(orr, &struck, w);
}

orr_status body_sight(const arena *self, orr_entity shooter, weapon w, orr_point *offset)
{
    orr_circle from = {.size = sizeof from};
    orr_nearby near;
    ORR_TRY(self->physics->get(self->physics, shooter, &from));
    ORR_TRY(self->physics->overlap(self->physics, from.at, w.reach, w.targets, &near));
    for (uint32_t i = 0; i < near.count; i++) {
        orr_circle target = {.size = sizeof target};
        orr_ray_hit hit = {.size = sizeof hit};
        ORR_TRY(self->physics->get(self->physics, near.entities[i], &target));
        *offset = (orr_point){target.at.x - from.at.x, target.at.y - from.at.y};
        ORR_TRY(cast(self, shooter, from.at, *offset, w, &hit));
        if (hit.entity == near.entities[i])
            return ORR_OK;
    }
    *offset = (orr_point){0, 0};
    return ORR_OK;
}

static orr_status obey(orr_context *orr, const orr_construct_info *it, const void *held)
{
    const arena *self = orr->self;
    const arena_input *input = held;
    body *b = it->state;
    orr_items items;
    if (!it->view || !self->match || !self->match->is_on)
        return ORR_OK; /* it has outlived its World, its Level or the mode */
    const orr_fixed speed = arena_within(b->speed, ORR_PHYSICS_MAX_SPEED);
    ORR_TRY(self->physics->set_velocity(self->physics, it->view, arena_velocity(input, speed)));
    if (input->aim[0] || input->aim[1])
        memcpy(b->aim, input->aim, sizeof b->aim);
    ORR_TRY(self->inventory->held(self->inventory, it->view, &items));
    b->items = arena_count(items);
    if (!arena_wait(orr, &b->reloading_ns) || !input->is_firing || self->match->winner)
        return ORR_OK;

    const int64_t damage = b->damage + (int64_t)b->items * b->item_damage;
    const weapon w = {arena_within(damage, INT32_MAX), arena_reach(b->reach),
                      BODIES & ~TEAM_LAYER(b->team), it->soul};
    b->reloading_ns = b->reload_ns;
    return body_shoot(orr, it->view,
                      (orr_point){input->aim[0] * ORR_FIXED_ONE, input->aim[1] * ORR_FIXED_ONE}, w);
}

static orr_status tread(orr_context *orr, const orr_construct_info *it)
{
    const arena *self = orr->self;
    orr_circle circle = {.size = sizeof circle};
    body *b = it->state;
    orr_items items;
    uint32_t room = 0;
    statistics *s = NULL;
    if (!it->view || !it->soul || !self->match)
        return ORR_OK;
    ORR_TRY(self->physics->get(self->physics, it->view, &circle));
    const orr_cell cell = orr_cell_at(circle.at);
    ORR_TRY(orr_cell_equals(cell, b->cell) ? ORR_OK : self->deform->stamp(self->deform, &cell, 1));
    b->cell = cell;

    ORR_TRY(self->inventory->lying(self->inventory, cell, &items));
    ORR_TRY(self->inventory->room(self->inventory, it->view, &room));
    if (!items.count || !room)
        return ORR_OK;
    ORR_TRY(records_statistics(self, &s));
    s->pick_ups[b->team == 2]++;
    return self->inventory->pick_up(self->inventory, it->view, cell,
                                    (orr_item_stack){items.stacks[0].kind, 1});
}

ORR_CONSTRUCT(a_body, .name = "body", .state = &body_type, .lifetime = ORR_SCOPE_WORLD,
              .on_create = appear, .on_input = obey, .on_tick = tread);

orr_status body_attach(orr_context *orr)
{
    const arena *self = orr->self;
    return self->constructs->add_type(self->constructs, &a_body);
}
