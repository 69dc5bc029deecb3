/* Local Souls that play. They see everything, but act only as a player can: by messages and input.
 */
#include "self.h"

#include <stdio.h>

#define THINKING_NS (300 * ORR_MILLISECOND)

enum {
    ITEM_SIGHT = 5, /* cells */
    ENEMY_SIGHT = 7,
    AIM_ERROR = 14, /* of ARENA_STICK */
};

/* They count down from the top, out of the way of real players'. */
static uint64_t account_of(uint32_t bot)
{
    return UINT64_MAX - bot;
}

/* Null for a Soul that is no bot. */
static mind *mind_of(const arena *self, const orr_soul_info *soul)
{
    const uint64_t bot = UINT64_MAX - soul->account;
    return soul->is_local && bot < self->minds->count ? (mind *)self->minds->rows + bot : NULL;
}

orr_status bots_join(orr_context *orr)
{
    const arena *self = orr->self;
    ORR_TRY(orr->resize(orr, self->minds, (uint32_t)self->bots));
    for (uint32_t bot = 0; bot < self->minds->count; bot++) {
        char name[32];
        snprintf(name, sizeof name, "bot %u", bot + 1);
        ORR_TRY(self->souls->join(self->souls, ORR_LOCAL_PLAYER(account_of(bot), name)));
    }
    return ORR_OK;
}

orr_status bots_hear(orr_context *orr, void *message, uint32_t bytes)
{
    (void)bytes;
    const arena *self = orr->self;
    const orr_message *heard = message;
    for (uint32_t i = 0; strcmp(heard->info->name, "manifest") == 0 && i < heard->to.count; i++) {
        orr_soul_info soul = {.size = sizeof soul};
        ORR_TRY(self->souls->get(self->souls, heard->to.souls[i], &soul));
        const arena_outfit outfit = {(uint32_t)((UINT64_MAX - soul.account) % ARENA_COLOURS)};
        if (mind_of(self, &soul))
            ORR_TRY(self->souls->say(self->souls, heard->to.souls[i], "outfit", &outfit,
                                     sizeof outfit));
    }
    return ORR_OK;
}

orr_status bots_attach(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_MESSAGE, orr->callback(orr, "bots_hear"), 0, 0);
}

static int32_t wobble(orr_context *orr, int32_t most)
{
    return (int32_t)orr->random(orr, 2 * (uint64_t)most + 1) - most;
}

/* Leaves `goal` as it is if there is none. */
static orr_status find_item(const arena *self, orr_cell here, orr_cell *goal)
{
    orr_grid grid = {.size = sizeof grid};
    int nearest = INT32_MAX;
    ORR_TRY(self->level->grid(self->level, &grid));
    for (int dy = -ITEM_SIGHT; dy <= ITEM_SIGHT; dy++) {
        for (int dx = -ITEM_SIGHT; dx <= ITEM_SIGHT; dx++) {
            const orr_cell cell = {(uint16_t)(here.x + dx), (uint16_t)(here.y + dy)};
            orr_items items = {0};
            if (dx * dx + dy * dy < nearest && orr_grid_contains(&grid, cell))
                ORR_TRY(self->inventory->lying(self->inventory, cell, &items));
            if (items.count) {
                nearest = dx * dx + dy * dy;
                *goal = cell;
            }
        }
    }
    return ORR_OK;
}

/* The same. It looks ever further, so that in a crowd it measures only its neighbours. */
static orr_status find_enemy(const arena *self, const orr_circle *own, orr_cell *goal)
{
    orr_circle nearest = {.size = sizeof nearest};
    orr_nearby near = {0};
    for (int64_t reach = 4 * ORR_FIXED_ONE; !near.count && reach <= ORR_PHYSICS_MAX_PLACE;
         reach *= 2)
        ORR_TRY(self->physics->overlap(self->physics, own->at, (orr_fixed)reach, BODIES & own->mask,
                                       &near));
    if (!near.count)
        return ORR_OK;
    ORR_TRY(self->physics->get(self->physics, near.entities[0], &nearest));
    *goal = orr_cell_at(nearest.at);
    return ORR_OK;
}

/* It keeps to a goal until it is there, or for a while, so that it does not dither between two. */
static orr_status choose_goal(orr_context *orr, mind *m, orr_entity view, const orr_circle *own)
{
    const arena *self = orr->self;
    const orr_cell here = orr_cell_at(own->at);
    uint32_t room = 0;
    if (m->patience_ns && !orr_cell_equals(m->goal, here))
        return ORR_OK;
    m->goal = here;
    ORR_TRY(self->inventory->room(self->inventory, view, &room));
    ORR_TRY(room && orr->random(orr, 4) ? find_item(self, here, &m->goal) : ORR_OK);
    m->patience_ns = (orr_cell_equals(m->goal, here) ? 1 : 3) * ORR_SECOND;
    return orr_cell_equals(m->goal, here) ? find_enemy(self, own, &m->goal) : ORR_OK;
}

/* It heads for somewhere near the middle of the next cell, and so slides off what is in its way. */
static orr_status choose_step(orr_context *orr, mind *m, orr_cell here)
{
    const arena *self = orr->self;
    orr_route route = {0};
    const orr_status status = self->nav->route(self->nav, here, m->goal, ORR_BY_LENGTH, &route);
    ORR_TRY(status == ORR_REFUSED ? ORR_OK : status);
    const orr_cell next = route.count ? orr_cell_beside(here, route.steps[0]) : here;
    m->from = here;
    m->heading.x = orr_cell_middle(next).x + wobble(orr, ORR_FIXED_ONE / 8);
    m->heading.y = orr_cell_middle(next).y + wobble(orr, ORR_FIXED_ONE / 8);
    return ORR_OK;
}

static orr_status steer(orr_context *orr, mind *m, orr_entity view, bool is_thinking,
                        arena_input *input)
{
    const arena *self = orr->self;
    orr_circle own = {.size = sizeof own};
    orr_point target;
    ORR_TRY(self->physics->get(self->physics, view, &own));
    arena_wait(orr, &m->patience_ns);
    if (is_thinking || !orr_cell_equals(m->from, orr_cell_at(own.at))) {
        ORR_TRY(choose_goal(orr, m, view, &own));
        ORR_TRY(choose_step(orr, m, orr_cell_at(own.at)));
    }
    const orr_point move =
        arena_scale(m->heading.x - own.at.x, m->heading.y - own.at.y, ARENA_STICK);
    *input = (arena_input){.move = {(int8_t)move.x, (int8_t)move.y}};

    ORR_TRY(body_sight(self, view,
                       (weapon){.reach = ENEMY_SIGHT * ORR_FIXED_ONE, .targets = BODIES & own.mask},
                       &target));
    if (!target.x && !target.y)
        return ORR_OK;
    const orr_point aim = arena_scale(target.x, target.y, ARENA_STICK - AIM_ERROR);
    input->aim[0] = (int8_t)(aim.x + wobble(orr, AIM_ERROR));
    input->aim[1] = (int8_t)(aim.y + wobble(orr, AIM_ERROR));
    input->is_firing = true;
    return ORR_OK;
}

static orr_status play(orr_context *orr, orr_soul soul, bool is_in_lobby)
{
    const arena *self = orr->self;
    orr_soul_info info = {.size = sizeof info};
    orr_construct_info it = {.size = sizeof it};
    arena_input input;
    ORR_TRY(self->souls->get(self->souls, soul, &info));
    mind *m = mind_of(self, &info);
    if (!m)
        return ORR_OK;
    const bool is_thinking = arena_wait(orr, &m->thinking_ns);
    if (is_thinking)
        m->thinking_ns = THINKING_NS;
    if (is_in_lobby && is_thinking)
        ORR_TRY(self->souls->say(self->souls, soul, "ready", &(orr_readiness){true},
                                 sizeof(orr_readiness)));
    ORR_TRY(info.body ? self->constructs->get(self->constructs, info.body, &it) : ORR_OK);
    if (!it.view) {
        m->patience_ns = 0; /* its goal was another Body's, perhaps on another level */
        return ORR_OK;
    }
    ORR_TRY(steer(orr, m, it.view, is_thinking, &input));
    return self->souls->set_input(self->souls, soul, &input, sizeof input);
}

orr_status bots_play(orr_context *orr)
{
    const arena *self = orr->self;
    orr_flow_status flow = {.size = sizeof flow};
    orr_lobby_status lobby;
    orr_soul_list all;
    ORR_TRY(self->flow->status(self->flow, &flow));
    if (!self->minds->count || !flow.level || flow.is_paused || !flow.mode ||
        strcmp(flow.mode, "arena") != 0)
        return ORR_OK;
    ORR_TRY(self->lobby->status(self->lobby, &lobby));
    ORR_TRY(self->souls->list(self->souls, ORR_EVERYONE, &all));
    for (uint32_t i = 0; i < all.count; i++)
        ORR_TRY(play(orr, all.souls[i], lobby.phase == ORR_LOBBY_WAITING));
    return ORR_OK;
}
