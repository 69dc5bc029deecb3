/* Finding a Soul by its account, and a free owner id, with no walk through the roster. It is a
 * cache, and is made again whenever it is found empty. */
#ifndef FLOW_DIRECTORY_H
#define FLOW_DIRECTORY_H

#include "soul.h"

/* A place in an open-addressed table. One whose Soul has left is passed over. */
typedef struct directory_place {
    uint32_t owner; /* 0 if it has never been taken */
} directory_place;

typedef struct directory_notes {
    uint32_t taken;      /* places */
    uint32_t least_free; /* no owner id below it is free */
} directory_notes;

/* Or null. */
soul *directory_find(const flow_self *self, uint64_t account);

/* The least; the roster's count if there is none. */
uint32_t directory_free_owner(const flow_self *self);

/* After the Soul has been made, and before it is wiped. */
void directory_add(const flow_self *self, const soul *s);
void directory_remove(const flow_self *self, const soul *s);

#endif
