/* The levels that the config names: [level] map, with the config's landmarks, and each file.NAME.
 */
#include "self.h"

#include <stdio.h>

orr_status level_check_files(orr_context *orr)
{
    const level_self *self = orr->self;
    uint32_t count = 0;
    ORR_EACH_ENTRY (orr_entry, entry, self->file) {
        if (++count > LEVEL_MAX_FILES)
            return orr->reject(orr, entry->key, "a config names at most %d levels; remove some",
                               LEVEL_MAX_FILES);
        if (!*entry->text)
            return orr->reject(orr, entry->key, "the path is empty; name a .map or a level INI");
    }
    return ORR_OK;
}

orr_status level_find_path(orr_context *orr, const char *name, const char **path)
{
    const level_self *self = orr->self;
    *path = self->map;
    if (!name)
        return orr->fail(orr, ORR_INVALID, "the level's name is null; \"\" is [level] map");
    if (!*name)
        return ORR_OK;
    ORR_EACH_ENTRY (orr_entry, entry, self->file) {
        if (strcmp(entry->name, name) == 0) {
            *path = entry->text;
            return ORR_OK;
        }
    }
    return orr->fail(orr, ORR_NOT_FOUND,
                     "there is no level \"%.40s\"; set [level] file.%.40s = PATH", name, name);
}

orr_status level_add_landmarks(orr_context *orr, level_outline *outline, const orr_terrain *terrain)
{
    const level_self *self = orr->self;
    outline->has_names = true;
    ORR_EACH_ENTRY (orr_entry, entry, self->landmark)
        if (outline_set_landmark(orr, outline, terrain, entry->name, entry->text) != ORR_OK)
            return orr->reject(orr, entry->key, "%s", orr->error(orr));
    return ORR_OK;
}

/* The part of a reading that needs the config, and so waits for the frame thread. */
static orr_status complete(orr_context *orr, const char *name, level_reading *reading)
{
    if (reading->is_unreadable) {
        char key[sizeof "file." + LEVEL_MAX_NAME];
        snprintf(key, sizeof key, "file.%s", name);
        return orr->reject(orr, *name ? key : "map", "%s", reading->error);
    }
    if (reading->status != ORR_OK)
        return orr->fail(orr, reading->status, "%s", reading->error);
    return *name ? ORR_OK : level_add_landmarks(orr, &reading->outline, reading->terrain);
}

orr_status level_read(orr_context *orr, const char *name, level_reading *prefetched,
                      level_reading **reading)
{
    const level_self *self = orr->self;
    level_reading *fresh = prefetched;
    if (!fresh) {
        const char *path = NULL;
        ORR_TRY(level_find_path(orr, name, &path));
        fresh = reading_create(orr, self->assets, name, path);
        if (!fresh)
            return ORR_NO_MEMORY;
        reading_run(fresh);
    }
    const orr_status status = complete(orr, name, fresh);
    if (status == ORR_OK)
        *reading = fresh;
    else
        reading_destroy(fresh);
    return status;
}
