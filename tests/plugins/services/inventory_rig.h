/* What the tests of `inventory` share. Items are counted where they are, never by the metrics. */
#ifndef TESTS_INVENTORY_RIG_H
#define TESTS_INVENTORY_RIG_H

#include "populace.h"

#include <orrery/api/inventory.h>

/* The kinds that the tests configure, in the order of their names. */
enum {
    BERRY,
    FLINT,
    MOSS,
    KINDS
};

#define STACK(kind, count) ((orr_item_stack){(kind), (count)})

/* `plugins` are more keys of [plugins]. `keys` are those of [inventory], and any further sections.
 */
static inline rig *inventory_start(const char *rows, const char *plugins, const char *keys)
{
    scratch_write_map("yard.map", rows);
    return rig_start(
        scratch_text("[plugins]\ninventory = on\n%s[level]\nmap = yard.map\n[inventory]\n%s",
                     plugins, keys),
        NULL);
}

static inline const orr_inventory *inventory_of(rig *r)
{
    return RIG_LOOKUP(r, orr_inventory, ORR_INVENTORY_ID);
}

static inline uint32_t inventory_count(orr_items items, orr_item_kind kind)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < items.count; i++) {
        cr_assert(items.stacks[i].count > 0, "a stack is empty");
        if (items.stacks[i].kind == kind) {
            cr_assert_eq(count, 0, "a kind has two stacks");
            count = items.stacks[i].count;
        }
    }
    return count;
}

static inline uint32_t inventory_held(rig *r, orr_entity entity, orr_item_kind kind)
{
    orr_items items;
    ASSERT_OK(inventory_of(r)->held(inventory_of(r), entity, &items));
    return inventory_count(items, kind);
}

static inline uint32_t inventory_lying(rig *r, orr_cell cell, orr_item_kind kind)
{
    orr_items items;
    ASSERT_OK(inventory_of(r)->lying(inventory_of(r), cell, &items));
    return inventory_count(items, kind);
}

/* Counts what lies on the level. If `collector` is not null, it picks all of that up. */
static inline uint32_t inventory_comb(rig *r, orr_item_kind kind, orr_entity collector)
{
    const orr_level *level = RIG_LOOKUP(r, orr_level, ORR_LEVEL_ID);
    orr_grid grid = {.size = sizeof grid};
    ASSERT_OK(level->grid(level, &grid));
    uint32_t total = 0;
    for (orr_cell cell = {0}; cell.y < grid.height; cell.y++) {
        for (cell.x = 0; cell.x < grid.width; cell.x++) {
            const orr_item_stack stack = {kind, inventory_lying(r, cell, kind)};
            total += stack.count;
            if (collector && stack.count)
                ASSERT_OK(inventory_of(r)->pick_up(inventory_of(r), collector, cell, stack));
        }
    }
    return total;
}

#endif
