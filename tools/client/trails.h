/* Where the objects that have a place were in the last 16 snapshots. That is both what a move is
 * measured from, and what is interpolated. */
#ifndef CLIENT_TRAILS_H
#define CLIENT_TRAILS_H

#include "orrery/client.h"
#include "wire.h"

typedef struct place {
    orr_fixed at[2];
} place;

typedef struct trail {
    uint32_t number;   /* of its latest record; while it is free, the next free one plus 1 */
    uint32_t recorded; /* bit i: whether snapshot `number - i` had a record of it */
} trail;

/* It starts as zeroes. */
typedef struct trails {
    place *places; /* a row for each snapshot, so that applying one touches few cache lines */
    trail *trails;
    uint32_t count;
    uint32_t capacity;
    uint32_t free; /* plus 1 */

    uint32_t number;  /* of the latest snapshot */
    uint64_t applied; /* bit i is of snapshot `number - i` */
    uint64_t whole;
    uint64_t frames[WIRE_PLACE_RING];
} trails;

void trails_free(trails *t);

/* False if that snapshot is not newer than the latest. */
bool trails_begin_snapshot(trails *t, uint32_t number, uint64_t frame, bool is_whole);

bool trails_add(trails *t, place first, uint32_t *index);
void trails_remove(trails *t, uint32_t index);

/* Where the latest snapshot's record has put it. */
void trails_record(trails *t, uint32_t index, place now);

/* As of a snapshot that had a record of it. */
static inline place trails_at(const trails *t, uint32_t index, uint32_t number)
{
    return t->places[(size_t)(number % WIRE_PLACE_RING) * t->capacity + index];
}

static inline place trails_latest(const trails *t, uint32_t index)
{
    return trails_at(t, index, t->trails[index].number);
}

/* Whether the latest snapshot says where it is, with a record or for want of one. */
bool trails_is_current(const trails *t, uint32_t index);

place trails_shown(const trails *t, uint32_t index, double frame);

/* `part` is from 0 to 1. */
place place_between(place from, place to, double part);

#endif
