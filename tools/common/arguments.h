/* Reading the options and the operand of a command. */
#ifndef TOOLS_ARGUMENTS_H
#define TOOLS_ARGUMENTS_H

#include "complain.h"

/* It has one of the four places for its value. A table of them ends with a null name. */
typedef struct argument {
    const char *name; /* as "--count"; or what the operand is, in words */
    bool is_needed;
    bool *flag;
    const char **text;
    const char **list; /* for an option that may be repeated: nulls, with room for every word */
    uint64_t *number;
    uint64_t least;
    uint64_t most;
} argument;

/* False if the program is to end, with `status`, having printed its help or what is wrong. An
 * option is spelt out, since a prefix would stop being unique as others are added. */
bool arguments_read(const char *command, const char *help, const argument *table, char **words,
                    int *status);

#endif
