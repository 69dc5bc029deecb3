/* What goes into the journal, and when. */
#ifndef JOURNAL_RECORD_H
#define JOURNAL_RECORD_H

#include "self.h"

orr_status record_open(journal_self *self);
void record_close(journal_self *self);
void record_milestone(journal_self *self, const orr_milestone *milestone);

/* The builds and the settings of the simulation, as they are now. False for want of memory. */
bool record_list_cast(const journal_self *self, bool opens_builds, fact **facts);

#endif
