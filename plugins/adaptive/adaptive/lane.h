/* A queue of posted work. It is taken in batches, so what a batch posts waits for the next. */
#ifndef ADAPTIVE_LANE_H
#define ADAPTIVE_LANE_H

#include "base.h"

#include <pthread.h>

/* Where a letter is going. Letters that wait are hashed, so these numbers never change. */
typedef enum route {
    ROUTE_SET = 1,
    ROUTE_PUT = 2,
    ROUTE_ERASE = 3,
    ROUTE_NEXT_FRAME = 4,
    ROUTE_PRE_STEP = 5,
    ROUTE_INTENT = 6,
    ROUTE_TASK = 7,    /* one that has been started, and whose outcome has not run */
    ROUTE_OUTCOME = 8, /* it goes in the lane of intents */
    ROUTE_END,
} route;

/* Its payload follows it, and is padded with zeroes to a multiple of 8 bytes. */
typedef struct letter {
    uint64_t target; /* a root's handle, or the number of an intent or a task */
    uint64_t bytes;

    /* From here on, it is also a row that the kernel can carry; see mail.c. */
    uint64_t route;
    uint64_t key; /* of an entry; or a task's ticket */
} letter;

#define LETTER_ROW_HEAD ((uint32_t)(sizeof(letter) - offsetof(letter, route)))

typedef struct lane {
    orr_context *orr;
    bool is_shared; /* between threads */
    pthread_mutex_t lock;
    atomic_bool has_letters; /* so that an empty lane takes no lock */
    buffer waiting;
    buffer taken;
} lane;

void lane_init(lane *l, orr_context *orr, bool is_shared);
void lane_free(lane *l);

orr_status lane_push(lane *l, letter head, const void *payload);

/* The letters that wait, until the next call. */
const buffer *lane_take(lane *l);

/* Both are for a lane that is not shared. `item` is in its `waiting`. */
void lane_remove(lane *l, letter *item);
void lane_clear(lane *l);

static inline size_t letter_footprint(const letter *item)
{
    return sizeof *item + round_up(item->bytes, sizeof(uint64_t));
}

static inline const void *letter_payload(const letter *item)
{
    return item + 1;
}

/* The one after `previous`, or the first if that is null; null at the end. */
static inline letter *letter_next(const buffer *letters, const letter *previous)
{
    char *first = letters->items;
    const size_t at =
        previous ? (size_t)((const char *)previous - first) + letter_footprint(previous) : 0;
    return at < letters->used ? (letter *)(void *)(first + at) : NULL;
}

#define EACH_LETTER(item, letters) for (letter *item = NULL; ((item) = letter_next(letters, item));)

#endif
