/* inotify. It says when to look, and two things that a look cannot: that a file is open for
 * writing, and that it was written although its stamp is the same. */
#ifndef WATCH_EVENTS_H
#define WATCH_EVENTS_H

#include "self.h"

/* Points `*watch` at the directory that has this path now; or at NO_WATCH, if it cannot. */
void events_follow(watch_self *self, int *watch, const char *directory);

void events_unfollow(watch_self *self, int *watch);

/* Enters the events that wait in the ledger. Returns whether any of them calls for a survey. */
bool events_read(watch_self *self);

#endif
