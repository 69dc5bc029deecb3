/* How every command ends: what it says when it fails, and its exit status. */
#ifndef TOOLS_COMPLAIN_H
#define TOOLS_COMPLAIN_H

#include <orrery/base.h>

enum {
    EXIT_FAILED = 1, /* at run time */
    EXIT_BAD_INPUT = 2,
};

/* Prints "orrery: message" on stderr, with control characters made harmless. */
void command_complain(const char *format, ...) ORR_PRINTF(1);

/* `status`, unless the result could not be written. */
int command_finish_output(int status);

#endif
