/* A real kernel for a test, with the bundled plugins from their .so files. */
#ifndef TESTS_RIG_H
#define TESTS_RIG_H

#include "scratch.h"

#include <orrery/changes.h>
#include <orrery/host.h>

#include <criterion/criterion.h>

#include <string.h>

/* cr_assert with a message, for the macros that tests use thousands of times. It expands to a tenth
 * of the code, which the compiler, the sanitizers and lint each have to go through. */
#define ASSERT_THAT(condition, ...)                                                                \
    ((condition) ? (void)0 : rig_fail(__FILE__, __LINE__, __VA_ARGS__))

_Noreturn void rig_fail(const char *file, unsigned line, const char *format, ...) ORR_PRINTF(3);

#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        const orr_status asserted = (call);                                                        \
        ASSERT_THAT(asserted == ORR_OK, "%s gave %d: %s", #call, asserted, orr_last_error());      \
    } while (0)

#define ASSERT_CONTAINS(text, part)                                                                \
    ASSERT_THAT(strstr((text), (part)), "expected \"%s\" in \"%s\"", (part), (text))

/* The call fails with that status, and its message contains `part`. */
#define ASSERT_FAILS(call, status, part)                                                           \
    do {                                                                                           \
        const orr_status asserted = (call);                                                        \
        ASSERT_THAT(asserted == (status), "%s gave %d, not %s: %s", #call, asserted, #status,      \
                    asserted == ORR_OK ? "" : orr_last_error());                                   \
        ASSERT_CONTAINS(orr_last_error(), part);                                                   \
    } while (0)

/* For Test(suite, name, .disabled = IS_SANITIZED), if it is slow there and shows nothing more. */
#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED true
#else
#define IS_SANITIZED false
#endif

typedef struct rig {
    orr_kernel *kernel;
    orr_context *orr; /* the host's */
    const orr_reflect *reflect;
    char log[65536];   /* the lines so far, as many as fit */
    char report[4096]; /* of the latest RIG_APPLY */
} rig;

/* Descriptors to register directly, for the `plugins` below, which may also be null. */
#define PLUGINS(...) ((const orr_plugin *const[]){__VA_ARGS__, NULL})

/* Creates a kernel, and asserts that it takes the plugins. It has no config yet. */
rig *rig_create(const orr_plugin *const *plugins);

/* Writes `config` to test.ini in the scratch folder, and starts the kernel on it. */
orr_status rig_try_start(rig *r, const char *config);

/* Both of those, asserting success. */
rig *rig_start(const char *config, const orr_plugin *const *plugins);

/* Asserts that the start fails with that status, and with `part` in its message. */
void rig_refuse(const char *config, const orr_plugin *const *plugins, orr_status status,
                const char *part);

void rig_stop(rig *r);

/* Runs frames on virtual time, and asserts that they succeed. */
void rig_frames(rig *r, uint64_t frames);

uint64_t rig_hash(rig *r);

/* The value of a metric, which must exist. */
double rig_metric(rig *r, const char *plugin, const char *name);

/* The host's slot for an interface: RIG_LOOKUP(r, orr_world, ORR_WORLD_ID). */
#define RIG_LOOKUP(r, type, id) ((const type *)(r)->orr->lookup((r)->orr, (id), sizeof(type)))

/* Makes a change, at once: RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "hob")). */
#define RIG_APPLY(r, ...) rig_apply(r, ORR_TABLE(orr_edit, __VA_ARGS__), 0)
orr_status rig_apply(rig *r, const orr_edit *edits, uint32_t flags);

orr_totals rig_totals(rig *r);

/* Closes a scope, and then opens all of them again. */
void rig_reopen(rig *r, orr_scope scope);

/* The next number below `bound` of a seeded sequence, for property tests. */
uint64_t rig_random(uint64_t *seed, uint64_t bound);

#endif
