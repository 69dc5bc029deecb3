/* Which entities are near a place: a grid, made anew for each capture by a counting sort. */
#ifndef REPLICATION_INTEREST_H
#define REPLICATION_INTEREST_H

#include "scene.h"

typedef struct interest {
    int64_t left; /* in fixed point */
    int64_t top;
    unsigned shift; /* from that to the grid's squares */
    int64_t columns;
    int64_t rows;
    ARRAY(uint32_t) starts; /* of each square's spots */
    ARRAY(spot) spots;

    /* Ids are put in order by marking them in two levels of bits, which are left clear. */
    ARRAY(uint64_t) marks;
    ARRAY(uint64_t) marked_words;
    ARRAY(uint32_t) found;
} interest;

bool interest_index(interest *in, const scene *s, orr_fixed radius);

/* Has an entity be among the next that are found, wherever it is. */
void interest_include(interest *in, uint32_t id);

/* Fills `found`, in the order of ids. Where more than `most` are within the radius, that shrinks.
 */
void interest_find(interest *in, orr_point centre, orr_fixed radius, uint32_t most);

void interest_free(interest *in);

#endif
