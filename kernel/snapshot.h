/* Copies of all that is hashed, to be put back in the same kernel, under the same roster. */
#ifndef KERNEL_SNAPSHOT_H
#define KERNEL_SNAPSHOT_H

#include <orrery/host.h>
#include <orrery/snapshots.h>

extern const orr_snapshots orr_snapshot_interface;

orr_status orr_snapshot_take(orr_kernel *kernel, orr_snapshot **snapshot);
orr_status orr_snapshot_restore(orr_kernel *kernel, const orr_snapshot *snapshot);
void orr_snapshot_release(orr_kernel *kernel, orr_snapshot *snapshot);

/* A snapshot shares the kernel's strings and lists, so it takes part in their collection. */
void orr_snapshot_rescue_lists(orr_kernel *kernel);

/* Calls each plugin's `restored`. */
void orr_snapshot_tell_restored(orr_kernel *kernel);

/* As a save is loaded: none can be restored until it is taken again. */
void orr_snapshot_outdate_all(const orr_kernel *kernel);

#endif
