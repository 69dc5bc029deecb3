#include "table.h"

#include "slot.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct entity_row {
    orr_entity entity;
} entity_row;

ORR_TYPE(entity_type, entity_row, ORR_FIELD(entity_row, entity, ORR_HANDLE));

orr_status table_set_include(orr_context *orr, component_set *set, uint16_t number)
{
    const world_self *self = orr->self;
    const uint64_t id = registry_component(self, number)->id;
    uint32_t place = 0;
    while (place < set->count && registry_component(self, set->members[place])->id < id)
        place++;
    if (place < set->count && set->members[place] == number)
        return ORR_OK;
    if (set->count == MAX_MEMBERS)
        return orr->fail(orr, ORR_LIMIT, "an entity has at most %d components", MAX_MEMBERS);
    for (uint32_t i = set->count++; i > place; i--)
        set->members[i] = set->members[i - 1];
    set->members[place] = number;
    return ORR_OK;
}

void table_set_exclude(component_set *set, uint16_t number)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->count; i++)
        if (set->members[i] != number)
            set->members[kept++] = set->members[i];
    set->count = kept;
}

static uint64_t key_of(const world_self *self, const component_set *set)
{
    uint64_t key = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        key = (key ^ registry_component(self, set->members[i])->id) * UINT64_C(0x9e3779b97f4a7c15);
        key ^= key >> 32;
    }
    return key;
}

/* Blocks are named by the table's key and not its number, so that every World uses the same ones:
 * the kernel empties a block, but never forgets it. */
static orr_status find_block(orr_context *orr, const char *what, uint64_t key, const orr_type *type,
                             const orr_block **block)
{
    char name[MAX_COMPONENT_NAME + 18];
    snprintf(name, sizeof name, "%s/%016" PRIx64, what, key);
    const orr_block_info info = {.size = sizeof info,
                                 .name = name,
                                 .layout = ORR_LAYOUT_COLUMNS,
                                 .type = type,
                                 .state_class = ORR_CLASS_WORLD,
                                 .scope = ORR_SCOPE_WORLD};
    return orr->make_block(orr, &info, block);
}

/* Caches the table after the last one that is cached. */
static orr_status cache_table(orr_context *orr, const component_set *set)
{
    const world_self *self = orr->self;
    const uint64_t key = key_of(self, set);
    table fresh = {.set = *set};
    /* No component's name has a capital. */
    ORR_TRY(find_block(orr, "Entities", key, &entity_type, &fresh.entities));
    fresh.count = fresh.entities->count;
    for (uint32_t i = 0; i < set->count; i++) {
        const component *member = registry_component(self, set->members[i]);
        const orr_block **block = &fresh.blocks[set->members[i]];
        *block = fresh.entities;
        if (member->type)
            ORR_TRY(find_block(orr, member->name, key, member->type, block));
        if ((*block)->count != fresh.count) /* it was a tag, in the build that made a save */
            ORR_TRY(orr->resize(orr, *block, fresh.count));
    }
    const uint32_t number = self->tables->count;
    ORR_TRY(orr->resize(orr, self->tables, number + 1));
    *table_at(self, number) = fresh;
    return ORR_OK;
}

orr_status table_fill_cache(orr_context *orr)
{
    const world_self *self = orr->self;
    for (uint32_t number = self->tables->count; number < self->signatures->count; number++) {
        const orr_list list = ((const signature *)self->signatures->rows)[number].components;
        const uint64_t *ids = orr->list_items(orr, list);
        component_set set = {.count = (uint32_t)(list.bytes / sizeof *ids)};
        for (uint32_t i = 0; i < set.count; i++)
            ORR_TRY(registry_recall(orr, ids[i], &set.members[i]));
        ORR_TRY(cache_table(orr, &set));
    }
    return ORR_OK;
}

static orr_status add_table(orr_context *orr, const component_set *set)
{
    const world_self *self = orr->self;
    const uint32_t number = self->signatures->count;
    if (number == MAX_TABLES)
        return orr->fail(orr, ORR_LIMIT, "a World has at most %d different sets of components",
                         MAX_TABLES);
    uint64_t ids[MAX_MEMBERS] = {0};
    for (uint32_t i = 0; i < set->count; i++)
        ids[i] = registry_component(self, set->members[i])->id;
    signature fresh = {.key = key_of(self, set)};
    ORR_TRY(orr->store_list(orr, ids, set->count * sizeof *ids, &fresh.components));
    ORR_TRY(orr->resize(orr, self->signatures, number + 1));
    ((signature *)self->signatures->rows)[number] = fresh;
    return table_fill_cache(orr);
}

static orr_status resize_blocks(orr_context *orr, const table *resized, uint32_t count)
{
    for (uint32_t i = 0; i < resized->set.count; i++)
        ORR_TRY(orr->resize(orr, resized->blocks[resized->set.members[i]], count));
    return orr->resize(orr, resized->entities, count);
}

void table_shrink(orr_context *orr, const table *shrunk)
{
    resize_blocks(orr, shrunk, shrunk->count); /* only growing can fail */
}

static orr_status grow(orr_context *orr, table *grown, uint32_t rows)
{
    const orr_status status = resize_blocks(orr, grown, grown->count + rows);
    if (status == ORR_OK)
        grown->count += rows;
    else
        table_shrink(orr, grown);
    return status;
}

orr_status table_extend(orr_context *orr, const component_set *set, uint32_t rows, uint16_t *number)
{
    const world_self *self = orr->self;
    const signature *signatures = self->signatures->rows;
    const uint32_t table_count = self->signatures->count;
    const uint64_t key = key_of(self, set);
    uint16_t found = 0;
    while (found < table_count && signatures[found].key != key)
        found++;

    orr_status status = found == table_count ? add_table(orr, set) : ORR_OK;
    if (status == ORR_OK)
        status = grow(orr, table_at(self, found), rows);
    if (status != ORR_OK) {
        orr->resize(orr, self->signatures, table_count);
        orr->resize(orr, self->tables, table_count);
    }
    *number = found;
    return status;
}

/* Most copies are of one small value, and at a constant size that is a plain move. */
static inline void copy_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, bytes);
}

void table_move_rows(const world_self *self, uint16_t to, uint32_t to_row, uint16_t from,
                     uint32_t from_row, uint32_t count)
{
    const table *target = table_at(self, to);
    const table *source = table_at(self, from);
    for (uint32_t i = 0; i < source->set.count; i++) {
        const uint16_t member = source->set.members[i];
        const orr_type *type = registry_component(self, member)->type;
        if (!type || !target->blocks[member])
            continue;
        ORR_EACH_ENTRY (orr_field, field, type->fields)
            copy_bytes(table_value(target->blocks[member], field, to_row),
                       table_value(source->blocks[member], field, from_row),
                       (size_t)count * field->bytes);
    }
    for (uint32_t i = 0; i < count; i++) {
        const orr_entity entity = ((const orr_entity *)source->entities->rows)[from_row + i];
        ((orr_entity *)target->entities->rows)[to_row + i] = entity;
        slot_of(self, entity)->table = to;
        slot_of(self, entity)->row = to_row + i;
    }
}

void table_vacate(const world_self *self, uint16_t number, uint32_t row)
{
    const uint32_t last = --table_at(self, number)->count;
    if (row != last)
        table_move_rows(self, number, row, number, last, 1);
}
