/* "Did you mean": the known name that a misspelt one stands for. The kernel uses this too. */
#ifndef COMMON_SPELLING_H
#define COMMON_SPELLING_H

#include <stdbool.h>
#include <string.h>

/* Whether the first `typed_bytes` of `typed` are a likely slip for `name`, and a likelier one than
 * for any name before. `best` carries that from call to call, and starts as 0. Slips are letters
 * added, dropped, changed or swapped with a neighbour; a longer name may have more, up to three.
 * A name of more than 127 bytes is never meant. */
static inline bool spelling_is_nearer(const char *typed, size_t typed_bytes, const char *name,
                                      size_t *best)
{
    size_t rows[3][128] = {{0}}; /* slips from a start of `typed` to each start of `name` */
    const size_t length = strlen(name);
    if (length >= sizeof *rows / sizeof **rows || typed_bytes > length + 3)
        return false;
    for (size_t j = 0; j <= length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= typed_bytes; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= length; j++) {
            const bool is_swap =
                i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1];
            const size_t by_gap = 1 + (row[j - 1] < above[j] ? row[j - 1] : above[j]);
            const size_t by_change = is_swap && two_above[j - 2] < above[j - 1]
                                         ? 1 + two_above[j - 2]
                                         : above[j - 1] + (typed[i - 1] != name[j - 1]);
            row[j] = by_gap < by_change ? by_gap : by_change;
        }
    }
    const size_t slips = rows[typed_bytes % 3][length];
    if (slips >= length || slips > 1 + length / 4 || slips > 3 || (*best && slips + 1 >= *best))
        return false;
    *best = slips + 1;
    return true;
}

#endif
