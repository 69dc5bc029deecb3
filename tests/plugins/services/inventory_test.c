/* The interface, with no hobs. */
#include "inventory_rig.h"

/* Its one land cell is where every item is scattered. */
#define ISLET "@@@\n@.@\n@@@\n"
#define HEAP ((orr_cell){1, 1})
#define CORNER ((orr_cell){2, 0})
#define ITEMS "item.flint = 2\nitem.berry = 10\n"

ORR_TYPE(item_event_type, orr_item_event, ORR_FIELD(orr_item_event, entity, ORR_HANDLE),
         ORR_FIELD(orr_item_event, cell, ORR_U16), ORR_FIELD(orr_item_event, kind, ORR_U32),
         ORR_FIELD(orr_item_event, count, ORR_U32));
ORR_TYPE(gift_type, orr_gift, ORR_FIELD(orr_gift, entity, ORR_HANDLE),
         ORR_FIELD(orr_gift, receiver, ORR_HANDLE), ORR_FIELD(orr_gift, kind, ORR_U32),
         ORR_FIELD(orr_gift, count, ORR_U32));

static orr_entity with_berries(rig *r, orr_entity entity, uint32_t count)
{
    ASSERT_OK(inventory_of(r)->pick_up(inventory_of(r), entity, HEAP, STACK(BERRY, count)));
    return entity;
}

static uint32_t room_of(rig *r, orr_entity entity)
{
    uint32_t room = 0;
    ASSERT_OK(inventory_of(r)->room(inventory_of(r), entity, &room));
    return room;
}

Test(inventory, kinds_are_numbered_in_the_order_of_their_names)
{
    rig *r = inventory_start(ISLET, "", ITEMS);
    const orr_inventory *inventory = inventory_of(r);
    orr_item_kind kind = 0;
    ASSERT_OK(inventory->find(inventory, "flint", &kind));
    cr_assert_eq(kind, FLINT);
    ASSERT_FAILS(inventory->find(inventory, "gold", &kind), ORR_NOT_FOUND,
                 "no \"item.gold\" in [inventory]");
    rig_stop(r);
}

Test(inventory, moves_take_effect_at_once_and_are_announced)
{
    rig *r = inventory_start(ISLET, "", ITEMS);
    const orr_inventory *inventory = inventory_of(r);
    orr_reader *picks = populace_subscribe(r, "inventory.picked", &item_event_type);
    orr_reader *drops = populace_subscribe(r, "inventory.dropped", &item_event_type);
    orr_reader *gifts = populace_subscribe(r, "inventory.given", &gift_type);
    const orr_entity giver = with_berries(r, populace_make(r), 4);
    const orr_entity receiver = populace_make(r);
    ASSERT_OK(inventory->give(inventory, giver, receiver, STACK(BERRY, 3)));
    ASSERT_OK(inventory->drop(inventory, receiver, CORNER, STACK(BERRY, 1)));
    cr_assert_eq(inventory_lying(r, HEAP, BERRY), 6);
    cr_assert_eq(inventory_held(r, giver, BERRY), 1);
    cr_assert_eq(inventory_held(r, receiver, BERRY), 2);
    cr_assert_eq(inventory_lying(r, CORNER, BERRY), 1);

    const orr_item_event *pick = populace_read(r, picks, 1);
    cr_assert(pick->entity == giver && pick->cell.x == 1 && pick->count == 4);
    const orr_gift *gift = populace_read(r, gifts, 1);
    cr_assert(gift->entity == giver && gift->receiver == receiver && gift->count == 3);
    const orr_item_event *drop = populace_read(r, drops, 1);
    cr_assert(drop->entity == receiver && drop->cell.x == 2 && drop->count == 1);
    ASSERT_METRIC(r, "inventory", "picked", 4);
    ASSERT_METRIC(r, "inventory", "given", 3);
    ASSERT_METRIC(r, "inventory", "dropped", 1);
    rig_stop(r);
}

Test(inventory, a_call_that_fails_changes_nothing)
{
    rig *r = inventory_start(ISLET, "", ITEMS);
    const orr_inventory *in = inventory_of(r);
    const orr_entity full = with_berries(r, populace_make(r), 4);
    const orr_entity other = with_berries(r, populace_make(r), 1);
    const orr_entity dead = populace_make(r);
    populace_replace(r, dead);
    const orr_item_stack one = {BERRY, 1};
    const uint64_t hash = rig_hash(r);
    ASSERT_FAILS(in->pick_up(in, full, HEAP, one), ORR_REFUSED, "room for 0 more");
    ASSERT_FAILS(in->pick_up(in, other, HEAP, STACK(FLINT, 3)), ORR_REFUSED, "the cell has 2");
    ASSERT_FAILS(in->pick_up(in, other, HEAP, STACK(2, 1)), ORR_INVALID, "no kind of item 2");
    ASSERT_FAILS(in->pick_up(in, other, HEAP, STACK(BERRY, 0)), ORR_INVALID, "one item or more");
    ASSERT_FAILS(in->pick_up(in, other, (orr_cell){3, 0}, one), ORR_INVALID, "3 by 3");
    ASSERT_FAILS(in->drop(in, other, (orr_cell){0, 3}, one), ORR_INVALID, "outside the level");
    ASSERT_FAILS(in->drop(in, other, HEAP, STACK(FLINT, 1)), ORR_REFUSED, "the entity has 0");
    ASSERT_FAILS(in->give(in, other, full, one), ORR_REFUSED, "room for 0 more");
    ASSERT_FAILS(in->give(in, other, other, one), ORR_INVALID, "itself");
    ASSERT_FAILS(in->set_capacity(in, full, 3), ORR_REFUSED, "drop some first");
    cr_assert_eq(in->give(in, other, dead, one), ORR_GONE);
    cr_assert_eq(in->pick_up(in, dead, HEAP, one), ORR_GONE);
    cr_assert_eq(in->set_capacity(in, 0, 1), ORR_GONE);
    cr_assert_eq(in->held(in, dead, &(orr_items){0}), ORR_GONE);
    cr_assert_eq(in->room(in, dead, &(uint32_t){0}), ORR_GONE);
    cr_assert_eq(rig_hash(r), hash);
    rig_stop(r);
}

Test(inventory, a_capacity_belongs_to_one_entity_and_not_to_its_index)
{
    rig *r = inventory_start(ISLET, "", ITEMS "capacity = 2\n");
    const orr_entity mule = populace_make(r);
    ASSERT_OK(inventory_of(r)->set_capacity(inventory_of(r), mule, 9));
    cr_assert_eq(room_of(r, with_berries(r, mule, 6)), 3);
    cr_assert_eq(room_of(r, populace_make(r)), 2);
    const orr_entity heir = populace_replace(r, mule);
    cr_assert_eq(room_of(r, heir), 2);
    cr_assert_eq(inventory_held(r, heir, BERRY), 0);
    rig_stop(r);
}

Test(inventory, what_the_dead_held_falls_on_their_cell_or_else_on_land)
{
    rig *r = inventory_start(ISLET, "", ITEMS);
    populace_destroy(r, with_berries(r, populace_make_at(r, 2, 0), 3));
    cr_assert_eq(inventory_lying(r, CORNER, BERRY), 3);
    populace_destroy(r, with_berries(r, populace_make(r), 1));
    populace_destroy(r, with_berries(r, populace_make_at(r, -1, 0), 2));
    populace_destroy(r, with_berries(r, populace_make_at(r, 0, 3), 4));
    cr_assert_eq(inventory_lying(r, HEAP, BERRY), 7);
    rig_stop(r);
}

Test(inventory, held_items_travel_and_lying_ones_are_left_behind)
{
    rig *r = inventory_start(ISLET, "", ITEMS);
    const orr_inventory *inventory = inventory_of(r);
    const orr_entity traveller = with_berries(r, populace_make(r), 3);
    const orr_entity doomed = with_berries(r, populace_make_at(r, 1, 1), 2);
    populace_close(r, ORR_SCOPE_LEVEL);
    ASSERT_METRIC(r, "inventory", "left_behind", 7);
    ASSERT_FAILS(inventory->drop(inventory, doomed, HEAP, STACK(BERRY, 1)), ORR_CLOSED, "Level");
    ASSERT_OK(inventory->give(inventory, doomed, traveller, STACK(BERRY, 1)));
    populace_destroy(r, doomed);
    rig_frames(r, 1);
    populace_open_all(r);
    cr_assert_eq(inventory_held(r, traveller, BERRY), 4);
    cr_assert_eq(inventory_comb(r, BERRY, 0), 10);
    ASSERT_METRIC(r, "inventory", "scattered", 24);
    ASSERT_METRIC(r, "inventory", "lying", 12);
    ASSERT_METRIC(r, "inventory", "held", 4);
    ASSERT_METRIC(r, "inventory", "left_behind", 8);
    rig_stop(r);
}

Test(inventory, everything_ends_with_the_world)
{
    rig *r = inventory_start(ISLET, "", ITEMS);
    const orr_inventory *inventory = inventory_of(r);
    const orr_entity entity = with_berries(r, populace_make(r), 3);
    populace_close(r, ORR_SCOPE_WORLD);
    cr_assert_eq(inventory->held(inventory, entity, &(orr_items){0}), ORR_CLOSED);
    cr_assert_eq(inventory->lying(inventory, HEAP, &(orr_items){0}), ORR_CLOSED);
    cr_assert_eq(inventory->set_capacity(inventory, entity, 5), ORR_CLOSED);
    populace_open_all(r);
    cr_assert_eq(inventory_held(r, populace_make(r), BERRY), 0);
    ASSERT_METRIC(r, "inventory", "scattered", 12);
    rig_stop(r);
}

static orr_status try_every_function(orr_context *orr)
{
    const orr_inventory *inventory = orr->lookup(orr, ORR_INVENTORY_ID, sizeof *inventory);
    cr_assert_eq(inventory->pick_up(inventory, 0, HEAP, STACK(BERRY, 1)), ORR_WRONG_PHASE);
    cr_assert_eq(inventory->drop(inventory, 0, HEAP, STACK(BERRY, 1)), ORR_WRONG_PHASE);
    cr_assert_eq(inventory->give(inventory, 0, 0, STACK(BERRY, 1)), ORR_WRONG_PHASE);
    cr_assert_eq(inventory->set_capacity(inventory, 0, 1), ORR_WRONG_PHASE);
    return inventory->lying(inventory, HEAP, &(orr_items){0});
}

Test(inventory, read_only_phases_allow_only_reading)
{
    const orr_plugin thief = {ORR_PLUGIN_HEAD,
                              .name = "thief",
                              .on_frame_aggregation = try_every_function,
                              .on_frame_cleanup = try_every_function,
                              .on_frame_init = try_every_function,
                              .tier = 2};
    scratch_write_map("yard.map", ISLET);
    rig *r = rig_start("[plugins]\ninventory = on\n[level]\nmap = yard.map\n[inventory]\n" ITEMS,
                       PLUGINS(&thief));
    rig_frames(r, 1);
    cr_assert_eq(inventory_lying(r, HEAP, BERRY), 10);
    rig_stop(r);
}

Test(inventory, items_are_scattered_on_land_and_with_nav_on_the_largest_piece)
{
    for (int nav = 0; nav < 2; nav++) {
        rig *r = inventory_start(".@WWW@.S\n", nav ? "nav = on\n" : "", "item.berry = 100\n");
        uint32_t lying[8];
        for (uint16_t x = 0; x < 8; x++)
            lying[x] = inventory_lying(r, (orr_cell){x, 0}, BERRY);
        cr_assert_eq(lying[0] + lying[6] + lying[7], 100);
        cr_assert(lying[6] > 0 && lying[7] > 0);
        cr_assert_eq(lying[0] == 0, nav);
        rig_stop(r);
    }
}

Test(inventory, the_seed_decides_where_items_lie)
{
    uint32_t lying[3][8];
    for (int run = 0; run < 3; run++) {
        rig *r = inventory_start("........\n", "",
                                 scratch_text("item.berry = 99\n[kernel]\nseed = %d\n", run / 2));
        for (uint16_t x = 0; x < 8; x++)
            lying[run][x] = inventory_lying(r, (orr_cell){x, 0}, BERRY);
        rig_stop(r);
    }
    cr_assert_eq(memcmp(lying[0], lying[1], sizeof *lying), 0);
    cr_assert_neq(memcmp(lying[0], lying[2], sizeof *lying), 0);
}

Test(inventory, a_level_with_no_land_gets_a_warning_and_no_items)
{
    rig *r = inventory_start("WW@\n", "nav = on\n", ITEMS);
    ASSERT_CONTAINS(r->log, "no land");
    cr_assert_eq(inventory_comb(r, BERRY, 0), 0);
    rig_stop(r);
}

Test(inventory, with_no_kinds_there_is_nothing_to_carry)
{
    rig *r = inventory_start("....\n....\n", "hob = on\n", "[hob]\ncount = 5\n");
    const orr_inventory *inventory = inventory_of(r);
    rig_frames(r, 30);
    cr_assert_eq(inventory_comb(r, BERRY, 0), 0);
    cr_assert_eq(inventory->pick_up(inventory, populace_make(r), HEAP, STACK(0, 1)), ORR_INVALID);
    rig_reopen(r, ORR_SCOPE_LEVEL);
    ASSERT_METRIC(r, "inventory", "scattered", 0);
    rig_stop(r);
}

Test(inventory, more_than_256_kinds_are_refused)
{
    const char *config = "[plugins]\ninventory = on\n[inventory]\n";
    for (int i = 0; i < 257; i++)
        config = scratch_text("%sitem.k%d = 1\n", config, i);
    rig_refuse(config, NULL, ORR_INVALID, "more than 256 kinds");
}

/* The model: entity i stands on cell i of a level of one row. */

enum {
    PLACES = 6
};

typedef struct model {
    rig *r;
    uint64_t seed;
    orr_entity entities[PLACES];
    uint32_t capacities[PLACES];
    uint32_t held[PLACES][KINDS];
    uint32_t lying[PLACES][KINDS];
} model;

static uint32_t model_load(const model *m, size_t who)
{
    return m->held[who][BERRY] + m->held[who][FLINT] + m->held[who][MOSS];
}

static void model_move(orr_status status, bool fits, uint32_t *from, uint32_t *to,
                       orr_item_stack stack)
{
    const bool can = fits && from[stack.kind] >= stack.count;
    cr_assert_eq(status, can ? ORR_OK : ORR_REFUSED);
    from[stack.kind] -= can * stack.count;
    to[stack.kind] += can * stack.count;
}

static void model_renew(model *m, size_t who)
{
    if (m->entities[who])
        populace_destroy(m->r, m->entities[who]);
    m->entities[who] = populace_make_at(m->r, (int)who, 0);
    m->capacities[who] = 4;
    for (size_t kind = 0; kind < KINDS; kind++) {
        m->lying[who][kind] += m->held[who][kind];
        m->held[who][kind] = 0;
    }
}

static void model_step(model *m)
{
    const orr_inventory *in = inventory_of(m->r);
    const size_t who = rig_random(&m->seed, PLACES);
    const size_t other = (who + 1 + rig_random(&m->seed, PLACES - 1)) % PLACES;
    const orr_entity entity = m->entities[who];
    const orr_cell cell = {(uint16_t)other, 0};
    orr_item_stack stack = {.kind = (uint32_t)rig_random(&m->seed, KINDS)};
    stack.count = 1 + (uint32_t)rig_random(&m->seed, 3);
    const uint64_t choice = rig_random(&m->seed, 16);
    if (choice < 6) {
        model_move(in->pick_up(in, entity, cell, stack),
                   model_load(m, who) + stack.count <= m->capacities[who], m->lying[other],
                   m->held[who], stack);
    } else if (choice < 9) {
        model_move(in->drop(in, entity, cell, stack), true, m->held[who], m->lying[other], stack);
    } else if (choice < 13) {
        model_move(in->give(in, entity, m->entities[other], stack),
                   model_load(m, other) + stack.count <= m->capacities[other], m->held[who],
                   m->held[other], stack);
    } else if (choice == 13) {
        const uint32_t capacity = (uint32_t)rig_random(&m->seed, 12);
        const bool can = model_load(m, who) <= capacity;
        cr_assert_eq(in->set_capacity(in, entity, capacity), can ? ORR_OK : ORR_REFUSED);
        m->capacities[who] = can ? capacity : m->capacities[who];
    } else if (choice == 14) {
        model_renew(m, who);
    } else {
        rig_frames(m->r, 1);
    }
}

static void model_check(const model *m)
{
    for (orr_item_kind kind = 0; kind < KINDS; kind++) {
        uint32_t total = 0;
        for (size_t i = 0; i < PLACES; i++) {
            const uint32_t held = inventory_held(m->r, m->entities[i], kind);
            const uint32_t lying = inventory_lying(m->r, (orr_cell){(uint16_t)i, 0}, kind);
            cr_assert(held == m->held[i][kind] && lying == m->lying[i][kind]);
            total += held + lying;
        }
        cr_assert_eq(total, 15);
    }
}

Test(inventory, random_moves_agree_with_a_model_and_conserve_every_kind)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        model m = {.seed = seed};
        m.r = inventory_start("......\n", "", "item.berry = 15\nitem.flint = 15\nitem.moss = 15\n");
        for (size_t i = 0; i < PLACES; i++) {
            model_renew(&m, i);
            for (orr_item_kind kind = 0; kind < KINDS; kind++)
                m.lying[i][kind] = inventory_lying(m.r, (orr_cell){(uint16_t)i, 0}, kind);
        }
        for (int step = 0; step < 2000; step++) {
            model_step(&m);
            model_check(&m);
        }
        rig_stop(m.r);
    }
}
