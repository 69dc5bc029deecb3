/* How it gets there: through bad weather, within a budget, and ahead of time. */
#include "replication_oracle.h"

TestSuite(replication_traffic, .fini = stop, .timeout = 120);

static orr_point anywhere(void)
{
    return (orr_point){(20 << 16) + roll(60 << 16), (20 << 16) + roll(60 << 16)};
}

static void toggle(orr_entity e, const char *component)
{
    MUST((has(e, component) ? world->remove : world->add)(world, e, with(component)));
}

static void nudge(orr_entity e)
{
    const orr_point at = place_of(e);
    move(e, (orr_point){at.x + roll(40001) - 20000, at.y + roll(40001) - 20000});
}

static void meddle(orr_entity *e)
{
    static const char *const components[] = {"stats", "badge", "boss", ORR_HIDDEN, ORR_POSITION};
    const int32_t choice = roll(24);
    if (choice < 2 && *e)
        destroy(*e);
    if (choice == 0 || !*e)
        *e = spawn(anywhere());
    else if (choice == 1)
        *e = 0;
    else if (choice < 4)
        toggle(*e, components[roll(5)]);
    else if (choice == 4)
        set_motto(*e, (char)('a' + roll(2)), (size_t)roll(40));
    else if (choice == 5 && has(*e, ORR_POSITION))
        move(*e, anywhere());
    else if (choice < 10 && has(*e, "stats"))
        HEALTH(*e) = roll(3); /* so that it often goes back to what a client has acknowledged */
    else if (has(*e, ORR_POSITION))
        nudge(*e);
}

static void storm(orr_entity *entities, uint32_t count)
{
    for (int i = 0; i < 20; i++)
        meddle(&entities[roll(count)]);
    EACH_PLAYER (p) {
        const orr_entity view = construct_of(soul_of(p).body).view;
        if (view && roll(30))
            nudge(view);
        else if (view)
            move(view, anywhere());
        if (view)
            FIELD(view, "stats.gold", ORR_U32, uint32_t) = (uint32_t)roll(3);
    }
    stats *rows = resize_notes(roll(8) && notes->count ? notes->count : 1 + (uint32_t)roll(90));
    rows[roll(notes->count)].health = roll(3);
    const orr_cell cell = {(uint16_t)roll(SIDE), (uint16_t)roll(3)};
    MUST(level->change(level, &(orr_cell_change){cell, (orr_terrain)roll(2)}, 1));
    tick(1);
}

Test(replication_traffic, after_random_changes_in_any_weather_each_copy_is_what_the_oracle_says)
{
    static const char *const budgets[] = {"", "max_bytes = 160", "max_bytes = 400"};
    for (uint64_t run = 0; run < 3; run++) {
        orr_entity entities[120] = {0};
        seed = run;
        start(budgets[run]);
        embody(join(CLEAR), anywhere());
        embody(join((weather){3, 3, 10, 10}), anywhere());
        embody(join((weather){9, 8, 40, 30}), anywhere()); /* past the ring of places */
        dial((weather){1, 6, 25, 25}, false);
        for (int round = 0; round < 6; round++) {
            for (int left = 20 + roll(60); left--;)
                storm(entities, 120);
            if (round == 3)
                ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "replication")));
            if (round % 3 == 0)
                continue;
            tick(run == 1 ? 300 : 150);
            EACH_PLAYER (p)
                check_copy(p);
        }
        EACH_PLAYER (p)
            cr_assert(statistics_of(p).digests && status_of(p).state == ORR_CLIENT_PLAYING);
        stop();
    }
}

/* Links that say nothing put the players' turns in the first, second and third frame of a round. */
Test(replication_traffic, clients_whose_turns_come_later_in_a_round_are_served_as_well)
{
    orr_entity entities[120] = {0};
    send_rate = 10;
    start("[net]\nmax_pending = 512");
    for (int i = 0; i < 3; i++) {
        embody(join((weather){2, 2, 10, 10}), anywhere());
        for (int idle = 0; idle < 128; idle++)
            MUST(transports->accept(transports, port, NULL, "idle", &(orr_link){0}));
    }
    for (int i = 0; i < 100; i++)
        storm(entities, 120);
    cr_assert_eq(rig_metric(r, "replication", "sessions"), 3);
    for (uint32_t later = 0; later < 5; later++) {
        for (uint32_t i = 0; i < 10 + later; i++)
            storm(entities, 120);
        ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "replication")));
        tick(100);
        EACH_PLAYER (p)
            check_copy(p);
    }
}

static size_t sent_to(const player *p)
{
    return p->bytes[WIRE_SNAPSHOT] + p->bytes[WIRE_UPDATE];
}

static void spawn_crowd(orr_entity *crowd, int count)
{
    for (int i = 0; i < count; i++)
        crowd[i] = spawn(CELLS(40 + i % 20, 40 + i / 20 % 20));
}

Test(replication_traffic, what_stands_still_costs_nothing_and_a_step_under_three_bytes)
{
    orr_entity crowd[200];
    start("");
    spawn_crowd(crowd, 200);
    const player *p = join((weather){.delay = 1});
    size_t before = sent_to(p);
    tick(20);
    cr_assert_leq(sent_to(p) - before, 20 * 12);
    before = sent_to(p);
    for (int round = 0; round < 20; round++, tick(1))
        for (int i = 0; i < 200; i++)
            FIELD(crowd[i], "position.x", ORR_FIXED, orr_fixed) += ORR_FIXED_ONE / 16;
    cr_assert_leq(sent_to(p) - before, 20 * 200 * 3);
}

Test(replication_traffic, a_short_budget_is_kept_in_one_packet_and_nothing_starves)
{
    static orr_entity crowd[800];
    start("");
    spawn_crowd(crowd, 800);
    resize_notes(800);
    const player *p = join((weather){.delay = 1});
    const orr_entity view = embody(p, MIDDLE);
    const size_t before = sent_to(p);
    for (int32_t round = 1; round <= 60; round++) {
        for (int i = 0; i < 800; i++)
            HEALTH(crowd[i]) = ((stats *)notes->rows)[i].health = 1000 + round;
        HEALTH(view) = round;
        tick(1);
        CHECK(round == 1 || get(p, replica_of(p, view), "stats.health").integer == round - 1);
    }
    cr_assert(sent_to(p) - before <= 60 * 1150 + 16 && sent_to(p) - before > 60 * 1000);
    cr_assert(p->largest_unreliable <= 1200 && rig_metric(r, "replication", "postponed") > 0);
    orr_replica rows[800];
    cr_assert_eq(orr_client_list(p->client, "game.notes", rows, 800), 800);
    for (int i = 0; i < 800; i++) {
        CHECK(get(p, replica_of(p, crowd[i]), "stats.health").integer > 1040);
        CHECK(get(p, rows[i], "game.notes.health").integer > 1040);
    }
}

Test(replication_traffic, the_near_and_the_weighty_are_sent_more_often)
{
    enum {
        PLAIN,
        FAR,
        COMPONENT,
        TAG,
        KNIGHT,
        EYE,
        KINDS
    };
    orr_entity crowd[120];
    int64_t shown[120] = {0};
    int times[KINDS] = {0};
    start("max_bytes = 100\nweight.badge = 40\nweight.boss = 40\nweight.knight = 40\n"
          "weight.eye = 40\nweight.bos = 40");
    for (int i = 0; i < 120; i++) {
        const int kind = i % KINDS;
        orr_construct of = 0;
        crowd[i] = spawn(kind == FAR ? CELLS(64, 64) : MIDDLE);
        if (kind == COMPONENT || kind == TAG)
            give(crowd[i], kind == TAG ? "boss" : "badge");
        if (kind < KNIGHT)
            continue;
        MUST(constructs->create(constructs, kind == EYE ? "eye" : "knight", MIDDLE, &of));
        MUST(constructs->add_view(constructs, of, crowd[i]));
    }
    const player *p = join(CLEAR);
    ASSERT_CONTAINS(r->log, "\"weight.bos\" in [replication]: no component, tag or type");
    cr_assert(!strstr(r->log, "weight.boss") && !strstr(r->log, "weight.eye"), "%s", r->log);
    for (int32_t round = 0; round < 200; round++, tick(1)) {
        for (int i = 0; i < 120; i++) {
            const int64_t health = get(p, replica_of(p, crowd[i]), "stats.health").integer;
            times[i % KINDS] += round && health != shown[i];
            shown[i] = health;
            HEALTH(crowd[i]) = 1000 + round;
        }
    }
    cr_assert(times[FAR] >= 20 && times[PLAIN] > 2 * times[FAR], "%d, %d", times[FAR], times[0]);
    for (int kind = COMPONENT; kind < KINDS; kind++)
        cr_expect(times[kind] > 2 * times[PLAIN], "%d: %d, %d", kind, times[kind], times[PLAIN]);
}

/* A hog has more than the whole budget to say in each frame. Gives the bytes of one send. */
static size_t share_with(const player *p, orr_entity hog, size_t bytes)
{
    const orr_entity placed = spawn(MIDDLE), unplaced = create("stats");
    const size_t before = sent_to(p);
    for (int32_t round = 1; round <= 100; round++, tick(1)) {
        set_motto(hog, (char)('a' + round % 2), bytes);
        HEALTH(placed) = HEALTH(unplaced) = 1000 + round;
    }
    cr_expect_gt(get(p, replica_of(p, placed), "stats.health").integer, 1080);
    cr_expect_gt(get(p, replica_of(p, unplaced), "stats.health").integer, 1080);
    const size_t each = (sent_to(p) - before) / 100;
    tick(20);
    check_copy(p);
    return each;
}

Test(replication_traffic, an_object_that_is_larger_than_the_budget_starves_no_other)
{
    start("");
    const player *p = join(CLEAR);
    for (size_t bytes = 1100; bytes < 4096; bytes += 295) {
        cr_assert_leq(share_with(p, spawn(MIDDLE), bytes), 1200);
        cr_assert_leq(share_with(p, create("stats"), bytes), 1200);
    }
    cr_assert_leq(share_with(p, embody(p, MIDDLE), 3000), 3000 + 1200);
}

static void note_queue(void *queued, const orr_connection *connection)
{
    if (connection->link == players->link)
        *(uint32_t *)queued = connection->queued_bytes;
}

Test(replication_traffic, no_more_waits_for_a_stalled_client_in_time_and_it_catches_up)
{
    orr_entity crowd[100];
    uint32_t queued[3] = {0};
    start("");
    const orr_net *net = RIG_LOOKUP(r, orr_net, ORR_NET_ID);
    player *stalled = join(CLEAR), *healthy = join(CLEAR);
    spawn_crowd(crowd, 100);
    stalled->is_stalled = true;
    for (int32_t round = 0; round < 450; round++) {
        destroy(crowd[round % 100]);
        crowd[round % 100] = spawn(MIDDLE);
        resize_notes(100)[round % 100].health = round;
        tick(1);
        MUST(net->connections(net, note_queue, &queued[round / 150]));
    }
    cr_assert(queued[1] > 131072 && queued[1] < 131072 + 2400 && queued[2] == queued[1]);
    check_copy(healthy);
    stalled->is_stalled = false;
    tick(10);
    check_copy(stalled);
}

Test(replication_traffic, a_round_trip_of_up_to_63_sends_comes_to_play)
{
    start("");
    const orr_entity e = spawn(MIDDLE);
    const player *p = join((weather){.delay = 31});
    for (int i = 0; i < 100; i++, tick(1))
        nudge(e);
    tick(32);
    check_copy(p);
}

/* Prediction. */

static player *join_predicting(weather w)
{
    player *p = join(w);
    const orr_client_predictor predictor = {sizeof predictor, sizeof(orr_point), .step = walk};
    MUST(orr_client_describe(p->client, ORR_CLIENT_INPUT, &controls_type));
    MUST(orr_client_predict(p->client, &predictor));
    return p;
}

static orr_point predicted(const player *p)
{
    const orr_point *at = orr_client_predicted(p->client, NULL);
    CHECK(at);
    return *at;
}

static bool is_same(orr_point a, orr_point b)
{
    return a.x == b.x && a.y == b.y;
}

/* The input shows in the client's very next frame. */
static void steer_for_a_tick(const player *p, int32_t x, int32_t y)
{
    const controls held = {{(int8_t)x, (int8_t)y}};
    orr_point expected = predicted(p);
    uint64_t frame = status_of(p).frame;
    MUST(orr_client_set_input(p->client, &held, sizeof held));
    tick(1);
    CHECK(status_of(p).frame > frame);
    for (; frame < status_of(p).frame; frame++)
        walk(NULL, &expected, &held, TICK_NS);
    CHECK(is_same(predicted(p), expected));
}

Test(replication_traffic, with_delay_alone_input_shows_at_once_and_only_a_shove_is_corrected)
{
    start("");
    const player *p = join_predicting((weather){.delay = 5});
    const orr_entity view = embody(p, MIDDLE);
    TICK_UNTIL(status_of(p).body);
    for (int i = 0; i < 200; i++) {
        steer_for_a_tick(p, i < 170 ? roll(255) - 127 : 0, i < 170 ? roll(255) - 127 : 0);
        if (i == 100)
            ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "replication")));
    }
    cr_assert(!statistics_of(p).corrections && rig_metric(r, "net", "late_inputs") == 0);
    cr_assert(is_same(predicted(p), place_of(view)) && !is_same(predicted(p), MIDDLE));

    steer_for_a_tick(p, 100, 0);
    move(view, CELLS(10, 10));
    tick(20);
    cr_assert(statistics_of(p).corrections == 1 && predicted(p).y == 10 * ORR_FIXED_ONE);
    for (int i = 0; i < 20; i++)
        steer_for_a_tick(p, 0, 0);
    cr_assert(is_same(predicted(p), place_of(view)) && statistics_of(p).corrections == 1);
}

Test(replication_traffic, in_bad_weather_the_prediction_ends_where_the_body_does)
{
    start("");
    const player *p = join_predicting((weather){5, 4, 30, 10});
    const orr_entity view = embody(p, MIDDLE);
    for (int i = 0; i < 300; i++, tick(1)) {
        const controls held = {{(int8_t)(i < 240 ? roll(200) - 80 : 0), 0}};
        MUST(orr_client_set_input(p->client, &held, sizeof held));
    }
    cr_assert(is_same(predicted(p), place_of(view)) && !is_same(predicted(p), MIDDLE));
}

Test(replication_traffic, a_predicted_spawn_is_taken_back_by_a_reject_and_put_right_by_a_confirm)
{
    start("");
    const player *p = join_predicting((weather){.delay = 5});
    MUST(orr_client_predict_spawn(p->client, (orr_point){0, 0}));
    MUST(souls->refuse_body(souls, status_of(p).soul, 1));
    TICK_UNTIL(p->events[ORR_CLIENT_BODY_REFUSED]);
    cr_assert_null(orr_client_predicted(p->client, NULL));

    MUST(orr_client_predict_spawn(p->client, (orr_point){0, 0}));
    for (int i = 0; i < 5; i++)
        steer_for_a_tick(p, 100, 0);
    const orr_entity view = embody(p, MIDDLE);
    TICK_UNTIL(p->events[ORR_CLIENT_BODY_CONFIRMED]);
    cr_assert(predicted(p).x > MIDDLE.x && predicted(p).y == MIDDLE.y);
    for (int i = 0; i < 40; i++)
        steer_for_a_tick(p, i < 10 ? 100 : 0, 0);
    cr_assert(is_same(predicted(p), place_of(view)) && !statistics_of(p).corrections);
}

Test(replication_traffic, others_are_shown_on_their_way_a_little_in_the_past_even_through_loss)
{
    const orr_fixed step = ORR_FIXED_ONE / 8;
    send_rate = 20;
    start("");
    const orr_entity e = spawn(CELLS(35, 50));
    player *p = join((weather){.delay = 3});
    const uint64_t sent = statistics_of(p).snapshots;
    TICK_UNTIL(statistics_of(p).snapshots > sent + 10 && r->orr->frame->id % 5 == 0);
    const uint64_t first = r->orr->frame->id;
    for (int i = 1; i <= 200; i++) {
        FIELD(e, "position.x", ORR_FIXED, orr_fixed) += step;
        p->weather.loss = i % 10 < 2 ? 100 : 0;
        tick(1);
        const orr_replica_info it = info_of(p, replica_of(p, e));
        const double frames = status_of(p).shown_frame - (double)first;
        const orr_fixed expected = 35 * ORR_FIXED_ONE + (orr_fixed)(frames > 0 ? frames * step : 0);
        CHECK(abs(it.shown.x - expected) <= 1 && it.shown.x <= it.at.x);
        CHECK(frames > i - 12 && frames < i - 3);
    }
}
