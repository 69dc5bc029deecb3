/* The latest lines of the log, and of reports. The writer may be a signal handler, and must never
 * wait for a reader. So there is no lock: a reader copies a line, and then sees whether it held. */
#ifndef INSPECTOR_LOGBOOK_H
#define INSPECTOR_LOGBOOK_H

#include <orrery/taps.h>

typedef struct logbook logbook;

/* It is one allocation, for `free`; or null. */
logbook *logbook_create(void);

/* Any thread, one at a time. */
void logbook_add(logbook *book, const orr_log_entry *entry);

#endif
