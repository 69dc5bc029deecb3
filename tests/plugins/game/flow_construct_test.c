/* Constructs: their order, views, fields and prefabs. */
#include "flow_rig.h"

TestSuite(flow_construct, .fini = stop, .timeout = 60);

Test(flow_construct, they_tick_in_the_order_of_creation_and_end_in_reverse_whatever_their_slots)
{
    start_playing();
    const orr_construct first = create("door");
    const orr_construct body = create("body");
    create("stats");
    *value_of(first) = *value_of(body) = 40;
    const orr_construct second = create("door");
    ASSERT_OK(constructs->destroy(constructs, first));
    const orr_construct third = create("door");
    cr_assert(*value_of(third) == 7 && *value_of(body) == 40);
    cr_assert(list_of("door").count == 2 && list_of("door").constructs[0] == second);
    ASSERT_FAILS(constructs->destroy(constructs, first), ORR_GONE, "has been destroyed");
    ASSERT_FAILS(constructs->field(constructs, first, "value", ORR_I32, &(void *){0}), ORR_GONE,
                 "");
    ASSERT_FAILS(constructs->destroy(constructs, 0), ORR_GONE, "null");
    forget_calls();
    notes_ticks = true;
    rig_frames(r, 1);
    ASSERT_CALLS("tick:state tick:body tick:stats tick:door tick:door tick:mode ");
    DO(flow->transition(flow, ORR_TO("menu", .ends_session = true)));
    ASSERT_CONTAINS(calls, "destroy:door destroy:door destroy:stats destroy:body close:Level");
}

Test(flow_construct, one_needs_its_scope_and_a_phase_that_may_mutate)
{
    start_with("state = menu\n", PLUGINS(&game));
    ASSERT_FAILS(constructs->create(constructs, "body", NOWHERE, NULL), ORR_CLOSED, "\"body\"");
    ASSERT_FAILS(constructs->create(constructs, "dor", NOWHERE, NULL), ORR_NOT_FOUND,
                 "there are: body, campaign, door, stats");
    ASSERT_FAILS(constructs->create(constructs, NULL, NOWHERE, NULL), ORR_NOT_FOUND, "");
    ASSERT_FAILS(constructs->list(constructs, "dor", &(orr_construct_list){0}), ORR_NOT_FOUND,
                 "dor");
    const orr_construct stats = create("stats");
    ASSERT_FAILS(constructs->field(constructs, stats, "value", ORR_U8, &(void *){0}), ORR_INVALID,
                 ", not u8");
    cr_assert(!construct_info(stats).view && !construct_info(stats).state);
    DO(flow->transition(flow, ORR_TO("s1")));
    ASSERT_CALLS("create:stats exit:menu open:World initialized:stats begin:duel enter:s1 ");
}

static orr_status try_to_mutate(orr_context *orr)
{
    const orr_constructs *own = ((const game_self *)orr->self)->constructs;
    const orr_soul ada = soul_of(1);
    if (!ada)
        return ORR_OK;
    ASSERT_FAILS(own->create(own, "door", NOWHERE, NULL), ORR_WRONG_PHASE, "");
    ASSERT_FAILS(own->destroy(own, list_of("door").constructs[0]), ORR_WRONG_PHASE, "");
    ASSERT_FAILS(souls->set_team(souls, ada, 1), ORR_WRONG_PHASE, "");
    return flow->push(flow, ORR_TO("hud"));
}

Test(flow_construct, tier_2_can_look_and_make_requests_but_change_nothing)
{
    static const orr_plugin late = {GAME_HEAD("late"), .tier = 2,
                                    .on_frame_aggregation = try_to_mutate};
    start_with("state = play\nlevel = cave\n[kernel]\nguard = pages\n", PLUGINS(&game, &late));
    join(1);
    rig_frames(r, 1);
    ASSERT_CALLS("arriving:1 joined:1 enter:hud ");
}

Test(flow_construct, views_are_entities_that_end_with_it_or_before)
{
    start_playing();
    const orr_construct door = create("door"), other = create("door");
    orr_construct found = 0;
    orr_entity extra[8];
    orr_query bare = 0;
    orr_batch made;
    ASSERT_OK(world->query(world, NULL, &bare));
    ASSERT_OK(world->create(world, bare, 8, &made));
    memcpy(extra, made.entities, sizeof extra);
    for (int i = 0; i < 7; i++)
        ASSERT_OK(constructs->add_view(constructs, door, extra[i]));
    ASSERT_FAILS(constructs->add_view(constructs, door, extra[7]), ORR_LIMIT, "at most 8 views");
    ASSERT_FAILS(constructs->add_view(constructs, other, extra[0]), ORR_REFUSED, "view already");
    ASSERT_OK(world->destroy(world, (orr_entity[]){construct_info(door).view, extra[1]}, 2));
    const orr_construct_info it = construct_info(door);
    cr_assert(it.view_count == 6 && it.view == extra[0] && it.views[1] == extra[2]);
    ASSERT_FAILS(constructs->add_view(constructs, door, extra[1]), ORR_GONE, "");
    for (int i = 0; i < 8; i++) {
        ASSERT_OK(constructs->of(constructs, extra[i], &found));
        cr_assert_eq(found, i == 1 || i == 7 ? 0 : door);
    }
    ASSERT_OK(constructs->destroy(constructs, door));
    cr_assert_eq(entity_count(), 2);
}

static orr_status fail_to_create(orr_context *orr, const char *call, uint64_t subject)
{
    if (!is(call, "create"))
        return ORR_OK;
    ORR_TRY(souls->claim_body(souls, soul_of(1), subject));
    return orr->fail(orr, ORR_REFUSED, "no room");
}

Test(flow_construct, one_whose_on_create_fails_leaves_nothing)
{
    start_playing();
    const orr_soul ada = join(1);
    meddle = fail_to_create;
    ASSERT_FAILS(constructs->create(constructs, "body", NOWHERE, NULL), ORR_REFUSED, "no room");
    ASSERT_CALLS("arriving:1 joined:1 create:body confirmed:1 lost:1 ");
    cr_assert(!list_of(NULL).count && !entity_count() && !soul_info(ada).body);
}

/* A door's tick destroys itself and the next, and makes a body. */
static orr_status churn(orr_context *orr, const char *call, uint64_t subject)
{
    (void)orr;
    if (!is(construct_info(subject).type, "door"))
        return ORR_OK;
    if (is(call, "destroy")) {
        cr_assert_eq(world->check(world, construct_info(subject).view), ORR_OK);
        return constructs->destroy(constructs, subject);
    }
    ORR_TRY(constructs->destroy(constructs, subject));
    ORR_TRY(constructs->destroy(constructs, list_of("door").constructs[0]));
    return constructs->create(constructs, "body", NOWHERE, NULL);
}

Test(flow_construct, what_a_tick_destroys_has_no_tick_and_what_it_creates_waits_a_frame)
{
    start_playing();
    create("door");
    create("door");
    forget_calls();
    meddle = churn;
    notes_ticks = true;
    rig_frames(r, 2);
    ASSERT_CALLS("tick:state tick:door destroy:door destroy:door create:body tick:mode "
                 "tick:state tick:body tick:mode ");
}

static orr_status leave_heirs(orr_context *orr, const char *call, uint64_t subject)
{
    (void)orr;
    (void)subject;
    for (orr_scope scope = 0; scope < 4 && is(call, "destroy"); scope++)
        cr_assert_eq(constructs->create(constructs, things[scope], NOWHERE, NULL),
                     scope < ORR_SCOPE_WORLD ? ORR_OK : ORR_CLOSED);
    return ORR_OK;
}

Test(flow_construct, while_a_lifetime_ends_only_longer_ones_can_be_created)
{
    start_with("state = play\nlevel = cave\n", PLUGINS(&game));
    meddle = leave_heirs;
    DO(flow->transition(flow, ORR_TO("menu")));
    ASSERT_CALLS("closing:cave end:duel destroy:door create:campaign create:stats teardown:stats "
                 "teardown:campaign close:Level close:World exit:play enter:menu ");
}

static orr_status linger(orr_context *orr, const char *call, uint64_t subject)
{
    (void)orr;
    (void)subject;
    if (is(call, "close") && strstr(calls, "close:Session "))
        return constructs->destroy(constructs, list_of(NULL).constructs[0]);
    return is(call, "close") && strstr(calls, "close:World ")
               ? constructs->create(constructs, "campaign", NOWHERE, NULL)
               : ORR_OK;
}

Test(flow_construct, one_that_got_a_view_as_the_world_closed_can_be_destroyed_without_it)
{
    start_with("state = s1\n", PLUGINS(&game));
    meddle = linger;
    DO(flow->transition(flow, ORR_TO("menu", .ends_session = true)));
    ASSERT_CONTAINS(calls, "close:World create:campaign close:Session destroy:campaign ");
    cr_assert_eq(list_of(NULL).count, 0);
}

/* Fields from text. */

typedef struct gadget {
    int64_t i64, wait_ns;
    uint64_t u64, target;
    double f64;
    float f32;
    int32_t i32;
    uint32_t u32;
    orr_fixed reach[2];
    int16_t i16;
    uint16_t u16;
    int8_t i8;
    uint8_t u8;
    bool is_on;
    char label[5];
} gadget;

ORR_TYPE(gadget_type, gadget, ORR_FIELD(gadget, i64, ORR_I64), ORR_FIELD(gadget, wait_ns, ORR_I64),
         ORR_FIELD(gadget, u64, ORR_U64), ORR_FIELD(gadget, target, ORR_HANDLE),
         ORR_FIELD(gadget, f64, ORR_F64), ORR_FIELD(gadget, f32, ORR_F32),
         ORR_FIELD(gadget, i32, ORR_I32, .initial = 9), ORR_FIELD(gadget, u32, ORR_U32),
         ORR_FIELD(gadget, reach, ORR_FIXED), ORR_FIELD(gadget, i16, ORR_I16),
         ORR_FIELD(gadget, u16, ORR_U16), ORR_FIELD(gadget, i8, ORR_I8),
         ORR_FIELD(gadget, u8, ORR_U8), ORR_FIELD(gadget, is_on, ORR_BOOL),
         ORR_FIELD(gadget, label, ORR_CHAR));

static gadget seen;
static orr_point seen_at;

static orr_status see(orr_context *orr, const orr_construct_info *it)
{
    (void)orr;
    seen = *(const gadget *)it->state;
    seen_at = it->origin;
    return ORR_OK;
}

static orr_status attach_maker(orr_context *orr)
{
    const orr_constructs *own = ((const game_self *)orr->self)->constructs;
    ORR_CONSTRUCT(type, .name = "gadget", .state = &gadget_type, .lifetime = ORR_SCOPE_LEVEL,
                  .on_create = see);
    return own->add_type(own, &type);
}

static const orr_plugin maker = {GAME_HEAD("maker"), .attach = attach_maker};

Test(flow_construct, a_prefab_and_then_a_level_set_fields_of_every_kind_before_on_create)
{
    start_with("state = play\nprefab.lamp = Gadget, i8 = -128,u8=255 , i16 = -300, u16 = 65535, "
               "label = lamp, is_on = on, reach = 1.5 -2,\n",
               PLUGINS(&game, &maker));
    cr_assert(is(construct_info(create("lamp")).type, "gadget"));
    cr_assert(seen.i8 == -128 && seen.u8 == 255 && seen.i16 == -300 && seen.u16 == 65535);
    cr_assert(seen.is_on && is(seen.label, "lamp") && seen.i32 == 9);
    cr_assert(seen.reach[0] == 3 * ORR_FIXED_ONE / 2 && seen.reach[1] == -2 * ORR_FIXED_ONE);
    write_cave("[construct.a]\ntype = Lamp\nat = 3, 1\nlabel = a\nI32 = -5\nu32 = 4294967295\n"
               "i64 = -5000000000\nu64 = 5000000000\nwait_ns = 1.5s\nf32 = 0.25\nf64 = -1e3\n"
               "reach = 4, 5\nis_on = off\n");
    DO(flow->travel(flow, ORR_TRAVEL("cave")));
    cr_assert(seen.i8 == -128 && !seen.is_on && is(seen.label, "a") && seen.i32 == -5);
    cr_assert(seen.u32 == UINT32_MAX && seen.i64 == -5000000000 && seen.u64 == 5000000000);
    cr_assert(seen.wait_ns == 1500 * ORR_MILLISECOND && seen.f32 == 0.25F && seen.f64 == -1e3);
    cr_assert(seen.reach[1] == 5 * ORR_FIXED_ONE && seen.target == 0);
    cr_assert(seen_at.x == 7 * ORR_FIXED_ONE / 2 && seen_at.y == 3 * ORR_FIXED_ONE / 2);
}

Test(flow_construct, a_value_that_does_not_fit_is_refused_with_its_place_in_a_level_or_a_prefab)
{
    static const char *const cases[][2] = {
        {"i8 = 128", "127"},
        {"u8 = -1", "255"},
        {"i16 = 32768", "32767"},
        {"u16 = 65536", "65535"},
        {"i32 = 1.5", "1.5"},
        {"u32 = 4294967296", "4294967295"},
        {"u64 = -1", "-1"},
        {"wait_ns = 5", "5"},
        {"is_on = 2", "2"},
        {"i64 =", "\"i64\""},
        {"f32 = 1e39", "no number that fits"},
        {"f64 = nan", "no number that fits"},
        {"reach = 1", "it takes 2 values"},
        {"reach = 1 2 3", "it takes 2 values"},
        {"reach = 1 40000", "40000"},
        {"label = lamps", "has 5 bytes, and may have 4"},
        {"target = 1", "only numbers, switches and arrays of char"}};
    start_with("state = play\n", PLUGINS(&game, &maker));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_cave(scratch_text("[construct.a]\ntype = gadget\nat = 0, 0\n%s\n", cases[i][0]));
        DO(flow->travel(flow, ORR_TRAVEL("cave")));
        ASSERT_CALLS("refused:play refused:mode ");
        ASSERT_CONTAINS(refusal, "cave.ini:6: ");
        ASSERT_CONTAINS(strstr(refusal, "cave.ini:6: "), cases[i][1]);
        ASSERT_FAILS(RIG_APPLY(r, SET(scratch_text("flow.prefab.lamp=gadget, %s", cases[i][0]))),
                     ORR_INVALID, cases[i][1]);
    }
    ASSERT_OK(RIG_APPLY(r, SET("flow.prefab.lamp=gadget, u8 = 3")));
    create("lamp");
    cr_assert_eq(seen.u8, 3);
}

Test(flow_construct, a_prefab_that_lacks_a_comma_is_refused)
{
    static const char *const cases[][2] = {{"gadget u8 = 3", "a comma after the type"},
                                           {"gadget\tu8=3, i8 = 1", "a comma after the type"},
                                           {"gadget, u8 = 3 i8 = 1", "3 i8 = 1"}};
    start_with("state = play\n", PLUGINS(&game, &maker));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_FAILS(RIG_APPLY(r, SET(scratch_text("flow.prefab.lamp=%s", cases[i][0]))),
                     ORR_INVALID, cases[i][1]);
    ASSERT_FAILS(RIG_APPLY(r, SET(scratch_text("flow.prefab.lamp=gadget, u8 = %01011d", 3))),
                 ORR_INVALID, "more than 1023 bytes");
    ASSERT_OK(RIG_APPLY(r, SET("flow.prefab.lamp=gadget , u8 = 3")));
}

static orr_status attach_motes(orr_context *orr)
{
    const orr_constructs *own = ((const game_self *)orr->self)->constructs;
    ORR_CONSTRUCT(mote, .name = "mote");
    return own->add_type(own, &mote);
}

Test(flow_construct, there_may_be_a_million)
{
    static const orr_plugin motes = {GAME_HEAD("motes"), .attach = attach_motes};
    start_with("", PLUGINS(&motes, &game));
    orr_status made = ORR_OK;
    while (made == ORR_OK)
        made = constructs->create(constructs, "mote", NOWHERE, NULL);
    ASSERT_FAILS(made, ORR_LIMIT, "1000000 constructs already");
    cr_assert_eq(rig_metric(r, "flow", "constructs"), 1000000);
}

static orr_status check_fuse(orr_context *orr, const void *state)
{
    const int32_t value = ((const tally *)state)->value;
    return value >= 7 ? ORR_OK : orr->fail(orr, ORR_INVALID, "%d is too short", value);
}

static orr_status attach_fuses(orr_context *orr)
{
    const orr_constructs *own = ((const game_self *)orr->self)->constructs;
    ORR_CONSTRUCT(fuse, .name = "fuse", .state = &tally_type, .lifetime = ORR_SCOPE_LEVEL,
                  .check = check_fuse);
    return own->add_type(own, &fuse);
}

Test(flow_construct, values_that_its_type_rejects_refuse_a_travel_before_anything_ends)
{
    static const orr_plugin fuses = {GAME_HEAD("fuses"), .attach = attach_fuses};
    start_with("state = play\nprefab.dud = fuse, value = 1\n", PLUGINS(&game, &fuses));
    write_cave("[construct.a]\ntype = fuse\nat = 0, 0\nvalue = 6\n");
    DO(flow->travel(flow, ORR_TRAVEL("cave")));
    ASSERT_CALLS("refused:play refused:mode ");
    ASSERT_CONTAINS(refusal, "cave.ini:4: this \"fuse\" will not do: 6 is too short");
    ASSERT_FAILS(constructs->create(constructs, "dud", NOWHERE, NULL), ORR_INVALID,
                 "1 is too short");
    cr_assert_eq(list_of("fuse").count, 0);

    write_cave("[construct.a]\ntype = fuse\nat = 0, 0\n"); /* so with its initial value */
    DO(flow->travel(flow, ORR_TRAVEL("cave")));
    cr_assert_eq(list_of("fuse").count, 1, "%s", r->log);
}
