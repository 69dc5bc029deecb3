#include "capture.h"

/* A block of one row, for a table that is made up. */
#define ONE_ROW(row) (&(const orr_block){.count = 1, .capacity = 1, .rows = (void *)(row)})

/* The higher of `least` and that of a component or a type of construct. */
static uint8_t priority_of(const replication_self *self, const char *name, uint8_t least)
{
    ORR_EACH_ENTRY (orr_entry, entry, self->weight)
        if (entry->number > least && strcmp(entry->name, name) == 0)
            return (uint8_t)entry->number;
    return least;
}

/* Constructs. */

static void dress(recipe *r, const orr_block *construct, const struct part *state)
{
    recipe_add(r, CONSTRUCT_TABLE, construct, 0);
    if (state->block)
        recipe_add(r, state->table, state->block, state->row);
}

/* One with no flagged field is shown only if it is a Body. */
static void capture_construct(replication_self *self, const orr_construct_info *it, uint16_t number,
                              uint8_t priority)
{
    const construct_row row = {number != NO_TABLE || it->soul ? it->handle : 0, it->soul};
    if (!row.handle && !priority)
        return;
    const struct part state = {number == NO_TABLE ? NULL : it->block, it->row, number};
    for (uint32_t i = 0; i < it->view_count; i++) {
        const uint32_t index = orr_entity_index(it->views[i]);
        if ((self->easel.has_failed |= !ARRAY_RESERVE(self->costumes, index + 1)))
            return;
        self->costumes.items[index] = (costume){it->views[i], self->easel.number, priority, row,
                                                i ? (struct part){0} : state};
    }
    if (it->view_count || !row.handle)
        return;
    const orr_block *block = ONE_ROW(&row);
    recipe r;
    recipe_clear(&r);
    dress(&r, block, &state);
    board_capture(&self->board, &self->easel, WIRE_CONSTRUCT, it->handle,
                  (uint16_t)orr_owner_id(it->soul), &r);
}

static void capture_constructs(replication_self *self)
{
    orr_construct_list all = {0};
    const orr_block *block = NULL;
    uint16_t number = NO_TABLE;
    uint8_t priority = 0;
    ARRAY_EACH (t, self->schema.tables)
        t->has_constructs = false;
    self->constructs->list(self->constructs, NULL, &all);
    for (uint32_t i = 0; i < all.count; i++) {
        orr_construct_info it = {.size = sizeof it};
        if (self->constructs->get(self->constructs, all.constructs[i], &it) != ORR_OK)
            continue;
        if (it.block != block) {
            priority = priority_of(self, it.type, 0);
            if ((number = schema_find(&self->schema, block = it.block)) != NO_TABLE)
                self->schema.tables.items[number].has_constructs = true;
        }
        capture_construct(self, &it, number, priority);
    }
}

/* Entities. */

typedef struct columns {
    recipe recipe;
    const orr_fixed *x; /* null if they have no place */
    const orr_fixed *y;
    uint8_t priority;
} columns;

static const orr_fixed *coordinates(const orr_component *position, const char *name)
{
    ORR_EACH_ENTRY (orr_field, described, position->type->fields)
        if (strcmp(described->name, name) == 0)
            return orr_column(position->block, described->offset);
    return NULL;
}

/* False for entities that are hidden. */
static bool find_columns(const replication_self *self, const orr_entity_table *entities,
                         columns *found)
{
    const schema *s = &self->schema;
    found->priority = 0;
    recipe_clear(&found->recipe);
    found->x = found->y = NULL;
    ORR_EACH_ENTRY (orr_component, component, entities->components) {
        const uint16_t number = component->type ? schema_find(s, component->type) : NO_TABLE;
        if (strcmp(component->name, ORR_HIDDEN) == 0)
            return false;
        found->priority = priority_of(self, component->name, found->priority);
        if (number != NO_TABLE)
            recipe_add(&found->recipe, number, component->block, 0);
        if (component->type && component->type == s->position) {
            found->y = coordinates(component, "y");
            found->x = found->y ? coordinates(component, "x") : NULL;
        }
    }
    return true;
}

static inline void capture_entity(replication_self *self, const columns *from, uint32_t row,
                                  orr_entity entity, uint16_t owner)
{
    easel *e = &self->easel;
    const recipe *r = &from->recipe;
    if (!from->x) {
        if (r->count)
            board_capture(&self->board, e, WIRE_ENTITY, entity, owner, r);
        return;
    }
    object *o = &self->scene.objects.items[orr_entity_index(entity)];
    if (r->count || o->key != entity || o->shape != r->shape)
        object_capture(e, o, WIRE_ENTITY, entity, owner, r);
    o->seen = e->number;
    o->priority = from->priority;
    scene_place(&self->scene, orr_entity_index(entity), (orr_point){from->x[row], from->y[row]},
                e->number);
}

static void capture_view(replication_self *self, columns *from, uint32_t row, const costume *c)
{
    const uint64_t shape = from->recipe.shape;
    const uint32_t count = from->recipe.count;
    const orr_block *block = ONE_ROW(&c->construct);
    const uint8_t priority = from->priority;
    from->priority = c->priority > priority ? c->priority : priority;
    if (c->construct.handle)
        dress(&from->recipe, block, &c->state);
    capture_entity(self, from, row, c->entity, (uint16_t)orr_owner_id(c->construct.soul));
    from->recipe.shape = shape;
    from->recipe.count = count;
    from->priority = priority;
}

static void capture_entities(void *user, const orr_entity_table *entities)
{
    replication_self *self = user;
    columns from;
    uint32_t end = 0;
    if (!find_columns(self, entities, &from))
        return;
    for (uint32_t row = 0; from.x && row < entities->count; row++) {
        const uint32_t index = orr_entity_index(entities->entities[row]);
        end = index < end ? end : index + 1;
    }
    if ((self->easel.has_failed |= from.x && !scene_reserve(&self->scene, end, entities->count)))
        return;
    for (uint32_t row = 0; row < entities->count; row++) {
        const orr_entity entity = entities->entities[row];
        const uint32_t index = orr_entity_index(entity);
        const costume *c = index < self->costumes.capacity ? &self->costumes.items[index] : NULL;
        for (uint32_t i = 0; i < from.recipe.count; i++)
            from.recipe.parts[i].row = row;
        if (c && c->capture == self->easel.number && c->entity == entity)
            capture_view(self, &from, row, c);
        else
            capture_entity(self, &from, row, entity, 0);
    }
}

/* The rest. */

/* A plugin that started after a Soul had come may have no row for it yet. Row 0 is no Soul's, and
 * has the initial values. */
static void capture_souls(replication_self *self)
{
    orr_soul_list joined = {0};
    recipe r;
    recipe_clear(&r);
    ARRAY_EACH (t, self->schema.tables)
        if (t->role == OF_SOULS && ((const orr_block *)t->source)->count)
            recipe_add(&r, (uint16_t)(t - self->schema.tables.items), t->source, 0);
    self->souls->list(self->souls, ORR_EVERYONE, &joined);
    for (uint32_t i = 0; i < joined.count; i++) {
        const uint32_t owner = orr_owner_id(joined.souls[i]);
        for (struct part *part = r.parts; part < r.parts + r.count; part++)
            part->row = owner < part->block->count ? owner : 0;
        board_capture(&self->board, &self->easel, WIRE_SOUL, joined.souls[i], (uint16_t)owner, &r);
    }
}

static void capture_rows(replication_self *self)
{
    ARRAY_EACH (t, self->schema.tables) {
        const orr_block *block = t->source;
        recipe r;
        if (t->role != OF_ROWS || t->has_constructs)
            continue;
        recipe_clear(&r);
        recipe_add(&r, (uint16_t)(t - self->schema.tables.items), block, 0);
        for (uint32_t row = 0; row < block->count && row <= MAX_BOARD; row++) {
            r.parts[0].row = row;
            board_capture(&self->board, &self->easel, WIRE_ROW, row, 0, &r);
        }
    }
}

static uint32_t cells_from(const orr_grid *grid, uint32_t first)
{
    const uint32_t left = grid->width * grid->height - first;
    return left < WIRE_CELLS ? left : WIRE_CELLS;
}

/* Cells that are put back stay on the list: a client does not keep what they were. */
static void find_changed_cells(replication_self *self, const orr_grid *grid,
                               const orr_net_status *net)
{
    const uint32_t cells = grid->width * grid->height;
    const uint32_t words = cells / WIRE_CELLS / 64 + 1;
    if ((self->easel.has_failed |= !ARRAY_RESERVE(self->changed_cells, words)))
        return;
    uint64_t *marks = self->changed_cells.items;
    if (self->cells_stage != net->stage || self->changed_cells.count != words)
        memset(marks, 0, words * sizeof *marks);
    for (uint32_t first = 0, run = 0; first < cells; first += WIRE_CELLS, run++)
        if (memcmp(grid->terrain + first, net->terrain + first, cells_from(grid, first)) != 0)
            marks[run / 64] |= UINT64_C(1) << run % 64;
    self->changed_cells.count = words;
    self->cells_stage = net->stage;
    self->cells_revision = grid->revision;
}

static void capture_cells(replication_self *self, const orr_net_status *net)
{
    orr_grid grid = {.size = sizeof grid};
    if (!net->terrain || self->level->grid(self->level, &grid) != ORR_OK ||
        grid.width * grid.height != net->cells)
        return;
    if (self->cells_stage != net->stage || self->cells_revision != grid.revision)
        find_changed_cells(self, &grid, net);
    for (uint32_t word = 0; word < self->changed_cells.count && !self->easel.has_failed; word++) {
        for (uint64_t marks = self->changed_cells.items[word]; marks; marks &= marks - 1) {
            const uint32_t first = (word * 64 + (uint32_t)__builtin_ctzll(marks)) * WIRE_CELLS;
            uint8_t terrain[WIRE_CELLS] = {0};
            const orr_block *block = ONE_ROW(terrain);
            recipe r;
            memcpy(terrain, grid.terrain + first, cells_from(&grid, first));
            recipe_clear(&r);
            recipe_add(&r, CELLS_TABLE, block, 0);
            board_capture(&self->board, &self->easel, WIRE_CHANGED_CELLS, first, 0, &r);
        }
    }
}

void capture_all(replication_self *self, const orr_net_status *net)
{
    easel *e = &self->easel;
    e->number++;
    self->scene.spots.count = 0;
    capture_souls(self);
    capture_constructs(self);
    self->world->tables(self->world, capture_entities, self); /* which a closed World has none of */
    capture_cells(self, net);
    capture_rows(self);
    scene_sweep(&self->scene, e);
    board_sweep(&self->board, e);
    e->has_failed |= !interest_index(&self->interest, &self->scene, self->radius);
    self->metrics->placed = self->scene.spots.count;
    self->metrics->unplaced = self->board.objects.count - self->board.spare.count;
}
