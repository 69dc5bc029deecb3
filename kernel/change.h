/* A change, on its way from the thread that asks for it to the frame thread, and back. */
#ifndef KERNEL_CHANGE_H
#define KERNEL_CHANGE_H

#include "buffer.h"
#include "error.h"
#include "instance.h"
#include "rows.h"

#include <orrery/changes.h>

#include <pthread.h>

extern const orr_changes orr_change_interface;

typedef struct orr_change {
    struct orr_change *next;
    orr_kernel *kernel;
    orr_roster *base; /* what it was drawn up from */
    orr_roster *roster;
    const orr_edit *edits;  /* this release's table, in the roster's arena; null at the start */
    const orr_edit *blamed; /* for its refusal; or null */
    bool is_dry_run;
    bool goes_back; /* some plugin does */
    uint32_t swaps;
    orr_buffer notes;     /* each a level, a text and a NUL */
    orr_buffer deferred;  /* the work that waited, as it was before it was migrated */
    orr_buffer discarded; /* of orr_rows, which the frame thread has no time to unmap */

    orr_status status; /* once a migration has failed, whatever its caller makes of that */
    orr_saved_error error;
    bool is_overtaken; /* another was committed first, so it has to be drawn up again */
    bool is_logged;
    bool is_done;
    bool is_abandoned; /* nobody waits for it any more */
} orr_change;

typedef struct orr_change_queue {
    atomic_bool has_waiting;
    pthread_mutex_t lock; /* of these, and of which roster is the kernel's */
    orr_change *waiting;
} orr_change_queue;

/* Each adds a line to the report. `change` may be null. */
void orr_change_note(orr_change *change, const char *format, ...) ORR_PRINTF(2);
void orr_change_warn(orr_change *change, const char *format, ...) ORR_PRINTF(2);

/* Returns `status`. A failure is laid on the edit that names the plugin, or for null on one of the
 * config; but not if there is none, or one is blamed already. */
orr_status orr_change_blame(orr_change *change, orr_status status, const char *plugin);

/* Takes the rows' memory, and leaves them empty. */
void orr_change_discard(orr_change *change, orr_rows *rows);

/* Logs the report, unless the change was refused, and frees all that it holds. */
void orr_change_finish(orr_change *change);

/* Commits those that wait. */
void orr_change_admit(orr_kernel *kernel);

#endif
