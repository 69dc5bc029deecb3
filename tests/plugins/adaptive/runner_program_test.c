/* What a runner is made from, and what is refused. */
#include "runner_rig.h"

RUNNER_SUITE(runner_program);

static orr_status create_as_is(const orr_program *program, const orr_runner_options *options)
{
    return scene.adaptive->create_runner(scene.adaptive, program, options, &runner);
}

Test(runner_program, every_member_is_optional_and_the_size_is_800_by_600_unless_set)
{
    ORR_PROGRAM(empty, .model_bytes = 0);
    const void *frame = NULL;
    ASSERT_OK(create_as_is(&empty, NULL));
    ASSERT_OK(runner->step(runner, MS, &frame));
    cr_assert(*(const int64_t *)frame == 0 && time_now().total_ns == MS);
    cr_assert(runner->width == 800 && runner->height == 600 && !runner->context);

    scene.options = (orr_runner_options){sizeof scene.options, 320, 200, &scene, NULL};
    START();
    cr_assert(runner->width == 320 && runner->height == 200 && runner->context == &scene);
}

Test(runner_program, members_beyond_the_size_of_an_older_struct_are_not_read)
{
    const orr_program older = {.size = offsetof(orr_program, update), .update = count_update};
    const orr_runner_options options = {offsetof(orr_runner_options, height), 1, 2, &scene, NULL};
    ASSERT_OK(create_as_is(&older, &options));
    ASSERT_STEP(MS, "");
    cr_assert(runner->width == 1 && runner->height == 600 && !runner->context);
}

static orr_status fill_model(orr_runner *r)
{
    cr_assert(memcmp(r->model, &(word){0}, sizeof(word)) == 0);
    *(word *)r->model = (word){"model"};
    return add_score(r);
}

static orr_status show_model(orr_compute *compute, void *value)
{
    *(word *)value = *(const word *)compute->data;
    return ORR_OK;
}

Test(runner_program, the_model_starts_as_zeroes_and_computes_are_handed_it)
{
    const void *frame = NULL;
    START(.model_bytes = sizeof(word), .build = fill_model, .frame_type = &word_type,
          .frame = show_model);
    ASSERT_OK(runner->step(runner, MS, &frame));
    cr_assert(strcmp(frame, "model") == 0);
}

static size_t last_byte;

static orr_status fill_large_frame(orr_compute *compute, void *value)
{
    (void)compute;
    ((char *)value)[last_byte] = 1;
    return ORR_OK;
}

Test(runner_program, a_frame_builder_that_fills_a_struct_is_told_of_the_missing_frame_type)
{
    for (last_byte = sizeof(int64_t); last_byte < 4096; last_byte = 2 * last_byte + 1) {
        START(.frame = fill_large_frame);
        ASSERT_FAILS(runner->step(runner, MS, NULL), ORR_INVALID, "needs a .frame_type");
    }
    last_byte = sizeof(int64_t) - 1;
    BEGIN(.frame = fill_large_frame);
}

static orr_status add_to_model(orr_runner *r)
{
    return r->graph->add(r->graph, ORR_ROOT("score"), r->model);
}

Test(runner_program, a_build_that_uses_the_model_is_told_of_the_missing_model_bytes)
{
    START(.build = add_to_model);
    ASSERT_FAILS(runner->step(runner, MS, NULL), ORR_INVALID, ".model_bytes");
}

Test(runner_program, a_bad_program_is_refused_with_the_reason)
{
    ORR_PROGRAM(frameless, .frame_type = &word_type);
    const orr_type huge = {sizeof huge, (1 << 20) + 1, "huge", NULL};
    ASSERT_FAILS(create_as_is(NULL, NULL), ORR_INVALID, "the program: it is null, or has no size");
    ASSERT_FAILS(create_as_is(&(orr_program){0}, NULL), ORR_INVALID, "define it with ORR_PROGRAM");
    ASSERT_FAILS(create_as_is(&frameless, &(orr_runner_options){0}), ORR_INVALID, "set the size");
    ASSERT_FAILS(create_as_is(&frameless, NULL), ORR_INVALID, "a .frame_type, and no .frame");
    ASSERT_FAILS(CREATE(.frame_type = &huge), ORR_LIMIT, ".frame_type: a value has 1 to 1048576");
    ASSERT_FAILS(CREATE(.model_bytes = (1 << 24) + 1), ORR_LIMIT, "model has more than 16 MiB");
    ASSERT_FAILS(CREATE(.max_steps = 2), ORR_INVALID, "for a program with a .step_ns");
    ASSERT_FAILS(CREATE(.max_frame_ns = MS), ORR_INVALID, "for a program with a .step_ns");
    ASSERT_FAILS(CREATE(.step_ns = 16), ORR_INVALID, ".step_ns is from 10us to 1h, not 16ns");
    ASSERT_FAILS(CREATE(.step_ns = MS, .max_frame_ns = -1), ORR_INVALID, ".max_frame_ns is from");
    ASSERT_FAILS(CREATE(.step_ns = ORR_SECOND), ORR_INVALID, "raise .max_frame_ns");
    cr_assert(!runner);
}

static orr_status idle(const orr_task *task, void *result)
{
    (void)task;
    (void)result;
    return ORR_OK;
}

#define WITH_INTENTS(...) CREATE(.intents = ORR_TABLE(orr_intent_info, __VA_ARGS__))

Test(runner_program, so_is_a_bad_intent_or_task)
{
    const uint32_t size = sizeof(orr_intent_info);
    const orr_type empty = {sizeof empty, 0, "empty", NULL};
    char long_name[65] = "";
    memset(long_name, 'n', 64);
    ASSERT_FAILS(WITH_INTENTS({size, .name = "a"}), ORR_INVALID, "\"a\": it has no function");
    ASSERT_FAILS(WITH_INTENTS({size, .function = say}), ORR_INVALID, "a name of 1 to 63 bytes");
    ASSERT_FAILS(WITH_INTENTS({size, long_name, .function = say}), ORR_INVALID, "1 to 63 bytes");
    ASSERT_FAILS(WITH_INTENTS(ORR_INTENT(say, NULL), ORR_INTENT(say, NULL)), ORR_INVALID,
                 "intent \"say\": it is listed twice");
    ASSERT_FAILS(WITH_INTENTS(ORR_INTENT(say, NULL, .event = "a.b")), ORR_INVALID, "a payload");
    ASSERT_FAILS(WITH_INTENTS(ORR_INTENT(say, &empty)), ORR_LIMIT, "\"say\": a value has 1 to");
    ASSERT_FAILS(CREATE(.tasks = ORR_TABLE(orr_task_info, ORR_TASK(idle, NULL))), ORR_INVALID,
                 "task \"idle\": it needs both of its functions");
}

Test(runner_program, it_has_at_most_256_intents)
{
    static orr_intent_info intents[258];
    static char names[257][16];
    for (int i = 0; i < 257; i++) {
        snprintf(names[i], sizeof names[i], "i%d", i);
        intents[i] = (orr_intent_info){sizeof *intents, names[i], .function = say};
    }
    ASSERT_FAILS(CREATE(.intents = intents), ORR_LIMIT, "\"i256\": a program has at most 256");
    START(.intents = intents + 1);
}

Test(runner_program, a_bad_call_is_refused_and_does_not_settle_how_the_runner_is_driven)
{
    const int64_t hour_ns = 3600 * ORR_SECOND;
    START();
    ASSERT_FAILS(runner->run(runner, 0, NULL, NULL), ORR_INVALID, "interval is from 10us to 1h");
    ASSERT_FAILS(runner->run_async(runner, hour_ns + 1, 0), ORR_INVALID, "from 10us to 1h");
    ASSERT_FAILS(runner->run_async(runner, MS, 1025), ORR_LIMIT, "at most 1024 frames, not 1025");
    ASSERT_FAILS(runner->next_frame(runner, NULL, &(int64_t){0}, 8), ORR_CLOSED, "no run");
    ASSERT_FAILS(runner->next_frame(runner, NULL, &(int){0}, 4), ORR_INVALID, "8 bytes, not 4");
    ASSERT_FAILS(runner->step(runner, hour_ns + 1, NULL), ORR_INVALID, "at most 1h");
    ASSERT_FAILS(runner->step_until(runner, NULL, NULL, MS, 0, &(bool){0}), ORR_INVALID,
                 "needs a predicate");
    ASSERT_STEP(hour_ns, "init update frame");
}

Test(runner_program, game_time_ends_before_it_would_overflow)
{
    ORR_PROGRAM(empty, .model_bytes = 0);
    ASSERT_OK(create_as_is(&empty, NULL));
    ASSERT_FAILS(runner->step_n(runner, UINT32_MAX, 3600 * ORR_SECOND, NULL), ORR_LIMIT,
                 "limit of 292 years");
    cr_assert(time_now().total_ns > INT64_MAX - 3600 * ORR_SECOND);
}
