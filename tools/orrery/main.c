/* The orrery command: reads the command line, and hands it to a command. */
#include "arguments.h"
#include "command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Orrery is a headless runtime for authoritative game and simulation servers.\n"
    "\n"
    "Usage:\n"
    "  orrery run CONFIG [OPTION]...     run a world until Ctrl-C\n"
    "  orrery check CONFIG [OPTION]...   validate a config, and print its frame plan\n"
    "  orrery plugins [NAME]             list plugins, or one's settings, state and interfaces\n"
    "  orrery plugins kernel             list the settings of the [kernel] section\n"
    "  orrery new NAME [--kind KIND]     write a plugin in ./NAME/, with a Makefile and a test\n"
    "  orrery ctl COMMAND                steer a running server; see orrery ctl --help\n"
    "  orrery replay FILE [OPTION]...    run a journal again; see orrery replay --help\n"
    "  orrery bots HOST:PORT [OPTION]... play on a server; see orrery bots --help\n"
    "  orrery token OPTION...            make a join token; see orrery token --help\n"
    "  orrery path PART                  print the folder of the headers, library or plugins\n"
    "  orrery --help | --version\n"
    "\n"
    "Options:\n"
    "  --frames N               run: stop after N frames\n"
    "  --fast                   run: frames back to back, on virtual time\n"
    "  --json                   run: end with one JSON object on stdout\n"
    "  --trace FILE             run: write Chrome trace JSON\n"
    "  --dev                    run: watch for new builds, take `orrery ctl`, survive faults\n"
    "  --verify                 run: do each frame twice, and stop at the first difference\n"
    "  --set SECTION.KEY=VALUE  run, check: overrule the config; may be repeated\n"
    "  --plugins DIR            add a drop-in directory; may be repeated\n"
    "  --kind KIND              new: which template to use; service by default\n"
    "\n"
    "Logs go to stderr, and results to stdout. The exit status is 0, 1 for a failure at run\n"
    "time, or 2 for bad usage or input.\n";

typedef struct command {
    const char *name;
    int (*perform)(const command_line *line);
    const argument *arguments;
} command;

#define ARGUMENTS(...) ((const argument[]){__VA_ARGS__, {0}})

static int perform(char **words, command_line *line)
{
    const argument config = {"a config file", .is_needed = true, .text = &line->operand};
    const argument set = {"--set", .list = line->assignments};
    const argument plugins = {"--plugins", .list = line->directories};
    const command commands[] = {
        {"run", command_run,
         ARGUMENTS(config, set, plugins, {"--frames", .number = &line->frames, .most = UINT64_MAX},
                   {"--fast", .flag = &line->fast}, {"--json", .flag = &line->json},
                   {"--trace", .text = &line->trace}, {"--dev", .flag = &line->dev},
                   {"--verify", .flag = &line->verify})},
        {"check", command_check, ARGUMENTS(config, set, plugins)},
        {"plugins", command_plugins,
         ARGUMENTS({"a plugin's name", .text = &line->operand}, plugins)},
        {"new", command_new,
         ARGUMENTS({"a name for the plugin", .is_needed = true, .text = &line->operand},
                   {"--kind", .text = &line->kind})},
        {"path", command_path,
         ARGUMENTS(
             {"one of headers, library and plugins", .is_needed = true, .text = &line->operand})},
        {0},
    };
    const command *chosen = commands;
    while (chosen->name && strcmp(words[0], chosen->name) != 0)
        chosen++;
    int status = EXIT_BAD_INPUT;
    if (!chosen->name)
        command_complain(
            "\"%s\" is no command: begin with one such as run or new; see orrery --help", words[0]);
    else if (arguments_read(chosen->name, help, chosen->arguments, words + 1, &status))
        status = chosen->perform(line);
    return status;
}

static int dispatch(int count, char **words, command_line *line)
{
    if (count == 0) {
        fputs(help, stderr);
        return EXIT_BAD_INPUT;
    }
    if (count == 2 && strcmp(words[0], "help") == 0) {
        words[0] = words[1];
        words[1] = (char *)"--help";
    }
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
        strcmp(words[0], "help") == 0)
        return fputs(help, stdout) < 0;
    if (strcmp(words[0], "--version") == 0)
        return printf("orrery %s (ABI %d.%d)\n", ORR_VERSION, ORR_ABI_MAJOR, ORR_ABI_MINOR) < 0;
    if (strcmp(words[0], "ctl") == 0)
        return command_ctl((const char *const *)words + 1);
    if (strcmp(words[0], "bots") == 0)
        return command_helper(words,
                              "the packages libenet-dev, libsodium-dev and libwebsockets-dev");
    if (strcmp(words[0], "replay") == 0)
        return command_helper(words, "the packages libsqlite3-dev and libzstd-dev");
    if (strcmp(words[0], "token") == 0)
        return command_helper(words, "the package libsodium-dev");
    return perform(words, line);
}

int main(int argc, char **argv)
{
    command_line line = {
        .frames = ORR_FOREVER,
        .directories = calloc((size_t)argc, sizeof(char *)),
        .assignments = calloc((size_t)argc, sizeof(char *)),
    };
    int status = EXIT_FAILED;
    if (line.directories && line.assignments)
        status = dispatch(argc - 1, argv + 1, &line);
    else
        command_complain("out of memory");
    free(line.directories);
    free(line.assignments);
    return command_finish_output(status);
}
