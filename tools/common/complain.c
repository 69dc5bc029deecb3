#include "complain.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void command_complain(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (unsigned char *at = (unsigned char *)message; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* the C1 controls, in UTF-8 */
            at[0] = at[1] = '?';
        if (*at < ' ' || *at == 0x7f)
            *at = *at == '\t' ? ' ' : '?';
    }
    fprintf(stderr, "orrery: %s\n", message);
}

int command_finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    command_complain("cannot write the result: %s", strerror(errno));
    return EXIT_FAILED;
}
