/* Recording a run, and playing it again. The kernel says what happens; keeping that is a plugin's
 * business, or a host's.
 *
 * A run is a series of chapters. Each has a cast, which is the plugins of the simulation, with
 * their builds and settings; a save of the state as it begins; and a tape of all that then comes
 * from outside. A save and a tape are portable bytes, whose formats are in kernel/recording.md. */
#ifndef ORRERY_RECORDING_H
#define ORRERY_RECORDING_H

#include "base.h"

#define ORR_RECORDING_ID "recording/1"
#define ORR_JOURNAL_ID "journal/1"

/* Tapes can be joined end to end. */
typedef struct orr_tape {
    const void *data;
    size_t bytes;
} orr_tape;

typedef uint32_t orr_juncture;
enum {
    ORR_AFTER_STEP = 1,    /* a frame has run, or posts without one; or the clock has been nudged */
    ORR_BEFORE_CHANGE = 2, /* which may yet be refused. If not, this is where the chapter ends */
    ORR_NEW_CHAPTER = 3,   /* after the start, a change, or anything that has put the state back */
    ORR_RUN_ENDS = 4,      /* cleanly, and before any scope closes */
};

typedef struct orr_milestone {
    uint32_t size;
    orr_juncture juncture;
    orr_tape tape; /* what has come since the last call, for this call; empty for a new chapter */
} orr_milestone;

typedef struct orr_cast_member {
    uint32_t size;
    const char *name;
    const char *build; /* the hash of its file; "" for a descriptor that was registered directly */
    const char *path; /* at which that very build can be opened, during the visitor's call; or "" */
    bool is_faulty;   /* it is paused on its own account */
} orr_cast_member;

typedef void orr_cast_visitor(void *user, const orr_cast_member *member);
typedef void orr_assignment_visitor(void *user, const char *assignment);

/* Sees each text that assets/1 has read, or null if it could not, on whichever thread that was, one
 * at a time. It gives the text to use, which is copied: that one, another, or null. */
typedef const char *orr_asset_tap(void *user, const char *path, const char *text);

/* A copy of all that is hashed, which needs nothing more of the frame thread. */
typedef struct orr_save orr_save;

/* Served by the kernel. `capture`, `load` and `play` need Idle, outside every callback: they are
 * for the host, and for the functions of orr_journal. */
typedef struct orr_recording orr_recording;
struct orr_recording {
    orr_slot slot;

    /* All that a host needs to make a kernel like this one, by orr_kernel_add_build and
     * orr_kernel_set. It has no observer that the simulation does not need. */
    orr_status (*cast)(const orr_recording *recording, orr_cast_visitor *visit_member,
                       orr_assignment_visitor *visit_setting, void *user);

    /* It costs a `memcpy` of the state. `*save` is null, or an earlier one, whose memory is used
     * again. */
    orr_status (*capture)(const orr_recording *recording, orr_save **save);

    /* These three may be called on any thread, while the kernel lasts. `*bytes` is how many the
     * save takes; if that is more than `room`, the answer is ORR_LIMIT. `to` may be null if `room`
     * is 0. The hash is the one that orr_reflect would have given. */
    orr_status (*encode)(const orr_recording *recording, const orr_save *save, void *to,
                         size_t room, size_t *bytes);
    orr_status (*hash)(const orr_recording *recording, const orr_save *save, uint64_t *hash);
    orr_status (*release)(const orr_recording *recording, orr_save *save);

    /* Takes the state from an encoded save, through the migration of a swap. No `start` is called,
     * but for a plugin that the save lacks. ORR_INVALID for bytes that are malformed, or that
     * cannot be migrated; the state is then as it was. Values are not checked, so they are to be
     * trusted as a build is. */
    orr_status (*load)(const orr_recording *recording, const void *save, size_t bytes);

    /* Runs a tape's posts and frames, until it ends or `last_frame` has run, and takes those off
     * its front. Meanwhile other posts and changes wait, what the simulation posts is dropped, and
     * ORR_HOOK_DISCARD stands in for ORR_HOOK_COMMIT. ORR_INVALID for a tape that is malformed. */
    orr_status (*play)(const orr_recording *recording, orr_tape *tape, uint64_t last_frame);

    /* There is one tap at a time, and null takes it away. Before the start too. */
    orr_status (*tap_assets)(const orr_recording *recording, orr_asset_tap *tap, void *user);

    /* Whether `play` is running, for code that would otherwise open a source of input. The
     * simulation must not branch on it. Any thread. */
    orr_status (*is_playing)(const orr_recording *recording, bool *is_playing);
};

/* Served by an observer, and called by the kernel: on the frame thread, in Idle. Once a call that
 * has loaded a save returns, each plugin's `restored` is called again, and a new chapter begins. */
typedef struct orr_journal orr_journal;
struct orr_journal {
    orr_slot slot;

    /* After each `attach`, and before any `start`. If it loads a save, the run goes on from there.
     * If it fails, so does the start. */
    orr_status (*resume)(const orr_journal *journal);

    /* It may load and play only at ORR_AFTER_STEP. A failure is logged. */
    orr_status (*attend)(const orr_journal *journal, const orr_milestone *milestone);
};

#endif
