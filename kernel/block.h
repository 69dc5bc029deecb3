/* State blocks: who owns them, when they may change, and how they pass from build to build. */
#ifndef KERNEL_BLOCK_H
#define KERNEL_BLOCK_H

#include "kept.h"
#include "rows.h"

typedef struct orr_stored_block {
    orr_rows rows; /* first, so that a plugin's pointer leads back here */
    struct orr_stored_block *next;
    struct orr_stored_block *next_in_bucket;
    struct orr_stored_block *next_of_owner;
    struct orr_stored_block *next_heir;
    orr_claim claim;
    uint64_t id;         /* the hash of "plugin.name" */
    uint64_t former_id;  /* the same of its .was; or 0 */
    bool is_loaded;      /* the latest save to be loaded had it under this name */
    orr_kept_type *kept; /* whose layout it follows; or null */
    bool is_from_attach; /* or from the descriptor, so that each build has to ask for it again */
    bool is_declared;    /* in the descriptor, so that a member of `self` follows it */
    bool is_retired; /* its plugin has it no more, and only going back can bring back its rows */

    /* As it was before the change in progress. */
    struct {
        bool is_noted;
        bool has_rows; /* that have been replaced; otherwise only their `info` counts */
        bool is_from_attach;
        bool is_declared;
        bool is_retired;
        uint64_t id;
        uint64_t former_id;
        orr_kept_type *kept;
        orr_rows rows;
    } before;
} orr_stored_block;

/* Blocks are only ever added, so each keeps its address and its place. */
typedef struct orr_block_store {
    orr_arena arena; /* their own, so that a walk through them all runs along memory */
    orr_stored_block *first;
    orr_stored_block *last;
    uint32_t count;
    orr_stored_block *heirs; /* those that had a .was as the latest load began */
    orr_stored_block *buckets[ORR_MAX_BLOCKS / 8]; /* by id */
} orr_block_store;

static inline bool orr_block_is_hashed(const orr_stored_block *block)
{
    return orr_class_is_hashed(block->rows.info.state_class) && !block->is_retired;
}

static inline bool orr_block_is_held(const orr_stored_block *block)
{
    return orr_claim_holds(block->claim) && !block->is_retired;
}

static inline bool orr_block_lasts_with_plugin(const orr_block_info *info)
{
    return info->state_class == ORR_CLASS_LOCAL && info->scope == ORR_SCOPE_PERSISTENT;
}

/* Whether such a block has rows, in the scopes that are open. */
bool orr_block_is_to_be_open(const orr_kernel *kernel, const orr_block_info *info);

/* A block that is new begins as a retired one with no rows, which is what undoing it leaves. */
orr_status orr_block_find_or_add(orr_instance *owner, const orr_block_info *info,
                                 orr_stored_block **found);

/* Gives the block the rows that it starts with: none, if its scope is closed. */
orr_status orr_block_start_afresh(orr_stored_block *block, const orr_block_info *info);

/* Has the owner's `self` follow rows that have moved. */
void orr_block_connect(const orr_stored_block *block);

/* Makes the block, or takes it over from the plugin's last build. */
orr_status orr_block_declare(orr_instance *owner, const orr_block_info *info);

/* Migrates every block of a kept type to its new layout. */
orr_status orr_block_follow(const orr_kernel *kernel, const orr_kept_type *kept);

/* Empties the cache blocks of one plugin, and of all. */
orr_status orr_block_drop_own_caches(const orr_instance *owner);
orr_status orr_block_drop_caches(const orr_kernel *kernel);

/* Makes a stopped plugin's blocks what its `start` expects. */
orr_status orr_block_restart(const orr_instance *owner);

/* Puts back the rows that the change in progress has replaced. */
void orr_block_undo(const orr_kernel *kernel);

/* Ends a change, and retires the blocks that no plugin has now. */
void orr_block_settle(const orr_kernel *kernel);

/* Gives the scope's blocks their first rows, and takes all rows away. */
orr_status orr_block_open_scope(const orr_kernel *kernel, orr_scope scope);
void orr_block_close_scope(const orr_kernel *kernel, orr_scope scope);

typedef struct orr_block_place {
    const orr_stored_block *block;
    size_t row;
    const char *field;
    size_t field_bytes_left; /* from the address on; 0 in padding */
} orr_block_place;

/* Finds what lies at an address, if it is in a block. */
bool orr_block_locate(const orr_kernel *kernel, const void *address, orr_block_place *place);

/* orr_context.may_write, orr_context.resize and orr_context.make_block */
orr_status orr_block_may_write(orr_context *orr, orr_class state_class);
orr_status orr_block_resize(orr_context *orr, const orr_block *view, uint32_t count);
orr_status orr_block_make(orr_context *orr, const orr_block_info *info, const orr_block **view);

#endif
