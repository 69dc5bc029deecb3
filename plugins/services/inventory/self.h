/* What the parts of `inventory` share. */
#ifndef INVENTORY_SELF_H
#define INVENTORY_SELF_H

#include <orrery/api/inventory.h>
#include <orrery/api/jobs.h>
#include <orrery/api/nav.h>
#include <orrery/plugin.h>

enum {
    MAX_KINDS = 256
};

/* At every moment, scattered = lying + held + left_behind. */
typedef struct inventory_totals {
    uint32_t held;
    uint32_t lying;
    uint64_t picked;
    uint64_t dropped;
    uint64_t given;
    uint64_t scattered;
    uint64_t left_behind;
} inventory_totals;

typedef struct inventory_ground {
    bool is_open;
    uint32_t width;
    uint32_t height;
    orr_cell lost_and_found; /* for what an entity leaves that is on no cell */
} inventory_ground;

typedef struct inventory_self {
    const orr_entry *item;
    int64_t capacity;
    bool forage;
    uint32_t kind_count;

    const orr_world *world;
    const orr_level *level;
    const orr_nav *nav;
    const orr_jobs *jobs;
    orr_query position;
    orr_reader *steps; /* both null unless hobs forage */
    orr_reader *arrivals;
    orr_channel *picked;
    orr_channel *dropped;
    orr_channel *given;
    bool is_swept; /* no row of `carriers` is a dead entity's */

    /* With the World. */
    inventory_totals *totals;
    const orr_block *carriers;
    const orr_block *held_stacks;

    /* With the Level. */
    inventory_ground *ground;
    const orr_block *cells;
    const orr_block *occupied;
    const orr_block *lying_stacks;
} inventory_self;

#endif
