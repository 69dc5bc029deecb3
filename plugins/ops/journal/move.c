#include "move.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static size_t folder_bytes(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

static bool is_named_by(const fact *cast, const char *path)
{
    while (cast && !(cast->kind == FACT_SETTING && fact_has_value(cast, path)))
        cast = cast->next;
    return cast;
}

/* Each leaves its old path as one that could not be read, which no later resume looks at. */
static void move_files(fact **recorded, const fact *cast, const char *was, const char *is,
                       shelf *heir)
{
    const size_t was_bytes = folder_bytes(was);
    for (fact *f = *recorded; f; f = f->next) {
        char path[PATH_MAX];
        if (f->kind != FACT_FILE || !f->value || strncmp(f->name, was, was_bytes) != 0 ||
            is_named_by(cast, f->name) ||
            snprintf(path, sizeof path, "%.*s%s", (int)folder_bytes(is), is, f->name + was_bytes) >=
                PATH_MAX ||
            access(path, F_OK) != 0 || !fact_add(recorded, FACT_FILE, path, strlen(path), f->value))
            continue;
        if (heir) {
            shelf_inherit(heir, path, f->value);
            shelf_inherit(heir, f->name, NULL);
        }
        f->value = NULL;
    }
}

static bool is_recorded(fact *recorded, const char *path)
{
    const fact *file = fact_find(recorded, FACT_FILE, path);
    return file && file->value;
}

void move_follow(fact **recorded, const fact *cast, shelf *heir)
{
    for (const fact *f = cast; f; f = f->next) {
        const fact *setting =
            f->kind == FACT_SETTING ? fact_find(*recorded, f->kind, f->name) : NULL;
        if (!setting || fact_has_value(setting, f->value))
            continue;
        const char *was = setting->value;
        if (strcmp(was + folder_bytes(was), f->value + folder_bytes(f->value)) != 0)
            continue;
        if (is_recorded(*recorded, was))
            move_files(recorded, cast, was, f->value, heir);
        if (!is_recorded(*recorded, was) && is_recorded(*recorded, f->value))
            fact_add(recorded, FACT_SETTING, f->name, strlen(f->name), f->value);
    }
}
