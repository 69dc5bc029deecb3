/* The objects that have no place. Every client is shown them all, so a client needs nothing for
 * each: only the capture up to which it has had every change. */
#ifndef REPLICATION_BOARD_H
#define REPLICATION_BOARD_H

#include "object.h"

enum {
    MAX_BOARD = 1 << 18,
    BOARD_GROUP = 64,
};

typedef struct board {
    ARRAY(object) objects;
    ARRAY(uint32_t) touched;        /* by id: the capture in which it last came, changed or went */
    ARRAY(uint32_t) groups_touched; /* the latest of those, for each BOARD_GROUP ids */
    ARRAY(uint32_t) spare;          /* ids */
    ARRAY(uint32_t) index;          /* open addressing: one more than an id, or 0 */
    uint32_t guess;                 /* each capture goes in much the same order */
    bool has_overflowed;
} board;

void board_capture(board *b, easel *e, uint8_t kind, uint64_t key, uint16_t owner, const recipe *r);

/* Clears those that the capture did not see. */
void board_sweep(board *b, easel *e);

void board_free(board *b, const schema *described);

#endif
