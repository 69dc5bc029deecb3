/* Rows with their schema, as bytes that outlast a build, for plugins. */
#ifndef KERNEL_RECORDS_H
#define KERNEL_RECORDS_H

#include <orrery/records.h>

extern const orr_records orr_records_interface;

#endif
