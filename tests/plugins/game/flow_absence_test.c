/* The constructs and the records of a plugin that a resumed run lacks. */
#include "flow_rig.h"
#include "tests/kernel/recording_rig.h"

static const char *const pets[] = {"parrot", NULL, NULL, "moth"};

static orr_status attach_keeper(orr_context *orr)
{
    const game_self *self = orr->self;
    for (orr_scope scope = 0; scope <= ORR_SCOPE_LEVEL; scope += ORR_SCOPE_LEVEL)
        ORR_TRY(self->constructs->add_type(
            self->constructs, &(orr_construct_type){sizeof(orr_construct_type), pets[scope],
                                                    &tally_type, .lifetime = scope}));
    return self->souls->declare_record(self->souls, &tally_type);
}

static orr_plugin keeper = {GAME_HEAD("keeper"), .attach = attach_keeper};

static void go_on(const char *switches)
{
    r = restart(
        r,
        scratch_text("%s[plugins]\n%s\n", scratch_read(scratch_path("test.ini"), NULL), switches),
        PLUGINS(&game, &keeper));
    flow = RIG_LOOKUP(r, orr_flow, ORR_FLOW_ID);
    souls = RIG_LOOKUP(r, orr_souls, ORR_SOULS_ID);
    constructs = RIG_LOOKUP(r, orr_constructs, ORR_CONSTRUCTS_ID);
}

static void travel(void)
{
    DO(flow->travel(flow, &(orr_travel){sizeof(orr_travel), .level = "cave"}));
    rig_frames(r, 1);
    cr_assert_str_eq(status().level, "cave");
}

TestSuite(flow_absence, .fini = stop);

Test(flow_absence, constructs_last_as_long_as_their_scopes_and_a_later_soul_gets_a_new_record)
{
    start_with("state = play\n", PLUGINS(&game, &keeper));
    const orr_construct parrot = create("parrot");
    const orr_construct moth = create("moth");
    const orr_soul stayer = join(1);
    const orr_soul leaver = join(2);
    *value_of(parrot) = *record_of("keeper", stayer) = *record_of("keeper", leaver) = 42;

    go_on("keeper = off");
    DO(souls->leave(souls, leaver, ORR_FAREWELL_QUIT));
    const orr_soul heir = join(3);
    cr_assert(orr_owner_id(heir) == orr_owner_id(leaver) && construct_info(moth).handle);
    go_on("keeper = off");
    travel();
    DO(RIG_APPLY(r, SWITCH("keeper=on")));
    cr_assert(*value_of(parrot) == 42 && !construct_info(moth).handle);
    cr_assert(*record_of("keeper", stayer) == 42 && *record_of("keeper", heir) == 7);
}

Test(flow_absence, none_outlives_the_plugins_own_lifetime)
{
    keeper.lifetime = ORR_SCOPE_LEVEL;
    start_with("state = play\n", PLUGINS(&game, &keeper));
    const orr_construct parrot = create("parrot");
    go_on("keeper = off");
    rig_frames(r, 2);
    cr_assert(construct_info(parrot).handle);
    travel();
    cr_assert(!construct_info(parrot).handle);
}
