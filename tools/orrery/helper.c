/* Commands that are programs of their own, so that `orrery` links none of their libraries. */
#include "command.h"
#include "home.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int command_helper(char **words, const char *packages)
{
    char program[PATH_MAX];
    char helper[PATH_MAX + 32];
    const char *command = words[0];
    if (!home_find_program(program))
        return EXIT_FAILED;
    const int folder_length = (int)(strrchr(program, '/') - program);
    snprintf(helper, sizeof helper, "%.*s/orrery-%s", folder_length, program, command);
    words[0] = helper;
    execv(helper, words);
    if (errno == ENOENT)
        command_complain("`orrery %s` needs %s, which is built only with %s; run `make deps`, and "
                         "build again",
                         command, helper, packages);
    else
        command_complain("cannot run %s: %s", helper, strerror(errno));
    return EXIT_FAILED;
}
