/* Named callbacks. A handle is the hash of "plugin.function", so it needs no translation to be
 * hashed, saved or carried to another build. */
#ifndef KERNEL_CALLBACK_H
#define KERNEL_CALLBACK_H

#include "absence.h"
#include "stream.h"

typedef struct orr_named_callback {
    orr_callback handle;
    orr_claim claim; /* once that lapses, the function is gone */
    orr_callback_info info;
    orr_closure *closure; /* in place of `info.function` */
    void *data;
} orr_named_callback;

typedef struct orr_callback_table {
    orr_named_callback *places[2 * ORR_MAX_CALLBACKS]; /* open addressing, by handle */
    uint32_t count;
    uint32_t depth; /* of callbacks that call callbacks */
} orr_callback_table;

orr_status orr_callback_declare(orr_instance *owner, const orr_callback_info *info);

/* orr_context.add_callback */
orr_status orr_callback_add(orr_context *orr, const char *name, const orr_type *payload,
                            orr_closure *function, void *data);

/* Fails with ORR_GONE where no loaded plugin has the function. */
orr_status orr_callback_find(const orr_kernel *kernel, orr_callback handle,
                             const orr_named_callback **callback);

/* The callback as it was last declared, gone or not; or null. */
const orr_named_callback *orr_callback_recall(const orr_kernel *kernel, orr_callback handle);

/* The callback, if it is part of the simulation, whose plugin may be absent; or null. */
const orr_named_callback *orr_callback_of_state(const orr_kernel *kernel, orr_callback handle);

/* For a save: the names of those, so that a handle is known while its plugin is absent. */
void orr_callback_encode(orr_sink *sink, const orr_kernel *kernel);
orr_status orr_callback_decode(orr_source *source, orr_instance *owner);

/* Whether its plugin runs, with the scope open that the callback needs. */
bool orr_callback_is_open(const orr_named_callback *callback);

static inline bool orr_callback_is_ready(const orr_named_callback *callback)
{
    return orr_claim_holds(callback->claim) && orr_callback_is_open(callback) &&
           !callback->claim.owner->paused;
}

/* Checks that it is open, that no observer is reaching into the simulation, and that it takes a
 * payload of this size. */
orr_status orr_callback_check(const orr_named_callback *callback, const void *payload,
                              uint32_t bytes);

/* Checks that, and that it is ready, and calls it. */
orr_status orr_callback_invoke(const orr_named_callback *callback, void *payload, uint32_t bytes);

/* orr_context.callback, orr_context.check_callback and orr_context.call */
orr_callback orr_callback_handle(orr_context *orr, const char *name);
orr_status orr_callback_check_handle(orr_context *orr, orr_callback handle);
orr_status orr_callback_call(orr_context *orr, orr_callback handle, void *payload, uint32_t bytes);

#endif
