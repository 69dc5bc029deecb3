/* Telling a journal and a host how the run goes, and serving them recording/1. */
#ifndef KERNEL_RECORDER_H
#define KERNEL_RECORDER_H

#include "buffer.h"

#include <orrery/host.h>

#include <pthread.h>
#include <stdatomic.h>

extern const orr_recording orr_recorder_interface;

typedef struct orr_recorder {
    bool is_wanted; /* somebody listens */
    atomic_bool is_playing;
    bool is_attending;
    bool may_load;      /* during that */
    bool has_loaded;    /* and the state has yet to go live */
    bool is_outdated;   /* the chapter is over, and the next has not been told of */
    bool has_gap;       /* for want of memory */
    bool is_recovering; /* so the state that is put back is where the tape leads */
    uint64_t lost_work; /* of what was loaded and played, for want of its callback */
    const orr_journal *journal;
    orr_buffer tape; /* since the last call */
    size_t tape_before_step;
    int64_t interval_ns;   /* as the tape leaves it */
    int64_t configured_ns; /* the interval that the config had, in the save that was loaded */

    pthread_mutex_t tap_lock;
    orr_asset_tap *tap;
    void *tap_user;
} orr_recorder;

/* Whether what happens now goes on the tape. */
bool orr_recorder_is_on(const orr_kernel *kernel);

/* At the start: loads the host's save, if there is one, or else lets the journal. */
orr_status orr_recorder_resume(orr_kernel *kernel, const void *save, size_t bytes);

/* The state has become another, by no way that a tape has. */
void orr_recorder_end_chapter(orr_kernel *kernel);

/* Hands over the tape, and then begins a new chapter, if one is due. Idle only. */
void orr_recorder_tell(orr_kernel *kernel, orr_juncture juncture);

/* orr_text_read, past the tap. */
orr_status orr_recorder_read_asset(orr_kernel *kernel, const char *path, size_t max_bytes,
                                   char **text);

#endif
