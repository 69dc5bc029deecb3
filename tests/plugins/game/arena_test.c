/* The arena, on conf/arena.ini and on a small level of its own. */
#include "command.h"
#include "luggage.h"
#include "rig.h"

#include "plugins/game/arena/protocol.h"

#include <orrery/api/lobby.h>
#include <orrery/api/physics.h>
#include <orrery/api/spawn.h>
#include <orrery/api/spectator.h>
#include <orrery/api/teams.h>

#include <unistd.h>

#define CONFIG SOURCE_DIR "/conf/arena.ini"

static rig *start_arena(void)
{
    rig *r = rig_create(NULL);
    ASSERT_OK(orr_kernel_read_config(r->kernel, CONFIG));
    ASSERT_OK(orr_kernel_start(r->kernel));
    return r;
}

static orr_flow_status flow_of(rig *r)
{
    const orr_flow *flow = RIG_LOOKUP(r, orr_flow, ORR_FLOW_ID);
    orr_flow_status status = {.size = sizeof status};
    ASSERT_OK(flow->status(flow, &status));
    return status;
}

static orr_construct_list constructs_of(rig *r, const char *type)
{
    const orr_constructs *constructs = RIG_LOOKUP(r, orr_constructs, ORR_CONSTRUCTS_ID);
    orr_construct_list list;
    ASSERT_OK(constructs->list(constructs, type, &list));
    return list;
}

static void *field_of(rig *r, orr_construct construct, const char *name, orr_kind kind)
{
    const orr_constructs *constructs = RIG_LOOKUP(r, orr_constructs, ORR_CONSTRUCTS_ID);
    void *value = NULL;
    ASSERT_OK(constructs->field(constructs, construct, name, kind, &value));
    return value;
}

Test(arena, the_command_plays_many_matches_to_the_same_hash)
{
    static const char *const of_both_teams[] = {"red_wins",   "blue_wins",    "red_kills",
                                                "blue_kills", "red_pick_ups", "blue_pick_ups"};
    const char *config = CONFIG;
    json_t *first = command_json(ORRERY("run", config, "--fast", "--frames=8000", "--json"));
    json_t *again = command_json(ORRERY("run", config, "--fast", "--frames=8000", "--json"));
    cr_assert(json_equal(json_at(first, "hash"), json_at(again, "hash")));
    cr_assert(json_integer_value(json_at(first, "plugins.arena.matches")) >= 5);
    for (size_t i = 0; i < sizeof of_both_teams / sizeof *of_both_teams; i++)
        cr_assert(json_integer_value(
                      json_at(first, scratch_text("plugins.arena.%s", of_both_teams[i]))) > 0,
                  "%s", of_both_teams[i]);
    cr_assert(
        json_equal(json_at(first, "plugins.arena.dust"), json_at(first, "plugins.dust.supply")));
    cr_assert(json_integer_value(json_at(first, "plugins.flow.refused")) == 0);
    json_decref(first);
    json_decref(again);
}

Test(arena, a_match_ends_by_score_and_the_next_is_on_the_other_level)
{
    rig *r = start_arena();
    rig_frames(r, 1);
    cr_assert_str_eq(flow_of(r).states[0], "menu");
    cr_assert(!flow_of(r).has_world);
    while (rig_metric(r, "arena", "matches") == 0)
        rig_frames(r, 1);
    cr_assert_str_eq(flow_of(r).level, "courtyard");
    const bool is_red = rig_metric(r, "arena", "red_wins") == 1;
    cr_assert(rig_metric(r, "arena", is_red ? "red_kills" : "blue_kills") >= 15);
    cr_assert(rig_metric(r, "arena", is_red ? "blue_kills" : "red_kills") <
              rig_metric(r, "arena", is_red ? "red_kills" : "blue_kills"));
    cr_assert(rig_metric(r, "road", "trails") > 0);
    const orr_construct door = constructs_of(r, "door").constructs[0];
    const orr_construct statistics = constructs_of(r, "statistics").constructs[0];
    const double dust = rig_metric(r, "dust", "supply");

    rig_frames(r, 3 * 30 + 15);
    cr_assert_str_eq(flow_of(r).level, "foundry");
    cr_assert(constructs_of(r, "body").count == 0);
    cr_assert(constructs_of(r, "door").constructs[0] != door);
    cr_assert(constructs_of(r, "statistics").constructs[0] == statistics);
    cr_assert(
        *(int32_t *)field_of(r, constructs_of(r, "turret").constructs[0], "damage", ORR_I32) == 25);
    cr_assert(dust > 0 && rig_metric(r, "dust", "supply") == dust &&
              rig_metric(r, "dust", "treasury") == 0);
    rig_stop(r);
}

Test(arena, swapping_any_plugin_in_mid_match_changes_nothing)
{
    static const char *const names[] = {"arena",   "flow",    "spawn",     "teams",
                                        "lobby",   "respawn", "spectator", "adaptive",
                                        "physics", "level",   "inventory"};
    rig *swapped = start_arena();
    rig *steady = start_arena();
    for (size_t i = 0; i < 3 * sizeof names / sizeof *names; i++) {
        const char *name = names[i % (sizeof names / sizeof *names)];
        ASSERT_OK(RIG_APPLY(swapped, ORR_EDIT(ORR_EDIT_SWAP, .name = name)));
        cr_assert(rig_hash(swapped) == rig_hash(steady), "at the swap of %s", name);
        rig_frames(swapped, 47);
        rig_frames(steady, 47);
        cr_assert(rig_hash(swapped) == rig_hash(steady), "after the swap of %s", name);
    }
    cr_assert(rig_metric(swapped, "flow", "travels") == 1 &&
              constructs_of(swapped, "body").count > 0);
    rig_stop(swapped);
    rig_stop(steady);
}

/* A corridor, with a door in the middle and a turret in a side room at the blue end. */

typedef struct duel {
    rig *rig;
    const orr_souls *souls;
    orr_soul red;
    orr_soul blue;
} duel;

static orr_soul join(const duel *d, uint64_t account)
{
    orr_soul soul = 0;
    ASSERT_OK(d->souls->join(d->souls, ORR_LOCAL_PLAYER(account, NULL)));
    rig_frames(d->rig, 3);
    ASSERT_OK(d->souls->find(d->souls, account, &soul));
    return soul;
}

static orr_construct body_of(const duel *d, orr_soul soul)
{
    orr_soul_info info = {.size = sizeof info};
    ASSERT_OK(d->souls->get(d->souls, soul, &info));
    return info.body;
}

static int32_t health_of(const duel *d, orr_soul soul)
{
    return *(int32_t *)field_of(d->rig, body_of(d, soul), "health", ORR_I32);
}

static orr_point place_of(const duel *d, orr_soul soul)
{
    const orr_constructs *constructs = RIG_LOOKUP(d->rig, orr_constructs, ORR_CONSTRUCTS_ID);
    const orr_physics *physics = RIG_LOOKUP(d->rig, orr_physics, ORR_PHYSICS_ID);
    orr_construct_info it = {.size = sizeof it};
    orr_circle circle = {.size = sizeof circle};
    ASSERT_OK(constructs->get(constructs, body_of(d, soul), &it));
    ASSERT_OK(physics->get(physics, it.view, &circle));
    return circle.at;
}

static void hold(const duel *d, orr_soul soul, arena_input input, uint64_t frames)
{
    ASSERT_OK(d->souls->set_input(d->souls, soul, &input, sizeof input));
    rig_frames(d->rig, frames);
    ASSERT_OK(d->souls->set_input(d->souls, soul, &(arena_input){0}, sizeof input));
}

static duel start_duel(void)
{
    scratch_write_map(
        "hall.map",
        "@@@@@@@@@\n@.......@\n@@@@@@@.@\n@@@@@@@.@\n@@@@@@@.@\n@@@@@@@.@\n@@@@@@@@@\n");
    const char *level = "[level]\nmap = hall.map\n[spawn.red]\nat = 1, 1\nteam = "
                        "1\n[spawn.blue]\nat = 7, 1\nteam = 2\n"
                        "[construct.gate]\ntype = door\nat = 4, 1\n[construct.gun]\ntype = "
                        "turret\nat = 7, 5\nreach = 2\n";
    scratch_write("a.ini", level);
    scratch_write("b.ini", level);
    scratch_write("c.ini", level);
    duel d = {
        .rig = rig_start(
            "[plugins]\narena = on\n[flow]\nstate = menu\nlevel = a\nload_frames = 0\ngrace = 1s\n"
            "[level]\nfile.a = a.ini\nfile.b = b.ini\nfile.c = c.ini\n"
            "[arena]\nwinning_score = 2\nintermission = 200ms\n[lobby]\ncountdown = 200ms\n",
            NULL)};
    d.souls = RIG_LOOKUP(d.rig, orr_souls, ORR_SOULS_ID);
    d.red = join(&d, 1);
    d.blue = join(&d, 2);
    cr_assert(!body_of(&d, d.red));
    ASSERT_OK(d.souls->say(d.souls, d.red, "ready", &(orr_readiness){true}, sizeof(orr_readiness)));
    ASSERT_OK(
        d.souls->say(d.souls, d.blue, "ready", &(orr_readiness){true}, sizeof(orr_readiness)));
    rig_frames(d.rig, 5);
    cr_assert(body_of(&d, d.red) && body_of(&d, d.blue));
    return d;
}

static const arena_input fire_east = {.aim = {127, 0}, .is_firing = true};

Test(arena, a_body_moves_as_a_client_would_predict_and_no_faster_on_a_diagonal)
{
    const duel d = start_duel();
    const arena_input east = {.move = {50, 0}};
    const orr_fixed step =
        orr_physics_distance(arena_velocity(&east, 5 * ORR_FIXED_ONE).x, 100 * ORR_MILLISECOND);
    const orr_point before = place_of(&d, d.red);
    hold(&d, d.red, east, 3);
    cr_assert(step > 0 && place_of(&d, d.red).x == before.x + 3 * step);
    for (int x = INT8_MIN; x <= INT8_MAX; x++) {
        for (int y = INT8_MIN; y <= INT8_MAX; y += 5) {
            const orr_point v =
                arena_velocity(&(arena_input){.move = {(int8_t)x, (int8_t)y}}, ORR_FIXED_ONE);
            cr_assert(arena_length(v.x, v.y) <= ORR_FIXED_ONE, "%d, %d", x, y);
        }
    }
    rig_stop(d.rig);
}

Test(arena, a_door_stops_shots_until_somebody_comes_near_and_a_turret_shoots_who_does)
{
    const duel d = start_duel();
    hold(&d, d.red, fire_east, 5);
    cr_assert(rig_metric(d.rig, "arena", "shots") == 2 && health_of(&d, d.blue) == 100);
    hold(&d, d.red, (arena_input){.move = {127, 0}}, 4);
    hold(&d, d.red, fire_east, 1);
    cr_assert(health_of(&d, d.blue) == 80);
    hold(&d, d.blue, (arena_input){.move = {0, 127}}, 6);
    cr_assert(health_of(&d, d.blue) == 70);
    rig_stop(d.rig);
}

Test(arena, the_dead_respawn_and_a_level_that_has_gone_is_passed_over)
{
    const duel d = start_duel();
    cr_assert(unlink(scratch_path("b.ini")) == 0);
    hold(&d, d.red, (arena_input){.move = {127, 0}}, 4);
    hold(&d, d.red, fire_east, 18);
    cr_assert(!body_of(&d, d.blue) && rig_metric(d.rig, "arena", "red_kills") == 1);
    rig_frames(d.rig, 20);
    cr_assert(health_of(&d, d.blue) == 100);
    hold(&d, d.red, fire_east, 18);
    cr_assert(rig_metric(d.rig, "arena", "red_wins") == 1 &&
              rig_metric(d.rig, "dust", "supply") == 120);
    rig_frames(d.rig, 10);
    ASSERT_CONTAINS(d.rig->log, "b.ini");
    cr_assert_str_eq(flow_of(d.rig).level, "c");
    rig_stop(d.rig);
}

Test(arena, players_join_late_watch_drop_and_return_and_the_last_to_leave_ends_the_world)
{
    const duel d = start_duel();
    const orr_soul late = join(&d, 3);
    cr_assert(body_of(&d, late));
    for (int watches = 1; watches >= 0; watches--) {
        const orr_spectating wish = {.is_spectator = watches};
        ASSERT_OK(d.souls->say(d.souls, late, "spectate", &wish, sizeof wish));
        rig_frames(d.rig, 30);
        cr_assert((body_of(&d, late) == 0) == watches);
    }
    ASSERT_OK(d.souls->say(d.souls, late, "outfit", &(arena_outfit){ARENA_COLOURS},
                           sizeof(arena_outfit)));
    ASSERT_OK(d.souls->drop(d.souls, d.red));
    rig_frames(d.rig, 2);
    cr_assert(rig_metric(d.rig, "flow", "bad_messages") == 1);
    cr_assert(!body_of(&d, d.red) && constructs_of(d.rig, "body").count == 2);
    cr_assert(join(&d, 1) == d.red && body_of(&d, d.red));

    ASSERT_OK(d.souls->leave(d.souls, d.red, ORR_FAREWELL_QUIT));
    ASSERT_OK(d.souls->leave(d.souls, late, ORR_FAREWELL_KICKED));
    ASSERT_OK(d.souls->drop(d.souls, d.blue));
    rig_frames(d.rig, 15);
    cr_assert_str_eq(flow_of(d.rig).states[0], "menu");
    cr_assert(!flow_of(d.rig).has_world);
    rig_stop(d.rig);
}

Test(arena, the_levels_follow_in_the_order_of_their_names_from_whichever_is_first)
{
    static const char *const cases[][2] = {
        {"level = a", "abca"}, {"level = b", "bcab"}, {"level = c", "cabc"}, {"", "abca"}};
    scratch_write_map("pit.map", "....\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rig *r =
            rig_start(scratch_text("[plugins]\narena = on\n[flow]\nstate = menu\n%s\n"
                                   "[level]\nmap = pit.map\nfile.c = pit.map\nfile.a = pit.map\n"
                                   "file.b = pit.map\n[arena]\nbots = 3\nwinning_score = 1\n",
                                   cases[i][0]),
                      NULL);
        const int unnamed = !*cases[i][0];
        for (int turn = 0; turn < 4; turn++) {
            while (!flow_of(r).level || rig_metric(r, "flow", "travels") < turn + unnamed)
                rig_frames(r, 1);
            cr_assert(*flow_of(r).level == cases[i][1][turn], "%s: %d", cases[i][1], turn);
        }
        rig_stop(r);
    }
}

Test(arena, no_value_that_a_prefab_accepts_fails_a_frame_or_heals)
{
    static const char *const prefabs[] = {"body = body, speed = 32767",
                                          "body = body, speed = -32767",
                                          "body = body, reach = 32767",
                                          "body = body, reach = -32767",
                                          "body = body, damage = 2147483647",
                                          "body = body, damage = -2147483648",
                                          "body = body, item_damage = 2147483647",
                                          "body = body, item_damage = -2147483648",
                                          "door = door, reach = 32767",
                                          "door = door, reach = -1",
                                          "turret = turret, reach = 32767",
                                          "turret = turret, reach = -1",
                                          "turret = turret, damage = -2147483648"};
    scratch_write_map("pit.map", "........\n........\n");
    scratch_write("pit.ini", "[level]\nmap = pit.map\n[construct.a]\ntype = door\nat = 3, 0\n"
                             "[construct.b]\ntype = turret\nat = 4, 0\n");
    for (size_t i = 0; i < sizeof prefabs / sizeof *prefabs; i++) {
        rig *r = rig_start(scratch_text("[plugins]\narena = on\n[flow]\nstate = menu\nprefab.%s\n"
                                        "[level]\nmap = pit.ini\n[arena]\nbots = 4\n"
                                        "[inventory]\nitem.charge = 16\n",
                                        prefabs[i]),
                           NULL);
        for (int frame = 0; frame < 150; frame++) {
            rig_frames(r, 1);
            const orr_construct_list bodies = constructs_of(r, "body");
            for (uint32_t b = 0; b < bodies.count; b++)
                cr_assert(*(int32_t *)field_of(r, bodies.constructs[b], "health", ORR_I32) <= 100,
                          "%s", prefabs[i]);
        }
        cr_assert(rig_metric(r, "arena", "shots") > 0, "%s", prefabs[i]);
        rig_stop(r);
    }
}

/* Another game's mode, whose input is shorter than the arena's, and whose Bodies have no state. */

typedef struct guest_self {
    const orr_flow *flow;
    const orr_constructs *constructs;
    const orr_physics *physics;
    const orr_spawn *spawn;
} guest_self;

typedef struct nudge {
    int8_t east;
} nudge;

ORR_TYPE(nudge_type, nudge, ORR_FIELD(nudge, east, ORR_I8));

static orr_status give_view(orr_context *orr, const orr_construct_info *it)
{
    const guest_self *self = orr->self;
    orr_entity view = 0;
    ORR_TRY(self->physics->create(
        self->physics,
        ORR_CIRCLE(.at = it->origin, .radius = ORR_FIXED_ONE / 4, .layers = UINT32_MAX - 1),
        &view));
    return self->constructs->add_view(self->constructs, it->handle, view);
}

static orr_status spawn_guest(orr_context *orr, orr_soul soul)
{
    const guest_self *self = orr->self;
    return self->spawn->request(self->spawn, soul);
}

static orr_status attach_guest(orr_context *orr)
{
    const guest_self *self = orr->self;
    static const orr_mixin mixins[] = {ORR_MIXIN("spawn", NULL), {0}};
    ORR_CONSTRUCT(pawn, .name = "pawn", .lifetime = ORR_SCOPE_WORLD, .on_create = give_view);
    ORR_RULES(stroll, .name = "stroll", .mixins = mixins, .input = &nudge_type,
              .on_joined = spawn_guest);
    ORR_TRY(self->constructs->add_type(self->constructs, &pawn));
    return self->flow->add_mode(self->flow, &stroll);
}

static const orr_plugin guest = {
    ORR_PLUGIN_HEAD, .name = "guest", .self_bytes = sizeof(guest_self), .attach = attach_guest,
    .needs = ORR_TABLE(orr_need, ORR_NEED(guest_self, flow, ORR_FLOW_ID),
                       ORR_NEED(guest_self, constructs, ORR_CONSTRUCTS_ID),
                       ORR_NEED(guest_self, physics, ORR_PHYSICS_ID),
                       ORR_NEED(guest_self, spawn, ORR_SPAWN_ID))};

Test(arena, its_turrets_and_bodies_are_still_under_another_mode)
{
    static const char *const types[] = {"pawn", "body"};
    scratch_write_map("pit.map", "........\n");
    scratch_write("pit.ini", "[level]\nmap = pit.map\n[spawn.a]\nat = 1, 0\n"
                             "[construct.b]\ntype = turret\nat = 4, 0\n");
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        duel d = {.rig = rig_start(
                      scratch_text("[plugins]\narena = on\n[flow]\nstate = menu\nload_frames = 0\n"
                                   "prefab.body = %s\n[level]\nmap = pit.ini\n",
                                   types[i]),
                      PLUGINS(&guest))};
        const orr_flow *flow = RIG_LOOKUP(d.rig, orr_flow, ORR_FLOW_ID);
        d.souls = RIG_LOOKUP(d.rig, orr_souls, ORR_SOULS_ID);
        const orr_soul soul = join(&d, 1);
        ASSERT_OK(flow->transition(flow, ORR_TO("match", .mode = "stroll")));
        rig_frames(d.rig, 3);
        const orr_point before = place_of(&d, soul);
        ASSERT_OK(d.souls->set_input(d.souls, soul, &(nudge){127}, sizeof(nudge)));
        rig_frames(d.rig, 20);
        cr_assert(place_of(&d, soul).x == before.x && rig_metric(d.rig, "arena", "shots") == 0);
        rig_stop(d.rig);
    }
}

static void act_at_random(const orr_souls *souls, uint64_t *seed)
{
    const uint64_t account = 1 + rig_random(seed, 6);
    const bool flag = rig_random(seed, 2);
    const uint32_t number = (uint32_t)rig_random(seed, 5) - 1;
    orr_soul soul = 0;
    arena_input input = {.is_firing = flag};
    for (int axis = 0; axis < 2; axis++) {
        input.move[axis] = (int8_t)((int)rig_random(seed, 256) - 128);
        input.aim[axis] = (int8_t)(((int)rig_random(seed, 3) - 1) * 127 - flag);
    }
    const uint64_t choice = rig_random(seed, 40);
    if (choice < 4 || souls->find(souls, account, &soul) != ORR_OK)
        souls->join(souls, ORR_LOCAL_PLAYER(account, NULL));
    else if (choice == 4)
        souls->drop(souls, soul);
    else if (choice == 5)
        souls->leave(souls, soul, ORR_FAREWELL_QUIT);
    else if (choice < 8)
        souls->say(souls, soul, "spectate", &(orr_spectating){soul + number, flag},
                   sizeof(orr_spectating));
    else if (choice < 11)
        souls->say(souls, soul, "prefer_team", &(orr_team_wish){number}, sizeof(orr_team_wish));
    else if (choice < 13)
        souls->say(souls, soul, "outfit", &(arena_outfit){number}, sizeof(arena_outfit));
    else if (choice < 20)
        souls->say(souls, soul, "ready", &(orr_readiness){number != 0}, sizeof(orr_readiness));
    else
        souls->set_input(souls, soul, &input, sizeof input);
}

Test(arena, nothing_that_players_do_fails_a_frame_or_loses_dust)
{
    scratch_write_map("pit.map", ".....\n..@..\n.....\n");
    scratch_write("pit.ini", "[level]\nmap = pit.map\n[construct.a]\ntype = door\nat = 2, 0\n"
                             "[construct.b]\ntype = turret\nat = 2, 2\n");
    for (uint64_t run = 1; run <= 4; run++) {
        uint64_t seed = run;
        rig *r = rig_start("[plugins]\narena = on\n[flow]\nstate = menu\ngrace = 1s\n"
                           "[level]\nmap = pit.ini\n[arena]\nbots = 2\nwinning_score = 2\n"
                           "intermission = 500ms\n[lobby]\ncountdown = 200ms\npatience = 1s\n"
                           "[respawn]\ndelay = 300ms\n[inventory]\nitem.charge = 5\n",
                           NULL);
        const orr_souls *souls = RIG_LOOKUP(r, orr_souls, ORR_SOULS_ID);
        for (int frame = 0; frame < 3000; frame++) {
            for (uint64_t acts = rig_random(&seed, 5); acts > 0; acts--)
                act_at_random(souls, &seed);
            rig_frames(r, 1);
        }
        cr_assert(rig_metric(r, "arena", "matches") >= 5);
        cr_assert(rig_metric(r, "arena", "dust") == rig_metric(r, "dust", "supply"));
        rig_stop(r);
    }
}

static void load_with(const duel *d, orr_soul soul, const arena_loadout *loadout)
{
    ASSERT_OK(
        d->souls->level_ready(d->souls, soul, flow_of(d->rig).stage, loadout, sizeof *loadout));
    ASSERT_OK(d->souls->enter(d->souls, soul, flow_of(d->rig).stage));
    rig_frames(d->rig, 1);
}

Test(arena, a_loadout_is_a_colour_and_one_that_there_is_not_has_the_player_kicked)
{
    const duel d = start_duel();
    orr_soul remote = 0;
    ASSERT_OK(d.souls->join(d.souls, &(orr_player){sizeof(orr_player), 3, .loads_levels = true}));
    rig_frames(d.rig, 1);
    ASSERT_OK(d.souls->find(d.souls, 3, &remote));
    load_with(&d, remote, &(arena_loadout){5});
    load_with(&d, remote, NULL);
    cr_assert(body_of(&d, remote));
    load_with(&d, remote, &(arena_loadout){ARENA_COLOURS + 1});
    cr_assert_eq(d.souls->find(d.souls, 3, &remote), ORR_NOT_FOUND);
    rig_stop(d.rig);
}

Test(arena, after_a_match_those_who_load_levels_are_offered_to_the_next_server)
{
    rig *r = rig_create(PLUGINS(&porter_plugin));
    ASSERT_OK(orr_kernel_read_config(r->kernel, CONFIG));
    ASSERT_OK(orr_kernel_set(r->kernel, "arena.next_server=east"));
    ASSERT_OK(orr_kernel_start(r->kernel));
    const orr_souls *souls = RIG_LOOKUP(r, orr_souls, ORR_SOULS_ID);
    ASSERT_OK(souls->join(souls, &(orr_player){sizeof(orr_player), 1, .loads_levels = true}));
    while (rig_metric(r, "arena", "matches") == 0)
        rig_frames(r, 1);
    rig_frames(r, 1);
    cr_assert_str_eq(porter.offers, "9>east ");
    rig_stop(r);
}
