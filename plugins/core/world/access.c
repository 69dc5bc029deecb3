#include "access.h"

#include "slot.h"

static inline bool matches(const table *candidate, term_list terms)
{
    for (const bound_term *term = terms.items; term < terms.items + terms.count; term++)
        if ((candidate->blocks[term->component] != NULL) != term->is_required)
            return false;
    return true;
}

static inline void point_at_row(const table *source, term_list terms, uint32_t row, void **fields)
{
    for (uint32_t i = 0; i < terms.count; i++) {
        const bound_term *term = &terms.items[i];
        fields[i] =
            term->field ? table_value(source->blocks[term->component], term->field, row) : NULL;
    }
}

static inline orr_status begin_access(orr_context *orr, orr_query query, term_list *terms)
{
    ORR_TRY(table_prepare(orr));
    ORR_TRY(registry_terms(orr, query, terms));
    return terms->writes ? orr->may_write(orr, ORR_CLASS_WORLD) : ORR_OK;
}

orr_batch access_batch(const table *source, term_list terms, uint32_t first_row, void **columns)
{
    point_at_row(source, terms, first_row, columns);
    return (orr_batch){.count = source->count - first_row,
                       .entities = (const orr_entity *)source->entities->rows + first_row,
                       .columns = columns};
}

orr_status access_check(const orr_world *world, orr_entity entity)
{
    return slot_check(world->slot.provider, entity);
}

orr_status access_select(const orr_world *world, orr_query query, orr_selection *selection)
{
    orr_context *orr = world->slot.provider;
    const world_self *self = orr->self;
    term_list terms = {0};
    ORR_TRY(orr->may_write(orr, ORR_CLASS_CACHE));
    ORR_TRY(begin_access(orr, query, &terms));

    uint16_t selected[MAX_TABLES];
    uint32_t count = 0;
    for (uint32_t number = 0; number < self->tables->count; number++)
        if (table_at(self, number)->count && matches(table_at(self, number), terms))
            selected[count++] = (uint16_t)number;

    orr_batch *batches =
        orr->scratch(orr, count * (sizeof(orr_batch) + terms.count * sizeof(void *)));
    if (!batches)
        return ORR_NO_MEMORY;
    void **columns = (void **)(batches + count);
    for (uint32_t i = 0; i < count; i++)
        batches[i] = access_batch(table_at(self, selected[i]), terms, 0, columns + i * terms.count);
    *selection = (orr_selection){batches, count};
    return ORR_OK;
}

orr_status access_get(const orr_world *world, orr_entity entity, orr_query query, void **fields)
{
    orr_context *orr = world->slot.provider;
    const world_self *self = orr->self;
    term_list terms = {0};
    ORR_TRY(begin_access(orr, query, &terms));
    ORR_TRY(slot_check(orr, entity));
    const entity_slot *slot = slot_of(self, entity);
    const table *home = table_at(self, slot->table);
    if (!matches(home, terms))
        return orr->fail(orr, ORR_NOT_FOUND, "the entity does not match the query");
    point_at_row(home, terms, slot->row, fields);
    return ORR_OK;
}

static orr_component describe(const world_self *self, uint32_t number, const orr_block *block)
{
    const component *it = registry_component(self, number);
    return (orr_component){sizeof(orr_component), it->name, it->type, it->type ? block : NULL};
}

orr_status access_components(const orr_world *world, orr_component_visitor *visit, void *user)
{
    orr_context *orr = world->slot.provider;
    const world_self *self = orr->self;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_CACHE));
    for (uint32_t number = 0; number < self->components->count; number++) {
        const orr_component described = describe(self, number, NULL);
        if (registry_component(self, number)->is_declared)
            visit(user, &described);
    }
    return ORR_OK;
}

orr_status access_tables(const orr_world *world, orr_entity_table_visitor *visit, void *user)
{
    orr_context *orr = world->slot.provider;
    const world_self *self = orr->self;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_CACHE));
    ORR_TRY(table_prepare(orr));
    for (uint32_t number = 0; number < self->tables->count; number++) {
        const table *t = table_at(self, number);
        orr_component members[MAX_MEMBERS + 1];
        uint32_t count = 0;
        for (uint32_t i = 0; i < t->set.count; i++)
            if (registry_component(self, t->set.members[i])->is_declared)
                members[count++] = describe(self, t->set.members[i], t->blocks[t->set.members[i]]);
        members[count].size = 0;
        if (t->count)
            visit(user, &(orr_entity_table){sizeof(orr_entity_table), t->count, t->entities->rows,
                                            members});
    }
    return ORR_OK;
}
