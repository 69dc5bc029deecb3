#include "hint.h"

#include <stdio.h>
#include <string.h>

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The fewest edits, a swap of neighbours being one, that turn `name` into some start of `typed`
 * that ends where a part of a path does. Names may hold dots, so any dot may be that place. */
static size_t distance_to(const char *typed, const char *name, size_t length)
{
    size_t table[3][MAX_NAME_BYTES + 1] = {{0}};
    size_t *older = table[0];
    size_t *last = table[1];
    size_t *row = table[2];
    size_t best = length;
    for (size_t j = 0; j <= length; j++)
        last[j] = j;
    for (size_t i = 0; typed[i] && i < length + 3; i++) {
        row[0] = i + 1;
        for (size_t j = 0; j < length; j++) {
            row[j + 1] = least(least(row[j], last[j + 1]) + 1, last[j] + (typed[i] != name[j]));
            if (i && j && typed[i] == name[j - 1] && typed[i - 1] == name[j])
                row[j + 1] = least(row[j + 1], older[j - 1] + 1);
        }
        if (strchr(".[", typed[i + 1]))
            best = least(best, row[length]);
        size_t *spare = older;
        older = last;
        last = row;
        row = spare;
    }
    return best;
}

void hint_consider(hint *best, const char *name)
{
    const size_t length = strnlen(name, MAX_NAME_BYTES);
    const size_t distance = distance_to(best->typed, name, length);
    if (distance < length && distance <= least(1 + length / 4, 3) &&
        (!best->text[0] || distance < best->distance)) {
        best->distance = distance;
        snprintf(best->text, sizeof best->text, "; did you mean \"%.127s\"?", name);
    }
}
