/* Bringing the state back from the journal: a snapshot, and then the tapes after it. */
#ifndef JOURNAL_RECALL_H
#define JOURNAL_RECALL_H

#include "self.h"

/* To its end, if it has anything. It says what has changed since. */
orr_status recall_latest(journal_self *self);

/* To the first frame at or after that simulated time. */
orr_status recall_time(journal_self *self, int64_t time_ns);

#endif
