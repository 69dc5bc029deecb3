#include "probe.h"

#define WELL_ID "well/1"

/* The interface as it was first released, and after a function was appended. */
typedef struct old_well {
    orr_slot slot;
    orr_status (*draw)(const struct old_well *well, int litres);
} old_well;

typedef struct new_well {
    orr_slot slot;
    orr_status (*draw)(const old_well *well, int litres);
    orr_status (*seal)(const struct new_well *well);
} new_well;

static orr_status draw(const old_well *well, int litres)
{
    note("%s gives %s %d", well->slot.provider->name, well->slot.caller->name, litres);
    return ORR_OK;
}

static const old_well functions = {.draw = draw};

typedef struct farm_self {
    const old_well *well;
} farm_self;

#define SERVES(...) .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, __VA_ARGS__))
#define DRAWS(...)                                                                                 \
    .self_bytes = sizeof(farm_self),                                                               \
    .needs = ORR_TABLE(orr_need, ORR_NEED(farm_self, well, __VA_ARGS__))

static const old_well *well_of(rig *r)
{
    return ((farm_self *)context_of(r, "farm")->self)->well;
}

Test(kernel_slot, each_consumer_has_a_slot_that_knows_both_sides)
{
    rig *r =
        rig_start("", PLUGINS(PLUGIN("well", SERVES(WELL_ID)), PLUGIN("farm", DRAWS(WELL_ID))));
    const old_well *hosts = RIG_LOOKUP(r, old_well, WELL_ID);
    ASSERT_OK(well_of(r)->draw(well_of(r), 1));
    ASSERT_OK(hosts->draw(hosts, 2));
    assert_journal("well gives farm 1 well gives kernel 2");
    cr_assert(RIG_LOOKUP(r, old_well, WELL_ID) == hosts);
    rig_stop(r);
}

Test(kernel_slot, a_slot_keeps_its_address_while_its_provider_comes_and_goes)
{
    const orr_plugin *const *plugins =
        PLUGINS(PLUGIN("well", .lifetime = ORR_SCOPE_LEVEL, SERVES(WELL_ID)),
                PLUGIN("farm", DRAWS(WELL_ID, .flags = ORR_OPTIONAL)));
    rig *r = rig_create(plugins);
    const old_well *early = RIG_LOOKUP(r, old_well, WELL_ID);
    cr_assert(!early->slot.is_available);
    ASSERT_OK(rig_try_start(r, ""));
    const old_well *well = well_of(r);
    close_scope(r, ORR_SCOPE_LEVEL);
    cr_assert(!well->slot.is_available);
    ASSERT_FAILS(well->draw(well, 1), ORR_CLOSED,
                 "well/1 is served only while plugin \"well\" runs in an open Level scope");
    open_scope(r, ORR_SCOPE_LEVEL);
    cr_assert(well_of(r) == well && well->slot.is_available);
    ASSERT_OK(well->draw(well, 2));
    ASSERT_OK(early->draw(early, 3));
    assert_journal("well gives farm 2 well gives kernel 3");
    rig_stop(r);
}

static orr_status draw_one(orr_context *orr)
{
    const old_well *well = ((farm_self *)orr->self)->well;
    return well->draw(well, 1);
}

Test(kernel_slot, an_interface_that_is_always_served_answers_from_attach_to_detach)
{
    rig *r = rig_start(
        "", PLUGINS(PLUGIN("well", .scope = ORR_SCOPE_LEVEL, SERVES(WELL_ID, .always = true)),
                    PLUGIN("farm", DRAWS(WELL_ID), .attach = draw_one, .detach = draw_one)));
    close_scope(r, ORR_SCOPE_SESSION);
    ASSERT_OK(well_of(r)->draw(well_of(r), 2));
    rig_stop(r);
    assert_journal("well gives farm 1 well gives farm 2 well gives farm 1");
}

Test(kernel_slot, an_optional_need_with_no_provider_answers_closed)
{
    rig *r = rig_start("[plugins]\nwell = off",
                       PLUGINS(PLUGIN("well", SERVES(WELL_ID)),
                               PLUGIN("farm", DRAWS(WELL_ID, .flags = ORR_OPTIONAL))));
    ASSERT_FAILS(well_of(r)->draw(well_of(r), 1), ORR_CLOSED, "no enabled plugin provides well/1");
    rig_stop(r);
}

Test(kernel_slot, a_function_that_the_provider_lacks_answers_unsupported)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("well", SERVES(WELL_ID))));
    const new_well *well = RIG_LOOKUP(r, new_well, WELL_ID);
    ASSERT_FAILS(well->seal(well), ORR_UNSUPPORTED,
                 "\"well\" does not have this function of well/1");
    ASSERT_OK(well->draw(RIG_LOOKUP(r, old_well, WELL_ID), 1));
    rig_stop(r);
}

Test(kernel_slot, an_older_consumer_is_served_by_a_newer_provider)
{
    static const new_well newer = {.draw = draw};
    rig *r = rig_start(
        "", PLUGINS(PLUGIN("well", .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(newer, WELL_ID))),
                    PLUGIN("farm", DRAWS(WELL_ID))));
    cr_assert(well_of(r)->slot.size == sizeof(old_well));
    ASSERT_OK(well_of(r)->draw(well_of(r), 1));
    const new_well *well = RIG_LOOKUP(r, new_well, WELL_ID);
    ASSERT_FAILS(well->seal(well), ORR_UNSUPPORTED, "does not have");
    rig_stop(r);
}

Test(kernel_slot, another_plugin_may_stand_in_but_two_may_not_serve_at_once)
{
    const orr_plugin *const *plugins =
        PLUGINS(PLUGIN("well", SERVES(WELL_ID)), PLUGIN("spring", SERVES(WELL_ID)),
                PLUGIN("farm", DRAWS(WELL_ID), .start = draw_one));
    rig_stop(rig_start("[plugins]\nwell = off", plugins));
    assert_journal("spring gives farm 1");
    rig_refuse("", plugins, ORR_INVALID,
               "\"spring\" and \"well\" both provide well/1; set one off");
}

Test(kernel_slot, malformed_ids_and_sizes_are_refused)
{
    static const char *const ids[] = {"well", "well/", "/1", "well/one", "well/1/2", "a b/1", NULL};
    rig *r = rig_start("", NULL);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        cr_assert(!RIG_LOOKUP(r, old_well, ids[i]));
        rig_refuse("", PLUGINS(PLUGIN("well", SERVES(ids[i]))), ORR_INVALID, "interface");
    }
    cr_assert(!r->orr->lookup(r->orr, WELL_ID, sizeof(orr_slot) - 8));
    cr_assert(!r->orr->lookup(r->orr, WELL_ID, sizeof(orr_slot) + 1));
    cr_assert(!r->orr->lookup(r->orr, WELL_ID, SIZE_MAX - 7));
    rig_stop(r);
}
