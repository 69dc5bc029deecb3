/* Playing a journal, chapter by chapter. */
#ifndef REPLAY_PLAYER_H
#define REPLAY_PLAYER_H

#include "../../plugins/ops/journal/archive.h"
#include "difference.h"
#include "stage.h"
#include "status_line.h"

#include <stdatomic.h>

typedef struct player {
    /* The caller's to set. */
    archive archive;
    stage original;
    stage other; /* which runs only if it has `plugins` */
    uint64_t last_frame;
    status_line status;

    entry entry;
    int64_t chapter;
    int64_t opened_id; /* of the snapshot that the stages were started from */
    fact *facts;
    int64_t end_id;
    uint64_t end_frame;
    int64_t status_due_ns;

    uint64_t first_frame;
    uint64_t frames;
    uint64_t chapters;
    uint64_t hashes; /* that have matched */
    uint64_t matched_frame;
    bool has_mismatch; /* with `entry` */
    differences differences;

    /* For a signal's handler: whether `other` is running, and the frame that `original` is at. */
    atomic_bool is_in_other;
    _Atomic uint64_t frame;
} player;

/* To `last_frame`, or the end. ORR_OK too if it has stopped at a mismatch or a difference. The
 * message of a failure is in the archive. */
orr_status player_play(player *p);

void player_free(player *p);

#endif
