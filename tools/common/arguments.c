#include "arguments.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MISUSE(format, ...)                                                                        \
    (command_complain(format "; see orrery %s --help", __VA_ARGS__, command), false)

static const argument *find(const argument *table, const char *word, bool is_option)
{
    const size_t length = strcspn(word, "=");
    for (const argument *a = table; a->name; a++)
        if (is_option ? strlen(a->name) == length && strncmp(a->name, word, length) == 0
                      : a->name[0] != '-')
            return a;
    return NULL;
}

static bool take_value(const char *command, const argument *a, const char *value)
{
    if (a->flag) {
        *a->flag = true;
        return !value || MISUSE("%s takes no value", a->name);
    }
    if (!value)
        return MISUSE("%s needs a value", a->name);
    if (a->text || a->list) {
        const char **place = a->text ? a->text : a->list;
        while (a->list && *place)
            place++;
        *place = value;
        return true;
    }
    char *end = NULL;
    errno = 0;
    *a->number = strtoull(value, &end, 10);
    if (value[0] < '0' || value[0] > '9' || *end || errno || *a->number < a->least ||
        *a->number > a->most)
        return MISUSE("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                      a->name, a->least, a->most, value);
    return true;
}

bool arguments_read(const char *command, const char *help, const argument *table, char **words,
                    int *status)
{
    uint32_t given = 0;
    *status = EXIT_BAD_INPUT;
    for (bool takes_options = true; *words;) {
        const char *word = *words++;
        const bool is_option = takes_options && word[0] == '-' && word[1];
        if (is_option && strcmp(word, "--") == 0) {
            takes_options = false;
            continue;
        }
        if (is_option && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)) {
            fputs(help, stdout);
            *status = command_finish_output(0);
            return false;
        }
        const argument *a = find(table, word, is_option);
        if (!is_option && (!a || given >> (a - table) & 1))
            return MISUSE("\"%s\" is one argument too many", word);
        if (!a)
            return MISUSE("%s has no option %s", command, word);
        const char *equals = strchr(word, '=');
        const char *value = !is_option ? word : equals ? equals + 1 : NULL;
        if (!value && !a->flag && *words)
            value = *words++;
        if (!take_value(command, a, value))
            return false;
        given |= 1u << (a - table);
    }
    for (const argument *a = table; a->name; a++)
        if (a->is_needed && !(given >> (a - table) & 1))
            return MISUSE("%s needs %s", command, a->name);
    return true;
}
