/* Changing a running kernel, served by the kernel: which plugins run, in which builds, and with
 * which settings. A change is a transaction. All of its edits take effect between two frames, or
 * none does. */
#ifndef ORRERY_CHANGES_H
#define ORRERY_CHANGES_H

#include "plugin.h"

#define ORR_CHANGES_ID "changes/1"

typedef uint32_t orr_edit_kind;
enum {
    /* Replaces the loaded plugin `name` with the build at the path `text`, or with the descriptor
     * `plugin`; if both are null, with what its own file holds now. */
    ORR_EDIT_SWAP = 1,
    /* NAME.so has come, changed or gone in a plugin directory. The plugin starts, swaps or stops,
     * as the config has it. One that is off is not opened. If `text` is not null, it is a file
     * that was seen to come or change, and the edit is refused should that have gone since. */
    ORR_EDIT_RESCAN = 2,
    /* Reads the config file again. A key that has changed there beats an earlier ORR_EDIT_SET. A
     * setting that needs a restart keeps its value, and the report says so. */
    ORR_EDIT_READ_CONFIG = 3,
    /* `text` is "section.key=value", such as "plugins.road=off". A setting that needs a restart is
     * refused. */
    ORR_EDIT_SET = 4,
    /* Takes back the latest change to `name`'s settings, if its build has had one. Otherwise takes
     * it, and the plugins that were swapped with it, back to the builds before, with the fields and
     * the settings that they had. ORR_NOT_FOUND if there is none: only on_fault = recover keeps
     * them. */
    ORR_EDIT_REVERT = 5,
    /* Stops calling `name` and the plugins that need it, until it is swapped. State is kept. */
    ORR_EDIT_PAUSE = 6,
};

typedef struct orr_edit {
    uint32_t size;
    orr_edit_kind kind;
    const char *name;
    const char *text;
    const orr_plugin *plugin; /* it must outlive the kernel */
    bool *is_blamed; /* may be null; `apply` says there whether a refusal lies with this edit */
} orr_edit;

/* ORR_EDIT(ORR_EDIT_SWAP, .name = "door") */
#define ORR_EDIT(...)                                                                              \
    {                                                                                              \
        .size = sizeof(orr_edit), .kind = __VA_ARGS__                                              \
    }

enum {
    /* Go through the change, the new builds' `attach` and `migrate` included, and take it back.
     * No `start` or `stop` is called. */
    ORR_DRY_RUN = 1 << 0,
};

typedef uint32_t orr_source_kind;
enum {
    ORR_SOURCE_CONFIG = 1,  /* the config file */
    ORR_SOURCE_DROP_IN = 2, /* a drop-in directory */
    ORR_SOURCE_BUNDLED = 3, /* the directory of the bundled plugins */
};

typedef void orr_source_visitor(void *user, orr_source_kind kind, const char *path);

typedef struct orr_changes orr_changes;
struct orr_changes {
    orr_slot slot;

    /* Makes a table of edits, and returns once they have been committed or refused. The calling
     * thread copies, checks and opens the files, and afterwards closes the old ones; the frame
     * thread only commits, in its next Idle. So call it from a thread of your own. The call gives
     * up as the caller's `detach` begins, so that thread can be joined there; only then does it
     * answer ORR_CLOSED. A host's thread waits for a frame, so do not join it between two.
     *
     * On the frame thread it is for the host and for orr_recover.recover, and commits at once.
     *
     * `report`, which may be null, gets a line for each thing that was done, or "..." where no more
     * fit. Unless it is a dry run, the kernel logs those lines. A refusal is the caller's to tell
     * of. It blames at most one edit: that of the plugin or the config where the trouble showed. */
    orr_status (*apply)(const orr_changes *changes, const orr_edit *edits, uint32_t flags,
                        char *report, size_t report_bytes);

    /* The places that the kernel reads from. They stay the same for the run. Any thread. */
    orr_status (*sources)(const orr_changes *changes, orr_source_visitor *visit, void *user);
};

#endif
