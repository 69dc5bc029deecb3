#include "passage.h"

#include "census.h"
#include "construct.h"
#include "presence.h"
#include "rules.h"

static orr_status tell(const flow_self *self, moment what)
{
    return rules_tell(self, what, (errand){0});
}

static orr_status end_mode(const flow_self *self)
{
    ORR_TRY(presence_end_all(self, ORR_FAREWELL_MODE_ENDED));
    ORR_TRY(tell(self, ON_END));
    rules_run(self, "");
    return ORR_OK;
}

/* All that is due before the scopes close. */
static orr_status let_go(const flow_self *self, const plan *p)
{
    flow_now *now = self->now;
    if (now->mode_has_level && (p->closing != NO_SCOPE || p->ends_mode)) {
        now->mode_has_level = false;
        ORR_TRY(tell(self, ON_LEVEL_CLOSING));
    }
    now->stage += p->closing != NO_SCOPE && self_is_open(self, ORR_SCOPE_LEVEL);
    ORR_TRY(p->dismisses_souls ? presence_end_all(self, ORR_FAREWELL_DISMISSED) : ORR_OK);
    ORR_TRY(p->ends_mode && now->mode[0] ? end_mode(self) : ORR_OK);
    now->doomed = 1 + (p->doomed < p->closing ? p->doomed : p->closing);
    ORR_TRY(census_sweep(self, p->doomed, p->closing));
    if (p->closing <= ORR_SCOPE_WORLD && self_is_open(self, ORR_SCOPE_WORLD)) {
        ORR_TRY(census_tear_down(self));
        census_drop_views(self);
        now->is_paused = false;
    }
    return ORR_OK;
}

static orr_status set_net(const flow_self *self, bool has_net)
{
    if (self->now->has_net == has_net)
        return ORR_OK;
    self->now->has_net = has_net;
    return self->orr->fire(self->orr, has_net ? self->net_opening : self->net_closing, NULL, 0);
}

static orr_status exit_down_to(const flow_self *self, uint32_t depth)
{
    while (self->stack->count > depth)
        ORR_TRY(stack_exit(self));
    return ORR_OK;
}

static orr_status take_down(const flow_self *self, const plan *p)
{
    const bool closes_world = p->closing <= ORR_SCOPE_WORLD;
    ORR_TRY(let_go(self, p));
    ORR_TRY(p->closing == NO_SCOPE ? ORR_OK : self->scopes->close(self->scopes, p->closing));
    if (closes_world)
        census_drop_views(self); /* those that were added as it closed */
    self->now->doomed = 0;
    ORR_TRY(p->ends_net ? set_net(self, false) : ORR_OK);
    return exit_down_to(self, p->kept);
}

static orr_status open_world(const flow_self *self)
{
    orr_construct_list survivors;
    ORR_TRY(construct_list(self, NULL, &survivors));
    ORR_TRY(self->scopes->open(self->scopes, ORR_SCOPE_WORLD));
    return census_initialize(self, survivors);
}

static orr_status open_scopes(const flow_self *self, const plan *p, const orr_placement *placements)
{
    const orr_scopes *scopes = self->scopes;
    ORR_TRY(scopes->open(scopes, ORR_SCOPE_SESSION));
    ORR_TRY(set_net(self, p->needs & NEEDS_NET));
    if (!(p->needs & NEEDS_WORLD))
        return ORR_OK;
    ORR_TRY(self_is_open(self, ORR_SCOPE_WORLD) ? ORR_OK : open_world(self));
    self->now->is_paused = p->needs & PAUSES_WORLD;
    ORR_TRY(scopes->set_paused(scopes, ORR_SCOPE_WORLD, self->now->is_paused));
    if (!p->opens_level)
        return ORR_OK;
    memcpy(self->now->level, p->level, NAME_BYTES);
    self->now->stage++;
    ORR_TRY(scopes->open(scopes, ORR_SCOPE_LEVEL));
    return census_place(self, placements);
}

static orr_status bring_up_mode(const flow_self *self, const char *mode)
{
    flow_now *now = self->now;
    if (mode[0] && !now->mode[0]) {
        rules_run(self, mode);
        ORR_TRY(tell(self, ON_BEGIN));
    }
    if (!now->mode[0] || now->mode_has_level || !self_is_open(self, ORR_SCOPE_LEVEL))
        return ORR_OK;
    now->mode_has_level = true;
    return tell(self, ON_LEVEL_OPENED);
}

static orr_status bring_up(const flow_self *self, const plan *p, const orr_placement *placements)
{
    ORR_TRY(self->orr->resize(self->orr, self->stack, p->depth));
    memcpy(self->stack->rows, p->layers, p->depth * sizeof(layer));
    ORR_TRY(open_scopes(self, p, placements));
    ORR_TRY(bring_up_mode(self, p->mode));
    ORR_TRY(p->verb == ORR_REQUEST_TRAVEL ? ORR_OK
                                          : stack_tell_entered(self, p->verb == ORR_REQUEST_POP));
    return presence_settle(self);
}

orr_status passage_make(const flow_self *self, const plan *p, const orr_placement *placements)
{
    self->now->is_passing = true;
    ORR_TRY(take_down(self, p));
    ORR_TRY(bring_up(self, p, placements));
    self->now->is_passing = false;
    *(p->verb == ORR_REQUEST_TRAVEL ? &self->now->travels : &self->now->transitions) += 1;
    return ORR_OK;
}

/* The mode that should be running, is not, and can begin; or "". */
static const char *missing_mode(const flow_self *self)
{
    if (self->now->mode[0] || !(stack_needs(self) & NEEDS_WORLD) ||
        !self_is_open(self, ORR_SCOPE_WORLD))
        return "";
    const char *mode = ((const layer *)self->stack->rows)[self->stack->count - 1].mode;
    return *mode && rules_check_mode(self, mode) == ORR_OK && !rules_would_be_paused(self, mode)
               ? mode
               : "";
}

bool passage_needs_mending(const flow_self *self)
{
    return rules_have_lapsed(self) || *missing_mode(self);
}

orr_status passage_mend(const flow_self *self)
{
    if (rules_have_lapsed(self)) {
        self->orr->log(self->orr, ORR_LOG_WARNING,
                       "mode \"%s\" ends, as it has gone or its mixins have changed; it begins "
                       "again once it is whole",
                       self->now->mode);
        ORR_TRY(let_go(self, &(plan){.closing = NO_SCOPE, .doomed = NO_SCOPE, .ends_mode = true}));
        self->now->doomed = 0;
    }
    const char *mode = missing_mode(self);
    return *mode ? bring_up_mode(self, mode) : ORR_OK;
}

orr_status give_up_scope(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const flow_self *self = orr->self;
    const orr_scope scope = *(const orr_scope *)payload;
    const plan p = {.closing = scope,
                    .doomed = scope,
                    .dismisses_souls = scope <= ORR_SCOPE_SESSION,
                    .ends_mode = scope <= ORR_SCOPE_WORLD};
    if (self->now->is_passing)
        return ORR_OK;
    const orr_status status = let_go(self, &p);
    if (scope != ORR_SCOPE_PERSISTENT) {
        self->now->doomed = 0;
        return status;
    }
    ORR_TRY(status);
    ORR_TRY(set_net(self, false));
    return exit_down_to(self, 0);
}
