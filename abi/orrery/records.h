/* Described rows as portable bytes, served by the kernel. The bytes carry their own schema, so any
 * later build can read them, through the migration of a swap. kernel/README.md has the format. */
#ifndef ORRERY_RECORDS_H
#define ORRERY_RECORDS_H

#include "context.h"

#define ORR_RECORDS_ID "records/1"

/* Where decoded rows go, and how. */
typedef struct orr_decoding {
    uint32_t size;
    uint32_t room; /* in rows */
    void *rows;
    const orr_type *type;
    orr_context *owner; /* whose `migrate` is asked, if the layouts differ; null is the caller */
    const char *name;   /* for orr_migration.name; null is the type's */
    bool drops_handles; /* they become null, at any depth: for bytes from another run */
} orr_decoding;

/* Each takes an array of structs, whose type describes every member. Any phase. */
typedef struct orr_records orr_records;
struct orr_records {
    orr_slot slot;

    /* Equal values give equal bytes. `*bytes` is how many they take; if that is more than `room`,
     * the answer is ORR_LIMIT. `to` may be null if `room` is 0. */
    orr_status (*encode)(const orr_records *records, const orr_type *type, const void *rows,
                         uint32_t count, void *to, size_t room, size_t *bytes);

    /* Safe on any bytes: ORR_INVALID for those that are malformed, or that cannot be migrated.
     * `*count` is how many rows they hold; if that is more than `to->room`, the answer is
     * ORR_LIMIT. After a failure the rows are of no use. Their strings and lists are as those of
     * orr_context.store_list. */
    orr_status (*decode)(const orr_records *records, const void *from, size_t bytes,
                         const orr_decoding *to, uint32_t *count);

    /* Makes them what a block's new rows are: zero, but for any orr_field.initial. */
    orr_status (*initialize)(const orr_records *records, const orr_type *type, void *rows,
                             uint32_t count);
};

#endif
