/* Playing the arena over good and bad networks, and while the code is swapped. */
#include "match_relay.h"
#include "match_rig.h"
#include "shell.h"

#include <orrery/api/physics.h>

#include <math.h>

MATCH_SUITE(match_play);

static orr_replica_info entity_of(const player *p, uint64_t key)
{
    orr_replica_info info = {.size = sizeof info};
    orr_client_get_replica(p->client, orr_client_find(p->client, ORR_REPLICA_ENTITY, key), &info);
    return info;
}

/* Every player has that entity where `orrery ctl` says that it is, to 1/64 of a cell. */
static bool all_see_entity(host h, uint64_t key)
{
    const outcome got = ASK(h, "get", scratch_text("world.entity[%#" PRIx64 "].position", key));
    const char *text = got.out;
    for (int axis = 0; axis < 2; axis++) {
        if (!(text = strchr(text, '=')))
            return false;
        const double at = strtod(++text, NULL);
        for (const player *p = players; p < players + player_count; p++) {
            const orr_point seen = entity_of(p, key).at;
            if (fabs((double)(axis ? seen.y : seen.x) / ORR_FIXED_ONE - at) > 1.0 / 64)
                return false;
        }
    }
    return true;
}

static bool all_see_the_world(host h)
{
    const int64_t placed = number_at(h, "replication.metrics.placed");
    const int64_t souls = number_at(h, "flow.souls");
    for (const player *p = players; p < players + player_count; p++)
        if (!has_body(p) || count_of(p, "flow.roster") != souls ||
            count_of(p, "collider") != placed)
            return false;
    orr_replica seen[16] = {0};
    cr_assert_leq(orr_client_list(players->client, "collider", seen, 16), 16);
    for (int i = 0; i < placed; i++) {
        orr_replica_info info = {.size = sizeof info};
        if (!orr_client_get_replica(players->client, seen[i], &info) ||
            !all_see_entity(h, info.key))
            return false;
    }
    return true;
}

static bool is_on_level(const player *p, const char *name)
{
    orr_client_level level = {.size = sizeof level};
    orr_client_get_level(p->client, &level);
    return is_playing(p) && strcmp(level.name, name) == 0;
}

Test(match_play, matches_go_from_level_to_level_over_udp_websocket_and_a_bad_network_at_once)
{
    static relay bad = {
        .seed = 6, .delay_ms = 100, .jitter_ms = 40, .loss_percent = 10, .duplicate_percent = 5};
    const host h =
        host_start("arena.winning_score=1 lobby.min_players=12 level.file.foundry=pit.ini");
    const char *const ways[] = {h.udp, h.websocket, relay_start(&bad, h.udp)};
    server crowds[3];
    for (int i = 0; i < 3; i++) {
        crowds[i] = bots_start(ways[i], 3, scratch_text("--seed %d", i));
        steer(JOIN(ways[i]), (int8_t)(20 - 15 * i), 13);
    }
    for (uint32_t match = 1; match <= 2; match++)
        for (const player *p = players; p < players + 3; p++)
            UNTIL(p->results >= match && is_on_level(p, match == 1 ? "foundry" : "courtyard"));
    said(ASK(h, "set", "arena.winning_score", "1000"));
    said(ASK(h, "set", "lobby.min_players", "3"));
    UNTIL(number_at(h, "lobby.state.starts") >= 3 && number_at(h, "net.playing") == 12);
    cr_assert(number_at(h, "net.joins") == 12 && !number_at(h, "net.drops"));
    for (int i = 0; i < 3; i++) {
        json_t *bots = bots_stop(crowds[i]);
        assert_untroubled(bots);
        cr_assert(figure(bots, "matches") >= 2 && figure(bots, "travels") >= 6);
        cr_assert(figure(bots, "digests") > 0);
        json_decref(bots);
        steer(&players[i], 0, 0);
    }

    UNTIL(all_see_the_world(h));
    assert_true_copies();
    json_t *report = host_stop(h);
    cr_assert(!figure(report, "plugins.enet.forged") && !figure(report, "plugins.enet.malformed"));
    cr_assert(figure(report, "plugins.arena.red_kills") +
              figure(report, "plugins.arena.blue_kills"));
    json_decref(report);
    relay_stop(&bad);
    cr_assert(bad.lost && bad.duplicated && bad.reordered);
}

static void step(void *user, void *state, const void *input, int64_t delta_ns)
{
    (void)user;
    orr_point *at = state;
    const orr_point velocity = arena_velocity(input, 5 * ORR_FIXED_ONE);
    at->x += orr_physics_distance(velocity.x, delta_ns);
    at->y += orr_physics_distance(velocity.y, delta_ns);
}

static orr_point predicted(const player *p)
{
    return *(const orr_point *)orr_client_predicted(p->client, NULL);
}

/* Walks a small loop, and stands until the server has caught up. Counts the turns that showed in
 * the very next frame, by just one step. */
static int walk_a_loop(player *p)
{
    static const int8_t legs[][2] = {{127, 0}, {-50, 90}, {-127, 0}, {50, -90}, {0, 0}};
    int prompt = 0;
    for (size_t i = 0; i < sizeof legs / sizeof *legs; i++) {
        const uint64_t frame = p->status.frame;
        orr_point expected = predicted(p);
        step(NULL, &expected, &(arena_input){.move = {legs[i][0], legs[i][1]}},
             p->status.interval_ns);
        steer(p, legs[i][0], legs[i][1]);
        UNTIL(p->status.frame > frame);
        prompt += p->status.snapshot_frame < frame && predicted(p).x == expected.x &&
                  predicted(p).y == expected.y;
        UNTIL(p->status.frame > frame + 6);
    }
    const uint64_t stood = p->status.frame;
    UNTIL(p->status.snapshot_frame > stood);
    return prompt;
}

Test(match_play, ctrl_c_lets_a_bot_that_is_on_its_way_arrive)
{
    static relay slow = {.delay_ms = 40};
    const host h = host_start("");
    const server bots = bots_start(relay_start(&slow, h.udp), 1, "");
    UNTIL(number_at(h, "net.joins"));
    const int64_t bytes = number_at(h, "net.bytes_in");
    UNTIL(number_at(h, "net.bytes_in") > bytes); /* it has had its welcome, and pings */
    json_t *report = bots_stop(bots);
    assert_untroubled(report);
    json_decref(report);
    json_decref(host_stop(h));
    relay_stop(&slow);
}

Test(match_play, with_delay_alone_input_shows_in_the_next_frame_and_needs_no_correction)
{
    static relay slow = {.delay_ms = 100};
    char map[65 * 64 + 1] = "";
    for (size_t i = 0; i + 1 < sizeof map; i++)
        map[i] = i % 65 == 64 ? '\n' : '.';
    scratch_write_map("plain.map", map);
    scratch_write("plain.ini", "[level]\nmap = plain.map\n[spawn.middle]\nat = 32, 32\n");
    const host h = host_start("lobby.min_players=1 level.file.courtyard=plain.ini");
    player *p = JOIN(relay_start(&slow, h.udp));
    orr_client_predict(p->client, &(orr_client_predictor){sizeof(orr_client_predictor),
                                                          sizeof(orr_point), .step = step});
    UNTIL(has_body(p));
    cr_assert_geq(p->statistics.round_trip_ns, 190 * ORR_MILLISECOND);

    /* A machine that stalls adds jitter, which spoils that loop. A fault would spoil them all. */
    for (int loops = 1;; loops++) {
        const uint64_t corrections = p->statistics.corrections;
        const int prompt = walk_a_loop(p);
        if (prompt == 5 && p->statistics.corrections == corrections)
            break;
        cr_assert(loops < 40, "%d of 5 turns showed at once, with %" PRIu64 " corrections", prompt,
                  p->statistics.corrections - corrections);
    }
    const orr_replica_info body = entity_of(p, p->status.body_entity);
    cr_assert(body.at.x == predicted(p).x && body.at.y == predicted(p).y);
    cr_assert(all_see_entity(h, p->status.body_entity));
    json_decref(host_stop(h));
    relay_stop(&slow);
}

/* Builds a bundled plugin as `output`, with one of its files edited by sed and given `flags`. That
 * file has no sanitizer. */
static void rebuild(const char *folder, const char *file, const char *edit, const char *flags,
                    const char *output)
{
    shell_output(scratch_text(
        "sed '%s' \"$CHECKOUT/plugins/%s/%s.c\" >edited.c\n"
        "cc -c -fPIC -fvisibility=hidden -D_GNU_SOURCE %s -I\"$CHECKOUT/abi\" "
        "-iquote \"$CHECKOUT/plugins/common\" -iquote \"$CHECKOUT/plugins/%s\" edited.c\n"
        "for source in \"$CHECKOUT\"/plugins/%s/*.c; do name=$(basename \"$source\" .c)\n"
        "  [ $name = %s ] || set -- \"$@\" \"$BUILT/objects/plugins/%s/$name.o\"; done\n"
        "$CC -shared edited.o \"$@\" -lm -o %s",
        edit, folder, file, flags, folder, folder, file, folder, output));
}

/* It works for a while, and then aborts once, in the middle of what it is doing. */
static void rebuild_to_crash(const char *folder, const char *file, const char *output)
{
    rebuild(folder, file,
            "$a __attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *f, "
            "void *c) { static int calls; if (++calls == 50) __builtin_abort(); }",
            "-finstrument-functions", output);
}

static void await_snapshots(void)
{
    for (const player *p = players; p < players + player_count; p++) {
        const uint64_t before = p->statistics.snapshots;
        UNTIL(is_playing(p) && p->statistics.snapshots > before + 3);
    }
}

static int64_t armour_of(const player *p, orr_replica body)
{
    return orr_client_get(p->client, body, "arena.body.armour", 0).integer;
}

static void swap_in_armour(host h)
{
    orr_replica soul = orr_client_find(players->client, ORR_REPLICA_SOUL, players->status.soul);
    said(ASK(h, "swap", "arena", "armoured.so"));
    for (const player *p = players; p < players + player_count; p++) {
        orr_replica body = 0;
        UNTIL(orr_client_list(p->client, "arena.body", &body, 1) && armour_of(p, body) == 7);
        cr_assert_neq(orr_client_get(p->client, body, "arena.body.team", 0).integer, 0);
    }
    cr_assert(orr_client_has(players->client, soul, "flow.roster"), "a replica lost its handle");
}

Test(match_play, swaps_under_64_bots_drop_nobody_when_a_struct_grows_or_the_new_build_crashes)
{
    static const char *const names[] = {"arena", "hob", "replication"};
    rebuild("game/arena", "body",
            "s/int32_t health;/int64_t armour; &/; s/ORR_TYPE(body_type, body,/& "
            "ORR_FIELD(body, armour, ORR_I64, .initial = 7, .flags = ORR_REPLICATED),/",
            "", "armoured.so");
    rebuild_to_crash("game/arena", "body", "bad-arena.so");
    rebuild_to_crash("services/hob", "turn", "bad-hob.so");
    rebuild_to_crash("net/replication", "viewer", "bad-replication.so");
    const host h = host_start("kernel.on_fault=recover recover.watchdog=0s recover.give_up=90s "
                              "plugins.hob=on hob.count=20 arena.winning_score=1000 "
                              "lobby.min_players=66 spectator.max_players=0");
    const server crowds[] = {bots_start(h.udp, 32, ""), bots_start(h.websocket, 32, "--seed 2")};
    JOIN(h.udp);
    JOIN(h.websocket);
    UNTIL(has_body(&players[0]) && has_body(&players[1]));

    for (int i = 0; i < 3; i++) {
        said(ASK(h, "swap", names[i]));
        await_snapshots();
    }
    swap_in_armour(h);
    for (int i = 0; i < 3; i++) {
        said(ASK(h, "swap", names[i], scratch_text("bad-%s.so", names[i])));
        UNTIL(strstr(server_log(h.process), scratch_text("%s is back on build", names[i])));
        await_snapshots();
    }
    const int64_t shots = number_at(h, "arena.summary.shots");
    UNTIL(number_at(h, "arena.summary.shots") > shots && count_of(players, "hob") == 20);

    for (int i = 0; i < 2; i++) {
        json_t *bots = bots_stop(crowds[i]);
        assert_untroubled(bots);
        /* For joining, and for three swaps; but a slow bot's armour is overtaken by the next. */
        cr_assert_geq(figure(bots, "schemas"), 32 * 3);
        json_decref(bots);
    }
    assert_true_copies();
    json_t *report = host_stop(h);
    cr_assert(figure(report, "faults") == 3 && figure(report, "plugins.net.joins") == 66);
    cr_assert(!figure(report, "plugins.net.drops") && !figure(report, "plugins.net.resumes"));
    json_decref(report);
}
