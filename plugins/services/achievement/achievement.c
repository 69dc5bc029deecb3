/* The plugin: its turn, its rewards and its interface. */
#include "entity_rows.h"
#include "family.h"
#include "rule.h"
#include "tally.h"

ORR_TYPE(totals_type, achievement_totals,
         ORR_FIELD(achievement_totals, unlocked, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Unlocks, of every rule by every entity."),
         ORR_FIELD(achievement_totals, rewarded, ORR_I64, .flags = ORR_COUNTER,
                   .help = "Dust minted as rewards."),
         ORR_FIELD(achievement_totals, forfeited, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Rewards not paid: the entity was gone, or the ledger was full."));

ORR_TYPE(owed_type, owed_reward, ORR_FIELD(owed_reward, entity, ORR_HANDLE),
         ORR_FIELD(owed_reward, amount, ORR_I64));

ORR_TYPE(unlock_type, orr_unlock, ORR_FIELD(orr_unlock, entity, ORR_HANDLE),
         ORR_FIELD(orr_unlock, rule, ORR_U32));

/* What is owed is in a block, not in the payload, so that it ends if the World closes first. */
static orr_status pay_rewards(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    const achievement_self *self = orr->self;
    const owed_reward *owed = self->owed->rows;
    for (uint32_t i = 0; i < self->owed->count; i++) {
        const orr_status status = self->dust->mint(self->dust, owed[i].entity, owed[i].amount);
        if (status == ORR_OK)
            self->totals->rewarded += owed[i].amount;
        else if (status == ORR_GONE || status == ORR_LIMIT)
            self->totals->forfeited++;
        else
            return status;
    }
    return self->owed->is_open ? orr->resize(orr, self->owed, 0) : ORR_OK;
}

static orr_status forget_entities(orr_context *orr, void *payload, uint32_t bytes)
{
    const achievement_self *self = orr->self;
    const orr_entity *dying = payload;
    for (uint32_t event = 0; event < self->event_count; event++)
        for (size_t i = 0; i < bytes / sizeof *dying; i++)
            tally_clear(&self->events[event], dying[i]);
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    ORR_TRY(rule_load_all(orr));
    return entity_rows_listen(orr, "forget_entities");
}

/* An unlock is an event that rules can count, so the turn goes on until a pass unlocks nothing. It
 * ends, because each rule unlocks once for each entity. */
static orr_status count_events(orr_context *orr)
{
    const achievement_self *self = orr->self;
    uint64_t unlocked_before = 0;
    do {
        unlocked_before = self->totals->unlocked;
        for (uint32_t i = 0; i < self->event_count; i++)
            ORR_TRY(tally_drain(orr, &self->events[i]));
    } while (self->totals->unlocked != unlocked_before);
    return self->owed->count ? orr->defer(orr, orr->callback(orr, "pay_rewards"), NULL, 0) : ORR_OK;
}

static orr_status find(const orr_achievement *achievement, const char *name,
                       orr_achievement_rule *rule)
{
    orr_context *orr = achievement->slot.provider;
    const achievement_self *self = orr->self;
    return family_find(orr, self->rule, "rule", name, rule);
}

static orr_status tell_progress(const orr_achievement *achievement, orr_entity entity,
                                orr_achievement_rule rule, orr_achievement_progress *progress)
{
    orr_context *orr = achievement->slot.provider;
    const achievement_self *self = orr->self;
    if (rule >= self->rule_count)
        return orr->fail(orr, ORR_INVALID, "there is no rule %u; `find` gives a rule's number",
                         rule);
    ORR_TRY(self->world->check(self->world, entity));
    const uint32_t count = tally_count(self->rules[rule].event, entity);
    const uint32_t goal = self->rules[rule].goal;
    *progress = (orr_achievement_progress){count < goal ? count : goal, goal};
    return ORR_OK;
}

static const orr_achievement functions = {.find = find, .progress = tell_progress};

static const orr_setting settings[] = {
    ORR_FAMILY(achievement_self, rule, ORR_SETTING_TEXT,
               "A count, an event and any reward in dust: 100 hob.step, reward 5",
               .needs_restart = true),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(achievement_self, totals, &totals_type, .state_class = ORR_CLASS_DERIVED,
              .scope = ORR_SCOPE_WORLD),
    ORR_BLOCK(achievement_self, owed, &owed_type, .state_class = ORR_CLASS_DERIVED,
              .scope = ORR_SCOPE_WORLD),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(achievement_self, world, ORR_WORLD_ID),
    ORR_NEED(achievement_self, dust, ORR_DUST_ID),
    {0},
};

/* It goes late in Aggregation, to count what the rest of Tier 2 emits in the same frame. */
ORR_PLUGIN(.name = "achievement", .version = "1.0",
           .help = "Rules that count events for each entity, and unlock once, with a dust reward.",
           .tier = 2, .scope = ORR_SCOPE_WORLD, .priority = 100,
           .self_bytes = sizeof(achievement_self), .settings = settings, .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_ACHIEVEMENT_ID)),
           .needs = needs,
           .events = ORR_TABLE(orr_event_info, ORR_EVENT(achievement_self, unlocked, &unlock_type)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(pay_rewards, NULL),
                                  ORR_CALLBACK(forget_entities, NULL)),
           .attach = attach, .on_frame_aggregation = count_events);
