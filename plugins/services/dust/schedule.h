/* When each obligation is next due: a binary heap, with the soonest first. An obligation knows its
 * place in it, so that it can be taken out when it ends. */
#ifndef DUST_SCHEDULE_H
#define DUST_SCHEDULE_H

#include "self.h"

typedef struct dust_due {
    int64_t time_ns; /* the World's */
    orr_obligation obligation;
} dust_due;

/* Writes over the entry at `place`, and moves the new one up or down to where it belongs. */
void schedule_put(const dust_self *self, uint32_t place, dust_due due);

orr_status schedule_remove(orr_context *orr, uint32_t place);

#endif
