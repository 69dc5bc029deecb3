#include "catalog.h"

#include "descriptor.h"
#include "kernel.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define SUFFIX ".so"

static const char *origin(const orr_candidate *candidate)
{
    return candidate->descriptor ? "a registered descriptor" : candidate->path;
}

bool orr_catalog_is_same_file(const char *path, const char *other_path)
{
    struct stat file;
    struct stat other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && file.st_dev == other.st_dev &&
           file.st_ino == other.st_ino;
}

/* Where the candidate of that name is, or else where it would go. */
static uint32_t place_of(const orr_catalog *catalog, const char *name)
{
    uint32_t low = 0;
    for (uint32_t high = catalog->count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (strcmp(catalog->candidates[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static orr_candidate *named_at(const orr_catalog *catalog, uint32_t place, const char *name)
{
    orr_candidate *candidate = place < catalog->count ? catalog->candidates[place] : NULL;
    return candidate && strcmp(candidate->name, name) == 0 ? candidate : NULL;
}

static orr_status add(orr_catalog *catalog, orr_candidate fresh)
{
    const uint32_t place = place_of(catalog, fresh.name);
    orr_candidate *old = named_at(catalog, place, fresh.name);
    /* One directory may well be named twice: by the config, and on the command line. */
    if (old && !old->is_bundled && !orr_catalog_is_same_file(old->path, fresh.path))
        return ORR_FAIL(ORR_INVALID, "two plugins are called \"%s\": %s and %s; remove one",
                        fresh.name, origin(old), origin(&fresh));
    if (old) {
        *old = fresh;
        return ORR_OK;
    }
    if (catalog->count == ORR_MAX_CATALOG)
        return ORR_FAIL(ORR_INVALID, "there are more than %d plugin files", ORR_MAX_CATALOG);
    orr_candidate *added = orr_arena_new(catalog->arena, sizeof *added);
    if (!added)
        return ORR_NO_MEMORY;
    *added = fresh;
    memmove(&catalog->candidates[place + 1], &catalog->candidates[place],
            (catalog->count++ - place) * sizeof(orr_candidate *));
    catalog->candidates[place] = added;
    return ORR_OK;
}

static orr_status add_file(orr_catalog *catalog, const char *directory, const char *file,
                           bool is_bundled)
{
    const char *suffix = strrchr(file, '.');
    if (file[0] == '.' || !suffix || strcmp(suffix, SUFFIX) != 0)
        return ORR_OK;
    const char *separator = directory[strlen(directory) - 1] == '/' ? "" : "/";
    const orr_candidate candidate = {
        .name = orr_arena_print(catalog->arena, "%.*s", (int)(suffix - file), file),
        .path = orr_arena_print(catalog->arena, "%s%s%s", directory, separator, file),
        .is_bundled = is_bundled,
    };
    if (!candidate.name || !candidate.path)
        return ORR_NO_MEMORY;
    ORR_TRY(ORR_WITHIN(orr_name_check("a plugin", candidate.name), "%s", candidate.path));
    return add(catalog, candidate);
}

static orr_status list_directory(orr_catalog *catalog, const char *path, bool is_bundled)
{
    orr_directory **link = &catalog->directories;
    while (*link)
        link = &(*link)->next;
    orr_directory *added = orr_arena_new(catalog->arena, sizeof *added);
    if (!added || !(added->path = orr_arena_copy_text(catalog->arena, path)))
        return ORR_NO_MEMORY;
    added->is_bundled = is_bundled;
    *link = added;
    return ORR_OK;
}

/* Adds the directory's plugins; or if `only` is not null, the file of that name. */
static orr_status scan(orr_catalog *catalog, const char *directory, bool is_bundled,
                       const char *only)
{
    DIR *listing = opendir(directory);
    if (!listing && only && errno == ENOENT)
        return ORR_OK;
    if (!listing)
        return ORR_FAIL(ORR_FILE_STATUS(), "cannot read the plugin directory \"%.500s\": %s",
                        directory, strerror(errno));
    orr_status status = ORR_OK;
    for (const struct dirent *entry = NULL; status == ORR_OK && (entry = readdir(listing));)
        if (!only || strcmp(entry->d_name, only) == 0)
            status = add_file(catalog, directory, entry->d_name, is_bundled);
    closedir(listing);
    return status;
}

orr_status orr_catalog_add_directory(orr_catalog *catalog, const char *path, bool is_bundled)
{
    ORR_TRY(scan(catalog, path, is_bundled, NULL));
    return list_directory(catalog, path, is_bundled);
}

orr_status orr_catalog_add_build(orr_catalog *catalog, orr_cast_member build)
{
    ORR_TRY(orr_name_check("a plugin", build.name));
    if (!build.path || !*build.path)
        return ORR_FAIL(ORR_INVALID, "plugin \"%s\" has no file", build.name);
    const orr_candidate candidate = {.name = orr_arena_copy_text(catalog->arena, build.name),
                                     .path = orr_arena_copy_text(catalog->arena, build.path),
                                     .is_faulty = build.is_faulty};
    return candidate.name && candidate.path ? add(catalog, candidate) : ORR_NO_MEMORY;
}

orr_status orr_catalog_add_descriptor(orr_catalog *catalog, const orr_plugin *plugin)
{
    ORR_TRY(ORR_WITHIN(orr_descriptor_check_head(plugin), "a registered plugin"));
    return add(catalog, (orr_candidate){.name = plugin->name, .path = "", .descriptor = plugin});
}

orr_status orr_catalog_rescan(orr_catalog *catalog, const char *name)
{
    const uint32_t place = place_of(catalog, name);
    const orr_candidate *old = named_at(catalog, place, name);
    const bool is_registered = old && old->descriptor;
    if (old && !is_registered)
        memmove(&catalog->candidates[place], &catalog->candidates[place + 1],
                (--catalog->count - place) * sizeof(orr_candidate *));
    char file[ORR_MAX_NAME + sizeof SUFFIX];
    snprintf(file, sizeof file, "%s" SUFFIX, name);
    ORR_EACH (const orr_directory, directory, catalog->directories)
        if (!(is_registered && directory->is_bundled))
            ORR_TRY(scan(catalog, directory->path, directory->is_bundled, file));
    return ORR_OK;
}

orr_status orr_catalog_copy(orr_catalog *to, const orr_catalog *from)
{
    ORR_EACH (const orr_directory, directory, from->directories)
        ORR_TRY(list_directory(to, directory->path, directory->is_bundled));
    for (uint32_t i = 0; i < from->count; i++) {
        orr_candidate copy = *from->candidates[i];
        copy.name = orr_arena_copy_text(to->arena, copy.name);
        copy.path = orr_arena_copy_text(to->arena, copy.path);
        ORR_TRY(copy.name && copy.path ? add(to, copy) : ORR_NO_MEMORY);
    }
    return ORR_OK;
}

const orr_candidate *orr_catalog_find(const orr_catalog *catalog, const char *name)
{
    return named_at(catalog, place_of(catalog, name), name);
}

void orr_catalog_suggest(const orr_catalog *catalog, orr_suggestion *suggestion)
{
    for (uint32_t i = 0; i < catalog->count; i++)
        orr_name_suggest(suggestion, catalog->candidates[i]->name);
}
