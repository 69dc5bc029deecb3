/* Rows with their schema, as bytes that outlast a build, for plugins. */
#ifndef KERNEL_ENCODING_H
#define KERNEL_ENCODING_H

#include <orrery/records.h>

extern const orr_records orr_encoding_interface;

#endif
