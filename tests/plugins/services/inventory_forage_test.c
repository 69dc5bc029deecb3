/* What hobs do with items by themselves. */
#include "inventory_rig.h"

#include <orrery/api/hob.h>

#define FRAMES "[kernel]\ninterval = 100ms\n"
#define AT(x) ((orr_cell){(x), 0})
#define FIELD ".........\n.........\n....@....\n....@....\n.........\n.........\n"

static const orr_hob *hob_of(rig *r)
{
    return RIG_LOOKUP(r, orr_hob, ORR_HOB_ID);
}

/* A lane of eight cells, with six berries on cell 2 and one flint on `flint_x`. */
static rig *start_lane(const char *keys, uint16_t flint_x)
{
    rig *r = inventory_start("........\n", "hob = on\n",
                             scratch_text("item.berry = 6\nitem.flint = 1\n%s" FRAMES, keys));
    const orr_inventory *inventory = inventory_of(r);
    const orr_entity porter = populace_make(r);
    ASSERT_OK(inventory->set_capacity(inventory, porter, 7));
    inventory_comb(r, BERRY, porter);
    inventory_comb(r, FLINT, porter);
    ASSERT_OK(inventory->drop(inventory, porter, AT(2), STACK(BERRY, 6)));
    ASSERT_OK(inventory->drop(inventory, porter, AT(flint_x), STACK(FLINT, 1)));
    return r;
}

static orr_entity spawn(rig *r, orr_cell cell)
{
    orr_entity entity = 0;
    ASSERT_OK(hob_of(r)->spawn(hob_of(r), &cell, 1, &entity));
    return entity;
}

static orr_entity walk(rig *r, orr_entity entity, uint16_t x, uint64_t frames)
{
    ASSERT_OK(hob_of(r)->send(hob_of(r), entity, AT(x)));
    rig_frames(r, frames);
    return entity;
}

Test(inventory_forage, a_hob_picks_up_what_fits_and_leaves_it_at_its_goal)
{
    rig *r = start_lane("", 3);
    const orr_entity hob = walk(r, spawn(r, AT(0)), 7, 12);
    cr_assert_eq(inventory_held(r, hob, BERRY), 4);
    cr_assert_eq(inventory_lying(r, AT(2), BERRY), 2);
    cr_assert_eq(inventory_lying(r, AT(3), FLINT), 1);
    rig_frames(r, 20);
    cr_assert_eq(inventory_held(r, hob, BERRY), 0);
    cr_assert_eq(inventory_lying(r, AT(7), BERRY), 4);
    rig_stop(r);
}

Test(inventory_forage, a_hob_takes_what_waits_at_its_goal_and_not_what_it_brought)
{
    rig *r = start_lane("", 7);
    const orr_entity hob = walk(r, spawn(r, AT(0)), 7, 30);
    cr_assert_eq(inventory_held(r, hob, FLINT), 1);
    cr_assert_eq(inventory_held(r, hob, BERRY), 0);
    walk(r, hob, 5, 30);
    cr_assert_eq(inventory_lying(r, AT(7), BERRY), 4);
    cr_assert_eq(inventory_lying(r, AT(5), FLINT), 1);
    rig_stop(r);
}

Test(inventory_forage, the_kind_that_has_lain_longest_goes_first)
{
    rig *r = start_lane("capacity = 1\n", 2);
    const orr_entity first = walk(r, spawn(r, AT(1)), 2, 10);
    cr_assert_eq(inventory_held(r, first, BERRY), 1);
    ASSERT_OK(inventory_of(r)->drop(inventory_of(r), first, AT(2), STACK(BERRY, 1)));
    cr_assert_eq(inventory_held(r, walk(r, spawn(r, AT(1)), 2, 10), FLINT), 1);
    rig_stop(r);
}

Test(inventory_forage, it_can_be_turned_off)
{
    rig *r = start_lane("forage = off\n", 3);
    walk(r, spawn(r, AT(0)), 7, 30);
    ASSERT_METRIC(r, "hob", "arrived", 1);
    cr_assert_eq(inventory_lying(r, AT(2), BERRY), 6);
    rig_stop(r);
}

Test(inventory_forage, unread_events_of_a_dead_hob_do_not_touch_a_reused_index)
{
    rig *r = start_lane("every = 50\n", 5);
    const orr_entity heir = populace_replace(r, walk(r, spawn(r, AT(0)), 3, 20));
    ASSERT_METRIC(r, "hob", "arrived", 1);
    ASSERT_OK(inventory_of(r)->pick_up(inventory_of(r), heir, AT(5), STACK(FLINT, 1)));
    rig_frames(r, 30);
    cr_assert_eq(inventory_held(r, heir, FLINT), 1);
    cr_assert_eq(inventory_lying(r, AT(2), BERRY), 6);
    rig_stop(r);
}

Test(inventory_forage, what_hobs_hold_is_left_behind_with_their_level)
{
    rig *r = start_lane("", 3);
    walk(r, spawn(r, AT(0)), 7, 12);
    ASSERT_METRIC(r, "inventory", "held", 4);
    rig_reopen(r, ORR_SCOPE_LEVEL);
    ASSERT_METRIC(r, "inventory", "held", 0);
    ASSERT_METRIC(r, "inventory", "left_behind", 7);
    rig_stop(r);
}

static orr_batch crowd_of(rig *r)
{
    const orr_world *world = populace_world(r);
    orr_query query = 0;
    orr_selection hobs;
    ASSERT_OK(world->query(world, ORR_TABLE(orr_term, ORR_TERM(ORR_HOB, ORR_WITH)), &query));
    ASSERT_OK(world->select(world, query, &hobs));
    cr_assert_eq(hobs.count, 1);
    return hobs.batches[0];
}

static void assert_conserved(rig *r, orr_item_kind kind, uint32_t expected)
{
    const orr_batch crowd = crowd_of(r);
    uint32_t total = inventory_comb(r, kind, 0);
    for (uint32_t i = 0; i < crowd.count; i++)
        total += inventory_held(r, crowd.entities[i], kind);
    cr_assert_eq(total, expected);
}

Test(inventory_forage, a_dwindling_crowd_keeps_items_travelling_and_loses_none)
{
    for (int every = 1; every <= 25; every += 24) {
        rig *r = inventory_start(FIELD, "hob = on\n",
                                 scratch_text("item.berry = 50\nitem.flint = 9\nevery = %d\n" FRAMES
                                              "[hob]\ncount = 31\nlandmarks = 4\n",
                                              every));
        uint64_t seed = 1;
        for (int round = 0; round < 30; round++) {
            const double dropped = rig_metric(r, "inventory", "dropped");
            rig_frames(r, 203);
            cr_assert_gt(rig_metric(r, "inventory", "dropped"), dropped, "round %d", round);
            const orr_batch crowd = crowd_of(r);
            populace_destroy(r, crowd.entities[rig_random(&seed, crowd.count)]);
            assert_conserved(r, BERRY, 50);
            assert_conserved(r, FLINT, 9);
        }
        rig_stop(r);
    }
}

Test(inventory_forage, a_rule_counts_a_pick_in_the_frame_of_the_step)
{
    rig *r = inventory_start("..\n", "hob = on\nachievement = on\n",
                             "item.berry = 99\n" FRAMES "[achievement]\nrule.walker = 1 hob.step\n"
                             "rule.picker = 1 inventory.picked\n");
    walk(r, spawn(r, AT(0)), 1, 1);
    for (int frame = 0; frame < 10 && rig_metric(r, "hob", "steps") == 0; frame++)
        rig_frames(r, 1);
    ASSERT_METRIC(r, "achievement", "unlocked", 2);
    rig_stop(r);
}
