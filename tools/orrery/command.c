#include "command.h"

#include "home.h"

#include <stdarg.h>
#include <stdio.h>

orr_status command_create_kernel(const command_line *line, const char *config,
                                 orr_kernel_options options, orr_kernel **kernel)
{
    char bundled[PATH_MAX];
    options.size = sizeof options;
    options.dev = line->dev;
    options.bundled_dir = home_find(HOME_PLUGINS, bundled) ? bundled : NULL;
    ORR_TRY(orr_kernel_create(&options, kernel));
    if (config)
        ORR_TRY(orr_kernel_read_config(*kernel, config));
    for (const char **assignment = line->assignments; *assignment; assignment++)
        ORR_TRY(orr_kernel_set(*kernel, *assignment));
    for (const char **directory = line->directories; *directory; directory++)
        ORR_TRY(orr_kernel_add_directory(*kernel, *directory));
    return ORR_OK;
}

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

int command_exit_status(orr_status status)
{
    if (status == ORR_OK)
        return 0;
    command_complain("%s", orr_last_error());
    return status == ORR_INVALID ? EXIT_BAD_INPUT : EXIT_FAILED;
}
