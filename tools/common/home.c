#include "home.h"

#include "complain.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *built;     /* after the program's folder */
    const char *installed; /* after the prefix */
} parts[HOME_PART_COUNT] = {
    [HOME_HEADERS] = {"/include", "/include"},
    [HOME_LIBRARY] = {"", "/lib"},
    [HOME_PLUGINS] = {"/plugins", "/lib/orrery/plugins"},
};

bool home_find_program(char path[PATH_MAX])
{
    const ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    if (length <= 0 || length == PATH_MAX) {
        command_complain("cannot find this program through /proc/self/exe: %s",
                         strerror(length < 0 ? errno : ENAMETOOLONG));
        return false;
    }
    path[length] = '\0';
    return true;
}

/* Returns what followed the last slash. */
static const char *cut_last_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash)
        return "";
    *slash = '\0';
    return slash + 1;
}

static bool join(char path[PATH_MAX], const char *start, const char *end)
{
    return snprintf(path, PATH_MAX, "%s%s", start, end) < PATH_MAX;
}

bool home_find(home_part part, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    char prefix[PATH_MAX];
    if (!home_find_program(folder))
        return false;
    cut_last_name(folder);
    memcpy(prefix, folder, strlen(folder) + 1);

    const bool is_installed = strcmp(cut_last_name(prefix), "bin") == 0 &&
                              join(path, prefix, parts[HOME_PLUGINS].installed) &&
                              access(path, F_OK) == 0;
    if (is_installed ? join(path, prefix, parts[part].installed)
                     : join(path, folder, parts[part].built))
        return true;
    command_complain("the path of this program is too long: %s", folder);
    return false;
}
