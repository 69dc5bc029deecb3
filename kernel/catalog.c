#include "catalog.h"

#include "descriptor.h"
#include "kernel.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define SUFFIX ".so"

static const char *origin(const orr_candidate *candidate)
{
    return candidate->descriptor ? "a registered descriptor" : candidate->path;
}

/* One directory may well be named twice: by the config, and on the command line. */
static bool is_same_file(const char *path, const char *other_path)
{
    struct stat file;
    struct stat other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && file.st_dev == other.st_dev &&
           file.st_ino == other.st_ino;
}

static orr_status add(orr_kernel *kernel, orr_candidate fresh)
{
    orr_catalog *catalog = &kernel->catalog;
    orr_candidate **link = &catalog->first;
    while (*link && strcmp((*link)->name, fresh.name) < 0)
        link = &(*link)->next;

    orr_candidate *old = *link && strcmp((*link)->name, fresh.name) == 0 ? *link : NULL;
    if (old && !old->is_bundled && !is_same_file(old->path, fresh.path))
        return ORR_FAIL(ORR_INVALID, "two plugins are called \"%s\": %s and %s; remove one",
                        fresh.name, origin(old), origin(&fresh));
    if (old) {
        fresh.next = old->next;
        *old = fresh;
        return ORR_OK;
    }
    if (catalog->count == ORR_MAX_CATALOG)
        return ORR_FAIL(ORR_INVALID, "there are more than %d plugin files", ORR_MAX_CATALOG);
    orr_candidate *added = orr_arena_new(&kernel->arena, sizeof *added);
    if (!added)
        return ORR_NO_MEMORY;
    *added = fresh;
    added->next = *link;
    *link = added;
    catalog->count++;
    return ORR_OK;
}

static orr_status add_file(orr_kernel *kernel, const char *directory, const char *file,
                           bool is_bundled)
{
    const char *suffix = strrchr(file, '.');
    if (file[0] == '.' || !suffix || strcmp(suffix, SUFFIX) != 0)
        return ORR_OK;
    const char *separator = directory[strlen(directory) - 1] == '/' ? "" : "/";
    const orr_candidate candidate = {
        .name = orr_arena_print(&kernel->arena, "%.*s", (int)(suffix - file), file),
        .path = orr_arena_print(&kernel->arena, "%s%s%s", directory, separator, file),
        .is_bundled = is_bundled,
    };
    if (!candidate.name || !candidate.path)
        return ORR_NO_MEMORY;
    ORR_TRY(ORR_WITHIN(orr_name_check("a plugin", candidate.name), "%s", candidate.path));
    return add(kernel, candidate);
}

orr_status orr_catalog_scan(orr_kernel *kernel, const char *directory, bool is_bundled)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return ORR_FAIL(ORR_INVALID, "cannot read the plugin directory \"%.500s\": %s", directory,
                        strerror(errno));
    orr_status status = ORR_OK;
    for (const struct dirent *entry = NULL; status == ORR_OK && (entry = readdir(listing));)
        status = add_file(kernel, directory, entry->d_name, is_bundled);
    closedir(listing);
    return status;
}

orr_status orr_kernel_add_directory(orr_kernel *kernel, const char *path)
{
    ORR_TRY(orr_kernel_check_new(kernel));
    return orr_kernel_break_on(kernel, orr_catalog_scan(kernel, path, false));
}

orr_status orr_kernel_add_plugin(orr_kernel *kernel, const orr_plugin *plugin)
{
    ORR_TRY(orr_kernel_check_new(kernel));
    ORR_TRY(ORR_WITHIN(orr_descriptor_check_head(plugin), "a registered plugin"));
    return add(kernel, (orr_candidate){.name = plugin->name, .path = "", .descriptor = plugin});
}

const orr_candidate *orr_catalog_find(const orr_catalog *catalog, const char *name)
{
    ORR_EACH (const orr_candidate, candidate, catalog->first)
        if (strcmp(candidate->name, name) == 0)
            return candidate;
    return NULL;
}

void orr_catalog_suggest(const orr_catalog *catalog, orr_suggestion *suggestion)
{
    ORR_EACH (const orr_candidate, candidate, catalog->first)
        orr_name_suggest(suggestion, candidate->name);
}
