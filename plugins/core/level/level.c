/* The level/1 interface, and the plugin's description. */
#include "provider.h"
#include "self.h"

/* The interface is served while the Level is closed too, for the sake of `build` and `choose`. */
static orr_status open_grid(orr_context *orr, orr_grid *grid)
{
    const level_self *self = orr->self;
    if (!self->outline || !self->outline->width)
        return orr->fail(orr, ORR_CLOSED, "there is no level until the Level scope has opened");
    *grid = outline_as_grid(self->outline, self->terrain->rows);
    return ORR_OK;
}

static orr_status get_grid(const orr_level *level, orr_grid *grid)
{
    orr_context *orr = level->slot.provider;
    orr_grid known = {0};
    ORR_TRY(open_grid(orr, &known));
    return provider_answer(orr, grid, &known, sizeof known);
}

static orr_status build(const orr_level *level, const orr_grid *given)
{
    orr_context *orr = level->slot.provider;
    orr_grid grid;
    ORR_TRY(level_may_stage(orr));
    provider_copy_sized(&grid, sizeof grid, given);
    if (!grid.size)
        return orr->fail(orr, ORR_INVALID,
                         "pass an orr_grid whose size is set to sizeof(orr_grid)");
    return level_stage_built(orr, &grid);
}

/* Which entries change anything shows only as they are applied, since a cell may be named twice.
 * So the event comes last, and if it is refused they are undone. */
static orr_status apply(orr_context *orr, const orr_grid *grid, const orr_cell_change *changes,
                        uint32_t count)
{
    level_self *self = orr->self;
    orr_cell_change *made = orr->scratch(orr, count * (sizeof *made + sizeof(orr_terrain)));
    if (!made)
        return ORR_NO_MEMORY;
    orr_terrain *before = (orr_terrain *)(made + count);
    orr_terrain *terrain = self->terrain->rows;

    uint32_t made_count = 0;
    uint32_t medium_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        orr_terrain *cell = &terrain[orr_grid_index(grid, changes[i].cell)];
        if (*cell == changes[i].terrain)
            continue;
        const orr_terrain medium = grid_medium(grid, changes[i].cell);
        before[made_count] = *cell;
        made[made_count++] = changes[i];
        *cell = changes[i].terrain;
        medium_count += grid_medium(grid, changes[i].cell) != medium;
    }
    const orr_status status = orr->emit(orr, self->changed, made, made_count);
    if (status == ORR_OK) {
        self->outline->revision += made_count;
        self->outline->medium_revision += medium_count;
        return ORR_OK;
    }
    while (made_count-- > 0)
        terrain[orr_grid_index(grid, made[made_count].cell)] = before[made_count];
    return status;
}

static orr_status change(const orr_level *level, const orr_cell_change *changes, uint32_t count)
{
    orr_context *orr = level->slot.provider;
    orr_grid grid = {0};
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    ORR_TRY(open_grid(orr, &grid));
    if (count == 0)
        return ORR_OK;
    if (!changes)
        return orr->fail(orr, ORR_INVALID, "the changes are null");
    for (uint32_t i = 0; i < count; i++) {
        ORR_TRY(grid_check_cell(orr, &grid, "", changes[i].cell));
        ORR_TRY(level_check_terrain(orr, changes[i].cell, changes[i].terrain));
    }
    return apply(orr, &grid, changes, count);
}

static orr_status find_landmark(const orr_level *level, const char *name, orr_cell *cell)
{
    orr_context *orr = level->slot.provider;
    const level_self *self = orr->self;
    orr_grid grid = {0};
    ORR_TRY(open_grid(orr, &grid));
    if (!name || !cell)
        return orr->fail(orr, ORR_INVALID, "the landmark's name or cell is null");
    if (!self->outline->has_names)
        return orr->fail(
            orr, ORR_NOT_FOUND,
            "there is no landmark \"%.40s\": this level was built without the config's; "
            "take its landmarks from `grid`",
            name);
    const orr_cell *found = outline_find_landmark(self->outline, name);
    if (!found)
        return orr->fail(orr, ORR_NOT_FOUND,
                         "there is no landmark \"%.40s\"; set [level] landmark.%.40s = x, y%s%s",
                         name, name, *self->outline->name.text ? " in a level INI for " : "",
                         self->outline->name.text);
    *cell = *found;
    return ORR_OK;
}

static orr_status get_info(const orr_level *level, orr_level_info *info)
{
    orr_context *orr = level->slot.provider;
    const level_self *self = orr->self;
    orr_grid grid = {0};
    ORR_TRY(open_grid(orr, &grid));
    const orr_level_info known = {.name = self->outline->name.text,
                                  .uuid = self->outline->uuid.text};
    return provider_answer(orr, info, &known, sizeof known);
}

static orr_status tidy(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    level_tidy(orr->self);
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    level_self *self = orr->self;
    ORR_TRY(level_check_files(orr));
    ORR_TRY(orr->listen(orr, ORR_HOOK_COMMIT, orr->callback(orr, "tidy"), 0, 0));
    ORR_TRY(orr->listen(orr, ORR_HOOK_DISCARD, orr->callback(orr, "tidy"), 0, 0));
    /* Last, since any other listener can still fail the opening. */
    ORR_TRY(
        orr->listen(orr, ORR_HOOK_SCOPE_OPENED, orr->callback(orr, "level_unstage"), INT32_MAX, 0));
    return orr->hook(orr, ORR_HOOK_LEVEL_LOADING, &self->loading);
}

static orr_status detach(orr_context *orr)
{
    level_self *self = orr->self;
    prefetch_stop(&self->prefetcher);
    level_tidy(self);
    return ORR_OK;
}

static orr_status restored(orr_context *orr)
{
    level_self *self = orr->self;
    prefetch_give_up(&self->prefetcher, NULL);
    level_tidy(self);
    return ORR_OK;
}

static const orr_level functions = {
    .grid = get_grid,
    .build = build,
    .change = change,
    .landmark = find_landmark,
    .info = get_info,
    .name = level_name_at,
    .prefetch = level_prefetch,
    .inspect = level_inspect,
    .choose = level_choose,
};

typedef struct level_cell {
    orr_terrain terrain;
} level_cell;

ORR_TYPE(cell_type, level_cell, ORR_FIELD(level_cell, terrain, ORR_U8));

ORR_TYPE(change_type, orr_cell_change, ORR_FIELD(orr_cell_change, cell, ORR_U16),
         ORR_FIELD(orr_cell_change, terrain, ORR_U8));

ORR_TYPE(name_type, level_name, ORR_FIELD(level_name, text, ORR_CHAR));
ORR_TYPE(uuid_type, level_uuid, ORR_FIELD(level_uuid, text, ORR_CHAR));

ORR_TYPE(spawn_point_type, orr_spawn_point, ORR_FIELD(orr_spawn_point, cell, ORR_U16),
         ORR_FIELD(orr_spawn_point, team, ORR_U32));

/* The open level publishes metrics, and the staged one does not. */
#define OUTLINE_TYPE(variable, gauge)                                                              \
    ORR_TYPE(variable, level_outline,                                                              \
             ORR_FIELD(level_outline, width, ORR_U32, .flags = (gauge), .help = "In cells."),      \
             ORR_FIELD(level_outline, height, ORR_U32, .flags = (gauge), .help = "In cells."),     \
             ORR_FIELD(level_outline, revision, ORR_U64, .flags = (gauge),                         \
                       .help = "Changes of terrain since the level opened."),                      \
             ORR_FIELD(level_outline, landmark_count, ORR_U32, .flags = (gauge),                   \
                       .help = "Landmarks in the level."),                                         \
             ORR_FIELD(level_outline, medium_revision, ORR_U64),                                   \
             ORR_FIELD(level_outline, is_still_staged, ORR_BOOL),                                  \
             ORR_FIELD(level_outline, has_names, ORR_BOOL),                                        \
             ORR_FIELD(level_outline, name, ORR_STRUCT, .type = &name_type),                       \
             ORR_FIELD(level_outline, uuid, ORR_STRUCT, .type = &uuid_type),                       \
             ORR_FIELD(level_outline, landmarks, ORR_U16),                                         \
             ORR_FIELD(level_outline, landmark_names, ORR_STRUCT, .type = &name_type),             \
             ORR_FIELD(level_outline, spawn_point_count, ORR_U32),                                 \
             ORR_FIELD(level_outline, spawn_points, ORR_STRUCT, .type = &spawn_point_type))

OUTLINE_TYPE(outline_type, ORR_GAUGE);
OUTLINE_TYPE(staged_outline_type, 0);

static const orr_setting settings[] = {
    ORR_SETTING(level_self, map, ORR_SETTING_PATH, NULL, "The level: a .map file, or a level INI.",
                .needs_restart = true),
    ORR_FAMILY(level_self, file, ORR_SETTING_PATH, "A further level, of either kind, by its name.",
               .needs_restart = true),
    ORR_FAMILY(level_self, landmark, ORR_SETTING_TEXT, "A place that crowds travel to, as x, y.",
               .needs_restart = true),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(level_self, outline, &outline_type, .scope = ORR_SCOPE_LEVEL),
    ORR_BLOCK(level_self, terrain, &cell_type, .scope = ORR_SCOPE_LEVEL),
    ORR_STATE(level_self, staged_outline, &staged_outline_type),
    ORR_BLOCK(level_self, staged_terrain, &cell_type),
    {0},
};

ORR_PLUGIN(.name = "level", .version = "1.0",
           .help = "Terrain, landmarks and spawn points, from files or built by a plugin.",
           .scope = ORR_SCOPE_LEVEL, .self_bytes = sizeof(level_self), .settings = settings,
           .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_LEVEL_ID, .always = true)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(level_self, assets, ORR_ASSETS_ID),
                              ORR_NEED(level_self, reflect, ORR_REFLECT_ID)),
           .events = ORR_TABLE(orr_event_info, ORR_EVENT(level_self, changed, &change_type)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(level_unstage, NULL),
                                  ORR_CALLBACK(tidy, NULL, .always = true)),
           .attach = attach, .detach = detach, .restored = restored, .on_scope_opened = level_open);
