/* Carrying rows into another build's layout, without altering a value. */
#ifndef KERNEL_MIGRATE_H
#define KERNEL_MIGRATE_H

#include "instance.h"
#include "rows.h"

/* Fills `to`, which has as many rows as `from`, all zero. What cannot be carried over is left to
 * the owner's `migrate`, or else refused. `name` is what the owner calls the rows. */
orr_status orr_migrate(orr_instance *owner, const char *name, const orr_rows *to,
                       const orr_rows *from);

/* The same for rows that come from elsewhere: they count as older, even if the owner has gone back
 * to an earlier build. */
orr_status orr_migrate_forward(orr_instance *owner, const char *name, const orr_rows *to,
                               const orr_rows *from);

#endif
