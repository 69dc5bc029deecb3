/* Taking text apart, in place: lines, words and whole numbers. */
#ifndef COMMON_SCAN_H
#define COMMON_SCAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SCAN_BLANKS " \t"

/* Starts as {.rest = text}, with text from orr_assets.read_text. */
typedef struct scan_lines {
    char *rest;
    uint32_t number; /* of the line that was taken last, from 1 */
} scan_lines;

/* The next line, without blanks at either end; null after the last. A no-break space, as pasted
 * text has them, becomes two blanks. */
static inline char *scan_line(scan_lines *lines)
{
    if (!lines->rest || !*lines->rest)
        return NULL;
    char *line = strsep(&lines->rest, "\n");
    for (char *at = line; (at = strstr(at, "\u00a0"));)
        at[0] = at[1] = ' ';
    line += strspn(line, SCAN_BLANKS);
    for (size_t length = strlen(line); length > 0 && strchr(SCAN_BLANKS, line[length - 1]);)
        line[--length] = '\0';
    lines->number++;
    return line;
}

/* Cuts the next word off `*rest`; null after the last. */
static inline char *scan_word(char **rest, const char *separators)
{
    char *word = NULL;
    do
        word = strsep(rest, separators);
    while (word && !*word);
    return word;
}

/* Whether `word`, which may be null, is all digits, and at most `max`. */
static inline bool scan_number(const char *word, uint64_t max, uint64_t *number)
{
    *number = 0;
    for (const char *digit = word; digit && *digit; digit++)
        if (*digit < '0' || *digit > '9' || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *digit - '0', number))
            return false;
    return word && *word && *number <= max;
}

#endif
