/* The mixin: choosing teams, and keeping them even. */
#include "mixin.h"
#include "roster.h"

ORR_TYPE(record_type, teams_record, ORR_FIELD(teams_record, team, ORR_U32),
         ORR_FIELD(teams_record, announced, ORR_U32),
         ORR_FIELD(teams_record, wish, ORR_U32, .flags = ORR_REPLICATED | ORR_OWNER_ONLY));

ORR_TYPE(state_type, teams_state, ORR_FIELD(teams_state, sizes, ORR_U32, .flags = ORR_REPLICATED),
         ORR_FIELD(teams_state, assigned, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Times that a Soul was put in a team, or taken out."),
         ORR_FIELD(teams_state, rebalanced, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Those that were to restore the balance."),
         ORR_FIELD(teams_state, wishes_granted, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Those that put a Soul in the team that it prefers."));

ORR_TYPE(wish_type, orr_team_wish, ORR_FIELD(orr_team_wish, team, ORR_U32));

ORR_TYPE(choice_type, orr_team_choice, ORR_FIELD(orr_team_choice, soul, ORR_HANDLE),
         ORR_FIELD(orr_team_choice, team, ORR_U32));

ORR_TYPE(roster_type, orr_team_roster, ORR_FIELD(orr_team_roster, count, ORR_U32),
         ORR_FIELD(orr_team_roster, members, ORR_STRUCT, .type = &choice_type));

/* The mode's options, with the count that holds. */
static orr_status read_options(orr_context *orr, orr_teams_options *options)
{
    const teams_self *self = orr->self;
    ORR_TRY(MIXIN_OPTIONS(self->flow, options));
    if (options->count == 0)
        options->count = (uint32_t)self->count;
    if (options->count > MAX_TEAMS)
        return orr->fail(orr, ORR_INVALID, "a mode has at most %d teams, not %u", MAX_TEAMS,
                         options->count);
    return ORR_OK;
}

static orr_status check_team(orr_context *orr, uint32_t team, uint32_t count)
{
    if (team <= count)
        return ORR_OK;
    return orr->fail(orr, ORR_INVALID, "there is no team %u; the last is %u", team, count);
}

static uint32_t smallest(const team_sizes *sizes, uint32_t count)
{
    uint32_t found = 1;
    for (uint32_t team = 2; team <= count; team++)
        if (sizes->of[team] < sizes->of[found])
            found = team;
    return found;
}

static uint32_t largest(const team_sizes *sizes, uint32_t count)
{
    uint32_t found = 1;
    for (uint32_t team = 2; team <= count; team++)
        if (sizes->of[team] > sizes->of[found])
            found = team;
    return found;
}

/* Whether a Soul could have its wish, and leave no team too far behind the one that it joins. */
static bool allows_wish(const teams_self *self, const teams_record *record, uint32_t count)
{
    if (record->wish == 0 || record->wish > count)
        return false;
    team_sizes after = self->state->sizes;
    if (record->team && record->team <= count)
        after.of[record->team]--;
    after.of[record->wish]++;
    return after.of[record->wish] - after.of[smallest(&after, count)] <= self->tolerance;
}

static orr_status move(orr_context *orr, orr_soul soul, uint32_t team)
{
    const teams_self *self = orr->self;
    orr_teams_options options;
    orr_soul_info info;
    teams_record *record = NULL;
    ORR_TRY(read_options(orr, &options));
    ORR_TRY(check_team(orr, team, options.count));
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (info.team == team)
        return ORR_OK;
    self->state->assigned++;
    self->state->wishes_granted += team && team == record->wish;

    const orr_team_choice choice = {soul, team};
    ORR_TRY(self->souls->set_team(self->souls, soul, team));
    ORR_TRY(roster_enter(self, soul, team));
    ORR_TRY(self->souls->send(self->souls, soul, "team_assigned", &choice, sizeof choice));
    return ORR_ASK(self->flow, options.on_assigned, &choice);
}

/* The mode has the last word. */
static orr_status propose(orr_context *orr, orr_soul soul, uint32_t team)
{
    const teams_self *self = orr->self;
    orr_teams_options options;
    orr_team_choice choice = {soul, team};
    ORR_TRY(read_options(orr, &options));
    ORR_TRY(ORR_ASK(self->flow, options.choose, &choice));
    return move(orr, soul, choice.team);
}

static orr_status find_team(orr_context *orr, orr_soul soul)
{
    const teams_self *self = orr->self;
    orr_teams_options options;
    orr_soul_info info;
    teams_record *record = NULL;
    ORR_TRY(read_options(orr, &options));
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    ORR_TRY(roster_enter(self, soul, info.team));
    if (info.team || mixin_is_spectator(self->spectator, soul))
        return ORR_OK;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    return propose(orr, soul,
                   allows_wish(self, record, options.count)
                       ? record->wish
                       : smallest(&self->state->sizes, options.count));
}

static orr_status hear_wish(orr_context *orr, orr_soul soul, const void *payload)
{
    const teams_self *self = orr->self;
    const uint32_t wish = ((const orr_team_wish *)payload)->team;
    orr_teams_options options;
    orr_soul_info info;
    teams_record *record = NULL;
    ORR_TRY(read_options(orr, &options));
    ORR_TRY(check_team(orr, wish, options.count));
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    record->wish = wish;
    const bool may_move = info.team && info.team != wish && !info.body;
    return may_move && allows_wish(self, record, options.count) ? propose(orr, soul, wish) : ORR_OK;
}

/* The mode may have used `set_team` since the last tick. */
static orr_status recount(orr_context *orr, orr_soul soul)
{
    const teams_self *self = orr->self;
    orr_soul_info info;
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    return roster_enter(self, soul, info.team);
}

/* It may bring a record from another server, of which only the wish means anything here. */
static orr_status on_arriving(orr_context *orr, orr_soul soul)
{
    const teams_self *self = orr->self;
    teams_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    *record = (teams_record){.wish = record->wish};
    return ORR_OK;
}

static orr_status count_afresh(orr_context *orr, orr_soul soul)
{
    const teams_self *self = orr->self;
    teams_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    record->team = 0;
    return recount(orr, soul);
}

static orr_status on_joined(orr_context *orr, orr_soul soul)
{
    ORR_TRY(roster_tell_all(orr, soul));
    return find_team(orr, soul);
}

/* A record from another server may have taken the place of the one that was counted. */
static orr_status on_resumed(orr_context *orr, orr_soul soul)
{
    const teams_self *self = orr->self;
    orr_soul_info info;
    self->state->sizes = (team_sizes){0};
    ORR_TRY(mixin_for_each(self->souls, count_afresh));
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    const orr_team_choice choice = {soul, info.team};
    ORR_TRY(self->souls->send(self->souls, soul, "team_assigned", &choice, sizeof choice));
    return roster_tell_all(orr, soul);
}

/* The wish stays, for the next mode. */
static orr_status on_left(orr_context *orr, orr_soul soul)
{
    const teams_self *self = orr->self;
    teams_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    record->announced = 0;
    return roster_enter(self, soul, 0);
}

static orr_status note_spectator(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const orr_spectator_change *change = payload;
    return change->is_spectator ? move(orr, change->soul, 0) : find_team(orr, change->soul);
}

static orr_status on_begin(orr_context *orr)
{
    const teams_self *self = orr->self;
    orr_teams_options options;
    self->state->sizes = (team_sizes){0}; /* Souls may have left while this plugin was absent */
    ORR_TRY(read_options(orr, &options));
    return mixin_listen(orr, ORR_HOOK_SPECTATOR_CHANGED, "note_spectator");
}

static orr_status on_end(orr_context *orr)
{
    return mixin_unlisten(orr, ORR_HOOK_SPECTATOR_CHANGED, "note_spectator");
}

/* The sizes within the tolerance that the fewest moves reach. Teams past the count end empty. */
static team_sizes plan_sizes(const teams_self *self, uint32_t count)
{
    team_sizes goal = self->state->sizes;
    for (uint32_t team = count + 1; team <= MAX_TEAMS; team++)
        for (; goal.of[team] > 0; goal.of[team]--)
            goal.of[smallest(&goal, count)]++;
    for (;;) {
        const uint32_t from = largest(&goal, count);
        const uint32_t to = smallest(&goal, count);
        if (goal.of[from] - goal.of[to] <= self->tolerance)
            return goal;
        goal.of[from]--;
        goal.of[to]++;
    }
}

/* Who is moved, from the first choice to the last. */
typedef enum mover {
    MOVE_WILLING,
    MOVE_INDIFFERENT,
    MOVE_ANYONE,
    MOVER_COUNT,
} mover;

/* The team that a Soul should move to, to bring the sizes nearer to `goal`; or 0. */
static uint32_t find_vacancy(const team_sizes *sizes, const team_sizes *goal,
                             const teams_record *record, mover who)
{
    if (record->team > MAX_TEAMS || sizes->of[record->team] <= goal->of[record->team] ||
        (who == MOVE_INDIFFERENT && record->wish == record->team))
        return 0;
    for (uint32_t team = 1; team <= MAX_TEAMS; team++)
        if (sizes->of[team] < goal->of[team] && (who != MOVE_WILLING || team == record->wish))
            return team;
    return 0;
}

static orr_status balance(const orr_teams *teams)
{
    orr_context *orr = teams->slot.provider;
    const teams_self *self = orr->self;
    orr_teams_options options;
    orr_soul_list all;
    ORR_TRY(mixin_may_write(self->flow));
    ORR_TRY(read_options(orr, &options));
    ORR_TRY(self->souls->list(self->souls, ORR_EVERYONE, &all));
    ORR_TRY(mixin_for_each(self->souls, recount));

    const team_sizes goal = plan_sizes(self, options.count);
    for (mover who = MOVE_WILLING; who < MOVER_COUNT; who++) {
        for (uint32_t i = all.count; i-- > 0;) {
            teams_record *record = NULL;
            ORR_TRY(self->souls->record(self->souls, all.souls[i], &record));
            const uint32_t team = find_vacancy(&self->state->sizes, &goal, record, who);
            if (team) {
                self->state->rebalanced++;
                ORR_TRY(move(orr, all.souls[i], team));
            }
        }
    }
    return ORR_OK;
}

static orr_status assign(const orr_teams *teams, orr_soul soul, uint32_t team)
{
    orr_context *orr = teams->slot.provider;
    const teams_self *self = orr->self;
    ORR_TRY(mixin_may_write(self->flow));
    ORR_TRY(mixin_check_joined(self->souls, soul));
    return move(orr, soul, team);
}

static orr_status place(const orr_teams *teams, orr_soul soul)
{
    orr_context *orr = teams->slot.provider;
    const teams_self *self = orr->self;
    ORR_TRY(mixin_may_write(self->flow));
    ORR_TRY(mixin_check_joined(self->souls, soul));
    return find_team(orr, soul);
}

static const orr_message_info messages[] = {
    ORR_MESSAGE("prefer_team", 24, &wish_type, .receive = hear_wish),
    ORR_MESSAGE("team_assigned", 25, &choice_type),
    ORR_MESSAGE("team_roster", 26, &roster_type),
    {0},
};

ORR_RULES(rules, .name = "teams", .messages = messages, .on_begin = on_begin, .on_end = on_end,
          .on_tick = roster_tell_changes, .on_arriving = on_arriving, .on_joined = on_joined,
          .on_resumed = on_resumed, .on_left = on_left);

static orr_status attach(orr_context *orr)
{
    const teams_self *self = orr->self;
    ORR_TRY(self->souls->declare_record(self->souls, &record_type));
    return self->flow->add_mixin(self->flow, &rules);
}

static const orr_teams functions = {.assign = assign, .place = place, .balance = balance};

static const orr_setting settings[] = {
    ORR_SETTING(teams_self, count, ORR_SETTING_INT, "2",
                "How many teams there are, unless the mode says.", .min = "1", .max = "64"),
    ORR_SETTING(teams_self, tolerance, ORR_SETTING_INT, "1",
                "By how many Souls one team may outnumber another.", .min = "1", .max = "65535"),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(teams_self, flow, ORR_FLOW_ID),
    ORR_NEED(teams_self, souls, ORR_SOULS_ID),
    ORR_NEED(teams_self, spectator, ORR_SPECTATOR_ID, .flags = ORR_OPTIONAL),
    {0},
};

ORR_PLUGIN(.name = "teams", .version = "1.0",
           .help = "A mode mixin that puts Souls in even teams, and heeds their wishes.",
           .self_bytes = sizeof(teams_self), .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(teams_self, state, &state_type)),
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_TEAMS_ID)), .needs = needs,
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(note_spectator, NULL)),
           .attach = attach);
