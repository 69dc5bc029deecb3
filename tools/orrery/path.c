/* `orrery path`, which tells a Makefile where the parts are. */
#include "command.h"
#include "home.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const names[HOME_PART_COUNT] = {
    [HOME_HEADERS] = "headers", [HOME_LIBRARY] = "library", [HOME_PLUGINS] = "plugins"};

static int print_path(home_part part)
{
    char path[PATH_MAX];
    if (!home_find(part, path))
        return EXIT_FAILED;
    if (access(path, F_OK) != 0) {
        command_complain("cannot find the %s in %s: %s; keep the program in the tree that `make` "
                         "or `make install` wrote",
                         names[part], path, strerror(errno));
        return EXIT_FAILED;
    }
    puts(path);
    return 0;
}

int command_path(const command_line *line)
{
    for (home_part part = 0; part < HOME_PART_COUNT; part++)
        if (strcmp(line->operand, names[part]) == 0)
            return print_path(part);
    command_complain("there is no path for \"%s\": use headers, library or plugins", line->operand);
    return EXIT_BAD_INPUT;
}
