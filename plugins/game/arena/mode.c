/* The mode: two teams, a lobby, a score to reach, and then the next level. */
#include "self.h"

/* What each Soul carries. */
typedef struct player {
    orr_entity purse; /* its account of dust, which a Body would take to its death */
    uint32_t colour;
    uint32_t kills;
    uint32_t deaths;
} player;

ORR_TYPE(player_type, player, ORR_FIELD(player, purse, ORR_HANDLE),
         ORR_FIELD(player, colour, ORR_U32, .flags = ORR_REPLICATED),
         ORR_FIELD(player, kills, ORR_U32, .flags = ORR_REPLICATED),
         ORR_FIELD(player, deaths, ORR_U32, .flags = ORR_REPLICATED));

static orr_status welcome(orr_context *orr, orr_soul soul)
{
    const arena *self = orr->self;
    const arena_manifest manifest = {self->winning_score};
    ORR_TRY(self->souls->send(self->souls, soul, "manifest", &manifest, sizeof manifest));
    return self->spawn->request(self->spawn, soul); /* `lobby` refuses it until the start */
}

static orr_status dress(orr_context *orr, orr_soul soul, const void *payload)
{
    const arena *self = orr->self;
    const arena_outfit *outfit = payload;
    player *p = NULL;
    if (outfit->colour >= ARENA_COLOURS)
        return orr->fail(orr, ORR_INVALID, "there is no colour %u", outfit->colour);
    ORR_TRY(self->souls->record(self->souls, soul, &p));
    p->colour = outfit->colour;
    return ORR_OK;
}

static orr_status equip(orr_context *orr, orr_soul soul, const void *payload)
{
    const arena_outfit outfit = {((const arena_loadout *)payload)->colour};
    return outfit.colour == ARENA_COLOURS ? ORR_OK : dress(orr, soul, &outfit);
}

static orr_status see_off(orr_context *orr, orr_soul soul)
{
    const arena *self = orr->self;
    player *p = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &p));
    const bool has_purse = self->world->check(self->world, p->purse) == ORR_OK;
    return has_purse ? self->world->destroy(self->world, &p->purse, 1) : ORR_OK;
}

static orr_status pay(const arena *self, orr_soul soul, int64_t amount)
{
    player *p = NULL;
    campaign *c = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &p));
    if (self->world->check(self->world, p->purse) != ORR_OK) {
        orr_query bare = 0;
        orr_batch made;
        ORR_TRY(self->world->query(self->world, NULL, &bare));
        ORR_TRY(self->world->create(self->world, bare, 1, &made));
        p->purse = made.entities[0];
    }
    ORR_TRY(records_campaign(self, &c));
    c->dust += amount;
    return self->dust->mint(self->dust, p->purse, amount);
}

static orr_status open_match(orr_context *orr)
{
    const arena *self = orr->self;
    orr_flow_status flow = {.size = sizeof flow};
    const char *name = NULL;
    ORR_TRY(self->flow->status(self->flow, &flow));
    for (uint32_t i = 0; self->level->name(self->level, i, &name) == ORR_OK; i++)
        if (strcmp(name, flow.level) == 0)
            self->match->next_level = i + 1;
    self->match->is_on = true;
    ORR_TRY(scoreboard_clear(self));
    return self->teams->balance(self->teams);
}

static orr_status close_match(orr_context *orr)
{
    const arena *self = orr->self;
    self->match->is_on = false;
    return ORR_OK;
}

static orr_status start_match(orr_context *orr, const orr_lobby_status *lobby)
{
    (void)lobby;
    const arena *self = orr->self;
    return self->spawn->request(self->spawn, ORR_EVERYONE);
}

static orr_status let_play(orr_context *orr, const orr_spectator_change *change)
{
    const arena *self = orr->self;
    return change->is_spectator ? ORR_OK : self->spawn->request(self->spawn, change->soul);
}

orr_status mode_note_kill(orr_context *orr, arena_kill kill)
{
    const arena *self = orr->self;
    orr_soul_info killer = {.size = sizeof killer};
    player *p = NULL;
    statistics *s = NULL;
    ORR_TRY(self->souls->send(self->souls, ORR_EVERYONE, "kill", &kill, sizeof kill));
    ORR_TRY(self->souls->record(self->souls, kill.victim, &p));
    p->deaths++;
    ORR_TRY(kill.killer ? self->souls->get(self->souls, kill.killer, &killer) : ORR_OK);
    if (killer.team < 1 || killer.team > ARENA_TEAMS || self->match->winner)
        return ORR_OK;

    ORR_TRY(self->souls->record(self->souls, kill.killer, &p));
    ORR_TRY(records_statistics(self, &s));
    p->kills++;
    s->kills[killer.team - 1]++;
    ORR_TRY(pay(self, kill.killer, self->bounty));
    return scoreboard_credit(self, kill.killer, killer.team);
}

static orr_status end_match(orr_context *orr, const arena_result *result)
{
    const arena *self = orr->self;
    orr_soul_list winners;
    campaign *c = NULL;
    self->match->winner = result->winner;
    self->match->intermission_ns = self->intermission;
    ORR_TRY(records_campaign(self, &c));
    c->wins[result->winner - 1]++;
    ORR_TRY(self->souls->list(self->souls, ORR_TEAM(result->winner), &winners));
    for (uint32_t i = 0; i < winners.count; i++)
        ORR_TRY(pay(self, winners.souls[i], self->prize));
    orr->log(orr, ORR_LOG_INFO, "team %u wins; the score is %d to %d", result->winner,
             (int)result->scores[0], (int)result->scores[1]);
    if (*self->next_server)
        ORR_TRY(self->flow->travel(
            self->flow, ORR_TRAVEL(NULL, .swaps_net = true, .server = self->next_server)));
    return self->souls->send(self->souls, ORR_EVERYONE, "result", result, sizeof *result);
}

/* The World stays, and the purses with it. The Bodies do not. */
static orr_status move_on(const arena *self)
{
    const char *next = NULL;
    uint32_t *index = &self->match->next_level;
    if (self->level->name(self->level, *index, &next) != ORR_OK)
        self->level->name(self->level, *index = 0, &next);
    *index += 1;
    return self->flow->travel(self->flow, ORR_TRAVEL(next, .survivors = ORR_SURVIVE_SESSION));
}

static orr_status referee(orr_context *orr)
{
    const arena *self = orr->self;
    orr_flow_status flow = {.size = sizeof flow};
    arena_result result;
    if (!self->match)
        return ORR_OK; /* there is no Level */
    ORR_TRY(piles_survey(orr));
    if (!self->match->winner) {
        ORR_TRY(scoreboard_read(self, &result));
        return result.winner ? end_match(orr, &result) : ORR_OK;
    }

    /* If a level is refused, this match is still here, and the next is tried. */
    ORR_TRY(self->flow->status(self->flow, &flow));
    if (flow.requests || !arena_wait(orr, &self->match->intermission_ns))
        return ORR_OK;
    self->match->intermission_ns = self->intermission;
    return move_on(self);
}

ORR_TYPE(input_type, arena_input, ORR_FIELD(arena_input, move, ORR_I8),
         ORR_FIELD(arena_input, aim, ORR_I8), ORR_FIELD(arena_input, is_firing, ORR_BOOL));
ORR_TYPE(loadout_type, arena_loadout,
         ORR_FIELD(arena_loadout, colour, ORR_U32, .initial = ARENA_COLOURS));
ORR_TYPE(manifest_type, arena_manifest, ORR_FIELD(arena_manifest, winning_score, ORR_I64));
ORR_TYPE(outfit_type, arena_outfit, ORR_FIELD(arena_outfit, colour, ORR_U32));
ORR_TYPE(shot_type, arena_shot, ORR_FIELD(arena_shot, from, ORR_FIXED),
         ORR_FIELD(arena_shot, to, ORR_FIXED), ORR_FIELD(arena_shot, shooter, ORR_HANDLE),
         ORR_FIELD(arena_shot, victim, ORR_HANDLE));
ORR_TYPE(kill_type, arena_kill, ORR_FIELD(arena_kill, killer, ORR_HANDLE),
         ORR_FIELD(arena_kill, victim, ORR_HANDLE));
ORR_TYPE(result_type, arena_result, ORR_FIELD(arena_result, scores, ORR_I64),
         ORR_FIELD(arena_result, best, ORR_HANDLE), ORR_FIELD(arena_result, winner, ORR_U32));

static const orr_message_info messages[] = {
    ORR_MESSAGE("manifest", 128, &manifest_type),
    ORR_MESSAGE("outfit", 129, &outfit_type, .receive = dress),
    ORR_MESSAGE("shot", 130, &shot_type, .is_unreliable = true),
    ORR_MESSAGE("kill", 131, &kill_type),
    ORR_MESSAGE("result", 132, &result_type),
    {0},
};

static const orr_mixin mixins[] = {
    ORR_WITH_TEAMS(.count = ARENA_TEAMS),
    ORR_WITH_SPECTATOR(.on_changed = let_play),
    ORR_WITH_LOBBY(.on_start = start_match),
    ORR_WITH_SPAWN(.prefab = "body"),
    ORR_WITH_RESPAWN(),
    {0},
};

ORR_RULES(mode, .name = "arena", .messages = messages, .mixins = mixins, .input = &input_type,
          .on_level_opened = open_match, .on_level_closing = close_match, .on_tick = referee,
          .on_joined = welcome, .on_resumed = welcome, .on_left = see_off,
          .on_body_confirmed = body_join_team, .loadout = &loadout_type, .on_level_ready = equip);

orr_status mode_attach(orr_context *orr)
{
    const arena *self = orr->self;
    const size_t length = strspn(self->next_server, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (self->next_server[length] || length > 31)
        return orr->reject(orr, "next_server",
                           "use at most 31 lower-case letters, digits and underscores");
    ORR_TRY(self->souls->declare_record(self->souls, &player_type));
    return self->flow->add_mode(self->flow, &mode);
}
