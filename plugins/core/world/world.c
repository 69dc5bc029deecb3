/* The entity store: its blocks, its life in the World scope, and its interface. */
#include "access.h"
#include "change.h"
#include "slot.h"

typedef struct position {
    orr_fixed x;
    orr_fixed y;
} position;

typedef struct component_id {
    uint64_t id;
} component_id;

ORR_TYPE(position_type, position, ORR_FIELD(position, x, ORR_FIXED, .flags = ORR_REPLICATED),
         ORR_FIELD(position, y, ORR_FIXED, .flags = ORR_REPLICATED));

ORR_TYPE(component_id_type, component_id, ORR_FIELD(component_id, id, ORR_U64));

ORR_TYPE(signature_type, signature, ORR_FIELD(signature, key, ORR_U64),
         ORR_FIELD(signature, components, ORR_LIST, .type = &component_id_type));

ORR_TYPE(slot_type, entity_slot, ORR_FIELD(entity_slot, generation, ORR_U32),
         ORR_FIELD(entity_slot, row, ORR_U32), ORR_FIELD(entity_slot, table, ORR_U16),
         ORR_FIELD(entity_slot, life, ORR_U16));

ORR_TYPE(pool_type, slot_pool, ORR_FIELD(slot_pool, first_free, ORR_U32),
         ORR_FIELD(slot_pool, free_count, ORR_U32), ORR_FIELD(slot_pool, is_open, ORR_BOOL));

ORR_TYPE(metrics_type, world_metrics,
         ORR_FIELD(world_metrics, entities, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Living entities."),
         ORR_FIELD(world_metrics, tables, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Different sets of components that entities of this World have had."));

ORR_OPAQUE_TYPE(component_type, component);
ORR_OPAQUE_TYPE(query_type, bound_query);
ORR_OPAQUE_TYPE(term_type, bound_term);
ORR_OPAQUE_TYPE(table_type, table);
ORR_OPAQUE_TYPE(doomed_type, orr_entity);

static orr_status on_plugin_stopped(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const orr_context *stopped = *(orr_context **)payload;
    return change_strip(orr, stopped->name);
}

static orr_status attach(orr_context *orr)
{
    world_self *self = orr->self;
    ORR_TRY(orr->hook(orr, ORR_HOOK_DESTROYING, &self->destroying));
    ORR_TRY(
        orr->listen(orr, ORR_HOOK_PLUGIN_STOPPED, orr->callback(orr, "on_plugin_stopped"), 0, 0));
    ORR_TRY(registry_add_component(orr, orr, ORR_POSITION, &position_type));
    return registry_add_component(orr, orr, ORR_HIDDEN, NULL);
}

static orr_status open_world(orr_context *orr)
{
    const world_self *self = orr->self;
    self->pool->is_open = true;
    return ORR_OK;
}

/* The slots outlive the World for the sake of their generations. The next World takes them from
 * the lowest index up, as if they were new. */
static orr_status close_world(orr_context *orr)
{
    const world_self *self = orr->self;
    *self->pool = (slot_pool){0};
    for (uint32_t index = self->slots->count; index-- > 0;)
        slot_release(self->pool, self->slots->rows, index);
    return ORR_OK;
}

static orr_status restored(orr_context *orr)
{
    world_self *self = orr->self;
    self->is_destroying = false; /* a listener may have crashed */

    /* The blocks of a save may have to be migrated, which not every phase allows. */
    return world_is_open(self) ? table_fill_cache(orr) : ORR_OK;
}

static orr_status measure(orr_context *orr)
{
    const world_self *self = orr->self;
    ORR_TRY(table_prepare(orr));
    *self->metrics = (world_metrics){.tables = self->tables->count};
    for (uint32_t number = 0; number < self->tables->count; number++)
        self->metrics->entities += table_at(self, number)->count;
    return ORR_OK;
}

static const orr_world functions = {
    .declare = registry_declare,
    .query = registry_query,
    .create = change_create,
    .destroy = change_destroy,
    .add = change_add,
    .remove = change_remove,
    .check = access_check,
    .select = access_select,
    .get = access_get,
    .components = access_components,
    .tables = access_tables,
};

static const orr_block_info blocks[] = {
    ORR_BLOCK(world_self, components, &component_type, .state_class = ORR_CLASS_LOCAL),
    ORR_BLOCK(world_self, queries, &query_type, .state_class = ORR_CLASS_LOCAL),
    ORR_BLOCK(world_self, terms, &term_type, .state_class = ORR_CLASS_LOCAL),
    ORR_BLOCK(world_self, slots, &slot_type),
    ORR_STATE(world_self, pool, &pool_type),
    ORR_BLOCK(world_self, signatures, &signature_type, .scope = ORR_SCOPE_WORLD),
    ORR_BLOCK(world_self, tables, &table_type, .state_class = ORR_CLASS_CACHE,
              .scope = ORR_SCOPE_WORLD),
    ORR_BLOCK(world_self, doomed, &doomed_type, .state_class = ORR_CLASS_LOCAL,
              .scope = ORR_SCOPE_WORLD),
    ORR_STATE(world_self, metrics, &metrics_type, .state_class = ORR_CLASS_LOCAL,
              .scope = ORR_SCOPE_WORLD),
    {0},
};

ORR_PLUGIN(.name = "world", .version = "1.0",
           .help = "Entities, and their components in packed columns.", .scope = ORR_SCOPE_WORLD,
           .self_bytes = sizeof(world_self), .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_WORLD_ID, .always = true)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(world_self, reflect, ORR_REFLECT_ID)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(on_plugin_stopped, NULL)),
           .attach = attach, .on_scope_opened = open_world, .on_scope_closing = close_world,
           .measure = measure, .restored = restored);
