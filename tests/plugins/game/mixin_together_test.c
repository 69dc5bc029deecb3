#include "mixin_rig.h"

static const char *const names[] = {"spawn", "teams", "lobby", "respawn", "spectator"};

enum {
    SPAWN,
    TEAMS,
    LOBBY_MIXIN,
    RESPAWN,
    SPECTATOR,
    MIXIN_COUNT
};

#define BRISK "[lobby]\ncountdown = 200ms\npatience = 300ms\n[respawn]\ndelay = 500ms\n"

static orr_status kick_off(orr_context *orr, const orr_lobby_status *status)
{
    (void)status;
    return ask_for_body(orr, ORR_EVERYONE);
}

static orr_status send_in(orr_context *orr, const orr_spectator_change *change)
{
    return ask_for_body(orr, change->soul);
}

static const orr_mixin wired[] = {
    ORR_WITH_SPAWN(),
    ORR_WITH_TEAMS(),
    ORR_WITH_LOBBY(.on_start = kick_off),
    ORR_WITH_RESPAWN(),
    ORR_WITH_SPECTATOR(.on_changed = send_in),
    {0},
};

static void start_wired(const char *settings, const orr_mixin *mixins)
{
    start_game(settings,
               (orr_rules){.mixins = mixins, .on_joined = ask_for_body, .on_resumed = ask_for_body},
               NULL);
}

static void play_a_short_match(void)
{
    const orr_soul ada = join(1), bob = join(2), eye = join(3);
    cr_assert(team_of(ada) == 1 && team_of(bob) == 2 && told(eye)->count[TEAM_ASSIGNED] == 0);
    cr_assert_eq(refusal_of(eye), ORR_SPAWN_SPECTATING);
    ready(eye, true);
    ready(ada, true);
    ready(bob, true);
    cr_assert(lobby_status().players == 2 && lobby_status().ready == 2 && !body_of(ada));
    frames(2);
    cr_assert(body_of(ada) && body_of(bob) && !body_of(eye));

    kill_body(ada);
    spectate(bob, true, 0);
    cr_assert(!body_of(bob) && team_of(bob) == 0 && metric("flow", "constructs") == 0);
    spectate(eye, false, 0);
    cr_assert(body_of(eye) && team_of(eye) == 2 && told(bob)->teams[orr_owner_id(eye)] == 2);
    frames(3);
    cr_assert(body_of(ada) && metric("respawn", "deaths") == 1);
}

Test(mixin_together, a_match_goes_the_same_in_every_order)
{
    for (uint32_t order = 0; order < 120; order++) {
        orr_mixin mixins[MIXIN_COUNT + 1];
        memcpy(mixins, wired, sizeof mixins);
        for (uint32_t i = 0, rest = order; i < MIXIN_COUNT; rest /= MIXIN_COUNT - i++) {
            const uint32_t other = i + rest % (MIXIN_COUNT - i);
            const orr_mixin chosen = mixins[other];
            mixins[other] = mixins[i];
            mixins[i] = chosen;
        }
        start_wired(BRISK "[spectator]\nmax_players = 2\n", mixins);
        play_a_short_match();
        stop_game();
    }
}

/* Anything that a player or a mode might do, at any moment. A mixin that is not in use refuses. */
static void do_something(uint64_t *seed)
{
    static const char *const levels[] = {"yard", "fort", "park"};
    const uint64_t account = 1 + rig_random(seed, 6);
    const uint64_t deed = rig_random(seed, 40);
    const uint32_t number = (uint32_t)rig_random(seed, 4);
    const orr_souls *souls = game.souls;
    orr_soul soul = 0;
    if (souls->find(souls, account, &soul) != ORR_OK || deed < 6)
        ASSERT_OK(souls->join(souls, ORR_LOCAL_PLAYER(account, "player")));
    else if (deed < 8)
        ASSERT_OK(souls->drop(souls, soul));
    else if (deed < 9)
        ASSERT_OK(souls->leave(souls, soul, ORR_FAREWELL_QUIT));
    else if (deed < 20)
        souls->say(souls, soul, "ready", &(orr_readiness){number > 0}, sizeof(orr_readiness));
    else if (deed < 24)
        souls->say(souls, soul, "prefer_team", &number, sizeof number);
    else if (deed < 29)
        souls->say(souls, soul, "spectate", &(orr_spectating){soul + 1, number == 0},
                   sizeof(orr_spectating));
    else if (deed < 35 && body_of(soul))
        kill_body(soul);
    else if (deed < 38)
        game.spawn->request(game.spawn, soul);
    else if (deed < 39)
        game.teams->balance(game.teams);
    else if (number < 3)
        ASSERT_OK(game.flow->travel(game.flow, ORR_TRAVEL(levels[account % 3], .kind = number)));
}

static void check_invariants(uint32_t used)
{
    orr_soul_list all;
    ASSERT_OK(game.souls->list(game.souls, ORR_EVERYONE, &all));
    uint32_t bodies = 0, watching = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        const orr_soul_info info = info_of(all.souls[i]);
        const orr_spectating seat =
            used >> SPECTATOR & 1 ? seat_of(all.souls[i]) : (orr_spectating){0};
        bodies += info.body != 0;
        watching += seat.is_spectator;
        cr_assert_eq(info.team != 0, used >> TEAMS & 1 && !seat.is_spectator);
        cr_assert(!info.body || !seat.is_spectator);
        cr_assert(!seat.followed || !seat_of(seat.followed).is_spectator);
        cr_assert(!(used >> RESPAWN & 1) || !info.body || wait_of(all.souls[i]) == 0);
        if (info.is_dropped)
            continue;
        const inbox *in = told(all.souls[i]);
        cr_assert(in->spectating.is_spectator == seat.is_spectator &&
                  in->spectating.followed == seat.followed);
        cr_assert(!(used >> LOBBY_MIXIN & 1) || in->lobby.phase == lobby_status().phase);
        for (uint32_t k = 0; k < all.count; k++)
            cr_assert(!team_of(all.souls[k]) ||
                      in->teams[orr_owner_id(all.souls[k])] == team_of(all.souls[k]));
    }
    cr_assert(metric("flow", "constructs") == bodies);
    cr_assert(metric("spectator", "spectators") == watching);
}

Test(mixin_together, every_subset_keeps_its_promises_under_random_play)
{
    for (uint32_t used = 0; used < 1 << MIXIN_COUNT; used++) {
        if (used >> RESPAWN & 1 && !(used >> SPAWN & 1))
            continue;
        orr_mixin mixins[MIXIN_COUNT + 1] = {{0}};
        const char *unused = "";
        for (uint32_t i = 0, count = 0; i < MIXIN_COUNT; i++) {
            if (used >> i & 1)
                mixins[count++] = (orr_mixin)ORR_MIXIN(names[i], NULL);
            else
                unused = scratch_text("%s%s = on\n", unused, names[i]);
        }
        START(scratch_text("%s" BRISK "[spectator]\nmax_players = 4\n", unused), .mixins = mixins);
        uint64_t seed = used;
        for (int frame = 0; frame < 300; frame++) {
            do_something(&seed);
            do_something(&seed);
            frames(1);
            check_invariants(used);
        }
        stop_game();
    }
}

static uint64_t play_and_swap(const char *plugin)
{
    start_wired(BRISK, wired);
    uint64_t seed = 7, hashes = 0;
    for (int frame = 1; frame <= 400; frame++) {
        do_something(&seed);
        if (plugin && frame % 13 == 0)
            ASSERT_OK(RIG_APPLY(game.r, ORR_EDIT(ORR_EDIT_SWAP, .name = plugin)));
        frames(1);
        hashes = hashes * 31 + rig_hash(game.r);
    }
    cr_assert(metric("lobby", "starts") > 1 && metric("respawn", "deaths") > 1);
    cr_assert_eq(rig_totals(game.r).swaps, plugin ? 30 : 0);
    hashes += game.sends;
    stop_game();
    return hashes;
}

Test(mixin_together, swapping_a_mixin_or_flow_in_mid_match_changes_no_hash)
{
    const uint64_t expected = play_and_swap(NULL);
    for (size_t i = 0; i < MIXIN_COUNT; i++)
        cr_assert_eq(play_and_swap(names[i]), expected, "swapping %s", names[i]);
    cr_assert_eq(play_and_swap("flow"), expected);
}

Test(mixin_together, travel_reopens_the_lobby_and_keeps_teams_and_seats_while_the_mode_lasts)
{
    for (orr_travel_kind kind = ORR_SWAP_LEVEL; kind <= ORR_KEEP_SOULS; kind++) {
        start_wired(BRISK "[spectator]\nmax_players = 2\n", wired);
        play_a_short_match();
        const orr_soul ada = soul_of(1), bob = soul_of(2), eye = soul_of(3);
        kill_body(ada);
        travel(ORR_TRAVEL("fort", .kind = kind));
        cr_assert(told(ada)->lobby.phase == ORR_LOBBY_WAITING && told(ada)->lobby.ready == 0);
        cr_assert(wait_of(ada) == 0 && (body_of(eye) != 0) == (kind == ORR_SWAP_LEVEL));

        const orr_soul rival = kind == ORR_KEEP_SOULS ? bob : eye;
        cr_assert(team_of(ada) == 1 && team_of(rival) == 2 && size_of(0) == 1);
        ready(ada, true);
        ready(rival, true);
        frames(2);
        cr_assert(body_of(ada) && body_of(rival) && metric("flow", "constructs") == 2);
        stop_game();
    }
}

static void add_block_hash(void *user, const orr_block_view *view)
{
    uint64_t hash = 0;
    ASSERT_OK(game.r->reflect->hash_block(game.r->reflect, view->block, &hash));
    for (size_t i = 0; i < MIXIN_COUNT; i++)
        *(uint64_t *)user += strcmp(view->plugin, names[i]) == 0 ? hash : 0;
}

static uint64_t hash_of_mixins(void)
{
    uint64_t sum = 0;
    ASSERT_OK(game.r->reflect->blocks(game.r->reflect, add_block_hash, &sum));
    return sum;
}

Test(mixin_together, under_a_mode_that_lists_none_they_do_nothing_and_answer_closed)
{
    start_wired(BRISK "[spectator]\nmax_players = 2\n", wired);
    play_a_short_match();
    travel(ORR_TRAVEL("fort", .mode = "bare"));
    const uint64_t before = hash_of_mixins(), sends = game.sends;
    const orr_soul ada = soul_of(1);
    drop(ada);
    join(1);
    travel(ORR_TRAVEL("yard", .kind = ORR_RESET_WORLD));
    cr_assert(hash_of_mixins() == before && game.sends == sends && team_of(ada) == 0);

    const orr_status answers[] = {
        game.spawn->request(game.spawn, ada),
        game.teams->assign(game.teams, ada, 1),
        game.teams->place(game.teams, ada),
        game.teams->balance(game.teams),
        game.lobby->status(game.lobby, &(orr_lobby_status){0}),
        game.lobby->reopen(game.lobby),
        game.respawn->time_left(game.respawn, ada, &(int64_t){0}),
        game.spectator->get(game.spectator, ada, &(orr_spectating){0}),
        game.spectator->set(game.spectator, ada, (orr_spectating){0}),
    };
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        cr_assert_eq(answers[i], ORR_CLOSED, "answer %zu", i);

    travel(ORR_TRAVEL("yard", .mode = "match"));
    cr_assert(team_of(ada) == 1 && lobby_status().players == 2 && lobby_status().ready == 0);
    stop_game();
}

Test(mixin_together, a_spectator_that_says_it_is_ready_changes_nothing)
{
    start_wired("", wired);
    const orr_soul eye = join(1);
    spectate(eye, true, 0);
    const uint64_t before = hash_of_mixins();
    ready(eye, true);
    cr_assert_eq(hash_of_mixins(), before);
    stop_game();
}

Test(mixin_together, a_mode_that_begins_again_tells_the_teams_and_has_nobody_ready)
{
    START("[lobby]\nmin_players = 3\n", MIXINS(ORR_WITH_TEAMS(), ORR_WITH_LOBBY()));
    const orr_soul ada = join(1), bob = join(2);
    ready(ada, true);
    *told(ada) = (inbox){0};
    travel(ORR_TRAVEL("fort", .kind = ORR_KEEP_SOULS));
    cr_assert(told(ada)->teams[orr_owner_id(bob)] == 2);
    cr_assert(told(ada)->lobby.players == 2 && told(ada)->lobby.ready == 0);
    stop_game();
}

static orr_status meddle(orr_context *orr)
{
    (void)orr;
    const orr_soul ada = soul_of(1);
    const orr_status answers[] = {
        game.spawn->request(game.spawn, ada),
        game.teams->assign(game.teams, ada, 2),
        game.teams->place(game.teams, ada),
        game.teams->balance(game.teams),
        game.lobby->reopen(game.lobby),
        game.spectator->set(game.spectator, ada, (orr_spectating){.is_spectator = true}),
    };
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        cr_assert_eq(answers[i], ORR_WRONG_PHASE, "answer %zu", i);
    cr_assert(lobby_status().players == 1 && wait_of(ada) == 0 && !seat_of(ada).is_spectator);
    return ORR_REFUSED; /* to show that it was here */
}

Test(mixin_together, in_a_read_only_phase_they_answer_but_change_nothing)
{
    static const orr_plugin meddler = {ORR_PLUGIN_HEAD, .name = "meddler",
                                       .on_frame_cleanup = meddle};
    prepare_game("", (orr_rules){MIXINS(WITH_ALL)}, &meddler);
    ASSERT_OK(game.souls->join(game.souls, ORR_LOCAL_PLAYER(1, "Ada")));
    cr_assert_eq(orr_kernel_run(game.r->kernel, 1, ORR_RUN_FAST), ORR_REFUSED);
    stop_game();
}

static const orr_hook *hook_of(const char *key)
{
    const orr_hook *hook = NULL;
    ASSERT_OK(game.r->orr->hook(game.r->orr, key, &hook));
    return hook;
}

Test(mixin_together, those_that_are_loaded_but_not_listed_are_not_called)
{
    START("teams = on\nlobby = on\nrespawn = on\n", MIXINS(ORR_WITH_SPAWN(), ORR_WITH_SPECTATOR()),
          .on_joined = ask_for_body);
    const orr_soul ada = join(1);
    kill_body(ada);
    frames(50);
    cr_assert(!body_of(ada) && team_of(ada) == 0 && game.sends == 1);
    cr_assert(hook_of(ORR_HOOK_SPAWNING)->fires == 1 && hook_of(ORR_HOOK_SPAWNING)->calls == 1);
    cr_assert(hook_of(ORR_HOOK_SPECTATOR_CHANGED)->fires == 1 &&
              hook_of(ORR_HOOK_SPECTATOR_CHANGED)->calls == 0);
    stop_game();
}

Test(mixin_together, a_thousand_souls_cause_a_few_messages_each)
{
    start_wired(BRISK, wired);
    join_many(1, 1000);
    cr_assert(size_of(1) == 500 && size_of(2) == 500 && told(soul_of(1))->teams[1000] == 2);
    for (uint64_t account = 1; account <= 1000; account++)
        SAY(soul_of(account), "ready", orr_readiness, true);
    frames(3);
    for (uint64_t account = 1; account <= 1000; account++)
        kill_body(soul_of(account));
    frames(5);
    cr_assert(metric("spawn", "spawned") == 2000 && game.sends < 5000);
    cr_assert(told(soul_of(1))->count[LOBBY] < 5);
    stop_game();
}

/* A user's own mixin: each player has one veto, and the mode says what that does. */
typedef struct veto_options {
    uint32_t size;
    orr_status (*on_veto)(orr_context *orr, const orr_soul *soul);
} veto_options;

typedef struct veto {
    orr_soul by;
} veto;

ORR_TYPE(veto_type, veto, ORR_FIELD(veto, by, ORR_HANDLE));

typedef struct veto_self {
    const orr_flow *flow;
    const orr_souls *souls;
} veto_self;

static orr_status hear_veto(orr_context *orr, orr_soul soul, const void *payload)
{
    (void)payload;
    const veto_self *self = orr->self;
    veto_options options;
    veto *record = NULL;
    ORR_TRY(self->flow->options(self->flow, "veto", &options, sizeof options));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (record->by)
        return orr->fail(orr, ORR_REFUSED, "it has had its veto");
    record->by = soul;
    ORR_TRY(self->souls->send(self->souls, ORR_EVERYONE, "vetoed", &(veto){soul}, sizeof(veto)));
    return ORR_ASK(self->flow, options.on_veto, &soul);
}

ORR_RULES(veto_rules, .name = "veto",
          .messages = ORR_TABLE(orr_message_info,
                                ORR_MESSAGE("veto", 200, NULL, .receive = hear_veto),
                                ORR_MESSAGE("vetoed", 201, &veto_type)));

static orr_status attach_veto(orr_context *orr)
{
    const veto_self *self = orr->self;
    ORR_TRY(self->souls->declare_record(self->souls, &veto_type));
    return self->flow->add_mixin(self->flow, &veto_rules);
}

static const orr_plugin veto_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "veto",
    .self_bytes = sizeof(veto_self),
    .needs = ORR_TABLE(orr_need, ORR_NEED(veto_self, flow, ORR_FLOW_ID),
                       ORR_NEED(veto_self, souls, ORR_SOULS_ID)),
    .attach = attach_veto,
};

static orr_status start_over(orr_context *orr, const orr_soul *soul)
{
    (void)orr;
    (void)soul;
    return game.lobby->reopen(game.lobby);
}

Test(mixin_together, a_users_own_mixin_has_messages_a_record_and_an_override)
{
    const veto_options options = {sizeof options, start_over};
    start_game("", (orr_rules){MIXINS(WITH_ALL, ORR_MIXIN("veto", &options))}, &veto_plugin);
    const orr_soul ada = join(1), bob = join(2);
    for (int round = 0; round < 2; round++) {
        ready(ada, true);
        ready(bob, true);
        ASSERT_OK(game.souls->say(game.souls, ada, "veto", NULL, 0));
        frames(1);
        cr_assert_eq(lobby_status().phase, round ? ORR_LOBBY_COUNTING : ORR_LOBBY_WAITING);
    }
    cr_assert(game.users_messages == 2 && metric("flow", "bad_messages") == 1);
    stop_game();
}
