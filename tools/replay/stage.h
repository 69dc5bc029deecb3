/* A kernel for one chapter of a journal: with its builds, its settings and its files. */
#ifndef REPLAY_STAGE_H
#define REPLAY_STAGE_H

#include "../../plugins/ops/journal/row.h"

#include <orrery/host.h>

typedef struct stage {
    /* The caller's to set. */
    const char *journal;
    const char *builds;  /* a folder that the user vouches for; or null */
    const char *plugins; /* a folder of builds to use in place of the record's; or null */
    void (*on_log)(void *user, orr_log_level level, const char *line);
    void *user;

    orr_kernel *kernel;
    orr_context *orr;
    const orr_recording *recording;
    const orr_reflect *reflect;
    uint32_t stand_ins; /* builds that it has taken from `plugins` */
} stage;

/* The facts must last until it is closed. */
orr_status stage_open(stage *s, fact *facts, const entry *snapshot);
void stage_close(stage *s);

#endif
