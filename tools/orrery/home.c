/* The two layouts, and `orrery path`, which tells a Makefile about them. */
#include "home.h"

#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *built;     /* after the program's folder */
    const char *installed; /* after the prefix */
} parts[HOME_PART_COUNT] = {
    [HOME_HEADERS] = {"headers", "/include", "/include"},
    [HOME_LIBRARY] = {"library", "", "/lib"},
    [HOME_PLUGINS] = {"plugins", "/plugins", "/lib/orrery/plugins"},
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

static int print_path(home_part part)
{
    char path[PATH_MAX];
    if (!home_find(part, path))
        return EXIT_FAILED;
    if (access(path, F_OK) != 0) {
        command_complain("cannot find the %s in %s: %s; keep the program in the tree that `make` "
                         "or `make install` wrote",
                         parts[part].name, path, strerror(errno));
        return EXIT_FAILED;
    }
    puts(path);
    return 0;
}

int command_path(const command_line *line)
{
    for (home_part part = 0; part < HOME_PART_COUNT; part++)
        if (strcmp(line->operand, parts[part].name) == 0)
            return print_path(part);
    command_complain("there is no path for \"%s\": use headers, library or plugins", line->operand);
    return EXIT_BAD_INPUT;
}
