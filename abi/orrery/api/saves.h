/* Saving and rewinding, served by `journal`. What it answers is no part of the simulation, which
 * may ask for a save, but must not branch on how that goes. Frame thread, any phase. */
#ifndef ORRERY_API_SAVES_H
#define ORRERY_API_SAVES_H

#include "../base.h"

#define ORR_SAVES_ID "journal.saves/1"

/* Each call only asks, and the work begins after the frame or the post that is running. Call again
 * with the same wish to learn how it stands. */
typedef struct orr_wish {
    uint32_t size; /* set by the caller, with all else zero */
    bool is_granted;
    uint64_t frame; /* then: that was saved, or gone back to */
    uint64_t ticket;
} orr_wish;

typedef struct orr_saves orr_saves;
struct orr_saves {
    orr_slot slot;

    /* Granted once the whole state is on the disk. ORR_UNSUPPORTED if there is no file. */
    orr_status (*save)(const orr_saves *saves, orr_wish *wish);

    /* Takes the world back by that much simulated time, or as far as the journal goes. ORR_REFUSED
     * but under --dev. */
    orr_status (*rewind)(const orr_saves *saves, int64_t span_ns, orr_wish *wish);

    /* The journal's file, beside which a plugin may keep what has to last as long; or "". */
    orr_status (*path)(const orr_saves *saves, const char **path);
};

#endif
