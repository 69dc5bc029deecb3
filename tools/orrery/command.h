/* What the commands share. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include "complain.h"

#include <orrery/host.h>

typedef struct command_line {
    const char *operand; /* a config, or a name */
    const char *trace;
    const char *kind;
    uint64_t frames;
    bool fast;
    bool dev;
    bool json;
    bool verify;
    const char **directories; /* each list ends with null */
    const char **assignments;
} command_line;

/* Each returns the exit status. */
int command_run(const command_line *line);
int command_check(const command_line *line);
int command_plugins(const command_line *line);
int command_new(const command_line *line);
int command_path(const command_line *line);

/* Its words, which end with null, are mostly the server's to read. */
int command_ctl(const char *const *words);

/* Becomes the program beside this one that `words[0]` names, or says which packages it needs. */
int command_helper(char **words, const char *packages);

/* Makes a kernel with the bundled plugins, and the directories and settings of the command line.
 * `config` may be null. The caller destroys the kernel, after a failure too. */
orr_status command_create_kernel(const command_line *line, const char *config,
                                 orr_kernel_options options, orr_kernel **kernel);

/* The exit status for a failure to start, or for ORR_OK. It prints the message. */
int command_exit_status(orr_status status);

#endif
