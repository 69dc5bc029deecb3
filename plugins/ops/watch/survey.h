/* Looking at the disk. A survey finds every change by itself, so a lost event only delays one. */
#ifndef WATCH_SURVEY_H
#define WATCH_SURVEY_H

#include "self.h"

/* Fills the ledger with the kernel's sources, and takes their files as they are. */
orr_status survey_begin(watch_self *self);

/* Reads every stamp, and brings the watches up to date. */
void survey(watch_self *self);

/* Whether the subject's files are still as the last survey saw them. */
bool survey_still_holds(const ledger *book, const subject *item);

#endif
