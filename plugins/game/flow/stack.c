#include "stack.h"

orr_status stack_add_state(const orr_flow *flow, const orr_flow_state *given)
{
    orr_flow_state info;
    entry *made = NULL;
    provider_copy_sized(&info, sizeof info, given);
    ORR_TRY(registry_make(&flow->slot, STATES, info.name, sizeof(state), &made));
    if (info.pauses_world && !info.is_overlay)
        return FAIL(self_of(&flow->slot)->orr, ORR_INVALID,
                    "state \"%s\" pauses the World, which only an overlay does", info.name);
    state *s = (state *)made;
    s->info = info;
    s->needs = (info.needs_world || info.needs_level ? NEEDS_WORLD : 0) |
               (info.needs_level ? NEEDS_LEVEL : 0) | (info.needs_net ? NEEDS_NET : 0) |
               (info.forbids_souls ? FORBIDS_SOULS : 0) | (info.is_overlay ? IS_OVERLAY : 0) |
               (info.pauses_world ? PAUSES_WORLD : 0);
    registry_shelve(made);
    return ORR_OK;
}

uint32_t stack_base(const layer *layers, uint32_t depth)
{
    while (depth > 1 && layers[depth - 1].needs & IS_OVERLAY)
        depth--;
    return depth ? depth - 1 : 0;
}

uint32_t stack_gather(const layer *layers, uint32_t depth)
{
    uint32_t needs = 0;
    for (uint32_t at = stack_base(layers, depth); at < depth; at++)
        needs |= layers[at].needs;
    return needs;
}

static const layer *layer_at(const flow_self *self, uint32_t at)
{
    return (const layer *)self->stack->rows + at;
}

/* Null for one that has gone in a swap. */
static const state *state_at(const flow_self *self, uint32_t at)
{
    return at < self->stack->count ? registry_find(self, STATES, layer_at(self, at)->state) : NULL;
}

static orr_status tell(const flow_self *self, const state *s, const char *what, errand e)
{
    TRY_WITHIN(self->orr, registry_call(s->head.member, &e), "%s of state \"%s\"", what,
               s->head.name);
    return ORR_OK;
}

bool stack_is_paused(const flow_self *self, const layer *layers, uint32_t depth)
{
    for (uint32_t at = 0; at < depth; at++) {
        const entry *s = registry_find(self, STATES, layers[at].state);
        if (s && registry_is_paused(s->member))
            return true;
    }
    return false;
}

orr_status stack_tell_entered(const flow_self *self, bool is_uncovered)
{
    const state *s = state_at(self, self->stack->count - 1);
    if (s && is_uncovered)
        return tell(self, s, "on_uncovered", (errand){.plain = s->info.on_uncovered});
    return s ? tell(self, s, "on_enter", (errand){.plain = s->info.on_enter}) : ORR_OK;
}

orr_status stack_exit(const flow_self *self)
{
    const state *s = state_at(self, self->stack->count - 1);
    ORR_TRY(s ? tell(self, s, "on_exit", (errand){.plain = s->info.on_exit}) : ORR_OK);
    return self->orr->resize(self->orr, self->stack, self->stack->count - 1);
}

orr_status stack_tell_refused(const flow_self *self, const char *why)
{
    const state *s = state_at(self, self->stack->count - 1);
    return s ? tell(self, s, "on_refused",
                    (errand){.about_refusal = s->info.on_refused, .data = why})
             : ORR_OK;
}

orr_status stack_tick(const flow_self *self)
{
    const uint32_t depth = self->stack->count;
    uint32_t lowest = stack_base(self->stack->rows, depth);
    for (uint32_t at = lowest; at < depth; at++)
        lowest = layer_at(self, at)->needs & PAUSES_WORLD ? at : lowest;
    for (uint32_t at = lowest; at < depth; at++) {
        const state *s = state_at(self, at);
        ORR_TRY(s ? tell(self, s, "on_tick", (errand){.plain = s->info.on_tick}) : ORR_OK);
    }
    return ORR_OK;
}

static uint32_t count_vacancies(const flow_self *self)
{
    const int64_t left = self->max_souls - (int64_t)self->now->souls;
    return left < 0 || stack_needs(self) & FORBIDS_SOULS ? 0 : (uint32_t)left;
}

orr_status stack_status(const orr_flow *flow, orr_flow_status *status)
{
    const flow_self *self = self_of(&flow->slot);
    const flow_now *now = self->now;
    ORR_TRY(self_may_read(self));
    if (!now)
        return FAIL(self->orr, ORR_CLOSED, "flow has not started yet");
    const char **names = self->orr->scratch(self->orr, self->stack->count * sizeof *names);
    if (!names)
        return ORR_NO_MEMORY;
    for (uint32_t at = 0; at < self->stack->count; at++)
        names[at] = layer_at(self, at)->state;
    const orr_flow_status known = {.depth = self->stack->count,
                                   .states = names,
                                   .level = self_is_open(self, ORR_SCOPE_LEVEL) ? now->level : NULL,
                                   .mode = now->mode[0] ? now->mode : NULL,
                                   .has_world = self_is_open(self, ORR_SCOPE_WORLD),
                                   .has_net = now->has_net,
                                   .is_paused = now->is_paused,
                                   .is_in_play = now->mode_has_level,
                                   .souls = (uint32_t)now->souls,
                                   .requests = self->requests->count,
                                   .vacancies = count_vacancies(self),
                                   .stage = now->stage};
    return provider_answer(self->orr, status, &known, sizeof known);
}
