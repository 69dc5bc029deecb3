/* What flow refuses, and the odd moments at which a Soul or a plugin can come. */
#include "flow_rig.h"

#include <pthread.h>

TestSuite(flow_refusal, .fini = stop, .timeout = 60);

/* From another thread, only what needs no look at the rules can be refused at once. */
static void *ask_amiss(void *soul)
{
    static const char large[8192];
    const orr_soul ada = *(const orr_soul *)soul;
    ASSERT_FAILS(souls->enter(souls, 0, 1), ORR_GONE, "the Soul is null");
    ASSERT_FAILS(souls->leave(souls, 0, ORR_FAREWELL_QUIT), ORR_GONE, "the Soul is null");
    ASSERT_FAILS(souls->say(souls, ada, "taunt", large, sizeof large), ORR_INVALID, "than 4096");
    ASSERT_FAILS(souls->say(souls, ada, "taunt", NULL, 4), ORR_INVALID, "the payload is null");
    ASSERT_FAILS(souls->set_input(souls, ada, large, sizeof large), ORR_INVALID, "than 4096");
    ASSERT_FAILS(souls->set_input(souls, ada, NULL, 4), ORR_INVALID, "the input is null");
    return NULL;
}

Test(flow_refusal, a_null_soul_or_too_long_a_payload_is_refused_and_the_game_hears_nothing)
{
    start_playing();
    orr_soul ada = join(1);
    pthread_t thread;
    forget_calls();
    cr_assert(!pthread_create(&thread, NULL, ask_amiss, &ada) && !pthread_join(thread, NULL));
    rig_frames(r, 2);
    ASSERT_CALLS("");
}

Test(flow_refusal, its_own_callbacks_refuse_a_strangers_payload)
{
    static const char *const names[] = {"flow.admit_message", "flow.take_parcel",
                                        "flow.take_traveller"};
    start_playing();
    const uint64_t before = rig_hash(r);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        ASSERT_FAILS(r->orr->call(r->orr, r->orr->callback(r->orr, names[i]), &(uint64_t){1}, 8),
                     ORR_INVALID, "only flow sends this");
    cr_assert(rig_hash(r) == before);
}

static const orr_rules *offered;
static bool is_mixin;

static orr_status offer(orr_context *orr)
{
    const orr_flow *own = ((game_self *)orr->self)->flow;
    return (is_mixin ? own->add_mixin : own->add_mode)(own, offered);
}

typedef struct kit {
    char bytes[8192];
} kit;

ORR_TYPE(kit_type, kit, ORR_FIELD(kit, bytes, ORR_U8));

Test(flow_refusal, rules_past_a_limit_are_refused_as_they_are_added)
{
    static orr_mixin many[64];
    for (size_t i = 0; i + 1 < sizeof many / sizeof *many; i++)
        many[i] = (orr_mixin)ORR_MIXIN(scratch_text("m%zu", i), NULL);
    const struct {
        orr_rules rules;
        bool is_mixin;
        const char *reason;
    } cases[] = {
        {{sizeof(orr_rules), "odd", .mixins = many}, false, "more than 32 mixins"},
        {{sizeof(orr_rules), "odd", .loadout = &kit_type}, false, "its .loadout may have"},
        {{sizeof(orr_rules), "odd", .loadout = &tally_type}, true, "only a mode has a .loadout"},
    };
    static const orr_plugin guest = {GAME_HEAD("guest"), .attach = offer};
    start_with("state = play\n[plugins]\nguest = off\n", PLUGINS(&game, &guest));
    const uint64_t before = rig_hash(r);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        offered = &cases[i].rules;
        is_mixin = cases[i].is_mixin;
        cr_assert(RIG_APPLY(r, SET("plugins.guest=on")) != ORR_OK && rig_hash(r) == before);
        ASSERT_CONTAINS(orr_last_error(), cases[i].reason);
        ASSERT_CONTAINS(orr_last_error(), "\"odd\"");
    }
}

static int32_t found_record;

static orr_status declare_record(orr_context *orr)
{
    const orr_souls *own = ((game_self *)orr->self)->souls;
    return own->declare_record(own, &tally_type);
}

static orr_status add_to_record(orr_context *orr)
{
    const orr_souls *own = ((game_self *)orr->self)->souls;
    tally *record = NULL;
    ORR_TRY(own->record(own, soul_of(2), &record));
    found_record = ++record->value;
    return ORR_OK;
}

Test(flow_refusal, a_plugin_that_starts_after_the_souls_came_finds_fresh_records)
{
    static const orr_plugin late = {GAME_HEAD("late"), .attach = declare_record,
                                    .start = add_to_record};
    start_with("state = play\n[plugins]\nlate = off\n", PLUGINS(&game, &late));
    join(1);
    join(2);
    ASSERT_OK(RIG_APPLY(r, SET("plugins.late=on")));
    cr_assert(found_record == 8 && *record_of("late", soul_of(1)) == 7);
}

typedef struct word {
    uint8_t tone;
    char text[3];
    uint32_t weight;
} word;

typedef struct speech {
    word words[2];
} speech;

ORR_TYPE(word_type, word, ORR_FIELD(word, tone, ORR_U8), ORR_FIELD(word, text, ORR_CHAR),
         ORR_FIELD(word, weight, ORR_U32));
ORR_TYPE(speech_type, speech, ORR_FIELD(speech, words, ORR_STRUCT, .type = &word_type));

/* The rig's body notes the first four bytes of its input, as a number. */
Test(flow_refusal, an_input_of_nested_structs_arrives_without_what_follows_its_texts)
{
    static const orr_plugin guest = {GAME_HEAD("guest"), .attach = offer};
    static const orr_rules debate = {sizeof debate, "debate", .input = &speech_type};
    const speech said = {{{1, {'a', 0, 'x'}, 70000}, {2, "bc", 9}}};
    offered = &debate;
    start_with("state = play\nmode = debate\n", PLUGINS(&game, &guest));
    const orr_soul ada = join(1);
    embody(ada);
    notes_ticks = true;
    DO(souls->steer(souls, ada, &said, sizeof said, 0));
    ASSERT_CONTAINS(calls, scratch_text("input:%d ", 1 | 'a' << 8));
}
