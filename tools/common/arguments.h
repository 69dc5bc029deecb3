/* The command line of a helper program, such as the one behind `orrery bots`. */
#ifndef TOOLS_ARGUMENTS_H
#define TOOLS_ARGUMENTS_H

#include "complain.h"

/* It has one of the three places for its value. A table of them ends with a null name. */
typedef struct argument {
    const char *name; /* as "--count"; or what the operand is, in words */
    bool is_needed;
    bool *flag;
    const char **text;
    uint64_t *number;
    uint64_t least;
    uint64_t most;
} argument;

/* False if the program is to end, with `status`, having printed its help or what is wrong. */
bool arguments_read(const char *command, const char *help, const argument *table, char **words,
                    int *status);

#endif
