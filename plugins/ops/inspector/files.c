#include "files.h"

#include <string.h>

extern const embedded_file page_files[];
extern const embedded_file client_files[];

static const embedded_file *find_in(const embedded_file *table, const char *path)
{
    const char *slash = strrchr(path, '/');
    const size_t length = slash ? (size_t)(slash - path) : 0;
    for (const embedded_file *file = table; file->name; file++)
        if (strlen(file->folder) == length && strncmp(file->folder, path, length) == 0 &&
            strcmp(file->name, slash ? slash + 1 : path) == 0)
            return file;
    return NULL;
}

/* The client is also at its path in the checkout, so that one import suits browser and checker. */
const embedded_file *files_find(const char *path)
{
    static const struct {
        const char *prefix;
        const embedded_file *table;
    } mounts[] = {
        {"/client/", client_files}, {"/tools/client/js/", client_files}, {"/", page_files}};
    if (strcmp(path, "/") == 0)
        return find_in(page_files, "index.html");
    if (strcmp(path, "/play") == 0)
        return find_in(page_files, "play.html");
    for (size_t i = 0; i < sizeof mounts / sizeof *mounts; i++)
        if (strncmp(path, mounts[i].prefix, strlen(mounts[i].prefix)) == 0)
            return find_in(mounts[i].table, path + strlen(mounts[i].prefix));
    return NULL;
}

const char *files_type_of(const embedded_file *file)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *end = strrchr(file->name, '.');
    for (size_t i = 0; end && i < sizeof types / sizeof *types; i++)
        if (strcmp(end, types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}
