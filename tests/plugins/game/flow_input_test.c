/* What flow refuses before a game can trip over it: a player's values, and a level that is not
 * there.
 */
#include "flow_rig.h"

#include <orrery/api/level.h>

#include <math.h>

TestSuite(flow_input, .fini = stop, .timeout = 60);

typedef struct part {
    uint8_t switches[2]; /* described as bools */
    char text[6];
    float single;
} part;

typedef struct parcel {
    double real;
    part parts[2];
} parcel;

ORR_TYPE(part_type, part, {ORR_FIELD_HEAD(part, switches), .kind = ORR_BOOL},
         ORR_FIELD(part, text, ORR_CHAR), ORR_FIELD(part, single, ORR_F32));
ORR_TYPE(parcel_type, parcel, ORR_FIELD(parcel, real, ORR_F64),
         ORR_FIELD(parcel, parts, ORR_STRUCT, .type = &part_type));

static orr_status take_parcel(orr_context *orr, orr_soul soul, const void *payload)
{
    (void)payload;
    return note(orr, "parcel", "", soul);
}

ORR_RULES(post_office, .name = "post", .input = &parcel_type,
          .messages = ORR_TABLE(orr_message_info,
                                ORR_MESSAGE("parcel", 128, &parcel_type, .receive = take_parcel)));

static orr_status add_post_office(orr_context *orr)
{
    const orr_flow *own = ((const game_self *)orr->self)->flow;
    return own->add_mode(own, &post_office);
}

Test(flow_input, a_bool_a_float_or_a_text_that_is_unsound_reaches_no_mode)
{
    static const orr_plugin office = {GAME_HEAD("office"), .attach = add_post_office};
    static const struct {
        parcel sent;
        const char *flaw;
    } cases[] = {
        {{.parts[1].switches[1] = 2}, "\"switches\": a bool"},
        {{.parts[1].text = {'s', 'i', 'x', 's', 'i', 'x'}}, "\"text\": the text has no end"},
        {{.parts[1].text = "\033[2J"}, "\"text\": the text is not UTF-8, or has a control"},
        {{.parts[1].text = "a\xc3"}, "\"text\": the text is not UTF-8"},
        {{.parts[1].single = INFINITY}, "\"single\": the number"},
        {{.real = (double)NAN}, "\"real\": the number"},
    };
    start_with("state = play\nmode = post\n", PLUGINS(&game, &office));
    const orr_soul ada = join(1);
    forget_calls();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(souls->set_input(souls, ada, &cases[i].sent, sizeof(parcel)), ORR_INVALID,
                     cases[i].flaw);
        DO(souls->say(souls, ada, "parcel", &cases[i].sent, sizeof(parcel)));
    }
    cr_assert(!strstr(calls, "parcel") && rig_metric(r, "flow", "bad_messages") == 6);
    const parcel sound = {1e300, {{{1, 0}, "five.", -1}}};
    ASSERT_OK(souls->set_input(souls, ada, &sound, sizeof sound));
    DO(souls->say(souls, ada, "parcel", &sound, sizeof sound));
    ASSERT_CONTAINS(calls, "parcel");
}

Test(flow_input, the_config_may_spell_names_in_any_case)
{
    start_with("state = Play\nmode = RACE\nlevel = Cave\n", PLUGINS(&game));
    cr_assert(is(top(), "play") && is(status().mode, "race") && is(status().level, "cave"));
}

Test(flow_input, a_first_state_with_no_level_to_open_is_refused_at_the_start)
{
    ASSERT_FAILS(try_start("state = play\nlevel =\n", PLUGINS(&game)), ORR_INVALID,
                 "set [flow] level");
    ASSERT_CONTAINS(orr_last_error(), "test.ini:8");
}

Test(flow_input, travel_to_a_level_that_nobody_builds_is_refused_with_nothing_torn_down)
{
    start_playing();
    DO(flow->travel(flow, ORR_TRAVEL("")));
    ASSERT_CONTAINS(refusal, "no plugin has built one");
    cr_assert_str_eq(status().level, "yard");
}

static orr_status generate(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    static const orr_terrain ground[9] = {ORR_TERRAIN_GROUND};
    const orr_level *level = orr->lookup(orr, ORR_LEVEL_ID, sizeof *level);
    return level->build(level, &(orr_grid){sizeof(orr_grid), 3, 3, .terrain = ground});
}

static orr_status listen_for_levels(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_LEVEL_LOADING, orr->callback(orr, "generate"), 0, 0);
}

Test(flow_input, a_generator_that_starts_after_flow_gives_the_first_state_its_level)
{
    const orr_plugin generator = {GAME_HEAD("generator"),
                                  .callbacks =
                                      ORR_TABLE(orr_callback_info, ORR_CALLBACK(generate, NULL)),
                                  .start = listen_for_levels};
    start_with("state = play\nlevel =\n", PLUGINS(&game, &generator));
    cr_assert(rig_metric(r, "level", "width") == 3);
    stop();
}
