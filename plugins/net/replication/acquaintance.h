/* What a client has of each entity in its view, and so which of them are due.
 *
 * No list is kept of what was in each packet. An acquaintance has a bit for each snapshot that had
 * it, and a receipt one for each that arrived, so one AND finds the latest that did both. Whatever
 * has changed since is sent in every snapshot, until that moves on. */
#ifndef REPLICATION_ACQUAINTANCE_H
#define REPLICATION_ACQUAINTANCE_H

#include "self.h"

/* Matches the viewer's acquaintances with what `interest` has found, and fills `candidates`.
 * `arrived` has bit i if the snapshot i before this one has. False where there is no memory. */
bool acquaintance_review(replication_self *self, viewer *v, uint64_t arrived);

#endif
