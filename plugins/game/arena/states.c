/* The server waits in a menu, with no World, whenever nobody is there. */
#include "self.h"

static orr_status go_if(orr_context *orr, bool has_souls, const char *state)
{
    const arena *self = orr->self;
    orr_flow_status flow = {.size = sizeof flow};
    ORR_TRY(self->flow->status(self->flow, &flow));
    if (flow.requests || (flow.souls > 0) != has_souls)
        return ORR_OK;
    return self->flow->transition(self->flow, ORR_TO(state, .mode = "arena"));
}

static orr_status wait_for_players(orr_context *orr)
{
    return go_if(orr, true, "match");
}

static orr_status notice_emptiness(orr_context *orr)
{
    return go_if(orr, false, "menu");
}

ORR_FLOW_STATE(in_menu, .name = "menu", .needs_net = true, .on_tick = wait_for_players);
ORR_FLOW_STATE(in_match, .name = "match", .needs_level = true, .needs_net = true,
               .on_tick = notice_emptiness);

orr_status states_attach(orr_context *orr)
{
    const arena *self = orr->self;
    ORR_TRY(self->flow->add_state(self->flow, &in_menu));
    return self->flow->add_state(self->flow, &in_match);
}
