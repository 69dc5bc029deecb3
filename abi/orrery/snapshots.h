/* Copies of the simulation's state, served by the kernel. A snapshot holds all that is hashed. */
#ifndef ORRERY_SNAPSHOTS_H
#define ORRERY_SNAPSHOTS_H

#include "base.h"

#define ORR_SNAPSHOTS_ID "snapshots/1"

typedef struct orr_snapshot orr_snapshot;

typedef struct orr_snapshots orr_snapshots;
struct orr_snapshots {
    orr_slot slot;

    /* `*snapshot` is null, or an earlier one, whose memory is used again. Like `restore`, it needs
     * Idle, outside every callback: it is for the host, and for the functions of orr_recover. */
    orr_status (*take)(const orr_snapshots *snapshots, orr_snapshot **snapshot);

    /* Puts the state back, empties every cache block and calls each plugin's `restored`. Local
     * blocks stay as they are. ORR_GONE after a change (changes.h) or a load (recording.h). */
    orr_status (*restore)(const orr_snapshots *snapshots, const orr_snapshot *snapshot);

    /* `snapshot` may be null. */
    orr_status (*release)(const orr_snapshots *snapshots, orr_snapshot *snapshot);
};

#endif
