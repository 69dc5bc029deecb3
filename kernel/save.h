/* The state as portable bytes. recording.md has the format. */
#ifndef KERNEL_SAVE_H
#define KERNEL_SAVE_H

#include "instance.h"

#include <orrery/recording.h>

enum {
    ORR_SAVE_VERSION = 1,

    /* A plugin's flags. */
    ORR_SAVED_RUNNING = 1,
    ORR_SAVED_ENTERED = 2,
    ORR_SAVED_IN_WORLD = 4,
};

/* Those of orr_recording. */
orr_status orr_save_capture(orr_kernel *kernel, orr_save **save);
orr_status orr_save_encode(const orr_save *save, void *to, size_t room, size_t *bytes);
uint64_t orr_save_hash(const orr_save *save);
void orr_save_release(orr_save *save);

#endif
