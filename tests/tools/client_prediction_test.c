/* The client library: the clock, input and prediction. */
#include "client_rig.h"

TestSuite(client_prediction, .fini = finish);

typedef struct stick {
    int32_t move;
} stick;

typedef struct runner {
    orr_fixed at[2];
    int32_t speed;
} runner;

ORR_TYPE(stick_type, stick, ORR_FIELD(stick, move, ORR_I32));

static runner served; /* it has a Body while its speed is not 0 */

static void step(void *user, void *state, const void *input, int64_t delta_ns)
{
    (void)user;
    runner *r = state;
    r->at[0] += ((const stick *)input)->move * r->speed * (int32_t)(delta_ns / ORR_MILLISECOND);
}

static void load(void *user, void *state, const orr_client *client, orr_replica body)
{
    (void)user;
    ((runner *)state)->speed = (int32_t)orr_client_get(client, body, "race.body.speed", 0).integer;
}

static void simulate(script *own)
{
    step(NULL, &served, &(stick){own->moves[own->frame % SCRIPT_FRAMES]}, own->interval_ns);
    if (own->frame % 2)
        return;
    put_snapshot(own, WIRE_IS_WHOLE, 0, served.speed != 0);
    if (served.speed)
        put_body(own, 0, 7, true, served.at[0], served.speed);
    script_send(own, WIRE_SNAPSHOT);
}

static void join(int64_t delay_ms)
{
    const orr_client_predictor predictor = {sizeof predictor, sizeof(runner), &(runner){.speed = 3},
                                            .step = step, .load = load};
    play(delay_ms);
    s->on_frame = simulate;
    cr_assert_eq(orr_client_describe(s->client, ORR_CLIENT_INPUT, &stick_type), ORR_OK);
    cr_assert_eq(orr_client_predict(s->client, &predictor), ORR_OK);
}

static void spawn(void)
{
    served = (runner){{5000}, 3};
    script_confirm(s, 7, served.at[0]);
}

static void push(int32_t move)
{
    cr_assert_eq(orr_client_set_input(s->client, &(stick){move}, sizeof(stick)), ORR_OK);
}

static void wander(uint32_t milliseconds)
{
    for (uint32_t i = 0; i < milliseconds / 50; i++) {
        push((int32_t)script_roll(s, 200) - 100);
        script_run(s, 50);
    }
}

static orr_fixed predicted_x(void)
{
    const runner *r = orr_client_predicted(s->client, NULL);
    cr_assert(r);
    return r->at[0];
}

static void next_frame(void)
{
    for (const uint64_t frame = script_status(s).frame; script_status(s).frame == frame;)
        script_run(s, 1);
}

static void assert_at_rest_where_the_server_has_it(void)
{
    push(0);
    script_run(s, 1000);
    cr_assert_eq(predicted_x(), served.at[0]);
}

/* It leads by enough, and by no more than it needs. */
static void assert_in_step(void)
{
    const uint64_t least = (uint64_t)(s->delay_ns / s->interval_ns) + 1;
    const uint64_t frame = script_status(s).frame;
    cr_assert(frame >= s->frame + least && frame <= s->frame + least + 3, "%d at the server's %d",
              (int)frame, (int)s->frame);
    const uint32_t late = s->late_inputs;
    const uint64_t corrections = script_statistics(s).corrections;
    wander(1000);
    cr_assert(s->late_inputs == late && script_statistics(s).corrections == corrections);
}

Test(client_prediction, the_round_trip_and_the_offset_are_measured)
{
    join(40);
    script_run(s, 3000);
    const orr_client_statistics measured = script_statistics(s);
    const int64_t offset_ns = (int64_t)(s->frame + 1) * s->interval_ns - s->commit_ns;
    cr_assert(llabs(measured.round_trip_ns - 80 * ORR_MILLISECOND) <= ORR_MILLISECOND);
    cr_assert(llabs(measured.offset_ns - offset_ns) <= ORR_MILLISECOND);
    cr_assert(measured.lead_frames == 5 && measured.bytes_in && measured.bytes_out);
}

Test(client_prediction, an_input_shows_in_the_next_frame)
{
    join(100);
    spawn();
    script_run(s, 500);
    push(10);
    next_frame();
    cr_assert_eq(predicted_x(), 5000 + 10 * 3 * 20);

    orr_point shown;
    script_run(s, 10);
    orr_client_predicted(s->client, &shown);
    cr_assert(shown.x > 5250 && shown.x < 5350 && served.at[0] == 5000);
}

Test(client_prediction, delay_alone_needs_no_correction_at_the_spawn_or_over_a_swap)
{
    for (int64_t delay_ms = 0; delay_ms < 300; delay_ms += 37) {
        served = (runner){0};
        join(delay_ms);
        wander(1000);
        spawn();
        wander(2000);

        s->is_swapped = true;
        script_rules(s);
        script_schema(s);
        wander(200);
        put_update(s, WIRE_IS_WHOLE, 0, 0);
        script_send(s, WIRE_UPDATE);
        wander(2000);
        assert_at_rest_where_the_server_has_it();
        cr_assert(!script_statistics(s).corrections && !s->late_inputs, "at %d ms", (int)delay_ms);
        script_end(s);
    }
}

Test(client_prediction, a_shove_is_corrected_once_and_a_new_speed_is_taken_up)
{
    join(60);
    spawn();
    wander(1000);
    served.at[0] += 777;
    wander(1000);
    cr_assert_eq(script_statistics(s).corrections, 1);
    served.speed = 9;
    wander(1000);
    assert_at_rest_where_the_server_has_it();
    cr_assert_eq(script_statistics(s).corrections, 2);
}

Test(client_prediction, few_inputs_are_late_through_loss_and_jitter)
{
    join(50);
    s->jitter_ns = 30 * ORR_MILLISECOND;
    s->loss_percent = 10;
    spawn();
    wander(30000);
    assert_at_rest_where_the_server_has_it();
    cr_assert(script_statistics(s).corrections < 12, "%d", (int)script_statistics(s).corrections);
}

Test(client_prediction, it_follows_a_server_that_pauses_or_drops_ticks)
{
    join(30);
    spawn();
    const uint32_t pauses_ms[] = {60, 500, 1500, 20000};
    for (size_t i = 0; i < 4; i++) {
        wander(500);
        const uint32_t pings = s->heard_counts[WIRE_PING];
        s->is_paused = true;
        script_run(s, pauses_ms[i]);
        cr_assert(script_status(s).frame < s->frame + 64 &&
                  s->heard_counts[WIRE_PING] < pings + 14);
        s->is_paused = false;
        wander(2500);
        assert_in_step();
    }
}

/* As TCP does: all that was sent meanwhile comes at once. */
Test(client_prediction, a_line_that_stalls_is_not_taken_for_a_slow_one)
{
    join(30);
    spawn();
    for (int i = 0; i < 2; i++) {
        wander(1000);
        packet **way = i ? &s->line->to_client : &s->line->to_server;
        while (!*way)
            script_run(s, 1);
        (*way)->due_ns += 4 * ORR_SECOND;
        wander(4100);
        cr_assert_lt(script_statistics(s).round_trip_ns, 100 * ORR_MILLISECOND);
        wander(400);
        assert_in_step();
    }
    s->delay_ns = 400 * ORR_MILLISECOND;
    wander(4000);
    assert_in_step();
}

Test(client_prediction, it_follows_a_server_that_changes_its_interval_or_goes_back)
{
    join(30);
    spawn();
    const int64_t intervals_ms[] = {10, 50, 20};
    for (size_t i = 0; i < 3; i++) {
        s->interval_ns = intervals_ms[i] * ORR_MILLISECOND;
        wander(1500);
        assert_in_step();
    }
    s->frame -= 200;
    wander(1500);
    assert_in_step();
}

Test(client_prediction, a_predicted_spawn_moves_at_once_and_is_taken_back_or_put_right)
{
    join(60);
    cr_assert(!orr_client_predicted(s->client, NULL));
    cr_assert_eq(orr_client_predict_spawn(s->client, (orr_point){100, 0}), ORR_OK);
    push(1);
    next_frame();
    cr_assert_eq(predicted_x(), 160);
    script_event(s, WIRE_BEGIN_REJECT, 4);
    script_run(s, 100);
    cr_assert(!orr_client_predicted(s->client, NULL) && s->event_counts[ORR_CLIENT_BODY_REFUSED]);

    cr_assert_eq(orr_client_predict_spawn(s->client, (orr_point){100, 0}), ORR_OK);
    wander(200);
    spawn();
    wander(200);
    cr_assert_eq(orr_client_predict_spawn(s->client, (orr_point){100, 0}), ORR_REFUSED);
    assert_at_rest_where_the_server_has_it();
    cr_assert(script_status(s).body == 1007 && !script_statistics(s).corrections);

    script_event(s, WIRE_BODY_LOST, 0);
    script_run(s, 100);
    cr_assert(!orr_client_predicted(s->client, NULL) && s->event_counts[ORR_CLIENT_BODY_LOST] == 1);
}
