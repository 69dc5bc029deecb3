#include "change.h"

#include "access.h"
#include "slot.h"

#include <inttypes.h>
#include <string.h>

static orr_status begin_change(orr_context *orr)
{
    const world_self *self = orr->self;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    if (self->is_destroying)
        return orr->fail(orr, ORR_WRONG_PHASE,
                         "a listener of \"" ORR_HOOK_DESTROYING "\" may not create, destroy, add "
                         "or remove; defer the change");
    return table_prepare(orr);
}

static orr_status include_required(orr_context *orr, component_set *set, term_list terms)
{
    for (uint32_t i = 0; i < terms.count; i++)
        if (terms.items[i].is_required)
            ORR_TRY(table_set_include(orr, set, terms.items[i].component));
    return ORR_OK;
}

/* Creating. */

/* Gives slots to the last `count` rows of a table: free ones, and then those from `first_new`. */
static void fill_slots(const world_self *self, uint16_t number, uint32_t count, uint32_t first_new)
{
    const table *home = table_at(self, number);
    entity_slot *slots = self->slots->rows;
    orr_entity *entities = home->entities->rows;
    slot_pool pool = *self->pool;
    for (uint32_t row = home->count - count, end = home->count; row < end; row++) {
        uint32_t index = pool.first_free;
        if (pool.free_count) {
            pool.first_free = slots[index].row;
            pool.free_count--;
        } else {
            index = first_new++;
        }
        const uint32_t generation = slots[index].generation + 1;
        slots[index] = (entity_slot){generation, row, number, SLOT_LIVING};
        entities[row] = (orr_entity)generation << 32 | index;
    }
    *self->pool = pool;
}

static orr_status populate(orr_context *orr, const component_set *set, uint32_t count,
                           uint16_t *number)
{
    const world_self *self = orr->self;
    const uint32_t slot_count = self->slots->count;
    const uint32_t lacking = count > self->pool->free_count ? count - self->pool->free_count : 0;
    if (lacking > MAX_ENTITIES - slot_count)
        return orr->fail(orr, ORR_LIMIT, "%u more entities would pass the limit of %d", count,
                         MAX_ENTITIES);
    ORR_TRY(orr->resize(orr, self->slots, slot_count + lacking));
    const orr_status status = table_extend(orr, set, count, number);
    if (status == ORR_OK)
        fill_slots(self, *number, count, slot_count);
    else
        orr->resize(orr, self->slots, slot_count);
    return status;
}

orr_status change_create(const orr_world *world, orr_query query, uint32_t count, orr_batch *made)
{
    orr_context *orr = world->slot.provider;
    term_list terms = {0};
    component_set set = {0};
    ORR_TRY(begin_change(orr));
    ORR_TRY(registry_terms(orr, query, &terms));
    ORR_TRY(include_required(orr, &set, terms));
    void **columns = orr->scratch(orr, terms.count * sizeof *columns);
    if (!columns)
        return ORR_NO_MEMORY;

    orr_batch batch = {.columns = memset(columns, 0, terms.count * sizeof *columns)};
    if (count) {
        uint16_t number = 0;
        ORR_TRY(populate(orr, &set, count, &number));
        const table *home = table_at(orr->self, number);
        batch = access_batch(home, terms, home->count - count, columns);
    }
    if (made)
        *made = batch;
    return ORR_OK;
}

/* Destroying. */

static void pardon(const world_self *self, const orr_entity *entities, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        slot_of(self, entities[i])->life = SLOT_LIVING;
}

/* Marks the entities' slots, which is also how one that is named twice is noticed. */
static orr_status doom(orr_context *orr, const orr_entity *entities, uint32_t count)
{
    const world_self *self = orr->self;
    entity_slot *slots = self->slots->rows;
    const uint32_t slot_count = self->slots->count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = orr_entity_index(entities[i]);
        const bool is_current = slot_is_current(slots, slot_count, entities[i]);
        if (!is_current || slots[index].life == SLOT_DOOMED) {
            pardon(self, entities, i);
            return orr->fail(orr, is_current ? ORR_INVALID : ORR_GONE,
                             "entities[%u], %016" PRIx64 ", is %s; none was destroyed", i,
                             entities[i], is_current ? "named twice" : "null or stale");
        }
        slots[index].life = SLOT_DOOMED;
    }
    return ORR_OK;
}

/* The caller's list may be a column of the very table whose rows are about to move. */
static orr_status copy_doomed(orr_context *orr, const orr_entity *entities, uint32_t count)
{
    const world_self *self = orr->self;
    const orr_status status =
        count > self->doomed->count ? orr->resize(orr, self->doomed, count) : ORR_OK;
    if (status == ORR_OK)
        memcpy(self->doomed->rows, entities, count * sizeof *entities);
    else
        pardon(self, entities, count);
    return status;
}

static orr_status announce(orr_context *orr, uint32_t count)
{
    world_self *self = orr->self;
    self->is_destroying = true;
    const orr_status status =
        orr->fire(orr, self->destroying, self->doomed->rows, count * (uint32_t)sizeof(orr_entity));
    self->is_destroying = false;
    if (self->doomed->count == 0)
        return orr->fail(orr, ORR_CLOSED,
                         "a listener of \"" ORR_HOOK_DESTROYING "\" closed the World");
    if (status != ORR_OK)
        pardon(self, self->doomed->rows, count);
    return status;
}

/* Doomed rows at the end are simply cut off. So only survivors ever move, each at most once. */
static void close_gap(const world_self *self, uint16_t number, uint32_t row)
{
    table *home = table_at(self, number);
    const orr_entity *entities = home->entities->rows;
    uint32_t count = home->count;
    while (count > 0 && slot_of(self, entities[count - 1])->life != SLOT_LIVING)
        count--;
    home->count = count;
    if (row < count)
        table_vacate(self, number, row);
}

/* Backwards, so that the next `create` hands out these indices in the same order. */
static void bury(orr_context *orr, const orr_entity *entities, uint32_t count)
{
    const world_self *self = orr->self;
    entity_slot *slots = self->slots->rows;
    const table *tables = self->tables->rows;
    slot_pool pool = *self->pool;
    uint16_t touched[MAX_TABLES];
    uint32_t touched_count = 0;
    for (uint32_t i = count; i-- > 0;) {
        const uint32_t index = orr_entity_index(entities[i]);
        const entity_slot *slot = &slots[index];
        const table *home = &tables[slot->table];
        if (slot->row < home->count) {
            if (home->count == home->entities->count)
                touched[touched_count++] = slot->table;
            close_gap(self, slot->table, slot->row);
        }
        slot_release(&pool, slots, index);
    }
    *self->pool = pool;
    for (uint32_t i = 0; i < touched_count; i++)
        table_shrink(orr, &tables[touched[i]]);
}

orr_status change_destroy(const orr_world *world, const orr_entity *entities, uint32_t count)
{
    orr_context *orr = world->slot.provider;
    const world_self *self = orr->self;
    ORR_TRY(begin_change(orr));
    if (count == 0)
        return ORR_OK;
    if (!entities)
        return orr->fail(orr, ORR_INVALID, "the list of %u entities to destroy is null", count);
    ORR_TRY(doom(orr, entities, count));
    ORR_TRY(copy_doomed(orr, entities, count));
    ORR_TRY(announce(orr, count));
    bury(orr, self->doomed->rows, count);
    return ORR_OK;
}

/* Adding and removing. */

/* Moves one row, or a whole table's, to the table of `set`, which is a subset or a superset. */
static orr_status move_to(orr_context *orr, const component_set *set, uint16_t from, uint32_t row,
                          uint32_t count)
{
    const world_self *self = orr->self;
    if (count == 0 || set->count == table_at(self, from)->set.count)
        return ORR_OK;
    uint16_t to = 0;
    ORR_TRY(table_extend(orr, set, count, &to));
    table_move_rows(self, to, table_at(self, to)->count - count, from, row, count);
    if (count == 1)
        table_vacate(self, from, row);
    else
        table_at(self, from)->count = 0;
    table_shrink(orr, table_at(self, from));
    return ORR_OK;
}

static orr_status reshape(orr_context *orr, orr_entity entity, orr_query query, bool adds)
{
    const world_self *self = orr->self;
    term_list terms = {0};
    ORR_TRY(begin_change(orr));
    ORR_TRY(registry_terms(orr, query, &terms));
    ORR_TRY(slot_check(orr, entity));
    const entity_slot *slot = slot_of(self, entity);
    component_set set = table_at(self, slot->table)->set;
    if (adds) {
        ORR_TRY(include_required(orr, &set, terms));
    } else {
        for (uint32_t i = 0; i < terms.count; i++)
            if (terms.items[i].is_required)
                table_set_exclude(&set, terms.items[i].component);
    }
    return move_to(orr, &set, slot->table, slot->row, 1);
}

orr_status change_add(const orr_world *world, orr_entity entity, orr_query query)
{
    return reshape(world->slot.provider, entity, query, true);
}

orr_status change_remove(const orr_world *world, orr_entity entity, orr_query query)
{
    return reshape(world->slot.provider, entity, query, false);
}

orr_status change_strip(orr_context *orr, const char *owner)
{
    const world_self *self = orr->self;
    ORR_TRY(table_prepare(orr));
    for (uint32_t number = 0; number < self->tables->count; number++) {
        const table *source = table_at(self, number);
        component_set rest = source->set;
        for (uint32_t i = 0; i < source->set.count; i++)
            if (strcmp(registry_component(self, source->set.members[i])->owner, owner) == 0)
                table_set_exclude(&rest, source->set.members[i]);
        ORR_TRY(move_to(orr, &rest, (uint16_t)number, 0, source->count));
    }
    return ORR_OK;
}
