/* What the commands are called, and what each takes. `orrery ctl` includes this too. */
#ifndef CONTROL_GRAMMAR_H
#define CONTROL_GRAMMAR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_REQUEST_BYTES = 16384, /* its line end included */
    MAX_WORDS = 256,
    MAX_MESSAGE_BYTES = 1024,
};

typedef enum verb {
    VERB_STATUS,
    VERB_PAUSE,
    VERB_RESUME,
    VERB_STEP,
    VERB_SPEED,
    VERB_GET,
    VERB_SET,
    VERB_ENABLE,
    VERB_DISABLE,
    VERB_SWAP,
    VERB_SAVE,
    VERB_REWIND,
    VERB_QUIT,
    VERB_COUNT,
} verb;

typedef struct verb_form {
    const char *name;
    const char *usage;
    const char *help;
    uint32_t least_operands;
    uint32_t most_operands;
    const char *option; /* besides those that every command takes */
} verb_form;

static const verb_form verb_forms[VERB_COUNT] = {
    [VERB_STATUS] = {"status", "status [--hash]", "the clock, the builds and the metrics", 0, 0,
                     "--hash"},
    [VERB_PAUSE] = {"pause", "pause", "stop the clock between two frames", 0, 0, NULL},
    [VERB_RESUME] = {"resume", "resume", "start it again", 0, 0, NULL},
    [VERB_STEP] = {"step", "step [N]", "pause, and run 1 or N frames", 0, 1, NULL},
    [VERB_SPEED] = {"speed", "speed FACTOR", "tick that many times as often", 1, 1, NULL},
    [VERB_GET] = {"get", "get [PATH]", "print a setting or a field, or list them", 0, 1, NULL},
    [VERB_SET] = {"set", "set PATH VALUE", "change a setting or a field", 1, 2, NULL},
    [VERB_ENABLE] = {"enable", "enable NAME... [--dry-run]", "start plugins, and those they need",
                     1, MAX_WORDS, "--dry-run"},
    [VERB_DISABLE] = {"disable", "disable NAME... [--dry-run]",
                      "stop plugins, and drop their state", 1, MAX_WORDS, "--dry-run"},
    [VERB_SWAP] = {"swap", "swap NAME [FILE]... [--dry-run]", "take new builds, and keep the state",
                   1, MAX_WORDS, "--dry-run"},
    [VERB_SAVE] = {"save", "save", "return once the journal has all of the state", 0, 0, NULL},
    [VERB_REWIND] = {"rewind", "rewind SECONDS", "take the world back, under --dev", 1, 1, NULL},
    [VERB_QUIT] = {"quit", "quit", "end the run", 0, 0, NULL},
};

#define DIRECTORY_OPTION "--directory="

typedef struct request {
    verb verb;
    bool is_json;
    bool has_option;       /* the verb's own */
    const char *directory; /* that relative paths start from; null for the server's */
    uint32_t count;
    const char *operands[MAX_WORDS];
    char complaint[MAX_MESSAGE_BYTES];
} request;

#define GRAMMAR_REFUSE(read, ...)                                                                  \
    (snprintf((read)->complaint, sizeof(read)->complaint, __VA_ARGS__), false)

static inline bool grammar_find_verb(const char *name, request *read)
{
    char names[256] = "";
    char *end = names;
    for (read->verb = 0; read->verb < VERB_COUNT; read->verb++) {
        if (name && strcmp(name, verb_forms[read->verb].name) == 0)
            return true;
        end = stpcpy(stpcpy(end, read->verb ? ", " : ""), verb_forms[read->verb].name);
    }
    return name ? GRAMMAR_REFUSE(read, "\"%.80s\" is no command; use one of %s", name, names)
                : GRAMMAR_REFUSE(read, "ctl needs a command: one of %s", names);
}

/* Takes at most MAX_WORDS words, which end with null. An option has two dashes, so that a negative
 * number is none. */
static inline bool grammar_read(const char *const *words, request *read)
{
    *read = (request){0};
    const char *name = NULL;
    const char *option = NULL;
    for (bool takes_options = true; *words; words++) {
        const bool is_option = takes_options && strncmp(*words, "--", 2) == 0;
        if (!is_option)
            *(name ? &read->operands[read->count++] : &name) = *words;
        else if (strcmp(*words, "--") == 0)
            takes_options = false;
        else if (strcmp(*words, "--json") == 0)
            read->is_json = true;
        else if (strncmp(*words, DIRECTORY_OPTION, strlen(DIRECTORY_OPTION)) == 0)
            read->directory = *words + strlen(DIRECTORY_OPTION);
        else if (option && strcmp(option, *words) != 0)
            return GRAMMAR_REFUSE(read, "no command takes both %.80s and %.80s", option, *words);
        else
            option = *words;
    }
    if (!grammar_find_verb(name, read))
        return false;

    const verb_form *form = &verb_forms[read->verb];
    read->has_option = option != NULL;
    if (option && !(form->option && strcmp(option, form->option) == 0))
        return GRAMMAR_REFUSE(read, "%s has no option %.80s; use: %s", name, option, form->usage);
    if (read->count > form->most_operands)
        return GRAMMAR_REFUSE(read, "\"%.80s\" is one argument too many; use: %s",
                              read->operands[form->most_operands], form->usage);
    if (read->count < form->least_operands)
        return GRAMMAR_REFUSE(read, "%s needs an argument; use: %s", name, form->usage);
    return true;
}

#endif
