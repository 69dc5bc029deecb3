/* A Soul leaves one kernel with its records, and joins another. */
#include "flow_rig.h"
#include "luggage.h"

#include <pthread.h>

TestSuite(flow_handover, .fini = stop, .timeout = 60);

typedef struct diary {
    int32_t pages;
    orr_soul friend;
    orr_list text;
} diary;

typedef struct later_diary {
    orr_list text;
    orr_soul friend;
    int8_t leaves;
    int32_t ink;
} later_diary;

ORR_TYPE(diary_type, diary, ORR_FIELD(diary, pages, ORR_I32), ORR_FIELD(diary, friend, ORR_HANDLE),
         ORR_FIELD(diary, text, ORR_STRING));
ORR_TYPE(later_diary_type, later_diary, ORR_FIELD(later_diary, text, ORR_STRING),
         ORR_FIELD(later_diary, friend, ORR_HANDLE),
         ORR_FIELD(later_diary, leaves, ORR_I8, .was = "pages", .initial = 1),
         ORR_FIELD(later_diary, ink, ORR_I32, .initial = 5));

static const orr_type *edition = &diary_type;
static const orr_souls *scribes; /* the slot of the plugin that declares that */

static orr_status attach_scribe(orr_context *orr)
{
    scribes = ((const game_self *)orr->self)->souls;
    return scribes->declare_record(scribes, edition);
}

static const orr_plugin scribe = {GAME_HEAD("scribe"), .attach = attach_scribe};

static void *diary_of(orr_soul soul)
{
    void *record = NULL;
    ASSERT_OK(scribes->record(scribes, soul, &record));
    return record;
}

static void start_server(const orr_type *type)
{
    stop();
    edition = type;
    start_with("state = play\n", PLUGINS(&game, &porter_plugin, type ? &scribe : NULL));
}

static orr_soul join_with_diary(int32_t pages, size_t letters)
{
    static char text[ORR_MAX_LUGGAGE];
    start_server(&diary_type);
    const orr_soul ada = join(1);
    diary *d = diary_of(ada);
    *d = (diary){pages, ada, {0}};
    ASSERT_OK(r->orr->store_list(r->orr, memset(text, 'a', letters), letters, &d->text));
    return ada;
}

static orr_status sign_off(orr_context *orr, const char *call, uint64_t soul)
{
    (void)orr;
    if (is(call, "left") && soul_info(soul).farewell == ORR_FAREWELL_HANDED_OVER)
        *record_of("game", soul) = 42;
    return ORR_OK;
}

static void hand_over_with_diary(int32_t pages)
{
    const orr_soul ada = join_with_diary(pages, 3);
    meddle = sign_off;
    DO(souls->leave(souls, ada, ORR_FAREWELL_HANDED_OVER));
    cr_assert(!soul_of(1) && porter.player.account == 1 && is(porter.player.name, "Ada"));
}

static orr_status expect_records(orr_context *orr, const char *call, uint64_t soul)
{
    (void)orr;
    cr_assert(!soul || *record_of("game", soul) == 42, "%s", call);
    return ORR_OK;
}

static void *join_from_outside(void *status)
{
    *(orr_status *)status = souls->join(souls, &porter.player);
    return NULL;
}

Test(flow_handover, records_as_on_left_leaves_them_are_there_for_the_first_callback)
{
    pthread_t thread;
    orr_status joined = ORR_FAILED;
    hand_over_with_diary(100);
    start_server(&later_diary_type);
    meddle = expect_records;
    cr_assert(!pthread_create(&thread, NULL, join_from_outside, &joined) &&
              !pthread_join(thread, NULL));
    DO(joined);
    ASSERT_CALLS("arriving:1 joined:1 ");
    const later_diary *d = diary_of(soul_of(1));
    cr_assert(d->leaves == 100 && d->ink == 5 && !d->friend);
    cr_assert_str_eq(r->orr->list_items(r->orr, d->text), "aaa");
}

Test(flow_handover, a_soul_that_resumes_takes_them_too_and_one_that_nobody_declares_is_skipped)
{
    hand_over_with_diary(1);
    start_server(NULL);
    DO(souls->drop(souls, join(1)));
    meddle = expect_records;
    DO(souls->join(souls, &porter.player));
    cr_assert(strstr(calls, "resumed:1") && !strstr(r->log, "scribe"));
}

Test(flow_handover, a_record_that_cannot_be_migrated_keeps_its_initial_values)
{
    hand_over_with_diary(1000);
    start_server(&later_diary_type);
    DO(souls->join(souls, &porter.player));
    const later_diary *d = diary_of(soul_of(1));
    cr_assert(d->leaves == 1 && !d->text.bytes && *record_of("game", soul_of(1)) == 42);
    ASSERT_CONTAINS(r->log, "the record of \"scribe\" that owner 1 brings is left behind");
}

Test(flow_handover, no_luggage_fails_a_frame)
{
    uint64_t seed = 1;
    hand_over_with_diary(1);
    start_server(&later_diary_type);
    for (uint32_t i = 0; i < 1000; i++) {
        orr_player player = porter.player;
        unsigned char *byte = &porter.luggage[rig_random(&seed, player.luggage_bytes)];
        const unsigned char was = *byte;
        player.account += i;
        if (i < player.luggage_bytes)
            player.luggage_bytes = i;
        else
            *byte = (unsigned char)rig_random(&seed, 256);
        DO(souls->join(souls, &player));
        *byte = was;
    }
    cr_assert_eq(status().souls, 1000);
    porter.player.luggage_bytes = ORR_MAX_LUGGAGE + 1;
    ASSERT_FAILS(souls->join(souls, &porter.player), ORR_LIMIT, "at most 15360 bytes");
}

Test(flow_handover, an_offer_changes_nothing_and_needs_a_name_and_a_soul)
{
    const orr_soul ada = join_with_diary(1, 3);
    const uint64_t before = rig_hash(r);
    ASSERT_OK(souls->hand_over(souls, ada, "east"));
    ASSERT_FAILS(souls->hand_over(souls, ada, "East Gate"), ORR_INVALID, "cannot name a server");
    ASSERT_FAILS(souls->hand_over(souls, 0, "east"), ORR_GONE, "null");
    cr_assert(is(porter.offers, "1>east ") && rig_hash(r) == before);
}

Test(flow_handover, records_that_are_too_large_are_not_offered_and_do_not_go_along)
{
    const orr_soul ada = join_with_diary(1, ORR_MAX_LUGGAGE);
    ASSERT_FAILS(souls->hand_over(souls, ada, "east"), ORR_LIMIT, "\"scribe\"");
    DO(souls->leave(souls, ada, ORR_FAREWELL_HANDED_OVER));
    cr_assert(!*porter.offers && porter.player.account == 1 && !porter.player.luggage);
    ASSERT_CONTAINS(r->log, "handed over without its records");
}

Test(flow_handover, travel_to_a_server_offers_those_who_load_levels_and_does_no_more)
{
    start_server(NULL);
    join(1);
    DO(souls->join(souls, &(orr_player){sizeof(orr_player), 2, .loads_levels = true}));
    const uint64_t stage = status().stage;
    forget_calls();
    ASSERT_FAILS(flow->travel(flow, ORR_TRAVEL(NULL, .server = "east")), ORR_INVALID, "swaps_net");
    DO(flow->travel(flow, ORR_TRAVEL(NULL, .swaps_net = true, .server = "east")));
    ASSERT_CALLS("");
    cr_assert(is(porter.offers, "2>east ") && status().stage == stage && !status().requests);
}
