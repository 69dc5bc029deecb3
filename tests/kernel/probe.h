/* What the kernel's tests share: plugins that note their calls in a journal, and a way to act as a
 * plugin from a test's body. Each test has a process of its own, so these globals start empty. */
#ifndef TESTS_PROBE_H
#define TESTS_PROBE_H

#include "kernel/instance.h"
#include "rig.h"

#include <orrery/clock.h>
#include <orrery/scopes.h>

#include <stdarg.h>
#include <stdio.h>

/* A descriptor that lasts for the block that it is written in: PLUGIN("door", .tier = 1). */
#define PLUGIN(...) (&(const orr_plugin){ORR_PLUGIN_HEAD, .name = __VA_ARGS__})

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static char journal[8192];
static const char *failing_entry; /* the call that makes this entry fails */

ORR_PRINTF(1) static inline void note(const char *format, ...)
{
    size_t used = strlen(journal);
    cr_assert(used + 1 < sizeof journal, "the journal is full");
    if (used)
        journal[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(journal + used, sizeof journal - used, format, arguments);
    va_end(arguments);
}

static inline void forget_journal(void)
{
    journal[0] = '\0';
}

/* Checks the entries since the last check. */
static inline void assert_journal(const char *expected)
{
    cr_assert(strcmp(journal, expected) == 0, "expected \"%s\"\nand found \"%s\"", expected,
              journal);
    forget_journal();
}

static inline orr_status note_call(orr_context *orr, const char *what)
{
    const char *entry = scratch_text("%s.%s", orr->name, what);
    note("%s", entry);
    if (failing_entry && strcmp(entry, failing_entry) == 0)
        return orr->fail(orr, ORR_FAILED, "on purpose");
    return ORR_OK;
}

/* Each defines a function that notes "plugin.function". */
#define NOTING(function)                                                                           \
    static orr_status function(orr_context *orr)                                                   \
    {                                                                                              \
        return note_call(orr, #function);                                                          \
    }
#define NOTING_CALLBACK(function)                                                                  \
    static orr_status function(orr_context *orr, void *payload, uint32_t bytes)                    \
    {                                                                                              \
        (void)payload;                                                                             \
        (void)bytes;                                                                               \
        return note_call(orr, #function);                                                          \
    }

static inline orr_context *context_of(rig *r, const char *plugin)
{
    orr_instance *instance = orr_instance_find(orr_instance_of(r->orr)->kernel, plugin);
    cr_assert(instance, "there is no plugin %s", plugin);
    return &instance->context;
}

static inline orr_status listen_with(orr_context *orr, const char *key, const char *function,
                                     int32_t priority, uint32_t flags)
{
    return orr->listen(orr, key, orr->callback(orr, function), priority, flags);
}

static inline const orr_scopes *scopes_of(orr_context *orr)
{
    return orr->lookup(orr, ORR_SCOPES_ID, sizeof(orr_scopes));
}

static inline const orr_clock *clock_of(orr_context *orr)
{
    return orr->lookup(orr, ORR_CLOCK_ID, sizeof(orr_clock));
}

static inline void open_scope(rig *r, orr_scope scope)
{
    ASSERT_OK(scopes_of(r->orr)->open(scopes_of(r->orr), scope));
}

static inline void close_scope(rig *r, orr_scope scope)
{
    ASSERT_OK(scopes_of(r->orr)->close(scopes_of(r->orr), scope));
}

static inline void pause_scope(rig *r, orr_scope scope, bool paused)
{
    ASSERT_OK(scopes_of(r->orr)->set_paused(scopes_of(r->orr), scope, paused));
}

static inline orr_status try_frame(rig *r)
{
    return orr_kernel_run(r->kernel, 1, ORR_RUN_FAST);
}

/* An interface with no functions, through which one plugin can depend on another. */
static const orr_slot bare_interface;

typedef struct needy_self {
    const orr_slot *slot;
} needy_self;

#define PROVIDES(id) .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(bare_interface, id))
#define NEEDS(...)                                                                                 \
    .self_bytes = sizeof(needy_self),                                                              \
    .needs = ORR_TABLE(orr_need, ORR_NEED(needy_self, slot, __VA_ARGS__))

/* Copies a fixture's .so into the scratch folder, as `name`. */
static inline const char *copy_fixture(const char *fixture, const char *name)
{
    size_t count = 0;
    const char *bytes =
        scratch_read(scratch_text(BUILD_DIR "/tests/fixtures/%s.so", fixture), &count);
    return scratch_write_bytes(name, bytes, count);
}

#endif
