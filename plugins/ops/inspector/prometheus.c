#include "prometheus.h"

#include "scan.h"
#include "utf8.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

enum {
    MAX_NAME_BYTES = 256,
};

void prometheus_describe(reply *r, const char *name, const char *type, const char *help)
{
    reply_print(r, "# HELP %s ", name);
    for (size_t left = strlen(help), length = 0; left; left -= length, help += length) {
        uint32_t code = 0;
        length = utf8_decode((const uint8_t *)help, left, &code);
        const char *stand_in = !length ? "\uFFFD" : code == '\\' ? "\\\\" : code < ' ' ? " " : NULL;
        wire_put_raw(&r->body, stand_in ? stand_in : help, stand_in ? strlen(stand_in) : length);
        length += !length;
    }
    reply_print(r, "\n# TYPE %s %s\n", name, type);
}

static bool is_among(const char *word, const char *list)
{
    const size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at += length)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* How many of that unit make a second; 0 if the word is none. */
static double per_second(const char *word)
{
    static const char *const units[] = {" s sec ", " ms milliseconds ", " us microseconds ",
                                        " ns nanoseconds "};
    double count = 1;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++, count *= 1000)
        if (is_among(word, units[i]))
            return count;
    return 0;
}

/* `promtool` takes these for units that are not base ones, or for types. */
static bool is_frowned_on(const char *word)
{
    return is_among(word, " b kb mb gb tb pb m h d minutes hours days weeks bits kilobytes "
                          "megabytes inches yards miles pounds ounces calories counter gauge "
                          "histogram summary ");
}

static void make_name(char name[MAX_NAME_BYTES], char *words, bool is_counter, double *value)
{
    char *end = stpcpy(name, "orrery");
    const char *last = "";
    for (char *c = words; *c; c++)
        *c = isalnum((uint8_t)*c) && (uint8_t)*c < 0x80 ? (char)tolower(*c) : '_';
    for (const char *word = NULL; (word = scan_word(&words, "_")); last = word) {
        const bool is_time = per_second(word) > 0;
        if (is_time && !words) {
            *value /= per_second(word);
            end = stpcpy(end, "_seconds");
        } else {
            end = stpcpy(stpcpy(end, is_time || is_frowned_on(word) ? "" : "_"), word);
        }
    }
    if (is_counter && strcmp(last, "total") == 0)
        end[-(ptrdiff_t)strlen("_total")] = '\0';
    else if (!is_counter && is_among(last, " count sum bucket total "))
        stpcpy(end, "_now");
}

static bool is_taken(const reply *r, const char *name)
{
    char line[MAX_NAME_BYTES + 64];
    const int length = snprintf(line, sizeof line, "# TYPE %s ", name);
    return r->body.count && memmem(r->body.bytes, r->body.count, line, (size_t)length);
}

void prometheus_put(reply *r, const char *plugin, const char *metric, const char *help,
                    bool is_counter, double value)
{
    char words[MAX_NAME_BYTES / 2];
    char stem[MAX_NAME_BYTES];
    char name[MAX_NAME_BYTES + 32];
    const char *ending = is_counter ? "_total" : "";
    snprintf(words, sizeof words, "%s_%s", plugin, metric);
    make_name(stem, words, is_counter, &value);
    snprintf(name, sizeof name, "%s%s", stem, ending);
    for (unsigned number = 2; is_taken(r, name); number++)
        snprintf(name, sizeof name, "%s_%u%s", stem, number, ending);

    prometheus_describe(r, name, is_counter ? "counter" : "gauge", help);
    if (isfinite(value))
        reply_print(r, "%s %.16g\n", name, value);
    else
        reply_print(r, "%s %s\n", name, isnan(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf");
}
