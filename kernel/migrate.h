/* Carrying rows into another build's layout, without altering a value. */
#ifndef KERNEL_MIGRATE_H
#define KERNEL_MIGRATE_H

#include "instance.h"
#include "rows.h"

/* Fills `to`, which has as many rows as `from`, all zero. What cannot be carried over is left to
 * the owner's `migrate`, or else refused. `name` is what the owner calls the rows. */
orr_status orr_migrate(orr_instance *owner, const char *name, const orr_rows *to,
                       const orr_rows *from);

#endif
