/* Embedding: the functions of liborrery. Plugins do not call them.
 *
 * A host creates a kernel, configures it, starts it, and then runs it or drives its frames by
 * hand. The thread that does so is the frame thread; it may be another from one frame to the next.
 * Several kernels can live in one process. */
#ifndef ORRERY_HOST_H
#define ORRERY_HOST_H

#include "recording.h"
#include "reflect.h"
#include "taps.h"

#define ORR_VERSION "0.1.0"

typedef struct orr_kernel orr_kernel;

typedef struct orr_kernel_options {
    uint32_t size;
    bool is_dev;             /* recover from faults, guard state at any cost, and warn of globals */
    const char *bundled_dir; /* plugins that are off until enabled or needed; may be null */
    void *user;              /* for the callbacks */

    /* Takes each log line, formatted and without its line end, in place of stderr. Any thread,
     * one at a time, so it must not log. */
    void (*on_log)(void *user, orr_log_level level, const char *line);

    /* Takes the time of each turn, phase and frame. Without it, or a tap, none is timed. */
    void (*on_span)(void *user, const orr_span *span);

    /* Called in Idle after each frame of orr_kernel_run, with the time that the frame took. */
    void (*on_tick)(void *user, int64_t tick_ns);

    /* Names of bundled plugins that are on unless set off. The list ends with null, and outlives
     * the kernel. */
    const char *const *default_plugins;

    /* Hears all that orr_journal.attend does, just before it. It may capture, but not load. */
    void (*on_milestone)(void *user, const orr_milestone *milestone);

    /* The kernel is started only to see whether it can be, so no journal is resumed or written. */
    bool is_trial;
} orr_kernel_options;

/* The message of this thread's last failure. */
ORR_EXPORT const char *orr_last_error(void);

/* `options` may be null. */
ORR_EXPORT orr_status orr_kernel_create(const orr_kernel_options *options, orr_kernel **kernel);

/* Closes every scope, detaches every plugin and frees the kernel, which may be null. */
ORR_EXPORT void orr_kernel_destroy(orr_kernel *kernel);

/* Before the start. If a file or a directory cannot be read, the kernel can only be destroyed. */

/* Reads an INI file. What it sets is checked at the start. */
ORR_EXPORT orr_status orr_kernel_read_config(orr_kernel *kernel, const char *path);

/* Takes "section.key=value", over what the config or an earlier call said. */
ORR_EXPORT orr_status orr_kernel_set(orr_kernel *kernel, const char *assignment);

/* Adds a drop-in directory: its plugins are on unless set off, and replace bundled ones. */
ORR_EXPORT orr_status orr_kernel_add_directory(orr_kernel *kernel, const char *path);

/* Adds a plugin with no .so, as if dropped in. The descriptor must outlive the kernel. */
ORR_EXPORT orr_status orr_kernel_add_plugin(orr_kernel *kernel, const orr_plugin *plugin);

/* Adds the file at `build->path` as the plugin `build->name`, whatever it is called; as if dropped
 * in.
 */
ORR_EXPORT orr_status orr_kernel_add_build(orr_kernel *kernel, const orr_cast_member *build);

/* Opens the plugin of that name, or each one if it is null, and shows it to `visit` without
 * attaching it. Of many, those that cannot be opened are logged, and the call then fails. */
ORR_EXPORT orr_status orr_kernel_browse(orr_kernel *kernel, const char *name,
                                        orr_plugin_visitor *visit, void *user);

/* Loads, checks, attaches and starts the plugins. ORR_INVALID blames the config, or a file that it
 * leads to. After a failure the kernel can only be destroyed. */
ORR_EXPORT orr_status orr_kernel_start(orr_kernel *kernel);

/* The same, but it goes on from an encoded save, as after orr_recording.load, unless that is null.
 */
ORR_EXPORT orr_status orr_kernel_start_from(orr_kernel *kernel, const void *save, size_t bytes);

/* The host's own context, through which it posts, fires hooks, reads events and looks up
 * interfaces, the kernel's among them. Nothing of the host's is hashed. */
ORR_EXPORT orr_context *orr_kernel_context(orr_kernel *kernel);

/* After the start. A frame that fails is not committed, and is the kernel's last; unless on_fault
 * is recover, and the answer is ORR_FAULTED. Then it has been undone, and can be begun again. */

/* Insists on Idle, commits changes, admits posts, and runs through Active. A null `delta_ns` means
 * the clock's interval. `frame_id` may be null. */
ORR_EXPORT orr_status orr_kernel_begin_frame(orr_kernel *kernel, const int64_t *delta_ns,
                                             uint64_t *frame_id);

/* Runs Aggregation and EndingFrame, and returns to Idle. */
ORR_EXPORT orr_status orr_kernel_end_frame(orr_kernel *kernel);

#define ORR_FOREVER UINT64_MAX
enum {
    ORR_RUN_FAST = 1 << 0,   /* frames back to back, on virtual time */
    ORR_RUN_SETTLE = 1 << 1, /* afterwards, run the posts that wait */
};

/* Runs frames on the clock until that many have run, one fails, or the clock is told to `stop` or
 * to `fail`. The first is due at once. */
ORR_EXPORT orr_status orr_kernel_run(orr_kernel *kernel, uint64_t frames, uint32_t flags);

/* The design's words for the ABI's numbers: "Aggregation", "Level", "derived", "u32". */
ORR_EXPORT const char *orr_phase_name(orr_phase phase);
ORR_EXPORT const char *orr_scope_name(orr_scope scope);
ORR_EXPORT const char *orr_class_name(orr_class state_class);
ORR_EXPORT const char *orr_kind_name(orr_kind kind);

/* How many values a field holds: more than one for an array. */
ORR_EXPORT uint32_t orr_field_count(const orr_field *field);

#endif
