/* Kept types: layouts that one plugin owns, others hold rows of, and yet others bind by name. */
#ifndef KERNEL_KEPT_H
#define KERNEL_KEPT_H

#include "instance.h"

typedef struct orr_kept_type {
    orr_type type; /* what plugins are handed: `layout`, under the kept name */
    struct orr_kept_type *next;
    struct orr_kept_type *namesake; /* another owner's */
    orr_claim claim;
    const orr_type *layout;
    const orr_type *layout_before; /* the change in progress, if that replaced it */
    struct orr_binding *bindings;
} orr_kept_type;

/* The kept type that plugins know by this pointer, or null. */
orr_kept_type *orr_kept_find(const orr_kernel *kernel, const orr_type *type);

/* Fails, naming the consumer, if a layout has lost a field that is bound. */
orr_status orr_kept_verify(const orr_kernel *kernel);

/* Tells of the types that the last build kept and the new one does not. */
void orr_kept_warn_of_lapses(const orr_kernel *kernel);

/* Ends a change, with its layouts or with those from before it. */
void orr_kept_conclude(const orr_kernel *kernel, bool is_undone);

/* For a save: the owner's kept type of that name. If there is none, as the owner is absent or has
 * yet to ask for it, it is made with the save's layout. */
orr_status orr_kept_recall(orr_instance *owner, const char *name, const orr_type *type,
                           orr_kept_type **kept);

/* orr_context.keep_type and orr_context.bind_field */
orr_status orr_kept_keep(orr_context *orr, const char *name, const orr_type *type,
                         const orr_type **kept);
orr_status orr_kept_bind(orr_context *orr, const orr_type *type, const char *name, orr_kind kind,
                         uint32_t count, const orr_field **field);

#endif
