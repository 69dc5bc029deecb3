/* The orrery command: reads the command line, and hands it to a command. */
#include "command.h"

#include <errno.h>
#include <getopt.h>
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

enum option_code {
    OPERAND = 1,
    FRAMES = 'n',
    FAST = 'f',
    JSON = 'j',
    TRACE = 't',
    DEV = 'd',
    VERIFY = 'v',
    SET = 's',
    PLUGINS = 'p',
    KIND = 'k',
    HELP = 'h',
};

static const struct option options[] = {
    {"frames", required_argument, NULL, FRAMES},
    {"fast", no_argument, NULL, FAST},
    {"json", no_argument, NULL, JSON},
    {"trace", required_argument, NULL, TRACE},
    {"dev", no_argument, NULL, DEV},
    {"verify", no_argument, NULL, VERIFY},
    {"set", required_argument, NULL, SET},
    {"plugins", required_argument, NULL, PLUGINS},
    {"kind", required_argument, NULL, KIND},
    {"help", no_argument, NULL, HELP},
    {0},
};

typedef struct command {
    const char *name;
    int (*perform)(const command_line *line);
    const char *needs; /* its operand, in words; null if that is optional */
    const char *option_codes;
} command;

static const command commands[] = {
    {"run", command_run, "a config file",
     (const char[]){FRAMES, FAST, JSON, TRACE, DEV, VERIFY, SET, PLUGINS, 0}},
    {"check", command_check, "a config file", (const char[]){SET, PLUGINS, 0}},
    {"plugins", command_plugins, NULL, (const char[]){PLUGINS, 0}},
    {"new", command_new, "a name for the plugin", (const char[]){KIND, 0}},
    {"path", command_path, "one of headers, library and plugins", ""},
    {0},
};

#define MISUSE(format, ...)                                                                        \
    (command_complain(format "; see orrery --help", __VA_ARGS__), EXIT_BAD_INPUT)

static int read_frames(const char *text, uint64_t *frames)
{
    char *end = NULL;
    errno = 0;
    *frames = strtoull(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || errno)
        return MISUSE("--frames takes a whole number, not \"%s\"", text);
    return 0;
}

static void append(const char **list, const char *item)
{
    while (*list)
        list++;
    *list = item;
}

static int take_option(command_line *line, int code, const char *argument)
{
    switch (code) {
    case OPERAND:
        if (line->operand)
            return MISUSE("\"%s\" is one argument too many", argument);
        line->operand = argument;
        return 0;
    case FRAMES:
        return read_frames(argument, &line->frames);
    case TRACE:
        line->trace = argument;
        return 0;
    case KIND:
        line->kind = argument;
        return 0;
    case SET:
    case PLUGINS:
        append(code == SET ? line->assignments : line->directories, argument);
        return 0;
    default:
        line->fast |= code == FAST;
        line->json |= code == JSON;
        line->dev |= code == DEV;
        line->verify |= code == VERIFY;
        return 0;
    }
}

/* getopt_long takes any unique prefix, which would break scripts when an option is added. */
static bool is_spelt_out(const char *word, const struct option *option)
{
    return strcspn(word + strlen("--"), "=") == strlen(option->name);
}

static int perform(const command *chosen, int count, char **words, command_line *line)
{
    opterr = 0;
    for (int at = optind, index = 0, code = 0;
         (code = getopt_long(count, words, "-:h", options, &index)) != -1; at = optind) {
        if (code == HELP)
            return fputs(help, stdout) < 0;
        if (code == ':')
            return MISUSE("%s needs a value", words[at]);
        if (code == '?' && optopt && words[at][1] == '-')
            return MISUSE("%.*s takes no value", (int)strcspn(words[at], "="), words[at]);
        if (code != OPERAND &&
            (!strchr(chosen->option_codes, code) || !is_spelt_out(words[at], &options[index])))
            return MISUSE("%s has no option %s", chosen->name, words[at]);
        if (take_option(line, code, optarg) != 0)
            return EXIT_BAD_INPUT;
    }
    while (optind < count)
        if (take_option(line, OPERAND, words[optind++]) != 0)
            return EXIT_BAD_INPUT;
    if (chosen->needs && !line->operand)
        return MISUSE("%s needs %s", chosen->name, chosen->needs);
    return chosen->perform(line);
}

static int dispatch(int count, char **words, command_line *line)
{
    if (count == 0) {
        fputs(help, stderr);
        return EXIT_BAD_INPUT;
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
    for (const command *candidate = commands; candidate->name; candidate++)
        if (strcmp(words[0], candidate->name) == 0)
            return perform(candidate, count, words, line);
    return MISUSE("\"%s\" is no command: begin with one such as run or new", words[0]);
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
