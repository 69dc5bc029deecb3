/* A game for the mixins' tests: the real `flow` and mixins, under a mode that each test writes.
 * Frames last 100 ms. Every test has a process, and so a `game`, of its own. */
#ifndef TESTS_MIXIN_RIG_H
#define TESTS_MIXIN_RIG_H

#include "rig.h"

#include <orrery/api/level.h>
#include <orrery/api/lobby.h>
#include <orrery/api/respawn.h>
#include <orrery/api/spectator.h>
#include <orrery/api/teams.h>

#define MIXINS(...) .mixins = ORR_TABLE(orr_mixin, __VA_ARGS__)
#define WITH_ALL                                                                                   \
    ORR_WITH_SPAWN(), ORR_WITH_TEAMS(), ORR_WITH_SPECTATOR(), ORR_WITH_LOBBY(), ORR_WITH_RESPAWN()

/* START("[lobby]\ncountdown = 1s\n", MIXINS(ORR_WITH_LOBBY()), .on_joined = welcome). The mode's
 * tables are in the caller's block, so the game stops as that ends. */
#define START(settings, ...) START_BESIDE(NULL, settings, __VA_ARGS__)
#define START_BESIDE(plugin, settings, ...)                                                        \
    __attribute__((cleanup(stop_at_end), unused)) const bool is_running =                          \
        start_game((settings), (orr_rules){__VA_ARGS__}, (plugin))

#define SAY(soul, message, type, ...)                                                              \
    ASSERT_OK(game.souls->say(game.souls, (soul), (message), &(type){__VA_ARGS__}, sizeof(type)))

enum {
    WATCHED = 8,      /* the owner ids below this have their messages kept */
    LAST_NUMBER = 56, /* of the bundled mixins' messages */
    MOST_SOULS = 1024,
};

enum {
    TEAM_ASSIGNED = 25,
    TEAM_ROSTER = 26,
    LOBBY = 33,
    RESPAWNING = 40,
    SPECTATING = 49,
};

/* What one Soul's side has been told. */
typedef struct inbox {
    uint32_t count[LAST_NUMBER];
    orr_team_choice assigned;
    orr_lobby_status lobby;
    orr_respawn_wait wait;
    orr_spectating spectating;
    uint32_t teams[MOST_SOULS + 1]; /* by owner id, from the rosters */
} inbox;

static struct {
    rig *r;
    orr_rules mode;
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_world *world;
    const orr_spawn *spawn;
    const orr_teams *teams;
    const orr_lobby *lobby;
    const orr_respawn *respawn;
    const orr_spectator *spectator;
    orr_query positions;
    orr_reader *events;
    uint64_t sends;
    uint64_t users_messages;
    inbox inboxes[WATCHED];
} game;

typedef struct game_self {
    const orr_flow *flow;
    const orr_constructs *constructs;
    const orr_world *world;
} game_self;

static inline orr_status show_body(orr_context *orr, const orr_construct_info *it)
{
    const game_self *self = orr->self;
    orr_batch made;
    ORR_TRY(self->world->create(self->world, game.positions, 1, &made));
    *(orr_fixed *)made.columns[0] = it->origin.x;
    *(orr_fixed *)made.columns[1] = it->origin.y;
    return self->constructs->add_view(self->constructs, it->handle, made.entities[0]);
}

static inline void keep_message(inbox *in, const orr_message *message)
{
    const orr_team_roster *roster = message->payload;
    const uint32_t number = message->info->number;
    in->count[number]++;
    if (number == TEAM_ASSIGNED)
        in->assigned = *(const orr_team_choice *)message->payload;
    if (number == LOBBY)
        in->lobby = *(const orr_lobby_status *)message->payload;
    if (number == RESPAWNING)
        in->wait = *(const orr_respawn_wait *)message->payload;
    if (number == SPECTATING)
        in->spectating = *(const orr_spectating *)message->payload;
    for (uint32_t i = 0; number == TEAM_ROSTER && i < roster->count; i++)
        in->teams[orr_owner_id(roster->members[i].soul)] = roster->members[i].team;
}

static inline orr_status deliver(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    (void)bytes;
    const orr_message *message = payload;
    game.sends++;
    if (message->info->number >= LAST_NUMBER) {
        game.users_messages += message->to.count;
        return ORR_OK;
    }
    for (uint32_t i = 0; i < message->to.count; i++)
        if (orr_owner_id(message->to.souls[i]) < WATCHED)
            keep_message(&game.inboxes[orr_owner_id(message->to.souls[i])], message);
    return ORR_OK;
}

static inline orr_status attach_game(orr_context *orr)
{
    ORR_FLOW_STATE(playing, .name = "playing", .needs_level = true);
    ORR_FLOW_STATE(waiting, .name = "waiting", .needs_world = true);
    ORR_FLOW_STATE(paused, .name = "paused", .is_overlay = true, .pauses_world = true);
    ORR_RULES(bare, .name = "bare");
    ORR_CONSTRUCT(body, .name = "body", .lifetime = ORR_SCOPE_WORLD, .on_create = show_body,
                  .on_world_initialized = show_body);
    ORR_CONSTRUCT(ghost, .name = "ghost", .lifetime = ORR_SCOPE_WORLD);
    static const orr_term position[] = {ORR_TERM("position.x", ORR_WRITE, .kind = ORR_FIXED),
                                        ORR_TERM("position.y", ORR_WRITE, .kind = ORR_FIXED),
                                        {0}};
    const game_self *self = orr->self;
    ORR_TRY(self->world->query(self->world, position, &game.positions));
    ORR_TRY(self->flow->add_state(self->flow, &playing));
    ORR_TRY(self->flow->add_state(self->flow, &waiting));
    ORR_TRY(self->flow->add_state(self->flow, &paused));
    ORR_TRY(self->flow->add_mode(self->flow, &bare));
    ORR_TRY(self->flow->add_mode(self->flow, &game.mode));
    ORR_TRY(self->constructs->add_type(self->constructs, &body));
    ORR_TRY(self->constructs->add_type(self->constructs, &ghost));
    return orr->listen(orr, ORR_HOOK_MESSAGE, orr->callback(orr, "deliver"), 0, 0);
}

static const orr_plugin game_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "game",
    .self_bytes = sizeof(game_self),
    .needs = ORR_TABLE(orr_need, ORR_NEED(game_self, flow, ORR_FLOW_ID),
                       ORR_NEED(game_self, constructs, ORR_CONSTRUCTS_ID),
                       ORR_NEED(game_self, world, ORR_WORLD_ID)),
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(deliver, NULL)),
    .attach = attach_game,
};

static inline const char *write_levels(void)
{
    scratch_write_map("field.map", "..........\n..........\n..........\n..........\n");
    scratch_write_map("islet.map", "@@@@\n@WW.\n");
    scratch_write_map("sea.map", "WW\nW@\n");
    scratch_write("yard.ini", "[level]\nmap = field.map\nlandmark.well = 5, 3\n"
                              "[spawn.a]\nat = 0, 0\nteam = 1\n[spawn.b]\nat = 1, 0\nteam = 1\n"
                              "[spawn.c]\nat = 9, 0\nteam = 1\n[spawn.d]\nat = 4, 1\nteam = 2\n"
                              "[spawn.e]\nat = 2, 2\n");
    scratch_write("fort.ini", "[level]\nmap = field.map\n[spawn.a]\nat = 7, 3\nteam = 1\n"
                              "[spawn.b]\nat = 8, 3\nteam = 2\n");
    scratch_write("park.ini", "[level]\nmap = field.map\nlandmark.well = 5, 3\n");
    return "[level]\nfile.yard = yard.ini\nfile.fort = fort.ini\nfile.park = park.ini\n"
           "file.islet = islet.map\nfile.sea = sea.map\n";
}

static inline void frames(uint64_t count)
{
    rig_frames(game.r, count);
}

static inline void look_up_interfaces(void)
{
    game.flow = RIG_LOOKUP(game.r, orr_flow, ORR_FLOW_ID);
    game.souls = RIG_LOOKUP(game.r, orr_souls, ORR_SOULS_ID);
    game.constructs = RIG_LOOKUP(game.r, orr_constructs, ORR_CONSTRUCTS_ID);
    game.world = RIG_LOOKUP(game.r, orr_world, ORR_WORLD_ID);
    game.spawn = RIG_LOOKUP(game.r, orr_spawn, ORR_SPAWN_ID);
    game.teams = RIG_LOOKUP(game.r, orr_teams, ORR_TEAMS_ID);
    game.lobby = RIG_LOOKUP(game.r, orr_lobby, ORR_LOBBY_ID);
    game.respawn = RIG_LOOKUP(game.r, orr_respawn, ORR_RESPAWN_ID);
    game.spectator = RIG_LOOKUP(game.r, orr_spectator, ORR_SPECTATOR_ID);
}

/* Up to the first frame. `extra` may be null. */
static inline void prepare_game(const char *settings, orr_rules mode, const orr_plugin *extra)
{
    ORR_TYPE(event_type, orr_soul_event, ORR_FIELD(orr_soul_event, soul, ORR_HANDLE),
             ORR_FIELD(orr_soul_event, account, ORR_U64),
             ORR_FIELD(orr_soul_event, change, ORR_U32),
             ORR_FIELD(orr_soul_event, reason, ORR_U32));
    memset(&game, 0, sizeof game);
    game.mode = mode;
    game.mode.size = sizeof mode;
    game.mode.name = "match";
    const char *enabled = "[plugins]\n";
    ORR_EACH_ENTRY (orr_mixin, use, mode.mixins)
        enabled = scratch_text("%s%s = on\n", enabled, use->name);
    rig *r = game.r = rig_start(scratch_text("[kernel]\ninterval = 100ms\n[flow]\nstate = playing\n"
                                             "mode = match\nlevel = yard\nload_frames = 0\n%s%s%s",
                                             write_levels(), enabled, settings),
                                PLUGINS(&game_plugin, extra));
    look_up_interfaces();
    ASSERT_OK(r->orr->subscribe(r->orr, "flow.soul", &event_type, 0, &game.events));
}

static inline bool start_game(const char *settings, orr_rules mode, const orr_plugin *extra)
{
    prepare_game(settings, mode, extra);
    frames(2);
    return true;
}

static inline void stop_game(void)
{
    if (game.r)
        rig_stop(game.r);
    game.r = NULL;
}

static inline void stop_at_end(const bool *is_running)
{
    (void)is_running;
    stop_game();
}

static inline double metric(const char *plugin, const char *name)
{
    return rig_metric(game.r, plugin, name);
}

/* What players do. Each takes one frame. */

static inline orr_soul soul_of(uint64_t account)
{
    orr_soul soul = 0;
    ASSERT_OK(game.souls->find(game.souls, account, &soul));
    return soul;
}

static inline void join_many(uint64_t first, uint64_t last)
{
    for (uint64_t account = first; account <= last; account++)
        ASSERT_OK(game.souls->join(game.souls, ORR_LOCAL_PLAYER(account, "player")));
    frames(1);
}

/* It also resumes. */
static inline orr_soul join(uint64_t account)
{
    join_many(account, account);
    return soul_of(account);
}

static inline void drop(orr_soul soul)
{
    ASSERT_OK(game.souls->drop(game.souls, soul));
    frames(1);
}

static inline void quit(orr_soul soul)
{
    ASSERT_OK(game.souls->leave(game.souls, soul, ORR_FAREWELL_QUIT));
    frames(1);
}

static inline void ready(orr_soul soul, bool is_ready)
{
    SAY(soul, "ready", orr_readiness, is_ready);
    frames(1);
}

static inline void prefer(orr_soul soul, uint32_t team)
{
    SAY(soul, "prefer_team", orr_team_wish, team);
    frames(1);
}

static inline void spectate(orr_soul soul, bool is_spectator, orr_soul followed)
{
    SAY(soul, "spectate", orr_spectating, followed, is_spectator);
    frames(1);
}

static inline void travel(const orr_travel *to)
{
    const double before = metric("flow", "travels");
    ASSERT_OK(game.flow->travel(game.flow, to));
    frames(2);
    cr_assert(metric("flow", "travels") == before + 1, "%s", game.r->log);
}

/* Looking. */

static inline inbox *told(orr_soul soul)
{
    cr_assert(orr_owner_id(soul) < WATCHED);
    return &game.inboxes[orr_owner_id(soul)];
}

static inline orr_soul_info info_of(orr_soul soul)
{
    orr_soul_info info = {.size = sizeof info};
    ASSERT_OK(game.souls->get(game.souls, soul, &info));
    return info;
}

static inline orr_construct body_of(orr_soul soul)
{
    return info_of(soul).body;
}

static inline uint32_t team_of(orr_soul soul)
{
    return info_of(soul).team;
}

static inline uint32_t size_of(uint32_t team)
{
    orr_soul_list members;
    ASSERT_OK(game.souls->list(game.souls, ORR_TEAM(team), &members));
    return members.count;
}

static inline orr_lobby_status lobby_status(void)
{
    orr_lobby_status status;
    ASSERT_OK(game.lobby->status(game.lobby, &status));
    return status;
}

static inline int64_t wait_of(orr_soul soul)
{
    int64_t left_ns = 0;
    ASSERT_OK(game.respawn->time_left(game.respawn, soul, &left_ns));
    return left_ns;
}

static inline orr_spectating seat_of(orr_soul soul)
{
    orr_spectating spectating;
    ASSERT_OK(game.spectator->get(game.spectator, soul, &spectating));
    return spectating;
}

/* The reason of the last refusal of a Body to the Soul since the last call; or 0. */
static inline uint32_t refusal_of(orr_soul soul)
{
    orr_events events;
    uint32_t reason = 0;
    ASSERT_OK(game.r->orr->read(game.r->orr, game.events, &events));
    const orr_soul_event *rows = events.rows;
    for (uint32_t i = 0; i < events.count; i++)
        if (rows[i].soul == soul && rows[i].change == ORR_SOUL_BODY_REFUSED)
            reason = rows[i].reason;
    return reason;
}

/* What a mode does. */

static inline void request(orr_audience audience)
{
    ASSERT_OK(game.spawn->request(game.spawn, audience));
}

static inline void kill_body(orr_soul soul)
{
    ASSERT_OK(game.constructs->destroy(game.constructs, body_of(soul)));
}

static inline orr_status ask_for_body(orr_context *orr, orr_soul soul)
{
    (void)orr;
    return game.spawn->request(game.spawn, soul);
}

#endif
