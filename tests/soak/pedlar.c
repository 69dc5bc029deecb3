/* Pedlars come and go, and move dust and items in every way that there is. The metrics count both,
 * entity by entity and cell by cell, for comparing with the books of `dust` and `inventory`.
 *
 * With -DRESHAPED, its replicated component has fields added, moved, widened and renamed. */
#include <orrery/api/dust.h>
#include <orrery/api/flow.h>
#include <orrery/api/inventory.h>

enum {
    PEDLARS = 16
};

#ifdef RESHAPED
typedef struct pack {
    int64_t deals;
    uint32_t patches[3];
    uint32_t brand;
} pack;
ORR_TYPE(pack_type, pack, ORR_FIELD(pack, deals, ORR_I64, .flags = ORR_REPLICATED),
         ORR_FIELD(pack, patches, ORR_U32, .initial = 2, .flags = ORR_REPLICATED),
         ORR_FIELD(pack, brand, ORR_U32, .was = "seal"));
#define SEAL "pack.brand"
#define DEALS_KIND ORR_I64
#else
typedef struct pack {
    uint32_t seal; /* the entity's index, which every migration must keep */
    int32_t deals;
} pack;
ORR_TYPE(pack_type, pack, ORR_FIELD(pack, seal, ORR_U32, .was = "brand"),
         ORR_FIELD(pack, deals, ORR_I32, .flags = ORR_REPLICATED));
#define SEAL "pack.seal"
#define DEALS_KIND ORR_I32
#endif

/* It outlasts the World, as the books do not. */
typedef struct diary {
    int64_t stock; /* the items that there were as the Level opened */
    int64_t levels;
    int64_t worlds;
    int64_t items_moved;
    int64_t dust_moved;
} diary;

typedef struct census {
    int64_t dust;
    int64_t items;
    int64_t broken_seals;
} census;

typedef struct pedlar {
    int64_t wanderlust;
    const orr_world *world;
    const orr_level *level;
    const orr_inventory *inventory;
    const orr_dust *dust;
    const orr_flow *flow;
    orr_query packs;
    orr_query everyone;
    diary *diary;
    census *census;
} pedlar;

#define GAUGE(row, member) ORR_FIELD(row, member, ORR_I64, .flags = ORR_GAUGE)
ORR_TYPE(diary_type, diary, GAUGE(diary, stock), GAUGE(diary, levels), GAUGE(diary, worlds),
         GAUGE(diary, items_moved), GAUGE(diary, dust_moved));
ORR_TYPE(census_type, census, GAUGE(census, dust), GAUGE(census, items),
         GAUGE(census, broken_seals));

static orr_status attach(orr_context *orr)
{
    pedlar *self = orr->self;
    const orr_term *terms = ORR_TABLE(orr_term, ORR_TERM(SEAL, ORR_WRITE, .kind = ORR_U32),
                                      ORR_TERM("pack.deals", ORR_WRITE, .kind = DEALS_KIND),
                                      ORR_TERM(ORR_POSITION, ORR_WITH));
    ORR_TRY(self->world->declare(self->world, "pack", &pack_type));
    ORR_TRY(self->world->query(self->world, NULL, &self->everyone));
    return self->world->query(self->world, terms, &self->packs);
}

/* Counting. */

static int64_t total(orr_items items)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < items.count; i++)
        count += items.stacks[i].count;
    return count;
}

static orr_status count_holdings(const pedlar *self, orr_entity entity)
{
    int64_t balance = 0;
    orr_items held = {0};
    ORR_TRY(self->dust->balance(self->dust, entity, &balance));
    ORR_TRY(entity == ORR_TREASURY ? ORR_OK
                                   : self->inventory->held(self->inventory, entity, &held));
    self->census->dust += balance;
    self->census->items += total(held);
    return ORR_OK;
}

static orr_status take_census(orr_context *orr)
{
    const pedlar *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    orr_selection all;
    orr_items lying;
    self->census->dust = self->census->items = 0;
    ORR_TRY(count_holdings(self, ORR_TREASURY));
    ORR_TRY(self->world->select(self->world, self->everyone, &all));
    for (const orr_batch *batch = all.batches; batch < all.batches + all.count; batch++)
        for (uint32_t i = 0; i < batch->count; i++)
            ORR_TRY(count_holdings(self, batch->entities[i]));
    ORR_TRY(self->level->grid(self->level, &grid));
    for (uint32_t i = 0; i < grid.width * grid.height; i++) {
        const orr_cell cell = {(uint16_t)(i % grid.width), (uint16_t)(i / grid.width)};
        ORR_TRY(self->inventory->lying(self->inventory, cell, &lying));
        self->census->items += total(lying);
    }
    return ORR_OK;
}

static orr_status enter_level(orr_context *orr)
{
    const pedlar *self = orr->self;
    ORR_TRY(take_census(orr));
    self->diary->stock = self->census->items;
    self->diary->levels++;
    return ORR_OK;
}

static orr_status enter_world(orr_context *orr)
{
    ((pedlar *)orr->self)->diary->worlds++;
    return ORR_OK;
}

/* Trading. */

/* A deal may be refused, for want of dust or of room. */
static orr_status tally(orr_status deal, int64_t *moved, int64_t amount)
{
    *moved += deal == ORR_OK ? amount : 0;
    return deal == ORR_REFUSED ? ORR_OK : deal;
}

static orr_status trade_items(orr_context *orr, orr_entity one, orr_entity other)
{
    const pedlar *self = orr->self;
    const orr_inventory *items = self->inventory;
    int64_t *moved = &self->diary->items_moved;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(self->level->grid(self->level, &grid));
    const orr_item_stack stack = {.kind = (orr_item_kind)orr->random(orr, 2), .count = 1};
    orr_cell cell = {0};
    cell.x = (uint16_t)orr->random(orr, grid.width);
    cell.y = (uint16_t)orr->random(orr, grid.height);
    ORR_TRY(tally(items->pick_up(items, one, cell, stack), moved, 1));
    if (orr->random(orr, 32) == 0)
        return tally(items->drop(items, one, cell, stack), moved, 1);
    return tally(items->give(items, one, other, stack), moved, 1);
}

static orr_status trade_dust(orr_context *orr, orr_entity one, orr_entity other)
{
    const pedlar *self = orr->self;
    const orr_dust *dust = self->dust;
    int64_t *moved = &self->diary->dust_moved;
    const int64_t amount = 1 + (int64_t)orr->random(orr, 20);
    switch (orr->random(orr, 16)) {
    case 0:
    case 1:
        return dust->mint(dust, one, amount);
    case 2:
        return tally(dust->burn(dust, one, amount), moved, amount);
    case 3:
        return tally(dust->transfer(dust, ORR_TREASURY, one, amount), moved, amount);
    case 4:
        return dust->oblige(dust, one, other, 1, amount * ORR_SECOND, NULL);
    default:
        return tally(dust->transfer(dust, one, other, amount), moved, amount);
    }
}

/* The arena itself only ever swaps the Level. */
static orr_status wander(orr_context *orr)
{
    const pedlar *self = orr->self;
    const orr_travel_kind kind = (orr_travel_kind)orr->random(orr, ORR_KEEP_SOULS + 1);
    const bool swaps_net = orr->random(orr, 4) == 0;
    return self->flow->travel(self->flow, ORR_TRAVEL(NULL, .kind = kind, .swaps_net = swaps_net));
}

static orr_status take_turn(orr_context *orr)
{
    const pedlar *self = orr->self;
    orr_selection all;
    ORR_TRY(self->world->select(self->world, self->packs, &all));
    if (all.count == 0 || all.batches->count < PEDLARS) {
        orr_batch made;
        ORR_TRY(self->world->create(self->world, self->packs, 1, &made));
        *(uint32_t *)made.columns[0] = orr_entity_index(made.entities[0]);
        return ORR_OK;
    }
    const orr_batch *batch = all.batches;
    const uint64_t row = orr->random(orr, PEDLARS);
    const orr_entity one = batch->entities[row];
    const orr_entity other = batch->entities[(row + 1 + orr->random(orr, PEDLARS - 1)) % PEDLARS];
    self->census->broken_seals += ((uint32_t *)batch->columns[0])[row] != orr_entity_index(one);
    ((__typeof__((pack){0}.deals) *)batch->columns[1])[row]++;
    ORR_TRY(trade_items(orr, one, other));
    ORR_TRY(trade_dust(orr, one, other));
    if (self->wanderlust && orr->random(orr, (uint64_t)self->wanderlust) == 0)
        ORR_TRY(wander(orr));
    return orr->random(orr, 32) ? ORR_OK : self->world->destroy(self->world, &one, 1);
}

static const orr_setting settings[] = {
    ORR_SETTING(pedlar, wanderlust, ORR_SETTING_INT, "0",
                "It asks for a travel of some kind in one of this many frames; 0 is never.",
                .min = "0"),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(pedlar, world, ORR_WORLD_ID),
    ORR_NEED(pedlar, level, ORR_LEVEL_ID),
    ORR_NEED(pedlar, inventory, ORR_INVENTORY_ID),
    ORR_NEED(pedlar, dust, ORR_DUST_ID),
    ORR_NEED(pedlar, flow, ORR_FLOW_ID, .flags = ORR_OPTIONAL),
    {0},
};

ORR_PLUGIN(.name = "pedlar", .tier = 1, .scope = ORR_SCOPE_LEVEL, .self_bytes = sizeof(pedlar),
           .settings = settings, .needs = needs,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(pedlar, diary, &diary_type),
                               ORR_STATE(pedlar, census, &census_type,
                                         .state_class = ORR_CLASS_LOCAL)),
           .attach = attach, .on_scope_opened = enter_level, .on_world_initialized = enter_world,
           .on_frame_active = take_turn, .measure = take_census);
