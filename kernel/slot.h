/* Slots: each consumer's own copy of an interface, kept in step with its provider. */
#ifndef KERNEL_SLOT_H
#define KERNEL_SLOT_H

#include "instance.h"

typedef struct orr_slot_link orr_slot_link;

/* Checks that `id` is of the form "name/1", and that `bytes` can be an interface's size. */
orr_status orr_slot_check(const char *id, size_t bytes);

/* Rewrites the slots that lead to this provider, after it has come or gone. */
void orr_slot_refresh(orr_instance *provider);

/* Ends a change, and with it the ties to providers that have gone. */
void orr_slot_settle(const orr_kernel *kernel);

/* The loaded plugin that lists `id` as one that it provides, or the host; or null. */
orr_instance *orr_slot_provider(orr_kernel *kernel, const char *id);

/* orr_context.lookup */
const void *orr_slot_lookup(orr_context *orr, const char *id, size_t bytes);

#endif
