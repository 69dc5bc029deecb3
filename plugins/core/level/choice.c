/* Choosing the next level. A reading goes from `prefetch` to `inspect` to `choose`, and a step
 * whose forerunner was left out does that work itself. */
#include "self.h"

#include <stdlib.h>

/* The readings are in `self`, which no other thread may touch. */
static orr_status check_call(orr_context *orr, const char *name, const char **path)
{
    ORR_TRY(orr->may_write(orr, ORR_CLASS_LOCAL));
    return level_find_path(orr, name, path);
}

static bool built_level_waits(const level_self *self)
{
    const level_outline *staged = self->staged_outline;
    const bool is_being_used_up = self->outline && self->outline->is_still_staged;
    return staged && staged->width && !staged->has_names && !is_being_used_up;
}

/* Whether the name stands for a level that has been built, or that a generator is to build. */
static bool means_built(const level_self *self, const char *name)
{
    return !*name && (!*self->map || built_level_waits(self));
}

static void note_generator(void *has_generator, const orr_plugin_view *view)
{
    *(bool *)has_generator |= view->plugin->lifetime != ORR_SCOPE_LEVEL;
}

/* For a name that means a built level. */
static orr_status check_built(orr_context *orr)
{
    const level_self *self = orr->self;
    bool has_generator = false;
    ORR_TRY(self->reflect->listeners(self->reflect, self->loading, note_generator, &has_generator));
    if (has_generator || built_level_waits(self))
        return ORR_OK;
    return orr->fail(
        orr, ORR_NOT_FOUND,
        "no level is named, [level] map is unset, and no plugin has built one or listens to "
        "\"" ORR_HOOK_LEVEL_LOADING "\"");
}

/* Memory is let go of before it is freed, so that a fault in between leaves nothing dangling. */
static void replace_lent(level_self *self, level_reading *reading)
{
    level_reading *old = self->lent;
    self->lent = reading;
    reading_destroy(old);
}

static orr_status read_and_lend(orr_context *orr, const char *name)
{
    level_self *self = orr->self;
    level_reading *reading = NULL;
    const orr_status status =
        level_read(orr, name, prefetch_take(&self->prefetcher, name), &reading);
    replace_lent(self, reading);
    return status;
}

static orr_status give(const level_reading *reading, const orr_placement **placements)
{
    static const orr_placement none[1] = {0};
    if (placements)
        *placements = reading && reading->placements ? reading->placements : none;
    return ORR_OK;
}

orr_status level_name_at(const orr_level *level, uint32_t index, const char **name)
{
    orr_context *orr = level->slot.provider;
    const level_self *self = orr->self;
    if (!name)
        return orr->fail(orr, ORR_INVALID, "the place for the level's name is null");
    uint32_t count = 0;
    ORR_EACH_ENTRY (orr_entry, entry, self->file) {
        if (count++ == index) {
            *name = entry->name;
            return ORR_OK;
        }
    }
    return orr->fail(orr, ORR_NOT_FOUND, "there is no level %u: the config names %u", index, count);
}

orr_status level_prefetch(const orr_level *level, const char *name)
{
    orr_context *orr = level->slot.provider;
    level_self *self = orr->self;
    const char *path = NULL;
    ORR_TRY(check_call(orr, name, &path));
    if (!*path)
        return ORR_OK;
    level_reading *reading = reading_create(orr, self->assets, name, path);
    if (reading)
        prefetch_start(&self->prefetcher, reading);
    else
        prefetch_give_up(&self->prefetcher, name);
    return ORR_OK;
}

orr_status level_inspect(const orr_level *level, const char *name, const orr_placement **placements)
{
    orr_context *orr = level->slot.provider;
    level_self *self = orr->self;
    const char *path = NULL;
    ORR_TRY(check_call(orr, name, &path));
    if (means_built(self, name)) {
        prefetch_give_up(&self->prefetcher, name);
        ORR_TRY(check_built(orr));
        return give(NULL, placements);
    }
    ORR_TRY(read_and_lend(orr, name));
    return give(self->lent, placements);
}

orr_status level_choose(const orr_level *level, const char *name, const orr_placement **placements)
{
    orr_context *orr = level->slot.provider;
    level_self *self = orr->self;
    const char *path = NULL;
    ORR_TRY(check_call(orr, name, &path));
    ORR_TRY(level_may_stage(orr));
    if (means_built(self, name)) {
        prefetch_give_up(&self->prefetcher, name);
        ORR_TRY(check_built(orr));
        if (!built_level_waits(self))
            ORR_TRY(level_stage_nothing(orr));
        return give(NULL, placements);
    }
    const bool is_inspected = reading_is_of(self->lent, name) && self->lent->terrain;
    if (!is_inspected)
        ORR_TRY(read_and_lend(orr, name));
    ORR_TRY(level_stage_read(orr, self->lent));
    orr_terrain *used_up = self->lent->terrain;
    self->lent->terrain = NULL;
    free(used_up);
    return give(self->lent, placements);
}

void level_tidy(level_self *self)
{
    replace_lent(self, NULL);
    prefetch_sweep(&self->prefetcher);
}
