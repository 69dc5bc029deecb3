/* Gives blocks the rows that a snapshot or a save has. */
#ifndef KERNEL_REFILL_H
#define KERNEL_REFILL_H

#include "block.h"
#include "encoding.h"

/* Gives the block the rows of `saved`; or if that is null, opens or closes it as its scope is.
 * `is_new` says that it was made after the snapshot. */
orr_status orr_refill_from_snapshot(orr_stored_block *block, const orr_rows *saved, bool is_new);

typedef struct orr_saved_block {
    orr_block_info info; /* with no type */
    orr_kept_type *kept;
    bool is_from_attach;
    bool is_open;
    orr_encoded rows;
} orr_saved_block;

/* Before a save is loaded: leaves each block as if the save lacked it, in the scopes that are open.
 */
orr_status orr_refill_prepare(orr_kernel *kernel);

/* Gives a block the rows of a save, and makes it if need be. */
orr_status orr_refill_from_save(orr_instance *owner, const orr_saved_block *saved);

#endif
