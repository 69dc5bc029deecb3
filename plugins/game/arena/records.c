/* The two constructs that outlast a World, and the metrics that are made from them. */
#include "self.h"

ORR_TYPE(statistics_type, statistics, ORR_FIELD(statistics, shots, ORR_I64),
         ORR_FIELD(statistics, pick_ups, ORR_I64), ORR_FIELD(statistics, kills, ORR_I64));

ORR_TYPE(campaign_type, campaign, ORR_FIELD(campaign, wins, ORR_I64, .flags = ORR_REPLICATED),
         ORR_FIELD(campaign, dust, ORR_I64));

ORR_CONSTRUCT(the_statistics, .name = "statistics", .state = &statistics_type,
              .lifetime = ORR_SCOPE_SESSION);
ORR_CONSTRUCT(the_campaign, .name = "campaign", .state = &campaign_type,
              .lifetime = ORR_SCOPE_PERSISTENT);

orr_status records_attach(orr_context *orr)
{
    const arena *self = orr->self;
    ORR_TRY(self->constructs->add_type(self->constructs, &the_statistics));
    return self->constructs->add_type(self->constructs, &the_campaign);
}

/* Gives the state of the one construct of that type, or null. With `known`, it makes one if need
 * be, and notes it there. */
static orr_status find_sole(const arena *self, const char *type, orr_construct *known, void *state)
{
    orr_construct_info it = {.size = sizeof it};
    if (!known || !*known || self->constructs->get(self->constructs, *known, &it) != ORR_OK) {
        orr_construct_list all;
        ORR_TRY(self->constructs->list(self->constructs, type, &all));
        if (all.count)
            it.handle = all.constructs[0];
        else if (known)
            ORR_TRY(
                self->constructs->create(self->constructs, type, (orr_point){0, 0}, &it.handle));
        ORR_TRY(it.handle ? self->constructs->get(self->constructs, it.handle, &it) : ORR_OK);
    }
    if (known)
        *known = it.handle;
    memcpy(state, &it.state, sizeof it.state);
    return ORR_OK;
}

orr_status records_statistics(const arena *self, statistics **found)
{
    return find_sole(self, "statistics", &self->archive->statistics, found);
}

orr_status records_campaign(const arena *self, campaign **found)
{
    return find_sole(self, "campaign", &self->archive->campaign, found);
}

orr_status records_measure(orr_context *orr)
{
    const arena *self = orr->self;
    const statistics *s = NULL;
    const campaign *c = NULL;
    ORR_TRY(find_sole(self, "statistics", NULL, &s));
    ORR_TRY(find_sole(self, "campaign", NULL, &c));
    const statistics session = s ? *s : (statistics){0};
    const campaign ever = c ? *c : (campaign){0};
    *self->summary = (summary){.matches = ever.wins[0] + ever.wins[1],
                               .red_wins = ever.wins[0],
                               .blue_wins = ever.wins[1],
                               .dust = ever.dust,
                               .shots = session.shots,
                               .red_kills = session.kills[0],
                               .blue_kills = session.kills[1],
                               .red_pick_ups = session.pick_ups[0],
                               .blue_pick_ups = session.pick_ups[1]};
    return ORR_OK;
}
