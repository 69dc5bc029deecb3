/* The client library: objects, their fields and their places. */
#include "client_rig.h"

TestSuite(client_replica, .fini = finish);

static orr_client_value get(orr_replica replica, const char *path, uint32_t index)
{
    return orr_client_get(s->client, replica, path, index);
}

Test(client_replica, every_kind_of_field_is_read_by_name)
{
    play(0);
    put_update(s, 0, 0, 1);
    put_bag(s, WIRE_MAX_ID - 1, UINT64_C(1) << 40);
    script_deliver(s, WIRE_UPDATE);
    const orr_replica soul = orr_client_find(s->client, ORR_REPLICA_SOUL, UINT64_C(1) << 40);
    cr_assert(orr_client_has(s->client, soul, "bag") && !orr_client_has(s->client, soul, "ba"));
    cr_assert(info_of(soul).is_active && !info_of(soul).has_place && !entity(UINT64_C(1) << 40));
    cr_assert_str_eq(get(soul, "bag.owner", 0).text, "Ada");
    cr_assert_str_eq(get(soul, "bag.note", 0).text, "");
    cr_assert(get(soul, "bag.weights", 0).number == 1.5 &&
              get(soul, "bag.weights", 1).integer == -2);
    cr_assert_eq((uint64_t)get(soul, "bag.lock", 0).integer, UINT64_MAX);
    cr_assert(get(soul, "bag.items", 0).count == 2 &&
              get(soul, "bag.items.1.kind", 0).integer == 6);

    const char *const missing[] = {"",
                                   "bag",
                                   "bag.",
                                   "bag.own",
                                   "bag.owners",
                                   "bag.items.",
                                   "bag.items.2.kind",
                                   "bag.items.-1.kind",
                                   "bag.items.0"};
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        cr_assert_eq(get(soul, missing[i], 0).kind, 0, "%s", missing[i]);
    cr_assert(!get(soul, "bag.weights", 2).kind && !get(0, "bag.lock", 0).kind);
}

Test(client_replica, only_its_own_object_has_an_exact_place_and_owner_only_fields)
{
    play(0);
    put_snapshot(s, 0, 0, 2);
    put_body(s, 0, 7, true, -65, -3);
    put_body(s, 0, 8, false, -65, 4);
    script_deliver(s, WIRE_SNAPSHOT);
    cr_assert(info_of(entity(7)).at.x == -65 && info_of(entity(8)).at.x == -65 * 1024);
    cr_assert(get(entity(7), "race.body.secret", 0).integer && info_of(entity(7)).is_own);
    cr_assert(!get(entity(8), "race.body.secret", 0).kind);
    cr_assert_eq(get(entity(7), "race.body.speed", 0).integer, -3);

    orr_replica first = 0;
    cr_assert(orr_client_list(s->client, "race.body", &first, 1) == 2 && first == entity(7));
    cr_assert_eq(orr_client_list(s->client, "bag", NULL, 0), 0);
}

Test(client_replica, a_reused_id_despawns_and_spawns_and_the_same_object_does_neither)
{
    play(0);
    const uint64_t keys[] = {7, 7, 8};
    orr_replica handles[3];
    for (int i = 0; i < 3; i++) {
        put_snapshot(s, 0, 0, 1);
        put_body(s, 3, keys[i], false, 0, i);
        script_deliver(s, WIRE_SNAPSHOT);
        handles[i] = entity(keys[i]);
    }
    cr_assert(handles[0] == handles[1] && !orr_client_has(s->client, handles[0], "race.body"));
    put_snapshot(s, 0, 0, 3);
    put_removal(s, 1);
    put_removal(s, 1);
    put_body(s, 0, 7, false, 0, 0);
    script_deliver(s, WIRE_SNAPSHOT);
    script_travel(s, 1);
    script_run(s, 50);
    cr_assert_str_eq(s->story, "+7 -7 +8 -8 +7 -7 ");
}

Test(client_replica, objects_come_and_go_at_random_and_each_is_found)
{
    enum {
        IDS = 300
    };
    int32_t speeds[IDS] = {0};
    play(0);
    for (int32_t round = 1; round < 200; round++) {
        const uint32_t stride = 1 + (uint32_t)script_roll(s, 9);
        put_snapshot(s, 0, 0, IDS / stride);
        for (uint32_t id = stride - 1; id < IDS; id += stride) {
            speeds[id] = script_roll(s, 2) ? round : 0;
            if (speeds[id])
                put_body(s, stride - 1, id, false, round, round);
            else
                put_removal(s, stride - 1);
        }
        script_deliver(s, WIRE_SNAPSHOT);
        for (uint32_t id = 0; id < IDS; id++)
            if (get(entity(id), "race.body.speed", 0).integer != speeds[id] ||
                (speeds[id] && info_of(entity(id)).at.x != speeds[id] * 1024))
                cr_assert_fail("id %u differs in round %d", id, round);
    }
}

Test(client_replica, a_move_is_from_the_snapshot_that_it_names_and_receipts_show_gaps)
{
    play(0);
    put_snapshot(s, 0, 0, 1);
    put_body(s, 0, 7, false, 10, 0);
    script_send(s, WIRE_SNAPSHOT);
    put_snapshot(s, 0, 0, 1);
    put_move(s, 0, 1, 5);
    script_send(s, WIRE_SNAPSHOT);
    s->number++;
    put_snapshot(s, 0, 0, 1);
    put_move(s, 0, 3, -30);
    script_send(s, WIRE_SNAPSHOT);
    s->number = 2;
    put_snapshot(s, 0, 0, 1);
    put_removal(s, 0);
    script_send(s, WIRE_SNAPSHOT);
    script_run(s, 2);
    cr_assert_eq(info_of(entity(7)).at.x, -20 * 1024);
    ASSERT_HEARD(WIRE_RECEIPT, "\1\4\6\0\0\0\0");
}

Test(client_replica, a_new_session_takes_over_when_whole_and_only_real_differences_show)
{
    play(0);
    put_snapshot(s, 0, 0, 2);
    put_body(s, 0, 7, false, 0, 1);
    put_body(s, 0, 8, false, 0, 1);
    script_deliver(s, WIRE_SNAPSHOT);
    const orr_replica kept = entity(8);

    s->is_swapped = true;
    script_schema(s);
    put_snapshot(s, 0, 0, 2);
    put_body(s, 0, 9, false, 0, 2);
    put_body(s, 5, 8, false, 0, 2);
    script_deliver(s, WIRE_SNAPSHOT);
    cr_assert(entity(7) && !entity(9) && get(kept, "race.body.speed", 0).integer == 1);

    put_update(s, WIRE_IS_WHOLE, 0, 0);
    script_deliver(s, WIRE_UPDATE);
    cr_assert_str_eq(s->story, "+7 +8 -7 +9 ");
    cr_assert(get(kept, "race.body.speed", 0).integer == 2);
    cr_assert(get(kept, "race.body.added", 0).integer == 99);
}

Test(client_replica, changed_cells_are_applied_and_taken_back)
{
    play(0);
    put_update(s, 0, 0, 2);
    put_cells(s, 0, 64, 2);
    put_cells(s, 0, 6400, 2);
    script_deliver(s, WIRE_UPDATE);
    cr_assert_arr_eq(level_now().terrain + 64, "\0\2\0", 3);
    cr_assert(s->event_counts[ORR_CLIENT_CELLS] == 1 && !orr_client_list(s->client, NULL, NULL, 0));

    script_schema(s);
    put_update(s, WIRE_IS_WHOLE, 0, 0);
    script_deliver(s, WIRE_UPDATE);
    cr_assert_arr_eq(level_now().terrain + 64, "\3\3\3", 3);
}

Test(client_replica, digests_are_asked_for_and_checked)
{
    static const char bytes[] = "\0\7\0\0\0\0\0\0\0"
                                "\0\4\0\0\0\0\0\0"
                                "\xfe\xff\xff\xff";
    script_begin(s, (orr_client_options){.digest_period_ns = ORR_SECOND});
    reach(ORR_CLIENT_PLAYING);
    put_snapshot(s, 0, 0, 1);
    put_body(s, 0, 7, false, 1, -2);
    script_send(s, WIRE_SNAPSHOT);
    script_run(s, 2);
    cr_assert_eq(s->heard[WIRE_RECEIPT].bytes[6], 1);

    put_update(s, WIRE_HAS_DIGEST, 1, 0);
    script_send(s, WIRE_UPDATE);
    put_snapshot(s, WIRE_HAS_DIGEST, fnv_32(FNV_32_START, bytes, sizeof bytes - 1), 0);
    script_send(s, WIRE_SNAPSHOT);
    script_run(s, 2);
    cr_assert(script_statistics(s).digests == 2 && script_statistics(s).mismatches == 1);
    cr_assert_eq(s->heard[WIRE_RECEIPT].bytes[6], 0);
}

enum {
    SETS_OFF = 300
};

/* It stands, and then goes a 64th in each frame. A snapshot comes in every third. */
static void walk(script *own)
{
    if (own->frame % 3)
        return;
    const bool has_record = own->frame > SETS_OFF || own->number < 20;
    put_snapshot(own, WIRE_IS_WHOLE, 0, has_record);
    if (has_record)
        put_body(own, 0, 7, false, own->frame > SETS_OFF ? (int32_t)own->frame - SETS_OFF : 0, 0);
    script_send(own, WIRE_SNAPSHOT);
}

Test(client_replica, an_object_that_stood_is_shown_standing_until_it_set_off_and_then_smoothly)
{
    play(30);
    s->on_frame = walk;
    script_run(s, 1500);
    for (double before = 0; s->frame < 600; script_run(s, 1)) {
        s->loss_percent = s->frame > SETS_OFF + 30 ? 10 : 0;
        const double frame = script_status(s).shown_frame;
        const double expected = frame > SETS_OFF ? (frame - SETS_OFF) * 1024 : 0;
        const double shown = info_of(entity(7)).shown.x;
        const bool has_run_out = frame > (double)script_status(s).snapshot_frame;
        if (frame < before || frame < (double)s->frame - 14 ||
            (!has_run_out && (shown < expected - 2 || shown > expected + 2)))
            cr_assert_fail("%f for %f, at %f in frame %d", shown, expected, frame, (int)s->frame);
        before = frame;
    }
}

static void assert_broken(uint32_t type)
{
    script_deliver(s, type);
    cr_assert_eq(script_status(s).reason, ORR_CLIENT_BROKEN);
    script_end(s);
    play(0);
}

Test(client_replica, what_is_malformed_closes_it_and_what_is_unknown_does_not)
{
    play(0);
    script_deliver(s, 15);
    script_deliver(s, 4000);
    script_event(s, (wire_event)99, 0);
    put_update(s, 0, 0, 0);
    put_text(s, "of a later version");
    script_deliver(s, WIRE_UPDATE);
    cr_assert_eq(script_status(s).state, ORR_CLIENT_PLAYING);

    put_snapshot(s, 0, 0, 1);
    put_move(s, 0, 1, 0); /* of nothing */
    assert_broken(WIRE_SNAPSHOT);
    put_update(s, 0, 0, 1);
    put_bag(s, WIRE_MAX_ID, 1);
    assert_broken(WIRE_UPDATE);
    put_update(s, 0, 0, 1);
    put_entry(s, 0, WIRE_SOUL, 1, false, 4);
    assert_broken(WIRE_UPDATE);
    put_update(s, 0, 0, 1);
    put_entry(s, 0, WIRE_SOUL, 1, false, BAG);
    put_w(s, UINT32_MAX);
    assert_broken(WIRE_UPDATE);
    put_update(s, 0, 0, 1 << 30);
    assert_broken(WIRE_UPDATE);
    put_n(s, 2);
    put_n(s, UINT32_MAX);
    assert_broken(WIRE_SCHEMA);
    put_field(s, "move", ORR_I64, put_growing_layout(s, 4, 1), 1);
    assert_broken(WIRE_RULES);
}

Test(client_replica, a_server_cannot_have_it_allocate_without_bound)
{
    enum {
        VALUES = 1 << 17
    }; /* 1 MiB, from 16 KiB */
    static const uint8_t zeroes[VALUES / 8] = {0};
    play(0);
    put_n(s, ++s->session);
    put_n(s, 1);
    put_table(s, "huge", 1);
    put_column(s, "values", ORR_U64, VALUES);
    script_send(s, WIRE_SCHEMA);
    uint32_t id = 0;
    for (; id < 1000 && script_status(s).state != ORR_CLIENT_CLOSED; id++) {
        put_update(s, 0, 0, 1);
        put_entry(s, id, WIRE_ROW, id, false, 0);
        wire_put_raw(&s->out, zeroes, sizeof zeroes);
        script_deliver(s, WIRE_UPDATE);
    }
    cr_assert(script_status(s).reason == ORR_CLIENT_BROKEN && id == 256);
}
