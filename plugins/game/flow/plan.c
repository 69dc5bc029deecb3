#include "plan.h"

#include "name_list.h"
#include "rules.h"

#include <stdio.h>

static orr_status check_level(const flow_self *self, const char *name)
{
    name_list known = {0};
    const char *other = NULL;
    for (uint32_t i = 0; self->levels->name(self->levels, i, &other) == ORR_OK; i++) {
        if (strcmp(other, name) == 0)
            return ORR_OK;
        name_list_add(&known, other);
    }
    return FAIL(self->orr, ORR_NOT_FOUND, "the config has no [level] file.%s; there are: %s", name,
                name_list_text(&known));
}

orr_status plan_check_names(const flow_self *self, const request *r)
{
    if (r->state[0] && !registry_find(self, STATES, r->state))
        return registry_refuse(self, STATES, r->state);
    ORR_TRY(r->mode[0] ? rules_check_mode(self, r->mode) : ORR_OK);
    return r->level[0] ? check_level(self, r->level) : ORR_OK;
}

static void set_choices(layer *l, const request *r)
{
    if (r->has_level)
        memcpy(l->level, r->level, NAME_BYTES);
    if (r->has_mode)
        memcpy(l->mode, r->mode, NAME_BYTES);
}

static orr_status check_overlay(const flow_self *self, const request *r, const plan *p,
                                const layer *fresh)
{
    if (p->kept == 0)
        return FAIL(self->orr, ORR_REFUSED,
                    "state \"%s\" is an overlay, and needs another under it", r->state);
    const layer *under = &p->layers[p->kept - 1];
    const uint32_t needs = stack_gather(p->layers, p->kept);
    if (r->ends_session || (needs & NEEDS_LEVEL && strcmp(fresh->level, under->level) != 0) ||
        (needs & NEEDS_WORLD && strcmp(fresh->mode, under->mode) != 0))
        return FAIL(self->orr, ORR_REFUSED,
                    "state \"%s\" is an overlay, so it cannot end the Session, the level or the "
                    "mode under it",
                    r->state);
    return ORR_OK;
}

static orr_status add_layer(const flow_self *self, const request *r, plan *p)
{
    const state *s = registry_find(self, STATES, r->state);
    layer fresh = {.needs = 0};
    if (!s)
        return registry_refuse(self, STATES, r->state);
    if (p->depth) {
        fresh = p->layers[p->depth - 1];
    } else {
        snprintf(fresh.level, NAME_BYTES, "%s", self->level);
        snprintf(fresh.mode, NAME_BYTES, "%s", self->mode);
    }
    memcpy(fresh.state, r->state, NAME_BYTES);
    fresh.needs = s->needs;
    set_choices(&fresh, r);

    if (r->verb == ORR_REQUEST_TRANSITION && p->depth) {
        if (s->needs & IS_OVERLAY && !(p->layers[p->depth - 1].needs & IS_OVERLAY))
            return FAIL(
                self->orr, ORR_REFUSED,
                "state \"%s\" is an overlay, and can take the place only of another; push it",
                r->state);
        p->kept = s->needs & IS_OVERLAY ? p->depth - 1 : stack_base(p->layers, p->depth);
    }
    ORR_TRY(s->needs & IS_OVERLAY ? check_overlay(self, r, p, &fresh) : ORR_OK);
    if (p->kept == MAX_DEPTH)
        return FAIL(self->orr, ORR_LIMIT, "the stack has %d states already", MAX_DEPTH);
    p->layers[p->kept] = fresh;
    p->depth = p->kept + 1;
    return ORR_OK;
}

static orr_status restack(const flow_self *self, const request *r, plan *p)
{
    p->kept = p->depth = self->stack->count;
    if (p->depth)
        memcpy(p->layers, self->stack->rows, p->depth * sizeof(layer));
    if (r->verb == ORR_REQUEST_POP) {
        if (p->depth < 2)
            return FAIL(self->orr, ORR_REFUSED,
                        "there is no state under the one on top; use a transition");
        p->kept = --p->depth;
        return ORR_OK;
    }
    if (r->verb != ORR_REQUEST_TRAVEL)
        return add_layer(self, r, p);
    if (!(stack_gather(p->layers, p->depth) & NEEDS_LEVEL))
        return FAIL(self->orr, ORR_REFUSED,
                    "no state that is in force needs a Level; use a transition");
    for (uint32_t at = stack_base(p->layers, p->depth); at < p->depth; at++)
        set_choices(&p->layers[at], r);
    return ORR_OK;
}

static orr_scope choose_closing(const flow_self *self, const request *r, const plan *p)
{
    if (r->ends_session)
        return ORR_SCOPE_SESSION;
    if (r->verb == ORR_REQUEST_TRAVEL)
        return ORR_SCOPE_LEVEL - r->kind;
    if (self_is_open(self, ORR_SCOPE_WORLD) && !(p->needs & NEEDS_WORLD))
        return ORR_SCOPE_WORLD;
    const bool keeps_level =
        p->needs & NEEDS_LEVEL && strcmp(p->level, self->now->level) == 0 && self->stack->count > 0;
    return self_is_open(self, ORR_SCOPE_LEVEL) && !keeps_level ? ORR_SCOPE_LEVEL : NO_SCOPE;
}

orr_status plan_draw(const flow_self *self, const request *r, plan *p)
{
    *p = (plan){.verb = r->verb};
    ORR_TRY(plan_check_names(self, r));
    ORR_TRY(restack(self, r, p));
    p->needs = stack_gather(p->layers, p->depth);
    p->level = p->layers[p->depth - 1].level;
    p->mode = p->needs & NEEDS_WORLD ? p->layers[p->depth - 1].mode : "";
    p->closing = choose_closing(self, r, p);
    p->doomed = r->survivors ? r->survivors : p->closing;
    p->dismisses_souls =
        r->ends_session || p->layers[stack_base(p->layers, p->depth)].needs & FORBIDS_SOULS;
    p->ends_mode = strcmp(p->mode, self->now->mode) != 0 || p->closing == ORR_SCOPE_SESSION ||
                   rules_stop_with(self, p->closing) || rules_have_lapsed(self);
    p->ends_net = !(p->needs & NEEDS_NET) || r->swaps_net;
    p->opens_level =
        p->needs & NEEDS_LEVEL && (p->closing != NO_SCOPE || !self_is_open(self, ORR_SCOPE_LEVEL));
    return p->ends_mode && p->mode[0] ? rules_check_mode(self, p->mode) : ORR_OK;
}
