/* The plugin: its state, and what it does as Levels and entities come and go. */
#include "carrier.h"
#include "entity_rows.h"
#include "forage.h"
#include "ground.h"
#include "interface.h"
#include "scatter.h"

ORR_TYPE(totals_type, inventory_totals,
         ORR_FIELD(inventory_totals, held, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Items that entities hold."),
         ORR_FIELD(inventory_totals, lying, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Items on the level's cells."),
         ORR_FIELD(inventory_totals, picked, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Items picked up."),
         ORR_FIELD(inventory_totals, dropped, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Items put down, or let fall by an entity that was destroyed."),
         ORR_FIELD(inventory_totals, given, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Items handed over."),
         ORR_FIELD(inventory_totals, scattered, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Items made, as Levels opened."),
         ORR_FIELD(inventory_totals, left_behind, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Items that ended with a Level, or fell while none was open."));

ORR_TYPE(carrier_type, item_carrier, ORR_FIELD(item_carrier, pile, ORR_U32),
         ORR_FIELD(item_carrier, load, ORR_U32), ORR_FIELD(item_carrier, capacity, ORR_U32),
         ORR_FIELD(item_carrier, has_capacity, ORR_BOOL),
         ORR_FIELD(item_carrier, generation, ORR_U32));

ORR_TYPE(stack_type, pile_stack, ORR_FIELD(pile_stack, kind, ORR_U32),
         ORR_FIELD(pile_stack, count, ORR_U32), ORR_FIELD(pile_stack, rest, ORR_U32));

ORR_TYPE(ground_type, inventory_ground, ORR_FIELD(inventory_ground, is_open, ORR_BOOL),
         ORR_FIELD(inventory_ground, width, ORR_U32), ORR_FIELD(inventory_ground, height, ORR_U32),
         ORR_FIELD(inventory_ground, lost_and_found, ORR_U16));

ORR_TYPE(cell_type, ground_cell, ORR_FIELD(ground_cell, pile, ORR_U32));

ORR_TYPE(bits_type, ground_bits, ORR_FIELD(ground_bits, cells, ORR_U64));

ORR_TYPE(item_event_type, orr_item_event, ORR_FIELD(orr_item_event, entity, ORR_HANDLE),
         ORR_FIELD(orr_item_event, cell, ORR_U16), ORR_FIELD(orr_item_event, kind, ORR_U32),
         ORR_FIELD(orr_item_event, count, ORR_U32));

ORR_TYPE(gift_type, orr_gift, ORR_FIELD(orr_gift, entity, ORR_HANDLE),
         ORR_FIELD(orr_gift, receiver, ORR_HANDLE), ORR_FIELD(orr_gift, kind, ORR_U32),
         ORR_FIELD(orr_gift, count, ORR_U32));

static orr_status let_items_fall(orr_context *orr, void *payload, uint32_t bytes)
{
    const orr_entity *dying = payload;
    ORR_TRY(carrier_sweep(orr));
    for (size_t i = 0; i < bytes / sizeof *dying; i++)
        ORR_TRY(carrier_end(orr, dying[i]));
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    inventory_self *self = orr->self;
    ORR_EACH_ENTRY (orr_entry, item, self->item)
        if (++self->kind_count > MAX_KINDS)
            return orr->reject(orr, item->key, "there are more than %d kinds of item", MAX_KINDS);
    if (self->forage && self->kind_count > 0)
        ORR_TRY(forage_subscribe(orr));

    const orr_term *position =
        ORR_TABLE(orr_term, ORR_TERM(ORR_POSITION ".x", ORR_READ, .kind = ORR_FIXED),
                  ORR_TERM(ORR_POSITION ".y", ORR_READ, .kind = ORR_FIXED));
    ORR_TRY(self->world->query(self->world, position, &self->position));
    return entity_rows_listen(orr, "let_items_fall");
}

static orr_status restored(orr_context *orr)
{
    ((inventory_self *)orr->self)->is_swept = false;
    return ORR_OK;
}

static orr_status enter_level(orr_context *orr)
{
    const inventory_self *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(self->level->grid(self->level, &grid));
    ORR_TRY(ground_open(orr, &grid));
    const orr_status status = self->kind_count ? scatter_items(orr, &grid) : ORR_OK;
    if (status != ORR_OK)
        ground_close(self); /* the World's totals outlast a Level that fails to open */
    return status;
}

static orr_status leave_level(orr_context *orr)
{
    ground_close(orr->self);
    return ORR_OK;
}

static const orr_setting settings[] = {
    ORR_FAMILY(inventory_self, item, ORR_SETTING_INT,
               "A kind of item, and how many are scattered on each level as it opens.", .min = "0",
               .max = "10000000", .needs_restart = true),
    ORR_SETTING(inventory_self, capacity, ORR_SETTING_INT, "4",
                "How many items an entity can hold, unless it is given a capacity of its own.",
                .min = "0", .max = "4294967295"),
    ORR_SETTING(inventory_self, forage, ORR_SETTING_BOOL, "on",
                "Hobs pick up what they step on, and put it down where they arrive."),
    {0},
};

/* All of it is derived, so that foraging can be resolved in Aggregation. */
#define WITH_WORLD .state_class = ORR_CLASS_DERIVED, .scope = ORR_SCOPE_WORLD
#define WITH_LEVEL .state_class = ORR_CLASS_DERIVED, .scope = ORR_SCOPE_LEVEL

static const orr_block_info blocks[] = {
    ORR_STATE(inventory_self, totals, &totals_type, WITH_WORLD),
    ORR_BLOCK(inventory_self, carriers, &carrier_type, WITH_WORLD),
    ORR_BLOCK(inventory_self, held_stacks, &stack_type, WITH_WORLD, .rows = 1),
    ORR_STATE(inventory_self, ground, &ground_type, WITH_LEVEL),
    ORR_BLOCK(inventory_self, cells, &cell_type, WITH_LEVEL),
    ORR_BLOCK(inventory_self, occupied, &bits_type, WITH_LEVEL),
    ORR_BLOCK(inventory_self, lying_stacks, &stack_type, WITH_LEVEL, .rows = 1),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(inventory_self, world, ORR_WORLD_ID),
    ORR_NEED(inventory_self, level, ORR_LEVEL_ID),
    ORR_NEED(inventory_self, jobs, ORR_JOBS_ID),
    ORR_NEED(inventory_self, nav, ORR_NAV_ID, .flags = ORR_OPTIONAL),
    {0},
};

static const orr_event_info events[] = {
    ORR_EVENT(inventory_self, picked, &item_event_type),
    ORR_EVENT(inventory_self, dropped, &item_event_type),
    ORR_EVENT(inventory_self, given, &gift_type, .always = true),
    {0},
};

/* Its scope is the Level, so that items lie ready when the plugins that need it enter one. The
 * interface is served always, because what is held is there between Levels too. */
ORR_PLUGIN(.name = "inventory", .version = "1.0",
           .help = "Items that lie on the level, for any entity to pick up, drop and hand over.",
           .tier = 2, .scope = ORR_SCOPE_LEVEL, .priority = 50,
           .self_bytes = sizeof(inventory_self), .settings = settings, .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(inventory_functions, ORR_INVENTORY_ID,
                                                          .always = true)),
           .needs = needs, .events = events,
           .callbacks = ORR_TABLE(orr_callback_info,
                                  ORR_CALLBACK(let_items_fall, NULL, .always = true)),
           .attach = attach, .on_scope_opened = enter_level, .on_scope_closing = leave_level,
           .on_frame_aggregation = forage_drain, .restored = restored);
