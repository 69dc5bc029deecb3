#include "command.h"

#include "home.h"

orr_status command_create_kernel(const command_line *line, const char *config,
                                 orr_kernel_options options, orr_kernel **kernel)
{
    char bundled[PATH_MAX];
    options.size = sizeof options;
    options.is_dev = line->dev;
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

int command_exit_status(orr_status status)
{
    if (status == ORR_OK)
        return 0;
    command_complain("%s", orr_last_error());
    return status == ORR_INVALID ? EXIT_BAD_INPUT : EXIT_FAILED;
}
