/* Swaps of descriptors: what each leaves in place, what is refused, and that a refusal is whole. */
#include "door.h"

NOTING(attach)
NOTING(detach)
NOTING(start)
NOTING(stop)
NOTING(turn)
NOTING_CALLBACK(ring)
NOTING_CALLBACK(knock)

#define NOTED                                                                                      \
    .attach = attach, .detach = detach, .start = start, .stop = stop, .tier = 1,                   \
    .on_frame_active = turn

Test(kernel_swap, the_old_build_detaches_the_new_attaches_and_no_row_is_touched)
{
    rig *r = rig_start("", PLUGINS(DOOR(NOTED, STATE(ONE(ORR_I32, 4)))));
    int32_t *hp = self_of(r, "door")->state;
    *hp = 7;
    forget_journal();
    const uint64_t hash = rig_hash(r);
    const orr_plugin *fresh =
        DOOR(NOTED, STATE(TYPE(4, FIELD("hp", 0, 4, ORR_I32, .help = "New."))));
    ASSERT_OK(RIG_APPLY(r, SWAP(fresh)));
    assert_journal("door.detach door.attach");
    cr_assert(self_of(r, "door")->state == hp && rig_hash(r) == hash && rig_totals(r).swaps == 1);
    ASSERT_CONTAINS(r->log, "swapped door");
    rig_stop(r);
}

Test(kernel_swap, a_change_of_type_is_refused_only_if_it_would_alter_a_value)
{
    static const struct {
        int64_t value;
        orr_kind kind;
        uint32_t bytes;
        const char *refusal;
    } cases[] = {
        {255, ORR_U8, 1, NULL},
        {256, ORR_U8, 1, "field \"hp\" cannot go from i64 to u8, which would alter the value 256"},
        {-1, ORR_U64, 8, "the value -1"},
        {1 << 24, ORR_F32, 4, NULL},
        {(1 << 24) + 1, ORR_F32, 4, "the value 16777217"},
        {INT64_MAX, ORR_F64, 8, "the value 9223372036854775807"},
        {-32768, ORR_FIXED, 4, NULL},
        {32768, ORR_FIXED, 4, "to fixed"},
        {2, ORR_BOOL, 1, "to bool"},
        {0, ORR_CHAR, 8, "from i64 to char[8], which would alter its values"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig *r = rig_start("", PLUGINS(DOOR(STATE(ONE(ORR_I64, 8)))));
        const orr_plugin *fresh = DOOR(STATE(ONE(cases[i].kind, cases[i].bytes)));
        const orr_plugin *again = DOOR(STATE(ONE(ORR_I64, 8)));
        VALUE(r, int64_t) = cases[i].value;
        if (cases[i].refusal) {
            ASSERT_FAILS(RIG_APPLY(r, SWAP(fresh)), ORR_INVALID, cases[i].refusal);
        } else {
            ASSERT_OK(RIG_APPLY(r, SWAP(fresh)));
            ASSERT_OK(RIG_APPLY(r, SWAP(again)));
        }
        cr_assert(VALUE(r, int64_t) == cases[i].value);
        rig_stop(r);
    }
}

Test(kernel_swap, text_may_shrink_only_while_it_fits)
{
    rig *r = rig_start("", PLUGINS(DOOR(STATE(ONE(ORR_CHAR, 16)))));
    memcpy(self_of(r, "door")->state, "oak\0and rubbish", 16);
    const orr_plugin *fits = DOOR(STATE(ONE(ORR_CHAR, 4)));
    const orr_plugin *cuts = DOOR(STATE(ONE(ORR_CHAR, 3)));
    ASSERT_FAILS(RIG_APPLY(r, SWAP(cuts)), ORR_INVALID, "a text by cutting it short");
    ASSERT_OK(RIG_APPLY(r, SWAP(fits)));
    cr_assert(strcmp(self_of(r, "door")->state, "oak") == 0);
    rig_stop(r);
}

static orr_status round_down(orr_context *orr, const orr_migration *rows)
{
    orr_values old;
    orr_values now;
    if (rows->before(rows, "hp", ORR_F32, &old) && rows->after(rows, "hp", ORR_I32, &now))
        for (uint32_t row = 0; row < rows->count; row++)
            ORR_VALUE(int32_t, now, row) = (int32_t)ORR_VALUE(float, old, row);
    return note_call(orr, rows->name);
}

Test(kernel_swap, migrate_converts_what_the_kernel_will_not_and_excuses_nothing_else)
{
    rig *r = rig_start("", PLUGINS(DOOR(STATE(ONE(ORR_F32, 4)))));
    VALUE(r, float) = 300.5F;
    const orr_plugin *whole = DOOR(STATE(ONE(ORR_I32, 4)), .migrate = round_down);
    const orr_plugin *narrow = DOOR(STATE(ONE(ORR_U8, 1)), .migrate = round_down);
    failing_entry = "door.state";
    ASSERT_FAILS(RIG_APPLY(r, SWAP(whole)), ORR_FAILED, "migrate failed: on purpose");
    cr_assert(VALUE(r, float) == 300.5F);
    failing_entry = NULL;
    ASSERT_OK(RIG_APPLY(r, SWAP(whole)));
    cr_assert(VALUE(r, int32_t) == 300);
    ASSERT_FAILS(RIG_APPLY(r, SWAP(narrow)), ORR_INVALID, "the value 300");
    rig_stop(r);
}

Test(kernel_swap, two_fields_can_trade_names_and_the_renames_can_stay_in_the_source)
{
    rig *r = rig_start("", PLUGINS(DOOR(STATE(TYPE(2, FIELD("a", 0, 1, ORR_U8, .initial = 1),
                                                   FIELD("b", 1, 1, ORR_U8, .initial = 2))))));
    const orr_plugin *traded = DOOR(
        STATE(TYPE(2, FIELD("a", 0, 1, ORR_U8, .was = "b"), FIELD("b", 1, 1, ORR_U8, .was = "a"))));
    const orr_plugin *grown = DOOR(
        STATE(TYPE(3, FIELD("a", 0, 1, ORR_U8, .was = "b"), FIELD("b", 1, 1, ORR_U8, .was = "a"),
                   FIELD("c", 2, 1, ORR_U8, .initial = 9))));
    ASSERT_OK(RIG_APPLY(r, SWAP(traded)));
    cr_assert(memcmp(self_of(r, "door")->state, "\2\1", 2) == 0);
    ASSERT_OK(RIG_APPLY(r, SWAP(grown)));
    cr_assert(memcmp(self_of(r, "door")->state, "\2\1\11", 3) == 0);
    rig_stop(r);
}

Test(kernel_swap, an_initial_value_is_checked_and_is_in_every_new_row)
{
    rig_refuse("", PLUGINS(DOOR(STATE(TYPE(1, FIELD("hp", 0, 1, ORR_U8, .initial = 300))))),
               ORR_INVALID, "its .initial, 300, is no value of kind u8");
    rig *r = rig_start(
        "", PLUGINS(DOOR(.blocks = ORR_TABLE(
                             orr_block_info,
                             ORR_BLOCK(door_self, extra,
                                       TYPE(4, FIELD("hp", 0, 4, ORR_FIXED, .initial = 0.1)))))));
    orr_context *orr = context_of(r, "door");
    const orr_block *extra = self_of(r, "door")->extra;
    ASSERT_OK(orr->resize(orr, extra, 2));
    ((orr_fixed *)extra->rows)[1] = 0;
    ASSERT_OK(orr->resize(orr, extra, 1));
    ASSERT_OK(orr->resize(orr, extra, 2));
    cr_assert(((orr_fixed *)extra->rows)[0] == 6554 && ((orr_fixed *)extra->rows)[1] == 6554);
    rig_stop(r);
}

Test(kernel_swap, a_dry_run_tells_the_plan_and_changes_nothing)
{
    rig *r = rig_start("", PLUGINS(DOOR(STATE(TYPE(8, FIELD("hp", 0, 4, ORR_I32, .initial = 3),
                                                   FIELD("old", 4, 4, ORR_U8))))));
    const uint64_t hash = rig_hash(r);
    const orr_plugin *fresh = DOOR(STATE(TYPE(16, FIELD("health", 0, 8, ORR_I64, .was = "hp"),
                                              FIELD("armour", 8, 8, ORR_U32, .initial = 5))));
    ASSERT_OK(rig_apply(r, ORR_TABLE(orr_edit, SWAP(fresh)), ORR_DRY_RUN));
    ASSERT_CONTAINS(r->report, "door.state is migrated, from rows of 8 bytes to rows of 16\n"
                               "door.state.health is renamed, from hp\n"
                               "door.state.health goes from i32 to i64\n"
                               "door.state.armour is added: u32[2], starting at 5\n"
                               "door.state.old is removed\n");
    cr_assert(rig_hash(r) == hash && rig_totals(r).swaps == 0 && !strstr(r->log, "door"));
    rig_stop(r);
}

Test(kernel_swap, if_one_of_several_fails_to_attach_all_the_old_builds_run_on_the_old_state)
{
    rig *r = rig_start("", PLUGINS(DOOR(NOTED, STATE(ONE(ORR_I16, 2))),
                                   PLUGIN("gate", .tier = 1, .on_frame_active = turn)));
    VALUE(r, int16_t) = -9;
    const uint64_t hash = rig_hash(r);
    const orr_plugin *door =
        DOOR(.attach = attach, .detach = detach, STATE(TYPE(4, FIELD("other", 0, 4, ORR_U32))));
    const orr_plugin *gate = PLUGIN("gate", .attach = attach);
    failing_entry = "gate.attach";
    forget_journal();
    ASSERT_FAILS(RIG_APPLY(r, SWAP(door), SWAP(gate)), ORR_FAILED,
                 "plugin \"gate\" failed to attach: on purpose");
    assert_journal("door.detach door.attach gate.attach door.detach door.attach");
    cr_assert(VALUE(r, int16_t) == -9 && rig_hash(r) == hash && rig_totals(r).swaps == 0);
    rig_frames(r, 1);
    assert_journal("door.turn gate.turn");
    rig_stop(r);
}

Test(kernel_swap, an_old_build_that_will_not_attach_again_is_paused_until_another_does)
{
    const orr_plugin *door = DOOR(NOTED, STATE(ONE(ORR_I32, 4)));
    rig *r = rig_start("[plugins]\ntimers = off", PLUGINS(door));
    VALUE(r, int32_t) = 4;
    failing_entry = "door.attach";
    ASSERT_FAILS(RIG_APPLY(r, SWAP(door)), ORR_FAILED, "on purpose");
    ASSERT_CONTAINS(r->log, "it is paused until a new build arrives");
    forget_journal();
    rig_frames(r, 1);
    assert_journal("");
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.timers=on")));
    failing_entry = NULL;
    ASSERT_OK(RIG_APPLY(r, SWAP(door)));
    rig_frames(r, 1);
    assert_journal("door.attach door.turn");
    cr_assert(VALUE(r, int32_t) == 4);
    rig_stop(r);
}

Test(kernel_swap, a_block_that_is_dropped_leaves_the_hash_and_returns_only_by_going_back)
{
    const orr_plugin *with = DOOR(STATE(ONE(ORR_I32, 4)));
    const orr_plugin *without = DOOR(.tier = 0);
    rig *r = rig_start("[kernel]\non_fault = recover", PLUGINS(without));
    const uint64_t bare_hash = rig_hash(r);
    ASSERT_OK(RIG_APPLY(r, SWAP(with)));
    VALUE(r, int32_t) = 8;
    ASSERT_OK(RIG_APPLY(r, SWAP(without)));
    ASSERT_CONTAINS(r->report, "door.state is removed");
    cr_assert(rig_hash(r) == bare_hash);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_REVERT, .name = "door")));
    cr_assert(VALUE(r, int32_t) == 8);
    ASSERT_OK(RIG_APPLY(r, SWAP(without)));
    ASSERT_OK(RIG_APPLY(r, SWAP(with)));
    cr_assert(VALUE(r, int32_t) == 0);
    rig_stop(r);
}

Test(kernel_swap, a_cache_starts_afresh_a_local_block_stays_and_opaque_rows_cannot_change)
{
    const orr_type small = {sizeof small, 4, "opaque", NULL};
    const orr_type large = {sizeof large, 8, "opaque", NULL};
    for (orr_class state_class = ORR_CLASS_CACHE; state_class <= ORR_CLASS_LOCAL; state_class++) {
        const orr_plugin *same = DOOR(STATE(&small, .state_class = state_class));
        const orr_plugin *other = DOOR(STATE(&large, .state_class = state_class));
        rig *r = rig_start("", PLUGINS(same));
        VALUE(r, int32_t) = 6;
        ASSERT_OK(RIG_APPLY(r, SWAP(same)));
        cr_assert(VALUE(r, int32_t) == (state_class == ORR_CLASS_LOCAL ? 6 : 0));
        if (state_class == ORR_CLASS_LOCAL)
            ASSERT_FAILS(RIG_APPLY(r, SWAP(other)), ORR_INVALID, "opaque rows have changed");
        else
            ASSERT_OK(RIG_APPLY(r, SWAP(other)));
        rig_stop(r);
    }
}

Test(kernel_swap, rows_become_columns_and_change_their_class)
{
    const orr_type *pair = TYPE(2, FIELD("a", 0, 1, ORR_U8), FIELD("b", 1, 1, ORR_U8));
    orr_block_info blocks[] = {ORR_BLOCK(door_self, extra, pair, .rows = 2), {0}};
    const orr_plugin *door = DOOR(.blocks = blocks);
    rig *r = rig_start("[kernel]\nguard = pages", PLUGINS(door));
    const orr_block *extra = self_of(r, "door")->extra;
    memcpy(extra->rows, "\1\2\3\4", 4);
    const uint64_t hash = rig_hash(r);
    blocks[0].layout = ORR_LAYOUT_COLUMNS;
    blocks[0].state_class = ORR_CLASS_DERIVED;
    ASSERT_OK(RIG_APPLY(r, SWAP(door)));
    cr_assert(memcmp(orr_column(extra, 1), "\2\4", 2) == 0 && rig_hash(r) == hash);
    blocks[0].layout = ORR_LAYOUT_SINGLE;
    ASSERT_FAILS(RIG_APPLY(r, SWAP(door)), ORR_INVALID, "it has 2 rows, and an ORR_STATE has one");
    rig_stop(r);
}

/* Consumers. The door owns a component and an event, which the guest uses by name. */

static orr_status declare(orr_context *orr)
{
    const door_self *self = orr->self;
    return self->world->declare(self->world, "door", orr_instance_of(orr)->plugin.events->type);
}

static orr_kind guests_kind = ORR_I32;

static orr_status bind_component(orr_context *orr)
{
    door_self *self = orr->self;
    return self->world->query(self->world,
                              ORR_TABLE(orr_term, ORR_TERM("door.hp", ORR_WRITE, guests_kind)),
                              &self->query);
}

static orr_status bind_event(orr_context *orr)
{
    door_self *self = orr->self;
    return orr->subscribe(orr, "door.opened", ONE(ORR_I32, 4), 0, &self->reader);
}

#define OWNER(type)                                                                                \
    PLUGIN("door", IN_WORLD, .attach = declare,                                                    \
           .events = ORR_TABLE(orr_event_info, ORR_EVENT(door_self, opened, type)))

Test(kernel_swap, plugins_that_were_not_swapped_follow_fields_that_move_or_are_renamed)
{
    rig *r = rig_start("", PLUGINS(OWNER(ONE(ORR_I32, 4)),
                                   PLUGIN("guest", IN_WORLD, .attach = bind_component),
                                   PLUGIN("reader", IN_WORLD, .attach = bind_event)));
    const door_self *guest = self_of(r, "guest");
    orr_context *door = context_of(r, "door");
    orr_batch made;
    ASSERT_OK(guest->world->create(guest->world, guest->query, 1, &made));
    const orr_entity entity = made.entities[0];
    *(int32_t *)made.columns[0] = 11;
    ASSERT_OK(door->emit(door, self_of(r, "door")->opened, &(int32_t){12}, 1));

    const orr_plugin *moved = OWNER(TYPE(8, FIELD("first", 0, 4, ORR_I32, .initial = -1),
                                         FIELD("health", 4, 4, ORR_I32, .was = "hp")));
    ASSERT_OK(RIG_APPLY(r, SWAP(moved)));
    ASSERT_OK(door->emit(door, self_of(r, "door")->opened, (int32_t[]){-1, 13}, 1));
    void *hp = NULL;
    orr_events events;
    orr_context *reader = context_of(r, "reader");
    ASSERT_OK(guest->world->get(guest->world, entity, guest->query, &hp));
    ASSERT_OK(reader->read(reader, self_of(r, "reader")->reader, &events));
    cr_assert(*(int32_t *)hp == 11 && events.count == 2);
    cr_assert(memcmp(events.rows, (int32_t[]){12, 13}, 8) == 0);
    rig_stop(r);
}

Test(kernel_swap, breaking_a_binding_is_refused_by_the_consumers_name_unless_both_are_swapped)
{
    const orr_plugin *guest = PLUGIN("guest", IN_WORLD, .attach = bind_component);
    const orr_plugin *widened = OWNER(ONE(ORR_I64, 8));
    const orr_plugin *removed = OWNER(TYPE(1, FIELD("other", 0, 1, ORR_U8)));
    rig *r = rig_start("", PLUGINS(OWNER(ONE(ORR_I32, 4)), guest));
    const door_self *self = self_of(r, "guest");
    orr_batch made;
    ASSERT_OK(self->world->create(self->world, self->query, 3, &made));
    ((int32_t *)made.columns[0])[2] = -5;
    const uint64_t hash = rig_hash(r);
    ASSERT_FAILS(RIG_APPLY(r, SWAP(removed)), ORR_NOT_FOUND, "plugin \"guest\" uses \"door.hp\"");
    ASSERT_FAILS(RIG_APPLY(r, SWAP(widened)), ORR_INVALID, "holds 1 of i64, not 1 of i32");
    cr_assert(rig_hash(r) == hash);

    guests_kind = ORR_I64;
    ASSERT_OK(RIG_APPLY(r, SWAP(widened), SWAP(guest)));
    orr_selection tables;
    self = self_of(r, "guest");
    ASSERT_OK(self->world->select(self->world, self->query, &tables));
    cr_assert(((int64_t *)tables.batches[0].columns[0])[2] == -5);
    rig_stop(r);
}

Test(kernel_swap, taking_an_event_or_its_field_from_a_reader_is_refused_by_the_readers_name)
{
    const orr_plugin *removed = OWNER(TYPE(1, FIELD("other", 0, 1, ORR_U8)));
    const orr_plugin *silent = DOOR(.tier = 0);
    rig *r = rig_start(
        "", PLUGINS(OWNER(ONE(ORR_I32, 4)), PLUGIN("reader", IN_WORLD, .attach = bind_event)));
    orr_context *door = context_of(r, "door");
    ASSERT_OK(door->emit(door, self_of(r, "door")->opened, &(int32_t){12}, 1));
    const uint64_t hash = rig_hash(r);
    ASSERT_FAILS(RIG_APPLY(r, SWAP(removed)), ORR_NOT_FOUND,
                 "plugin \"reader\" reads \"door.opened\"");
    ASSERT_FAILS(RIG_APPLY(r, SWAP(silent)), ORR_NOT_FOUND, "no enabled plugin emits");
    ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.door=off")), ORR_NOT_FOUND,
                 "plugin \"reader\" reads");
    cr_assert(rig_hash(r) == hash);
    rig_stop(r);
}

/* Callbacks and listeners. */

static orr_status listen_once(orr_context *orr)
{
    return listen_with(orr, "bell", "ring", 0, ORR_ONCE);
}

static orr_status listen_later(orr_context *orr)
{
    return listen_with(orr, "bell", "knock", 1, 0);
}

#define BOTH CALLBACKS(ORR_CALLBACK(ring, NULL), ORR_CALLBACK(knock, NULL))

Test(kernel_swap, a_spent_listener_stays_spent_and_one_from_start_goes_on)
{
    const orr_plugin *door = DOOR(BOTH, .attach = listen_once, .start = listen_later);
    rig *r = rig_start("", PLUGINS(door));
    ASSERT_OK(RIG_APPLY(r, SWAP(door)));
    fire_bell(r);
    assert_journal("door.ring door.knock");
    const uint64_t hash = rig_hash(r);
    ASSERT_OK(RIG_APPLY(r, SWAP(door)));
    cr_assert(rig_hash(r) == hash);
    fire_bell(r);
    assert_journal("door.knock");

    const orr_plugin *moved = DOOR(BOTH, .attach = listen_later);
    const orr_plugin *deaf = DOOR(BOTH);
    ASSERT_OK(RIG_APPLY(r, SWAP(moved)));
    fire_bell(r);
    assert_journal("door.knock");
    ASSERT_OK(RIG_APPLY(r, SWAP(deaf)));
    fire_bell(r);
    assert_journal("");
    rig_stop(r);
}

Test(kernel_swap, a_handle_reaches_the_new_function_or_answers_gone)
{
    rig *r = rig_start("", PLUGINS(DOOR(BOTH)));
    const orr_callback handle = r->orr->callback(r->orr, "door.ring");
    const orr_callback other = r->orr->callback(r->orr, "door.knock");
    ASSERT_OK(r->orr->defer(r->orr, handle, NULL, 0));
    ASSERT_OK(r->orr->defer(r->orr, other, NULL, 0));
    const orr_plugin *fresh =
        DOOR(CALLBACKS({sizeof(orr_callback_info), "ring", .function = knock}));
    ASSERT_OK(RIG_APPLY(r, SWAP(fresh)));
    rig_frames(r, 1);
    assert_journal("door.knock");
    ASSERT_FAILS(r->orr->call(r->orr, other, NULL, 0), ORR_GONE, "this build does not have it");
    rig_stop(r);
}

Test(kernel_swap, only_an_observer_may_be_pinned_and_then_says_why)
{
    rig_refuse("", PLUGINS(DOOR(.pinned = "no")), ORR_INVALID, "only an observer may be .pinned");
    const orr_plugin *door = DOOR(.flags = ORR_PLUGIN_OBSERVER, .pinned = "it holds a socket");
    rig *r = rig_start("", PLUGINS(door));
    ASSERT_FAILS(RIG_APPLY(r, SWAP(door)), ORR_REFUSED, "cannot be swapped: it holds a socket");
    ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "door.every=2")), ORR_REFUSED,
                 "needs a restart");
    rig_stop(r);
}

Test(kernel_swap, a_lifetime_may_change_unless_one_of_the_two_scopes_is_closed)
{
    const orr_plugin *lasting = DOOR(NOTED, STATE(ONE(ORR_I32, 4)));
    const orr_plugin *fleeting = DOOR(NOTED, STATE(ONE(ORR_I32, 4)), .lifetime = ORR_SCOPE_LEVEL);
    rig *r = rig_start("", PLUGINS(lasting));
    VALUE(r, int32_t) = 3;
    ASSERT_OK(RIG_APPLY(r, SWAP(fleeting)));
    cr_assert(VALUE(r, int32_t) == 3);
    forget_journal();
    close_scope(r, ORR_SCOPE_LEVEL);
    assert_journal("door.stop");
    ASSERT_FAILS(RIG_APPLY(r, SWAP(lasting)), ORR_REFUSED,
                 "between an open scope and a closed one");
    ASSERT_OK(RIG_APPLY(r, SWAP(fleeting)));
    cr_assert(self_of(r, "door")->state == NULL);
    rig_stop(r);
}

Test(kernel_swap, a_member_must_be_what_its_description_says)
{
    typedef struct row {
        int64_t wide;
        float real;
        uint16_t pair[2];
        const char *text;
    } row;
    const orr_field mistakes[] = {ORR_FIELD(row, wide, ORR_I32), ORR_FIELD(row, real, ORR_FIXED),
                                  ORR_FIELD(row, pair, ORR_U32), ORR_FIELD(row, text, ORR_U64)};
    static const char *const refusals[] = {"described as i32, and its member is i64",
                                           "its member is f32", "its member is u16",
                                           "a pointer would outlive"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        rig_refuse(
            "",
            PLUGINS(DOOR(STATE(TYPE(sizeof(row), mistakes[i]), .state_class = ORR_CLASS_LOCAL))),
            ORR_INVALID, refusals[i]);
}

Test(kernel_swap, the_report_warns_of_all_that_a_build_leaves_behind)
{
    orr_plugin full = *OWNER(ONE(ORR_I32, 4));
    full.callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(ring, NULL));
    full.blocks = ORR_TABLE(orr_block_info, ORR_STATE(door_self, state, ONE(ORR_I32, 4)),
                            ORR_BLOCK(door_self, extra, ONE(ORR_U8, 1)));
    rig *r = rig_start("", PLUGINS(&full));
    ASSERT_OK(r->orr->defer(r->orr, r->orr->callback(r->orr, "door.ring"), NULL, 0));
    const orr_plugin *bare = DOOR(STATE(TYPE(4, FIELD("health", 0, 4, ORR_I32, .was = "ph")),
                                        .state_class = ORR_CLASS_LOCAL));
    ASSERT_OK(RIG_APPLY(r, SWAP(bare)));
    static const char *const lines[] = {"warning #0 kernel: door.state has no field \"ph\"",
                                        "warning #0 kernel: door.state.hp is removed",
                                        "warning #0 kernel: door.extra is removed",
                                        "door.state goes from world state",
                                        "door does not declare \"door\" in attach",
                                        "deferred to door.ring will be dropped"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ASSERT_CONTAINS(r->log, lines[i]);
    rig_stop(r);
}
